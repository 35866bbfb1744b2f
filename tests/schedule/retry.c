/* Jobs that try again. */
#include "support/diary.h"

static int fail_first(void *arg)
{
    const struct diary *diary = arg;
    return diary->count <= (intptr_t)diary->arg ? -EIO : 0;
}

/* Runs every minute, and has just failed for the first of that many times. */
static struct diary *failing_job(intptr_t failures, int64_t first_delay)
{
    use_test_clock();
    struct diary *diary =
        with_job(new_diary(.then = fail_first, .arg = (void *)failures), .fixed_rate = MINUTE,
                 .retry = {.attempts = 3, .first_delay = first_delay, .jitter = RONDO_ZERO});
    advance(RONDO_MS(1));
    return diary;
}

TEST(each_firing_has_its_attempts_and_each_failure_is_reported)
{
    struct diary *diary = failing_job(4, RONDO_S(1));
    advance(2 * MINUTE);
    assert_starts(diary, RONDO_S(1), "0 1 3 60 61 120");
    assert_dues(diary, RONDO_S(1), "0 0 0 60 60 120");
    assert_int_equal(diary->runs[2].attempt, 3);
    assert_int_equal(diary->runs[3].attempt, 1);
    assert_int_equal(failures_reported(), 4);
    assert_int_equal(status_of(diary).failed, 4);
}

TEST(no_firing_overtakes_a_retry)
{
    struct diary *diary = failing_job(1, RONDO_S(150));
    advance(RONDO_S(149));
    assert_int_equal(diary->count, 1);
    advance(RONDO_S(1));
    assert_int_equal(diary->runs[1].attempt, 2);
}

TEST(a_pause_holds_the_retry_back)
{
    struct diary *diary = failing_job(1, RONDO_S(1));
    assert_ok(rondo_job_pause(diary->job));
    advance(RONDO_S(10));
    assert_int_equal(diary->count, 1);
    assert_ok(rondo_job_resume(diary->job));
    advance(RONDO_S(1));
    assert_int_equal(diary->runs[1].attempt, 2);
}

TEST(a_request_for_a_run_brings_it_forward)
{
    struct diary *diary = failing_job(1, RONDO_S(20));
    assert_ok(rondo_job_run_now(diary->job));
    advance(RONDO_S(1));
    assert_int_equal(diary->runs[1].attempt, 2);
    advance(RONDO_S(30));
    assert_int_equal(diary->count, 2);
}

TEST(a_shutdown_does_not_wait_for_it)
{
    struct diary *diary = failing_job(1, RONDO_S(1));
    close_runtime();
    assert_int_equal(diary->count, 1);
    assert_int_equal(diary->cleanups, 1);
}

TEST(a_bad_policy_is_refused)
{
    assert_fails(try_job(new_diary(0), .fixed_rate = MINUTE, .retry.attempts = -1), -EINVAL,
                 "retry.attempts");
}
