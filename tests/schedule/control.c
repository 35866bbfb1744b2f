/* Pausing, resuming, running now, rescheduling and cancelling. */
#include "support/diary.h"

#define HOURLY "0 0 * * * *"

static int64_t in_an_hour(const rondo_job_run *last, void *diary)
{
    (void)last;
    return rondo_wall_time(((struct diary *)diary)->rt) + HOUR;
}

static const rondo_job_options hourly[] = {
    {.cron = HOURLY},
    {.cron = HOURLY, .when_missed = RONDO_SKIP},
    {.fixed_rate = HOUR, .initial_delay = HOUR, .when_missed = RONDO_CATCH_UP},
    {.fixed_delay = HOUR, .initial_delay = HOUR},
    {.trigger = in_an_hour},
};

/* Its first run is held at the gate. */
static struct diary *running_job(void)
{
    struct diary *diary = with_job(new_diary(.gate = new_gate()), .fixed_delay = HOUR);
    eventually(diary->gate->arrivals == 1);
    return diary;
}

TEST(times_in_a_pause_are_neither_made_up_nor_missed_and_run_now_works_there)
{
    for (int i = 0; i < COUNT(hourly); i++) {
        use_test_clock();
        const struct diary *diary = with_job_of(NULL, hourly[i]);
        advance(HOUR);
        assert_ok(rondo_job_pause(diary->job));
        assert_ok(rondo_job_pause(diary->job));
        assert_true(status_of(diary).paused);
        assert_int_equal(status_of(diary).next_due, RONDO_FOREVER);
        advance(150 * MINUTE);
        assert_ok(rondo_job_run_now(diary->job));
        advance(2 * HOUR);
        assert_ok(rondo_job_resume(diary->job));
        advance(HOUR);
        bool has_grid = hourly[i].cron || hourly[i].fixed_rate;
        assert_starts(diary, HOUR, has_grid ? "1 3.5 6" : "1 3.5 5.5 6.5");
        assert_int_equal(status_of(diary).missed, 0);
        close_runtime();
    }
}

TEST(a_job_can_start_paused_and_a_short_pause_changes_nothing)
{
    use_test_clock();
    const struct diary *diary = with_job(NULL, .cron = HOURLY, .paused = true);
    advance(90 * MINUTE);
    assert_ok(rondo_job_resume(diary->job));
    assert_ok(rondo_job_pause(diary->job));
    advance(MINUTE);
    assert_ok(rondo_job_resume(diary->job));
    assert_int_equal(status_of(diary).next_due, START + 2 * HOUR);
    advance(HOUR);
    assert_starts(diary, HOUR, "2");
}

TEST(run_now_adds_one_run_and_only_a_fixed_delay_counts_from_it)
{
    for (int i = 0; i < COUNT(hourly); i++) {
        use_test_clock();
        const struct diary *diary = with_job_of(NULL, hourly[i]);
        advance(HOUR / 2);
        assert_ok(rondo_job_run_now(diary->job));
        advance(2 * HOUR);
        assert_starts(diary, HOUR, hourly[i].fixed_delay ? "0.5 1.5 2.5" : "0.5 1 2");
        assert_true(diary->runs[0].manual);
        assert_false(diary->runs[1].manual);
        close_runtime();
    }
}

TEST(run_now_does_not_cut_the_initial_delay_short)
{
    use_test_clock();
    const struct diary *diary = with_job(NULL, .fixed_delay = HOUR, .initial_delay = 5 * HOUR);
    assert_ok(rondo_job_run_now(diary->job));
    advance(6 * HOUR);
    assert_starts(diary, HOUR, "0 5 6");
}

TEST(requests_during_a_run_become_one_run_after_it)
{
    use_test_clock();
    const struct diary *diary = running_job();
    for (int i = 0; i < 3; i++)
        assert_ok(rondo_job_run_now(diary->job));
    assert_true(status_of(diary).running);
    assert_int_equal(status_of(diary).next_due, RONDO_FOREVER);
    gate_open(diary->gate);
    advance(0);
    assert_starts(diary, HOUR, "0 0");
}

TEST(any_trigger_can_replace_any_other_and_a_bad_one_replaces_nothing)
{
    for (int pair = 0; pair < COUNT(hourly) * COUNT(hourly); pair++) {
        use_test_clock();
        const rondo_job_options *second = &hourly[pair % COUNT(hourly)];
        const struct diary *diary = with_job_of(NULL, hourly[pair / COUNT(hourly)]);
        assert_fails(reschedule(diary, .fixed_rate = 5), -EINVAL, "RONDO_MS(5)");
        advance(90 * MINUTE);
        assert_ok(rondo_job_reschedule(diary->job, second));
        advance(2 * HOUR);
        assert_starts(diary, HOUR, second->cron ? "1 2 3" : "1 2.5 3.5");
        close_runtime();
    }
}

TEST(a_schedule_that_is_set_during_a_run_keeps_its_own_first_time)
{
    use_test_clock();
    const struct diary *diary = running_job();
    assert_ok(reschedule(diary, .fixed_delay = 2 * HOUR, .initial_delay = HOUR / 2));
    gate_open(diary->gate);
    advance(3 * HOUR);
    assert_starts(diary, HOUR, "0 0.5 2.5");
    assert_false(diary->asked_to_stop);
}

