/* Alerts about late jobs. The test clock decides what is late, so the machine's speed cannot. */
#include "metrics/alerts.h"

/* Its first run, due after a minute, has started five seconds late and has ended. */
static struct diary *late_job(struct diary *diary, rondo_retry retry)
{
    diary = with_job(diary, .name = "report", .fixed_rate = MINUTE, .initial_delay = MINUTE,
                     .retry = retry);
    jump(MINUTE + RONDO_S(5));
    eventually(status_of(diary).run_count == 1);
    expect_alerts(RONDO_LATE_JOB, 1, 0, "job \"report\" is 5000 ms late");
    return diary;
}

static struct diary *plain_late_job(void)
{
    use_test_clock();
    return late_job(NULL, (rondo_retry){0});
}

TEST(a_job_is_late_from_its_first_late_run_to_its_next_punctual_one)
{
    const struct diary *diary = plain_late_job();
    assert_string_equal(last_alert(RONDO_LATE_JOB).subject, "report");
    jump(MINUTE);
    eventually(diary->count == 2);
    wait_for_doze();
    assert_sample(scrape(), "rondo_alerts{kind=\"late-job\"} 1");
    advance(MINUTE);
    expect_alerts(RONDO_LATE_JOB, 1, 1, "is on time again");
}

TEST(a_job_that_cannot_start_is_late_before_it_runs)
{
    use_test_clock();
    occupy(new_pool(.name = "wedged", .core_size = 1), 1);
    with_job(NULL, .pool = "wedged", .fixed_rate = HOUR, .initial_delay = MINUTE);
    jump(2 * MINUTE);
    expect_alerts(RONDO_LATE_JOB, 1, 0, "60000 ms late");
}

TEST(a_run_within_late_after_is_not_late)
{
    use_test_clock();
    const struct diary *diary =
        with_job(NULL, .fixed_rate = HOUR, .initial_delay = MINUTE, .late_after = MINUTE);
    jump(2 * MINUTE);
    eventually(diary->count == 1);
    wait_for_doze();
    assert_int_equal(alerts_told(RONDO_LATE_JOB, true), 0);
}

TEST(cancelling_a_late_job_ends_its_alert_and_frees_it)
{
    const struct diary *diary = plain_late_job();
    wait_for_doze();
    assert_ok(rondo_job_cancel(diary->job, PATIENCE));
    assert_ok(rondo_job_cancel(diary->job, PATIENCE));
    expect_alerts(RONDO_LATE_JOB, 1, 1, "has been cancelled");
    size_t with_handle = rondo_memory_used();
    rondo_job_release(diary->job);
    eventually(rondo_memory_used() < with_handle);
}

TEST(a_pause_ends_the_alert_and_resuming_does_not_bring_it_back)
{
    const struct diary *diary = plain_late_job();
    wait_for_doze();
    assert_ok(rondo_job_pause(diary->job));
    expect_alerts(RONDO_LATE_JOB, 1, 1, "has been paused");
    assert_ok(rondo_job_resume(diary->job));
    assert_int_equal(rondo_snapshot_job(new_snapshot(), 0)->lateness, 0);
}

static int fail_with_eio(void *arg)
{
    (void)arg;
    return -EIO;
}

TEST(a_late_job_stays_late_while_it_waits_to_retry)
{
    use_test_clock();
    late_job(new_diary(.then = fail_with_eio), (rondo_retry){.attempts = 2});
    wait_for_doze();
    assert_int_equal(alerts_told(RONDO_LATE_JOB, false), 0);
}
