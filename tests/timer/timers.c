/* When timers fire, and what their calls return. */
#include "support/diary.h"

TEST(a_timer_fires_once_at_its_very_nanosecond)
{
    use_test_clock();
    for (unsigned flags = 0; flags <= RONDO_PRECISE; flags++) {
        const struct diary *diary = with_timer(NULL, NULL, flags);
        assert_ok(rondo_timer_arm(diary->timer, HOUR));
        advance(HOUR - 1);
        assert_int_equal(diary->count, 0);
        advance(1);
        assert_int_equal(diary->count, 1);
        advance(YEAR);
        assert_int_equal(diary->count, 1);
    }
}

TEST(none_fires_early_on_the_real_clocks)
{
    struct random random = random_stream(0);
    for (unsigned flags = 0; flags <= RONDO_PRECISE; flags++) {
        const struct diary *diary = with_timer(NULL, NULL, flags);
        for (int i = 0; i < quick_or_slow(100, DIARY_PAGES); i++) {
            int64_t delay = RONDO_US(random_between(&random, 0, 300));
            int64_t due = rondo_wall_time(runtime()) + delay;
            assert_ok(i % 2 ? rondo_timer_arm_at(diary->timer, due)
                            : rondo_timer_arm(diary->timer, delay));
            eventually(diary->count == i + 1);
            assert_true(diary->runs[i].start >= due);
        }
    }
}

TEST(an_earlier_timer_wakes_a_thread_that_sleeps_for_a_later_one)
{
    const struct diary *late = with_timer(NULL, NULL, 0);
    const struct diary *soon = with_timer(NULL, NULL, 0);
    assert_ok(rondo_timer_arm(late->timer, HOUR));
    eventually(sum_over_threads("rondo-timer", is_asleep) == 1);
    assert_ok(rondo_timer_arm(soon->timer, RONDO_MS(1)));
    eventually(soon->count == 1);
    assert_int_equal(late->count, 0);
}

TEST(timers_on_both_clocks_that_are_due_together_leave_in_the_order_of_their_times)
{
    enum {
        TIMERS = 499
    }; /* a prime, so that any stride visits them all */
    use_test_clock();
    rondo_pool *pool = new_pool(.core_size = 1, .queue_capacity = TIMERS);
    struct probe *probes = new_probes(TIMERS);
    for (int i = 0; i < TIMERS; i++) {
        int rank = i * 173 % TIMERS;
        rondo_timer *timer;
        assert_ok(rondo_timer_create(pool, &timer, probe_run, &probes[rank], 0));
        int64_t delay = 1 + (int64_t)rank * rank * rank;
        assert_ok(i % 3 ? rondo_timer_arm(timer, delay) : rondo_timer_arm_at(timer, START + delay));
    }
    jump(HOUR);
    advance(0);
    for (int i = 1; i < TIMERS; i++)
        assert_in_range(probes[i - 1].ran_at, 1, probes[i].ran_at);
}

TEST(arming_again_moves_a_timer_later_earlier_or_to_the_other_clock)
{
    use_test_clock();
    const struct diary *diary = with_timer(NULL, NULL, 0);
    assert_ok(rondo_timer_arm(diary->timer, HOUR));
    assert_ok(rondo_timer_arm(diary->timer, 2 * HOUR));
    advance(10 * HOUR);
    assert_ok(rondo_timer_arm(diary->timer, 5 * HOUR));
    assert_ok(rondo_timer_arm(diary->timer, HOUR));
    advance(10 * HOUR);
    assert_ok(rondo_timer_arm(diary->timer, HOUR));
    assert_ok(rondo_timer_arm_at(diary->timer, START + 23 * HOUR));
    advance(10 * HOUR);
    assert_ok(rondo_timer_arm(diary->timer, HOUR));
    assert_ok(rondo_timer_arm(diary->timer, RONDO_FOREVER));
    advance(100 * YEAR);
    assert_starts(diary, HOUR, "2 11 23");
}

TEST(a_time_that_has_passed_fires_at_once)
{
    const int64_t times[] = {rondo_wall_time(runtime()) - 1, 0, -1, INT64_MIN};
    for (unsigned flags = 0; flags <= RONDO_PRECISE; flags++) {
        const struct diary *diary = with_timer(NULL, NULL, flags);
        for (int i = 0; i < COUNT(times); i++) {
            assert_ok(rondo_timer_arm_at(diary->timer, times[i]));
            eventually(diary->count == i + 1);
        }
    }
}

