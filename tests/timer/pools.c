/* Firings that their pool keeps waiting. */
#include "support/diary.h"

static struct diary *fire_into(struct full_pool full)
{
    int64_t deferred = stats_of(full.pool).deferred;
    struct diary *diary = with_timer(NULL, full.pool, 0);
    assert_ok(rondo_timer_arm(diary->timer, 0));
    eventually(stats_of(full.pool).deferred == deferred + 1);
    return diary;
}

TEST(under_every_policy_a_firing_waits_for_a_worker_and_other_timers_go_on)
{
    const struct diary *other = with_timer(NULL, NULL, 0);
    int rounds = 0;
    for (rondo_when_full policy = RONDO_CALLER_RUNS; policy < RONDO_ASK; policy++) {
        struct full_pool full = new_full_pool(.when_full = policy);
        const struct diary *diary = fire_into(full);
        assert_ok(rondo_timer_arm(other->timer, RONDO_US(100)));
        rounds++;
        eventually(other->count == rounds);
        assert_int_equal(diary->count, 0);
        drain(full);
        assert_int_equal(diary->count, 1);
        assert_contains(diary->thread, "pool");
    }
    assert_int_equal(drops_reported(), 0);
}

TEST(discard_oldest_does_not_drop_a_queued_firing)
{
    rondo_pool *pool =
        new_pool(.core_size = 1, .queue_capacity = 1, .when_full = RONDO_DISCARD_OLDEST);
    struct gate *gate = occupy(pool, 1);
    const struct diary *diary = with_timer(NULL, pool, 0);
    assert_ok(rondo_timer_arm(diary->timer, 0));
    eventually(stats_of(pool).queued == 1);
    submit_probes(pool, 3);
    gate_open(gate);
    wait_idle(pool);
    assert_int_equal(diary->count, 1);
}

TEST(a_waiting_firing_can_still_be_cancelled_released_or_moved)
{
    use_test_clock();
    struct full_pool full = new_full_pool(.when_full = RONDO_REJECT);
    const struct diary *cancelled = fire_into(full);
    const struct diary *released = fire_into(full);
    const struct diary *moved = fire_into(full);
    const struct diary *repeated = fire_into(full);
    assert_ok(rondo_timer_cancel(cancelled->timer, 0));
    rondo_timer_release(released->timer);
    assert_ok(rondo_timer_arm(moved->timer, HOUR));
    assert_ok(rondo_timer_arm(repeated->timer, 0));
    drain(full);
    advance(DAY);
    assert_int_equal(cancelled->count + released->count, 0);
    assert_starts(moved, HOUR, "1");
    assert_starts(repeated, HOUR, "0");
}

TEST(a_waiting_firing_goes_back_to_its_own_time_when_a_wrong_clock_is_put_right)
{
    use_test_clock();
    struct full_pool full = new_full_pool(.when_full = RONDO_REJECT);
    const struct diary *timer = with_timer(NULL, full.pool, 0);
    assert_ok(rondo_timer_arm_at(timer->timer, START + HOUR));
    const struct diary *job = with_job(NULL, .cron = "0 0 * * * *", .pool = "pool1");
    set_clock(START + YEAR);
    eventually(stats_of(full.pool).deferred == 2);
    set_clock(START);
    drain(full);
    advance(2 * HOUR);
    assert_starts(timer, HOUR, "1");
    assert_starts(job, HOUR, "1 2");
}

TEST(a_shutdown_runs_the_firings_that_wait_and_fires_no_more)
{
    use_test_clock();
    struct full_pool full = new_full_pool(.when_full = RONDO_REJECT);
    const struct diary *waiting = fire_into(full);
    const struct diary *armed = with_timer(NULL, NULL, 0);
    assert_ok(rondo_timer_arm(armed->timer, HOUR));
    assert_ok(rondo_shutdown_begin(runtime(), PATIENCE));
    jump(DAY);
    rondo_timer *timer;
    assert_fails(rondo_timer_create(full.pool, &timer, do_nothing, NULL, 0), -ESHUTDOWN, "shut");
    assert_fails(rondo_timer_arm(armed->timer, 0), -ESHUTDOWN, "shutting down");
    assert_fails(rondo_timer_arm_at(armed->timer, 0), -ESHUTDOWN, "shutting down");
    give_it_a_moment();
    gate_open(full.gate);
    assert_ok(rondo_shutdown(runtime(), PATIENCE));
    assert_int_equal(waiting->count, 1);
    assert_int_equal(armed->count, 0);
    rondo_timer_release(armed->timer);
}

TEST(the_shutdowns_deadline_drops_a_waiting_firing_quietly)
{
    struct full_pool full = new_full_pool(.queue_capacity = 1, .when_full = RONDO_REJECT);
    const struct diary *waiting = fire_into(full);
    assert_fails(rondo_shutdown(runtime(), 0), -ETIMEDOUT, "work left");
    rondo_timer_release(waiting->timer);
    gate_open(full.gate);
    close_runtime();
    assert_int_equal(waiting->count, 0);
    assert_int_equal(drops_reported(), 1); /* the queued probe */
}
