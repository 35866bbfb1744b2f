/* Every future ends exactly once, whatever becomes of its task. */
#include "support/futures.h"

TEST(a_future_ends_with_what_its_function_returned)
{
    rondo_pool *pool = new_pool(.core_size = 1);
    assert_ends(start_probe(pool, failing_probe(7)), 7);
    rondo_future *failed = start(pool, .fn = fail_with_text, .arg = "card declined");
    assert_fails(code_of(failed), -EIO, "card declined");
    assert_string_equal(rondo_future_message(failed), "card declined");
    wait_idle(pool);
    assert_int_equal(stats_of(pool).completed, 1);
    assert_int_equal(stats_of(pool).failed, 1);
}

TEST(a_wait_that_times_out_stops_nothing)
{
    struct gate *gate = new_gate();
    rondo_future *future = start(new_pool(0), .fn = gate_wait, .arg = gate);
    int result = 99;
    int64_t before = rondo_now();
    assert_fails(rondo_future_wait(future, RONDO_MS(2), &result), -ETIMEDOUT, "not ended");
    assert_true(rondo_now() - before >= RONDO_MS(2));
    assert_int_equal(result, 99);
    assert_fails(rondo_future_code(future), -EINPROGRESS, "not ended");
    assert_null(rondo_future_value(future));
    assert_string_equal(rondo_future_message(future), "");
    gate_open(gate);
    assert_ends(future, 0);
}

static int join_as_task(void *future)
{
    return join(future);
}

TEST(every_waiter_is_woken)
{
    rondo_future *future = promised();
    struct background *waiters[4];
    for (int i = 0; i < COUNT(waiters); i++)
        waiters[i] = in_background(join_as_task, rondo_future_retain(future));
    give_it_a_moment();
    settle(future, 3);
    for (int i = 0; i < COUNT(waiters); i++)
        assert_int_equal(result_of(waiters[i]), 3);
}

TEST(it_does_not_end_before_its_cleanup_has_returned)
{
    struct gate *gate = new_gate();
    rondo_future *future =
        start(new_pool(0), .fn = do_nothing, .arg = gate, .cleanup = gate_wait_in_hook);
    eventually(gate->arrivals == 1);
    assert_pending(future);
    gate_open(gate);
    assert_ends(future, 0);
}

TEST(under_caller_runs_it_has_ended_when_the_call_returns)
{
    struct full_pool full = new_full_pool(.when_full = RONDO_CALLER_RUNS);
    struct probe *probe = failing_probe(-EIO);
    assert_int_equal(rondo_future_code(start_probe(full.pool, probe)), -EIO);
    assert_ran(probe, 1);
    assert_int_equal(probe->thread, gettid());
    assert_int_equal(stats_of(full.pool).caller_ran, 1);
}

static void assert_refused(rondo_pool *pool, int code, const char *words)
{
    struct probe *probe = new_probes(1);
    rondo_async_options options = {
        .fn = probe_run, .arg = probe, .cleanup = probe_clean_up, .keep_arg = true};
    rondo_future *future = (rondo_future *)probe;
    assert_fails(rondo_async_with(pool, &future, &options), code, words);
    assert_null(future);
    assert_untouched(probe);
}

TEST(a_refused_call_gives_no_future_and_leaves_the_argument_alone)
{
    assert_refused(new_full_pool(.when_full = RONDO_REJECT).pool, -EAGAIN, "is full");
    assert_refused(new_full_pool(.when_full = RONDO_BLOCK, .block_timeout = RONDO_MS(1)).pool,
                   -ETIMEDOUT, "full");
    rondo_pool *closing = new_pool(0);
    assert_ok(rondo_shutdown_begin(runtime(), PATIENCE));
    assert_refused(closing, -ESHUTDOWN, "shut");
}

