/* Steps of the wall clock. The machine's own is never touched. */
#include "support/diary.h"

#include "runtime/runtime.h"

#include <sys/timerfd.h>

#define HOURLY "0 0 * * * *"

TEST(a_step_forward_makes_cron_firings_missed_ones)
{
    use_test_clock();
    const struct diary *once = with_job(NULL, .cron = HOURLY);
    const struct diary *skip = with_job(NULL, .cron = HOURLY, .when_missed = RONDO_SKIP);
    const struct diary *all = with_job(NULL, .cron = HOURLY, .when_missed = RONDO_CATCH_UP);
    set_clock(START + 3 * HOUR + 5 * MINUTE);
    advance(HOUR);
    assert_dues(once, HOUR, "3 4");
    assert_dues(skip, HOUR, "4");
    assert_dues(all, HOUR, "1 2 3 4");
}

TEST(a_step_back_passes_over_what_has_run_and_nothing_else)
{
    use_test_clock();
    const struct diary *diary = with_job(NULL, .cron = HOURLY);
    advance(2 * HOUR + MINUTE);
    set_clock(START + 2 * HOUR - 5 * MINUTE);
    advance(10 * MINUTE);
    set_clock(START - 90 * MINUTE);
    advance(5 * HOUR);
    assert_starts(diary, HOUR, "1 2 -1 0 3");
}

TEST(a_clock_that_was_wrong_by_years_strands_no_cron_job_and_intervals_never_notice)
{
    use_test_clock();
    const struct diary *cron = with_job(NULL, .cron = HOURLY);
    const struct diary *rate = with_job(NULL, .fixed_rate = HOUR);
    const struct diary *delay = with_job(NULL, .fixed_delay = HOUR);
    advance(HOUR);
    set_clock(START + 10 * YEAR);
    advance(HOUR);
    set_clock(START + 2 * HOUR + MINUTE);
    advance(2 * HOUR);
    assert_dues(cron, HOUR, "1 87600 87601 3 4");
    assert_int_equal(rate->count, 5);
    assert_int_equal(delay->count, 5);
    assert_int_equal(status_of(rate).missed, 0);
}

TEST(a_step_back_neither_cuts_the_initial_delay_short_nor_resumes_a_job)
{
    use_test_clock();
    const struct diary *delayed = with_job(NULL, .cron = HOURLY, .initial_delay = 150 * MINUTE);
    const struct diary *paused = with_job(NULL, .cron = HOURLY, .paused = true);
    set_clock(START - 10 * HOUR);
    advance(4 * HOUR);
    assert_starts(delayed, HOUR, "-7 -6");
    assert_int_equal(paused->count, 0);
}

TEST(a_step_back_does_not_strand_a_requested_run)
{
    use_test_clock();
    struct full_pool full = new_full_pool(.name = "full");
    const struct diary *diary = with_job(NULL, .cron = "-", .pool = "full");
    assert_ok(rondo_job_run_now(diary->job));
    set_clock(START - YEAR);
    drain(full);
    advance(0);
    assert_starts(diary, YEAR, "-1");
}

static int runs_due_at(const struct diary *diary, int64_t due)
{
    int runs = 0;
    for (int i = 0; i < diary->count; i++)
        runs += diary->runs[i].due == due;
    return runs;
}

/* A job remembers only a few stretches of time. Beyond those it may pass over too much. */
static void wander(int seed, int steps, bool remembers_all)
{
    const int64_t units[] = {MINUTE, 10 * MINUTE, HOUR, YEAR};
    struct random random = random_stream(seed);
    use_test_clock();
    const struct diary *diary =
        with_job(NULL, .cron = HOURLY, .when_missed = (rondo_when_missed)(1 + seed % 3));
    int64_t latest = START;
    for (int step = 0; step <= steps; step++) {
        int64_t unit = units[random_between(&random, 0, COUNT(units) - 1)];
        int64_t from = step ? START + random_between(&random, -5, 5) * unit : START;
        int64_t to = from + random_between(&random, 1, 200) * MINUTE;
        set_clock(from);
        advance(to - from);
        for (int64_t hour = from - from % HOUR + HOUR; hour <= to; hour += HOUR)
            if (remembers_all || hour > latest)
                assert_int_equal(runs_due_at(diary, hour), 1);
        latest = rondo__max(latest, to);
    }
    assert_true(diary->count < DIARY_PAGES);
    for (int i = 0; i < diary->count; i++) {
        assert_int_equal(runs_due_at(diary, diary->runs[i].due), 1);
        assert_true(diary->runs[i].start >= diary->runs[i].due);
    }
    close_runtime();
}

TEST(after_a_few_random_steps_every_hour_that_the_clock_passes_has_had_one_run)
{
    for (int seed = 0; seed < quick_or_slow(18, 450); seed++)
        wander(seed, RONDO__SPANS - 1, true);
}

TEST(after_any_number_of_random_steps_no_hour_has_had_two)
{
    for (int seed = 0; seed < quick_or_slow(3, 90); seed++)
        wander(seed, 30, false);
}

/* A step makes this descriptor readable, and so does its expiry. */
static void feign_notice_of_a_step(void)
{
    struct itimerspec now = {.it_value.tv_nsec = 1};
    assert_int_equal(timerfd_settime(runtime()->timers.reactor.step_fd, 0, &now, NULL), 0);
}

TEST(each_notice_from_the_kernel_has_the_clocks_compared_and_the_cron_jobs_replanned)
{
    const struct diary *diary = with_job(NULL, .cron = "0 0 0 29 2 *");
    _Atomic int64_t *offset = &runtime()->timers.clocks.wall_offset;
    int64_t true_offset = *offset;
    int64_t due = status_of(diary).next_due;
    for (int round = 0; round < 3; round++) {
        /* As if the clock had been years ahead until now. */
        *offset += 8 * YEAR;
        pthread_mutex_lock(&diary->job->lock);
        diary->job->plan.due += 8 * YEAR;
        pthread_mutex_unlock(&diary->job->lock);
        feign_notice_of_a_step();
        eventually(status_of(diary).next_due == due);
        assert_true(llabs(*offset - true_offset) < DAY);
        eventually(sum_over_threads("rondo-timer", is_asleep) == 1);
    }
}
