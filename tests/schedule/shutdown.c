/* A shutdown that finds jobs in every state. */
#include "support/diary.h"

struct jobs {
    struct full_pool full;
    struct diary *running;
    struct diary *waiting; /* outside its pool's full queue */
    struct diary *idle[4];
};

static struct jobs jobs_in_every_state(void)
{
    use_test_clock();
    struct jobs jobs = {.full = new_full_pool(.name = "full")};
    jobs.running = with_job(new_diary(.gate = jobs.full.gate), .fixed_rate = HOUR);
    jobs.waiting = with_job(NULL, .fixed_rate = HOUR, .pool = "full");
    jobs.idle[0] = with_job(NULL, .cron = "0 0 * * * *");
    jobs.idle[1] = with_job(NULL, .fixed_rate = HOUR, .paused = true);
    jobs.idle[2] = with_job(NULL, .cron = "-");
    jobs.idle[3] = with_job(NULL, .cron = "-");
    rondo_job_release(jobs.idle[2]->job);
    assert_ok(rondo_job_cancel(jobs.idle[3]->job, 0));
    eventually(jobs.running->count == 1 && stats_of(jobs.full.pool).deferred == 1);
    return jobs;
}

static void assert_all_ended(const struct jobs *jobs)
{
    assert_nothing_is_left();
    assert_int_equal(jobs->running->count, 1);
    assert_int_equal(jobs->running->cleanups, 1);
    assert_int_equal(jobs->waiting->cleanups, 1);
    for (int i = 0; i < COUNT(jobs->idle); i++) {
        assert_int_equal(jobs->idle[i]->count, 0);
        assert_int_equal(jobs->idle[i]->cleanups, 1);
    }
}

TEST(triggers_stop_first_and_runs_under_way_or_waiting_finish_undisturbed)
{
    struct jobs jobs = jobs_in_every_state();
    assert_ok(rondo_shutdown_begin(runtime(), PATIENCE));
    jump(DAY);
    give_it_a_moment();
    assert_int_equal(rondo_shutdown_poll(runtime()), -EINPROGRESS);
    assert_int_equal(status_of(jobs.idle[0]).next_due, RONDO_FOREVER);
    assert_fails(try_job(new_diary(0), .cron = "-"), -ESHUTDOWN, "shutting down");
    assert_fails(rondo_job_resume(jobs.idle[1]->job), -ESHUTDOWN, "shutting down");
    assert_fails(rondo_job_run_now(jobs.idle[0]->job), -ESHUTDOWN, "shutting down");
    assert_fails(reschedule(jobs.idle[0], .cron = "-"), -ESHUTDOWN, "shutting down");
    gate_open(jobs.full.gate);
    close_runtime();
    assert_all_ended(&jobs);
    assert_int_equal(jobs.waiting->count, 1);
    assert_false(jobs.running->asked_to_stop);
}

TEST(the_deadline_drops_waiting_runs_and_a_stuck_one_is_cleaned_up_after_the_close)
{
    struct jobs jobs = jobs_in_every_state();
    assert_fails(rondo_shutdown(runtime(), 0), -ETIMEDOUT, "work left");
    assert_true(log_lines_with(rondo_job_name(jobs.running->job)) > 0);
    assert_int_equal(jobs.waiting->cleanups, 1);
    rondo_close(take_runtime());
    assert_int_equal(jobs.running->cleanups, 0);
    gate_open(jobs.full.gate);
    assert_all_ended(&jobs);
    assert_int_equal(jobs.waiting->count, 0);
    assert_true(jobs.running->asked_to_stop);
}

static int close_own_runtime(void *diary)
{
    rondo_close(((struct diary *)diary)->rt);
    return 0;
}

TEST(a_job_can_close_its_own_runtime)
{
    const struct diary *diary =
        with_job(new_diary(.gate = new_gate(), .then = close_own_runtime), .fixed_rate = HOUR);
    take_runtime();
    gate_open(diary->gate);
    assert_nothing_is_left();
    assert_int_equal(diary->cleanups, 1);
}

TEST(busy_jobs_are_each_cleaned_up_once_whenever_the_shutdown_comes)
{
    struct random random = random_stream(0);
    for (int round = 0; round < quick_or_slow(12, 300); round++) {
        const struct diary *diaries[6];
        new_pool(.name = "tight", .core_size = 1, .queue_capacity = 1);
        for (int i = 0; i < COUNT(diaries); i++)
            diaries[i] = with_job(NULL, .fixed_rate = RONDO_US(100), .precise = i == 0,
                                  .pool = i % 2 ? "tight" : NULL);
        rondo_sleep(RONDO_US(random_between(&random, 0, 1000)));
        assert_ok(rondo_shutdown_begin(runtime(), round % 2 ? PATIENCE : 0));
        assert_ok(rondo_job_cancel(diaries[round % COUNT(diaries)]->job, PATIENCE));
        rondo_close(take_runtime());
        assert_nothing_is_left();
        for (int i = 0; i < COUNT(diaries); i++)
            assert_int_equal(diaries[i]->cleanups, 1);
    }
}
