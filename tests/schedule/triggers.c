/* When jobs are due, and what becomes of the firings that they miss. */
#include "support/diary.h"

#define SECOND RONDO_S(1)

TEST(a_fixed_rate_counts_from_the_last_due_time)
{
    use_test_clock();
    const struct diary *diary = with_job(new_diary(.each_takes = SECOND / 4), .fixed_rate = SECOND);
    advance(0);
    advance(3 * SECOND);
    assert_starts(diary, SECOND, "0 1 2 3");
}

TEST(a_fixed_delay_counts_from_the_last_end)
{
    use_test_clock();
    const struct diary *diary = with_job(new_diary(.each_takes = 2 * SECOND), .fixed_delay = SECOND,
                                         .initial_delay = SECOND / 2);
    advance(9 * SECOND);
    assert_starts(diary, SECOND, "0.5 3.5 6.5");
}

TEST(a_fixed_rate_neither_drifts_nor_starts_early_on_the_real_clock)
{
    for (int precise = 0; precise < 2; precise++) {
        const struct diary *diary = with_job(NULL, .fixed_rate = RONDO_US(500), .precise = precise);
        eventually(diary->count >= 40);
        assert_ok(rondo_job_cancel(diary->job, PATIENCE));
        for (int i = 1; i < 40; i++) {
            const rondo_job_run *run = &diary->runs[i];
            assert_int_equal(run->due - run[-1].due, RONDO_US(500) * (int64_t)(run->missed + 1));
            assert_true(run->start >= run->due);
        }
    }
}

/* Each gap is twice as long as the last run took, and the third run is the last. */
static int64_t back_off(const rondo_job_run *last, void *diary)
{
    if (!last)
        return START + SECOND;
    bool ends = ((struct diary *)diary)->count == 3 || last->due != last->start;
    return ends ? RONDO_FOREVER : last->end + 2 * (last->end - last->start);
}

TEST(a_custom_trigger_sees_the_last_run_and_can_say_never)
{
    use_test_clock();
    const struct diary *diary =
        with_job(new_diary(.first_takes = SECOND, .each_takes = SECOND), .trigger = back_off);
    advance(DAY);
    assert_starts(diary, SECOND, "1 7 10");
    assert_int_equal(status_of(diary).next_due, RONDO_FOREVER);
}

static int64_t long_ago_three_times(const rondo_job_run *last, void *diary)
{
    (void)last;
    return ((struct diary *)diary)->count < 3 ? INT64_MIN : RONDO_FOREVER;
}

TEST(no_trigger_is_due_before_the_initial_delay_and_a_past_time_is_due_at_once)
{
    use_test_clock();
    const struct diary *rate = with_job(NULL, .fixed_rate = HOUR, .initial_delay = 90 * MINUTE);
    const struct diary *cron = with_job(NULL, .cron = "0 0 * * * *", .initial_delay = 90 * MINUTE);
    const struct diary *custom =
        with_job(NULL, .trigger = long_ago_three_times, .initial_delay = 90 * MINUTE);
    const struct diary *never = with_job(NULL, .fixed_rate = HOUR, .initial_delay = RONDO_FOREVER);
    const struct diary *off = with_job(NULL, .cron = "-");
    advance(3 * HOUR);
    assert_starts(rate, HOUR, "1.5 2.5");
    assert_starts(cron, HOUR, "2 3");
    assert_starts(custom, HOUR, "1.5 1.5 1.5");
    assert_int_equal(never->count + off->count, 0);
    assert_int_equal(status_of(off).next_due, RONDO_FOREVER);
}

static const struct aftermath {
    rondo_when_missed policy;
    int limit;
    const char *starts;
    const char *dues;
    uint64_t missed;
} aftermaths[] = {
    {0, 0, "1 4.5 5", "1 4 5", 2},
    {RONDO_RUN_ONCE, 0, "1 4.5 5", "1 4 5", 2},
    {RONDO_SKIP, 0, "1 5", "1 5", 3},
    {RONDO_CATCH_UP, 0, "1 4.5 4.5 4.5 5", "1 2 3 4 5", 0},
    {RONDO_CATCH_UP, 2, "1 4.5 4.5 5", "1 3 4 5", 1},
};

/* The job is due every second, and loses the time from 1 s to 4.5 s. */
static void check_aftermath(const struct aftermath *expected, bool cron, bool overrun)
{
    const int64_t lost = RONDO_MS(3500);
    use_test_clock();
    const struct diary *diary =
        with_job(new_diary(.first_takes = overrun ? lost : 0), .cron = cron ? "* * * * * *" : NULL,
                 .fixed_rate = cron ? 0 : SECOND, .initial_delay = cron ? 0 : SECOND,
                 .when_missed = expected->policy, .catch_up_limit = expected->limit);
    advance(SECOND);
    jump(overrun ? 0 : lost);
    advance(SECOND / 2);
    assert_starts(diary, SECOND, expected->starts);
    assert_dues(diary, SECOND, expected->dues);
    assert_int_equal(diary->runs[1].missed, expected->missed);
    assert_int_equal(status_of(diary).missed, expected->missed);
    close_runtime();
}

