/* Failures that nobody has seen, and misuse. */
#include "support/futures.h"

static rondo_future *start_failing(rondo_pool *pool)
{
    rondo_future *future = start(pool, .fn = fail_with_text, .arg = "no stock", .name = "reserve");
    eventually(has_ended(future));
    return future;
}

TEST(an_unseen_failure_is_reported_at_the_last_release_even_after_the_close)
{
    rondo_future *future = start_failing(new_pool(.name = "orders"));
    keep(rondo_future_retain(future));
    close_runtime();
    let_go(future);
    assert_int_equal(failures_reported(), 0);
    rondo_fail(-EDOM, "the caller's own error");
    let_go(future);
    assert_string_equal(rondo_error(), "the caller's own error");
    assert_int_equal(failures_reported(), 1);
    rondo_task_report report = failure_report(0);
    assert_string_equal(report.pool, "orders");
    assert_string_equal(report.name, "reserve");
    assert_string_equal(report.message, "no stock");
    assert_int_equal(report.code, -EIO);
    assert_true(report.fn == fail_with_text);
}

TEST(one_without_a_handle_is_reported_before_its_kept_argument_is_freed)
{
    struct probe *probe = failing_probe(-EIO);
    let_go(start_probe(new_pool(0), probe, .keep_arg = true));
    close_runtime();
    assert_int_equal(failures_reported(), 1);
    assert_ran(probe, 1);
}

TEST(one_that_was_read_or_recovered_from_is_not_reported)
{
    rondo_pool *pool = new_pool(.core_size = 1);
    rondo_future *futures[] = {start_failing(pool), start_failing(pool), start_failing(pool),
                               start_failing(pool), start_failing(pool)};
    code_of(futures[0]);
    rondo_future_code(futures[1]);
    rondo_future_message(futures[2]);
    let_go(follow(RECOVER, futures[3], pool, NULL));
    rondo_future *all = all_of(futures[4]);
    code_of(all);
    let_go(all);
    for (int i = 0; i < COUNT(futures); i++)
        let_go(futures[i]);
    close_runtime();
    assert_int_equal(failures_reported(), 0);
}

TEST(one_that_many_futures_carry_is_reported_once)
{
    rondo_pool *pool = new_pool(.core_size = 1);
    rondo_future *source = start_failing(pool);
    rondo_future *carriers[] = {source,         follow(THEN, source, pool, NULL),
                                all_of(source), follow(WHEN_COMPLETE, source, pool, NULL),
                                any_of(source), time_out(source, PATIENCE)};
    close_runtime();
    for (int i = 0; i < COUNT(carriers); i++) {
        assert_int_equal(failures_reported(), 0);
        let_go(carriers[i]);
    }
    assert_int_equal(failures_reported(), 1);
    assert_string_equal(failure_report(0).name, "reserve");
}

TEST(the_failures_that_an_all_or_any_does_not_carry_are_reported)
{
    const combinator ways[] = {rondo_future_all, rondo_future_any};
    for (int i = 0; i < COUNT(ways); i++) {
        rondo_future *inputs[] = {settled(-EIO), settled(-EDOM), NULL};
        rondo_future *group = combine(ways[i], inputs);
        assert_ends(group, -EIO);
        let_go(inputs[0]);
        let_go(inputs[1]);
        let_go(group);
        assert_int_equal(failures_reported(), i + 1);
        assert_int_equal(failure_report(i).code, -EDOM);
    }
}

TEST(a_continuations_failure_names_the_users_argument)
{
    struct probe *probe = failing_probe(-EDOM);
    assert_ok(add_step(THEN, settled(0), NULL, RONDO_INLINE, probe));
    assert_int_equal(failures_reported(), 1);
    assert_ptr_equal(failure_report(0).arg, probe);
}

TEST(a_broken_promise_is_reported_and_drops_are_not)
{
    rondo_pool *pool = new_full_pool(.when_full = RONDO_DISCARD).pool;
    assert_ok(rondo_async(pool, NULL, do_nothing, NULL));
    rondo_future *cancelled = promised();
    assert_ok(rondo_future_cancel(cancelled));
    let_go(cancelled);
    let_go(promised());
    assert_int_equal(drops_reported(), 1);
    assert_int_equal(failures_reported(), 1);
    assert_int_equal(failure_report(0).code, -EPIPE);
}