TEST(the_try_form_is_refused_by_a_full_pool_under_every_policy)
{
    for (rondo_when_full policy = RONDO_CALLER_RUNS; policy < RONDO_ASK; policy++) {
        struct full_pool full = new_full_pool(.when_full = policy);
        rondo_future *future;
        assert_fails(rondo_try_async(full.pool, &future, do_nothing, NULL), -EAGAIN, "is full");
        rondo_async_options options = {.fn = do_nothing, .never_wait = true};
        assert_fails(rondo_async_with(full.pool, &future, &options), -EAGAIN, "is full");
        drain(full);
        assert_ok(rondo_try_async(full.pool, &future, do_nothing, NULL));
        assert_ends(keep(future), 0);
    }
}

static int call_and_join(void *pool)
{
    rondo_future *future;
    int error = rondo_async(pool, &future, do_nothing, NULL);
    return error ? error : join(future);
}

TEST(under_block_it_ends_once_there_has_been_room)
{
    struct full_pool full = new_full_pool(.when_full = RONDO_BLOCK);
    struct background *caller = in_background(call_and_join, full.pool);
    eventually(stats_of(full.pool).blocked == 1);
    gate_open(full.gate);
    assert_ok(result_of(caller));
}

TEST(under_either_discard_eight_of_ten_end_as_dropped)
{
    for (rondo_when_full policy = RONDO_DISCARD; policy <= RONDO_DISCARD_OLDEST; policy++) {
        rondo_pool *pool = new_pool(.core_size = 1, .queue_capacity = 2, .when_full = policy);
        struct gate *gate = occupy(pool, 1);
        struct probe *probes = new_probes(10);
        rondo_future *futures[10];
        for (int i = 0; i < 10; i++)
            futures[i] = start_probe(pool, &probes[i]);
        int first = policy == RONDO_DISCARD ? 2 : 0;
        assert_dropped(probes + first, 8);
        gate_open(gate);
        for (int i = 0; i < 10; i++)
            assert_ends(futures[i], i >= first && i < first + 8 ? -ENOBUFS : 0);
        assert_int_equal(stats_of(pool).discarded, 8);
    }
}

TEST(an_expired_task_ends_its_future)
{
    rondo_pool *pool = new_pool(.core_size = 1);
    struct probe *probe = new_probes(1);
    assert_ends(start_probe(pool, probe, .deadline = 1), -ETIME);
    wait_idle(pool);
    assert_dropped(probe, 1);
    assert_int_equal(stats_of(pool).expired, 1);
}

TEST(a_cancelled_task_never_runs_and_gives_up_its_place)
{
    rondo_pool *pool = new_pool(.core_size = 1, .queue_capacity = 1, .when_full = RONDO_REJECT);
    struct gate *gate = occupy(pool, 1);
    struct probe *probes = new_probes(3);
    for (int i = 0; i < 3; i++) {
        rondo_future *future = start_probe(pool, &probes[i]);
        assert_ok(rondo_future_cancel(future));
        assert_int_equal(rondo_future_code(future), -ECANCELED);
        assert_fails(rondo_future_cancel(future), -EALREADY, "already ended");
    }
    gate_open(gate);
    wait_idle(pool);
    assert_dropped(probes, 3);
    assert_int_equal(drop_report(0).outcome, RONDO_CANCELLED);
    assert_int_equal(stats_of(pool).cancelled, 3);
}

TEST(a_task_cancelled_in_the_middle_of_the_queue_is_counted_once)
{
    rondo_pool *pool = new_pool(.core_size = 1);
    struct gate *gate = occupy(pool, 1);
    struct probe *others = submit_probes(pool, 2);
    struct probe *probe = new_probes(1);
    assert_ok(rondo_future_cancel(start_probe(pool, probe)));
    gate_open(gate);
    wait_idle(pool);
    assert_ran(others, 2);
    assert_dropped(probe, 1);
    assert_int_equal(stats_of(pool).cancelled, 1);
}