TEST(each_policy_treats_an_overrun_and_a_suspend_alike_for_a_rate_and_for_cron)
{
    for (int i = 0; i < COUNT(aftermaths); i++)
        for (int variant = 0; variant < 4; variant++)
            check_aftermath(&aftermaths[i], variant & 1, variant & 2);
}

TEST(catching_up_stops_at_ten_and_a_cron_gap_is_counted_up_to_100000)
{
    use_test_clock();
    const struct diary *rate = with_job(NULL, .fixed_rate = SECOND, .initial_delay = SECOND,
                                        .when_missed = RONDO_CATCH_UP);
    const struct diary *cron = with_job(NULL, .cron = "* * * * * *");
    jump(YEAR);
    advance(0);
    assert_int_equal(rate->count, 10);
    assert_int_equal(rate->runs[0].missed, YEAR / SECOND - 10);
    assert_dues(cron, YEAR, "1");
    assert_int_equal(cron->runs[0].missed, 100000);
}

TEST(skipping_forgives_a_firing_that_is_less_than_a_second_late)
{
    use_test_clock();
    const struct diary *diary = with_job(NULL, .cron = "0 * * * * *", .when_missed = RONDO_SKIP);
    jump(MINUTE + SECOND / 2);
    advance(0);
    jump(MINUTE + SECOND);
    advance(MINUTE);
    assert_starts(diary, SECOND, "60.5 180");
}

TEST(jitter_spreads_the_starts_over_its_range_and_loses_no_firing)
{
    for (rondo_when_missed policy = RONDO_RUN_ONCE; policy <= RONDO_CATCH_UP; policy++) {
        use_test_clock();
        const struct diary *diary =
            with_job(NULL, .fixed_rate = SECOND, .jitter = SECOND, .when_missed = policy);
        advance(200 * SECOND);
        int late_half = 0;
        for (int i = 0; i < 200; i++) {
            const rondo_job_run *run = &diary->runs[i];
            assert_int_equal(run->due, START + i * SECOND);
            assert_in_range(run->start - run->due, 0, SECOND);
            late_half += run->start - run->due > SECOND / 2;
        }
        assert_in_range(late_half, 40, 160); /* eight standard deviations */
        close_runtime();
    }
}

TEST(a_daily_job_runs_once_on_both_nights_when_the_clocks_change)
{
    use_test_clock();
    set_clock(START + 71 * DAY); /* 13 March */
    const struct diary *gap = with_job(NULL, .cron = "0 30 2 * * *", .zone = "America/New_York");
    advance(3 * DAY);
    assert_starts(gap, HOUR, "1711.5 1735 1758.5"); /* 07:30, 07:00 and 06:30 UTC */

    set_clock(START + 309 * DAY); /* 6 November */
    const struct diary *fold = with_job(NULL, .cron = "0 30 1 * * *", .zone = "America/New_York");
    const struct diary *hourly = with_job(NULL, .cron = "0 30 * * * *", .zone = "America/New_York");
    advance(3 * DAY);
    assert_starts(fold, HOUR, "7421.5 7445.5 7470.5"); /* 05:30, 05:30 and 06:30 UTC */
    assert_int_equal(hourly->count, 72);
}

TEST(a_year_of_schedules_has_every_run_on_time)
{
    use_test_clock();
    const struct {
        const struct diary *diary;
        int runs;
    } jobs[] = {
        {with_job(NULL, .cron = "0 30 2 * * *", .zone = "Europe/Berlin"), 365},
        {with_job(NULL, .cron = "0 15 2 * * *", .zone = "Australia/Lord_Howe"), 365},
        {with_job(NULL, .cron = "0 0 9 * * MON-FRI"), 261},
        {with_job(NULL, .cron = "0 0 12 L * *"), 12},
        {with_job(NULL, .fixed_rate = DAY), 366},
        {with_job(NULL, .fixed_delay = 7 * DAY), 53},
    };
    advance(YEAR);
    for (int i = 0; i < COUNT(jobs); i++) {
        assert_int_equal(jobs[i].diary->count, jobs[i].runs);
        for (int run = 0; run < jobs[i].runs; run++)
            assert_int_equal(jobs[i].diary->runs[run].start, jobs[i].diary->runs[run].due);
    }
}

TEST(a_crowd_of_jobs_at_one_second_each_loses_no_firing)
{
    use_test_clock();
    int jobs = quick_or_slow(5000, 100000);
    atomic_int *runs = test_memory((size_t)jobs * sizeof *runs);
    for (int i = 0; i < jobs; i++) {
        rondo_job_options options = {.fn = count_up,
                                     .arg = &runs[i],
                                     .fixed_rate = SECOND,
                                     .initial_delay = RONDO_MS(250) * (1 + i % 4)};
        assert_ok(rondo_schedule(runtime(), NULL, &options));
    }
    advance(5 * SECOND);
    for (int i = 0; i < jobs; i++)
        assert_int_equal(runs[i], 5);
}