static int stop_when_asked(void *starts)
{
    return run_until_cancelled(starts) < 0 ? -ECANCELED : 0;
}

static void cancel_once_running(rondo_pool *pool, rondo_fn fn)
{
    atomic_int *starts = new_counter();
    rondo_future *future = start(pool, .fn = fn, .arg = starts);
    eventually(*starts == 1);
    assert_int_equal(rondo_future_cancel(future), -EINPROGRESS);
    let_go(future);
}

TEST(nor_is_a_task_that_obeys_a_cancel_though_any_other_failure_of_it_is)
{
    rondo_pool *pool = new_pool(.core_size = 1);
    cancel_once_running(pool, stop_when_asked);
    cancel_once_running(pool, run_until_cancelled);
    let_go(start_probe(pool, failing_probe(-ECANCELED)));
    close_runtime();
    assert_int_equal(failures_reported(), 2);
    assert_int_equal(failure_report(0).code, -EINTR);
    assert_true(failure_report(1).fn == probe_run);
}

#define assert_invalid(call, words) assert_fails(call, -EINVAL, words)
#define try_async(pool, ...) rondo_async_with(pool, NULL, &(rondo_async_options){__VA_ARGS__})

TEST(a_bad_call_is_refused_in_words)
{
    rondo_pool *pool = new_pool(.core_size = 1);
    assert_invalid(rondo_async(NULL, NULL, do_nothing, NULL), "pool");
    assert_invalid(rondo_async(pool, NULL, NULL, NULL), "function");
    assert_invalid(rondo_async(RONDO_INLINE, NULL, do_nothing, NULL), "for continuations");
    assert_invalid(rondo_async(RONDO_INLINE, NULL, NULL, NULL), "");
    assert_invalid(rondo_async_with(pool, NULL, NULL), "options");
    assert_invalid(try_async(pool, .fn = do_nothing, .keep_arg = true), "keep_arg");
    assert_invalid(try_async(pool, .fn = do_nothing, .arg_size = 1), "arg is NULL");
    assert_invalid(try_async(pool, .fn = do_nothing, .arg = pool, .arg_size = 65536), "at most");
    assert_invalid(try_async(pool, .fn = do_nothing, .delay = -5), "delay");
    assert_invalid(try_async(pool, .fn = do_nothing, .retry.attempts = -1), "retry.attempts");
    assert_int_equal(stats_of(pool).accepted, 0);
}

TEST(so_is_a_bad_composition)
{
    rondo_future *source = settled(0);
    for (enum step step = THEN; step < STEP_KINDS; step++) {
        assert_invalid(add_step(step, NULL, NULL, RONDO_INLINE, NULL), "source");
        assert_invalid(add_step(step, source, NULL, NULL, NULL), "pool");
    }
    assert_invalid(rondo_future_then(source, NULL, RONDO_INLINE, NULL, NULL), "function");
    assert_invalid(rondo_future_time_out(NULL, NULL, 0), "source");
    assert_invalid(rondo_future_time_out(source, NULL, -1), "negative");
    rondo_future *inputs[] = {source, NULL};
    assert_invalid(rondo_future_all(runtime(), NULL, inputs, 2), "input 1");
    assert_invalid(rondo_future_all(runtime(), NULL, NULL, 1), "inputs");
    assert_invalid(rondo_future_any(NULL, NULL, inputs, 1), "runtime");
    assert_invalid(rondo_future_any(runtime(), NULL, inputs, 0), "count is 0");
}

TEST(and_a_missing_handle)
{
    assert_invalid(rondo_future_wait(NULL, 0, NULL), "future");
    assert_invalid(rondo_future_wait(settled(0), -1, NULL), "negative");
    assert_invalid(rondo_future_code(NULL), "future");
    assert_invalid(rondo_future_cancel(NULL), "future");
    assert_invalid(rondo_promise_create(runtime(), NULL, NULL), "promise");
    assert_invalid(rondo_promise_complete(NULL, 0, NULL, NULL), "promise");
    assert_null(rondo_future_value(NULL));
    rondo_future_release(NULL);
    rondo_promise_release(NULL);
}