TEST(a_cancelled_job_is_cleaned_up_once_and_refuses_changes)
{
    use_test_clock();
    const struct diary *diary = with_job(NULL, .cron = HOURLY);
    assert_ok(rondo_job_cancel(diary->job, 0));
    assert_int_equal(diary->cleanups, 1);
    assert_ok(rondo_job_cancel(diary->job, 0));
    assert_fails(rondo_job_pause(diary->job), -ECANCELED, "has been cancelled");
    assert_fails(rondo_job_resume(diary->job), -ECANCELED, "has been cancelled");
    assert_fails(rondo_job_run_now(diary->job), -ECANCELED, "has been cancelled");
    assert_fails(reschedule(diary, .cron = HOURLY), -ECANCELED, "has been cancelled");
    assert_true(status_of(diary).cancelled);
    assert_int_equal(status_of(diary).next_due, RONDO_FOREVER);
    advance(DAY);
    close_runtime();
    assert_int_equal(diary->count, 0);
}

TEST(a_cancel_asks_the_run_to_stop_and_the_cleanup_follows_its_end)
{
    const struct diary *diary = running_job();
    assert_fails(rondo_job_cancel(diary->job, RONDO_MS(1)), -ETIMEDOUT, "still running");
    assert_int_equal(diary->cleanups, 0);
    gate_open(diary->gate);
    assert_ok(rondo_job_cancel(diary->job, PATIENCE));
    assert_true(diary->asked_to_stop);
    assert_int_equal(diary->cleanups, 1);
}

TEST(a_firing_that_waits_for_its_pool_obeys_a_cancel_or_a_pause)
{
    struct full_pool full = new_full_pool(.name = "full");
    const struct diary *cancelled = with_job(NULL, .fixed_rate = HOUR, .pool = "full");
    const struct diary *paused = with_job(NULL, .fixed_rate = HOUR, .pool = "full");
    eventually(stats_of(full.pool).deferred == 2);
    assert_ok(rondo_job_cancel(cancelled->job, 0));
    assert_ok(rondo_job_pause(paused->job));
    drain(full);
    assert_int_equal(cancelled->count + paused->count, 0);
    assert_int_equal(cancelled->cleanups, 1);
}

static int cancel_own_job(void *diary)
{
    return rondo_job_cancel(((struct diary *)diary)->job, RONDO_FOREVER);
}

static void cancel_in_cleanup(void *diary)
{
    ((struct diary *)diary)->cleanups += cancel_own_job(diary) == -EDEADLK;
}

TEST(a_job_can_cancel_itself_from_its_run_and_from_its_cleanup)
{
    use_test_clock();
    const struct diary *diary =
        with_job(new_diary(.then = cancel_own_job), .cron = HOURLY, .cleanup = cancel_in_cleanup);
    advance(DAY);
    assert_starts(diary, HOUR, "1");
    assert_int_equal(status_of(diary).runs[0].code, -EDEADLK);
    assert_int_equal(diary->cleanups, 1);
}

static int64_t wait_at_the_gate(const rondo_job_run *last, void *diary)
{
    gate_wait(((struct diary *)diary)->gate);
    return in_an_hour(last, diary);
}

static int reschedule_slowly(void *diary)
{
    return reschedule((struct diary *)diary, .trigger = wait_at_the_gate);
}

TEST(the_cleanup_waits_for_a_trigger_that_a_reschedule_is_asking)
{
    struct diary *diary = with_job(new_diary(.gate = new_gate()), .cron = "-");
    struct background *call = in_background(reschedule_slowly, diary);
    eventually(diary->gate->arrivals == 1);
    assert_int_equal(rondo_job_cancel(diary->job, 0), -ETIMEDOUT);
    assert_int_equal(diary->cleanups, 0);
    gate_open(diary->gate);
    assert_int_equal(result_of(call), -ECANCELED);
    assert_int_equal(diary->cleanups, 1);
}

static int meddle(void *arg)
{
    const struct diary *diary = arg;
    int (*const calls[])(rondo_job *) = {rondo_job_pause, rondo_job_run_now, rondo_job_resume};
    int error = 0;
    for (int i = 0; !error; i++) {
        error = i % 7 ? calls[i % 3](diary->job) : reschedule(diary, .fixed_delay = RONDO_US(100));
        rondo_sleep(status_of(diary).running ? 0 : RONDO_US(20));
    }
    return error == -ECANCELED ? rondo_job_cancel(diary->job, PATIENCE) : error;
}

TEST(calls_from_many_threads_never_overlap_runs_or_repeat_the_cleanup)
{
    for (int round = 0; round < quick_or_slow(10, 500); round++) {
        struct diary *diary = with_job(NULL, .fixed_rate = RONDO_US(100));
        struct background *calls[3];
        for (int i = 0; i < COUNT(calls); i++)
            calls[i] = in_background(meddle, diary);
        eventually(diary->count >= round % 20);
        assert_ok(rondo_job_cancel(diary->job, PATIENCE));
        assert_int_equal(diary->cleanups, 1);
        for (int i = 0; i < COUNT(calls); i++)
            assert_ok(result_of(calls[i]));
    }
}

struct self_canceller {
    rondo_job *job;
    int result;
};

static int64_t cancel_from_trigger(const rondo_job_run *last, void *arg)
{
    (void)last;
    struct self_canceller *canceller = arg;
    canceller->result = rondo_job_cancel(canceller->job, RONDO_FOREVER);
    return RONDO_FOREVER;
}

TEST(a_new_trigger_that_cancels_its_own_job_does_not_wait_for_itself)
{
    struct self_canceller *canceller = test_memory(sizeof *canceller);
    rondo_job_options options = {.fn = do_nothing, .arg = canceller, .cron = "-"};
    assert_ok(rondo_schedule(runtime(), &canceller->job, &options));
    options = (rondo_job_options){.trigger = cancel_from_trigger};
    assert_fails(rondo_job_reschedule(canceller->job, &options), -ECANCELED, "cancelled");
    assert_int_equal(canceller->result, -EDEADLK);
}