TEST(a_running_task_sees_the_cancel_and_ends_with_its_own_code)
{
    atomic_int *starts = new_counter();
    rondo_future *future = start(new_pool(0), .fn = run_until_cancelled, .arg = starts);
    eventually(*starts == 1);
    assert_fails(rondo_future_cancel(future), -EINPROGRESS, "asked to stop");
    assert_ends(future, -EINTR);
}

TEST(a_shutdown_drains_tasks_and_waits_for_promises)
{
    rondo_pool *pool = new_pool(.core_size = 1);
    struct gate *gate = occupy(pool, 1);
    rondo_future *queued = start(pool, .fn = do_nothing);
    rondo_future *open = promised();
    assert_ok(rondo_shutdown_begin(runtime(), PATIENCE));
    gate_open(gate);
    assert_ends(queued, 0);
    give_it_a_moment();
    assert_fails(rondo_shutdown_poll(runtime()), -EINPROGRESS, "draining");
    rondo_promise *late;
    assert_fails(rondo_promise_create(runtime(), &late, NULL), -ESHUTDOWN, "shutting down");
    settle(open, 0);
    assert_ok(rondo_shutdown(runtime(), PATIENCE));
}

TEST(the_shutdowns_deadline_ends_all_that_has_not_started)
{
    rondo_pool *pool = new_pool(.core_size = 1);
    struct gate *gate = new_gate();
    rondo_future *running = start(pool, .fn = gate_wait, .arg = gate);
    eventually(gate->arrivals == 1);
    struct probe *probes = new_probes(2);
    rondo_future *open = promised();
    rondo_future *futures[] = {start_probe(pool, &probes[0]),
                               start_probe(pool, &probes[1], .delay = RONDO_S(1000)),
                               follow(THEN, settled(0), pool, NULL),
                               follow(RECOVER, open, pool, NULL),
                               time_out(running, RONDO_S(1000)),
                               all_of(open),
                               any_of(open),
                               open};
    assert_fails(rondo_shutdown(runtime(), 0), -ETIMEDOUT, "work left");
    for (int i = 0; i < COUNT(futures); i++)
        assert_ends(futures[i], -ECANCELED);
    assert_dropped(probes, 2);
    assert_fails(rondo_promise_complete(promise_of(open), 0, NULL, NULL), -ECANCELED, "cancelled");
    assert_pending(running);
    gate_open(gate);
    assert_ends(running, 0);
}

TEST(handles_outlive_the_runtime)
{
    rondo_future *future = start(new_pool(0), .fn = fail_with_text, .arg = "too late");
    rondo_future *echo = follow(THEN, future, RONDO_INLINE, NULL);
    close_runtime();
    let_go(future);
    assert_fails(code_of(echo), -EIO, "too late");
    assert_fails(rondo_future_cancel(echo), -EALREADY, "already ended");
    assert_fails(add_step(RECOVER, echo, NULL, RONDO_INLINE, NULL), -ESHUTDOWN, "closed");
    assert_fails(rondo_future_time_out(echo, NULL, 0), -ESHUTDOWN, "closed");
}

TEST(a_task_that_outlasts_the_close_still_ends_its_future_and_what_follows)
{
    rondo_pool *pool = new_pool(.core_size = 1);
    struct gate *gate = new_gate();
    rondo_future *future = start(pool, .fn = gate_wait, .arg = gate);
    struct probe *probes = new_probes(2);
    rondo_future *then = follow(THEN, future, pool, &probes[0]);
    rondo_future *always = follow(WHEN_COMPLETE, future, pool, &probes[1]);
    eventually(gate->arrivals == 1);
    assert_ok(rondo_shutdown_begin(runtime(), 0));
    rondo_close(take_runtime());
    gate_open(gate);
    assert_ends(then, -ECANCELED);
    assert_ends(always, 0);
    assert_int_equal(probes[0].runs, 0);
    assert_int_equal(probes[1].runs, 1);
}
