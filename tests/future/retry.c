/* Delays and retries, on the test clock. */
#include "support/diary.h"
#include "support/futures.h"

#define EXACTLY(count) .attempts = (count), .first_delay = RONDO_S(1), .jitter = RONDO_ZERO

static rondo_pool *pool_on_test_clock(void)
{
    use_test_clock();
    return new_pool(.core_size = 1, .queue_capacity = 1, .when_full = RONDO_DISCARD);
}

static int fail_five_times(void *diary)
{
    int count = ((struct diary *)diary)->count;
    return count <= 5 ? rondo_fail(-EIO, "attempt %d", count) : 7;
}

TEST(the_waits_grow_up_to_the_cap_until_an_attempt_succeeds)
{
    rondo_pool *pool = pool_on_test_clock();
    struct diary *diary = new_diary(.then = fail_five_times);
    rondo_future *future = start(pool, .fn = diary_run, .arg = diary, .delay = RONDO_S(10),
                                 .retry = {EXACTLY(9), .max_delay = RONDO_S(5)});
    advance(HOUR);
    assert_starts(diary, RONDO_S(1), "10 11 13 17 22 27");
    assert_ends(future, 7);
    assert_int_equal(stats_of(pool).failed, 5);
    assert_int_equal(stats_of(pool).completed, 1);
    assert_int_equal(failures_reported(), 0);
}

TEST(only_the_last_failure_is_reported)
{
    rondo_pool *pool = pool_on_test_clock();
    struct diary *diary = new_diary(.then = fail_five_times);
    let_go(start(pool, .fn = diary_run, .arg = diary, .retry = {EXACTLY(3)}));
    advance(HOUR);
    close_runtime();
    assert_int_equal(failures_reported(), 1);
    assert_string_equal(failure_report(0).message, "attempt 3");
}

static bool only_once(int code, void *probe)
{
    return code == -EIO && ((struct probe *)probe)->runs < 2;
}

TEST(the_users_test_chooses_what_is_retried_and_the_cleanup_comes_once)
{
    rondo_pool *pool = pool_on_test_clock();
    const struct {
        int code;
        bool (*test)(int, void *);
        int runs;
    } cases[] = {
        {-EIO, only_once, 2}, {-EDOM, only_once, 1}, {-EDOM, NULL, 4}, {-ECANCELED, NULL, 1}};
    for (int i = 0; i < COUNT(cases); i++) {
        struct probe *probe = failing_probe(cases[i].code);
        rondo_future *future =
            start_probe(pool, probe, .retry = {EXACTLY(4), .should_retry = cases[i].test});
        advance(HOUR);
        assert_ends(future, cases[i].code);
        assert_int_equal(probe->runs, cases[i].runs);
        assert_int_equal(probe->cleanups, 1);
    }
}

/* Its first attempt has failed. */
static rondo_future *start_waiting(rondo_pool *pool, struct probe *probe)
{
    rondo_future *future = start_probe(pool, probe, .retry = {EXACTLY(2)});
    wait_idle(pool);
    assert_pending(future);
    return future;
}

TEST(waiting_holds_no_worker_or_place_and_a_full_pool_drops_no_attempt)
{
    rondo_pool *pool = pool_on_test_clock();
    struct probe *probe = failing_probe(-EIO);
    rondo_future *future = start_waiting(pool, probe);
    struct gate *gate = occupy(pool, 1);
    assert_int_equal(fill(pool), 1);
    jump(MINUTE);
    eventually(stats_of(pool).deferred == 1);
    gate_open(gate);
    assert_ends(future, -EIO);
    assert_int_equal(probe->runs, 2);
}

TEST(a_cancel_ends_the_wait_for_a_retry_or_a_start)
{
    rondo_pool *pool = pool_on_test_clock();
    struct probe *retried = failing_probe(-EIO);
    struct probe *delayed = new_probes(1);
    rondo_future *futures[] = {start_waiting(pool, retried),
                               start_probe(pool, delayed, .delay = 9)};
    for (int i = 0; i < COUNT(futures); i++) {
        assert_ok(rondo_future_cancel(futures[i]));
        assert_ends(futures[i], -ECANCELED);
    }
    advance(HOUR);
    assert_int_equal(retried->runs, 1);
    assert_int_equal(retried->cleanups, 1);
    assert_dropped(delayed, 1);
    assert_int_equal(stats_of(pool).cancelled, 2);
}

TEST(a_cancel_during_an_attempt_prevents_the_next)
{
    atomic_int *starts = new_counter();
    rondo_future *future = start(pool_on_test_clock(), .fn = run_until_cancelled, .arg = starts,
                                 .retry = {EXACTLY(5)});
    eventually(*starts == 1);
    assert_fails(rondo_future_cancel(future), -EINPROGRESS, "asked to stop");
    assert_ends(future, -ECANCELED);
    assert_int_equal(*starts, 1);
}

TEST(the_deadline_holds_for_attempts_that_a_timer_starts)
{
    rondo_pool *pool = pool_on_test_clock();
    struct probe *probe = new_probes(1);
    rondo_future *future = start_probe(pool, probe, .delay = MINUTE, .deadline = 1);
    advance(HOUR);
    assert_ends(future, -ETIME);
    assert_dropped(probe, 1);
    assert_int_equal(stats_of(pool).expired, 1);
}

TEST(a_shutdown_waits_for_a_retry_but_takes_no_new_delay)
{
    rondo_pool *pool = pool_on_test_clock();
    rondo_future *future = start_waiting(pool, failing_probe(-EIO));
    assert_ok(rondo_shutdown_begin(runtime(), PATIENCE));
    rondo_async_options late = {.fn = do_nothing, .delay = 1};
    assert_fails(rondo_async_with(pool, NULL, &late), -ESHUTDOWN, "shut");
    give_it_a_moment();
    jump(MINUTE);
    assert_ok(rondo_shutdown(runtime(), PATIENCE));
    assert_ends(future, -EIO);
}

TEST(its_deadline_ends_the_retry)
{
    struct probe *probe = failing_probe(-EIO);
    rondo_future *future = start_waiting(pool_on_test_clock(), probe);
    assert_fails(rondo_shutdown(runtime(), 0), -ETIMEDOUT, "work left");
    assert_ends(future, -ECANCELED);
    assert_int_equal(probe->cleanups, 1);
}
