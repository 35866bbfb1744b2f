/* Timers and jobs that run out of memory, threads and descriptors. */
#include "support/diary.h"
#include "support/faults.h"

/* Only one call fails, so a second try must work. */
#define assert_ok_by_second_try(call) assert_true(worked(call) || worked(call))

static int fail_in_words(void *unused)
{
    (void)unused;
    return rondo_fail(-EIO, "a message to keep");
}

static void run_scenario(void)
{
    assert_ok_by_second_try(open_runtime((rondo_options){0}));
    struct diary *timer = new_diary(0);
    rondo_pool *pool = rondo_pool_find(runtime(), "default");
    assert_ok_by_second_try(rondo_timer_create(pool, &timer->timer, diary_run, timer, 0));
    assert_ok(rondo_timer_arm(timer->timer, 0));

    struct diary *job = new_diary(.then = fail_in_words);
    assert_ok_by_second_try(try_job(job, .cron = "0 0 0 29 2 *", .zone = "Europe/Berlin"));
    assert_ok_by_second_try(reschedule(job, .cron = "0 0 0 29 2 *", .zone = "Asia/Tokyo"));
    assert_ok(rondo_job_run_now(job->job));

    eventually(timer->count == 1 && status_of(job).failed == 1);
    assert_true(*status_of(job).runs[0].message);
    close_runtime();
    assert_nothing_is_left();
    assert_int_equal(job->cleanups, 1);
}

TEST(any_allocation_may_fail_and_no_firing_is_lost)
{
    fail_each(ALLOCATION, ENOMEM, 1, run_scenario);
    assert_true(calls_failed(ALLOCATION) > 10);
}

TEST(any_thread_may_fail_to_start_and_no_firing_is_lost)
{
    fail_each(THREAD_START, EAGAIN, 1, run_scenario);
    assert_true(calls_failed(THREAD_START) >= 4);
}

TEST(any_descriptor_or_ring_may_be_refused_and_no_firing_is_lost)
{
    fail_each(DESCRIPTOR, EMFILE, 1, run_scenario);
    fail_each(RING_SETUP, ENFILE, 1, run_scenario);
    fail_each(EPOLL_WATCH, ENOSPC, 1, run_scenario);
    assert_true(calls_failed(DESCRIPTOR) + calls_failed(RING_SETUP) > 4);
}