TEST(a_wall_time_follows_steps_of_the_clock_and_a_delay_ignores_them)
{
    use_test_clock();
    const struct diary *at = with_timer(NULL, NULL, 0);
    const struct diary *after = with_timer(NULL, NULL, 0);
    assert_ok(rondo_timer_arm_at(at->timer, START + HOUR));
    assert_ok(rondo_timer_arm(after->timer, 3 * HOUR));
    set_clock(START - HOUR);
    advance(2 * HOUR);
    assert_ok(rondo_timer_arm_at(at->timer, START + 5 * HOUR));
    set_clock(START + 10 * HOUR);
    eventually(at->count == 2);
    advance(HOUR);
    assert_starts(at, HOUR, "1 10");
    assert_starts(after, HOUR, "11");
}

TEST(cancel_says_whether_it_prevented_a_firing)
{
    use_test_clock();
    const struct diary *diary = with_timer(NULL, NULL, 0);
    assert_fails(rondo_timer_cancel(diary->timer, 0), -EALREADY, "not armed");
    assert_ok(rondo_timer_arm(diary->timer, HOUR));
    assert_ok(rondo_timer_cancel(diary->timer, 0));
    assert_fails(rondo_timer_cancel(diary->timer, 0), -EALREADY, "not armed");
    advance(2 * HOUR);
    assert_ok(rondo_timer_arm(diary->timer, HOUR));
    advance(2 * HOUR);
    assert_fails(rondo_timer_cancel(diary->timer, 0), -EALREADY, "had fired");
    assert_starts(diary, HOUR, "3");
}

static int arm_again(void *diary)
{
    return rondo_timer_arm(((struct diary *)diary)->timer, HOUR);
}

TEST(a_function_can_arm_its_own_timer)
{
    use_test_clock();
    struct diary *diary = with_timer(new_diary(.then = arm_again), NULL, 0);
    assert_ok(arm_again(diary));
    advance(4 * HOUR);
    assert_starts(diary, HOUR, "1 2 3 4");
}

static int cancel_own_timer(void *diary)
{
    arm_again(diary);
    return rondo_timer_cancel(((struct diary *)diary)->timer, RONDO_FOREVER);
}

TEST(a_function_that_cancels_its_own_timer_disarms_it_and_its_failure_is_reported)
{
    use_test_clock();
    struct diary *diary = with_timer(new_diary(.then = cancel_own_timer), NULL, 0);
    assert_ok(arm_again(diary));
    advance(DAY);
    assert_starts(diary, HOUR, "1");
    assert_int_equal(failure_report(0).code, -EDEADLK);
    assert_contains(failure_report(0).message, "cannot wait for itself");
}

TEST(bad_arguments_are_refused_in_words)
{
    rondo_pool *pool = new_pool(.core_size = 1);
    rondo_timer *timer;
    assert_fails(rondo_timer_create(NULL, &timer, do_nothing, NULL, 0), -EINVAL, "the pool");
    assert_fails(rondo_timer_create(pool, NULL, do_nothing, NULL, 0), -EINVAL, "timer");
    assert_fails(rondo_timer_create(pool, &timer, NULL, NULL, 0), -EINVAL, "function");
    assert_fails(rondo_timer_create(pool, &timer, do_nothing, NULL, 2), -EINVAL, "RONDO_PRECISE");
    assert_null(timer);
    assert_fails(rondo_timer_arm(NULL, 0), -EINVAL, "the timer");
    assert_fails(rondo_timer_arm_at(NULL, 0), -EINVAL, "the timer");
    assert_fails(rondo_timer_cancel(NULL, 0), -EINVAL, "the timer");
    rondo_timer_release(NULL);
    timer = with_timer(NULL, pool, 0)->timer;
    assert_fails(rondo_timer_arm(timer, -1), -EINVAL, "negative");
    assert_fails(rondo_timer_cancel(timer, -1), -EINVAL, "negative");
}

static int advance_from_a_task(void *rt)
{
    return rondo_test_clock_advance(rt, 1);
}

TEST(the_test_clock_refuses_what_it_cannot_do)
{
    assert_fails(rondo_test_clock_advance(runtime(), 1), -EINVAL, ".test_clock");
    assert_fails(rondo_test_clock_jump(runtime(), 1), -EINVAL, ".test_clock");
    assert_fails(rondo_test_clock_set(runtime(), 1), -EINVAL, ".test_clock");
    close_runtime();
    use_test_clock();
    assert_fails(rondo_test_clock_advance(NULL, 1), -EINVAL, "the runtime");
    assert_fails(rondo_test_clock_jump(runtime(), -1), -EINVAL, "negative");
    assert_fails(rondo_test_clock_advance(runtime(), RONDO_FOREVER), -EINVAL, "2262");
    assert_int_equal(call_on(new_pool(.core_size = 1), advance_from_a_task, runtime()), -EDEADLK);
    assert_int_equal(rondo_wall_time(runtime()), START);
}
