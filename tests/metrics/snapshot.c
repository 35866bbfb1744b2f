/* Taking a snapshot, whatever the runtime is doing. */
#include "metrics/scrape.h"

TEST(pools_and_live_jobs_come_in_order_of_creation)
{
    use_test_clock();
    new_pool(.name = "mail", .core_size = 1);
    with_job(NULL, .name = "nightly", .cron = "0 0 3 * * *", .pool = "mail");
    assert_ok(rondo_job_cancel(with_job(NULL, .cron = "-")->job, PATIENCE));
    with_job(NULL, .name = "poll", .fixed_delay = HOUR, .initial_delay = MINUTE);
    advance(MINUTE);
    const rondo_snapshot *snapshot = new_snapshot();
    close_runtime(); /* it owns all that it points to */

    assert_string_equal(rondo_snapshot_pool(snapshot, 2)->name, "mail");
    assert_null(rondo_snapshot_pool(snapshot, 3));
    const rondo_job_summary *job = rondo_snapshot_job(snapshot, 0);
    assert_string_equal(job->pool, "mail");
    assert_string_equal(job->cron, "0 0 3 * * *");
    assert_string_equal(job->zone, "UTC");
    assert_int_equal(job->next_due, START + 3 * HOUR);
    assert_null(job->last);
    job = rondo_snapshot_job(snapshot, 1);
    assert_null(job->cron);
    assert_int_equal(job->fixed_delay, HOUR);
    assert_int_equal(job->initial_delay, MINUTE);
    assert_int_equal(job->last->start, START + MINUTE);
    assert_null(rondo_snapshot_job(snapshot, 2));
    assert_contains(text_of(snapshot), "code_function=\"poll\"");
}

TEST(it_is_taken_while_every_pool_is_wedged)
{
    const rondo_pool_options one = {.core_size = 1, .max_size = 1, .queue_capacity = 1};
    assert_ok(open_runtime((rondo_options){.default_pool = &one, .scheduling_pool = &one}));
    const struct diary *diary = with_job(new_diary(.gate = new_gate()), .fixed_rate = HOUR);
    eventually(diary->gate->arrivals == 1);
    rondo_pool *pool = rondo_pool_find(runtime(), "default");
    occupy(pool, 1);
    fill(pool);
    const rondo_snapshot *snapshot = new_snapshot();
    assert_int_equal(rondo_snapshot_pool(snapshot, 0)->stats.queued, 1);
    assert_int_equal(rondo_snapshot_pool(snapshot, 1)->stats.active, 1);
    assert_true(rondo_snapshot_job(snapshot, 0)->running);
}

TEST(a_cron_expression_of_any_length_is_refused_or_kept_whole)
{
    for (int padding = 100; padding <= 100000; padding *= 10) {
        size_t size = (size_t)padding + 32;
        char *cron = test_memory(size);
        snprintf(cron, size, "0 0 3%*s* * *", padding, "");
        struct diary *diary = new_diary(0);
        if (try_job(diary, .cron = cron) != 0)
            continue;
        assert_string_equal(rondo_snapshot_job(new_snapshot(), 0)->cron, cron);
        assert_ok(rondo_job_cancel(diary->job, PATIENCE));
    }
}

/* These jobs are always late, so the monitor holds handles to them too. */
static int churn_jobs(void *rt)
{
    int error = 0;
    for (int i = quick_or_slow(300, 20000); i > 0 && !error; i--) {
        rondo_job *job;
        error = rondo_schedule(rt, &job,
                               &(rondo_job_options){.name = "churn",
                                                    .fn = do_nothing,
                                                    .fixed_rate = RONDO_US(100),
                                                    .late_after = RONDO_ZERO});
        error = error || rondo_sleep(RONDO_US(200)) ||
                rondo_job_reschedule(job, &(rondo_job_options){.cron = "@daily", .zone = "UTC"}) ||
                rondo_job_cancel(job, PATIENCE);
        rondo_job_release(job);
    }
    return error;
}

TEST(jobs_may_come_change_and_go_meanwhile)
{
    with_job(NULL, .name = "steady", .cron = "-");
    struct background *churn = in_background(churn_jobs, runtime());
    while (!churn->returned) {
        rondo_snapshot *snapshot;
        assert_ok(rondo_snapshot_take(runtime(), &snapshot));
        const rondo_job_summary *second = rondo_snapshot_job(snapshot, 1);
        assert_string_equal(rondo_snapshot_job(snapshot, 0)->name, "steady");
        assert_true(!second || (second->cron != NULL) != (second->fixed_rate != 0));
        assert_null(rondo_snapshot_job(snapshot, 2));
        rondo_snapshot_free(snapshot);
    }
    assert_ok(result_of(churn));
    eventually(alerts_told(RONDO_LATE_JOB, true) == alerts_told(RONDO_LATE_JOB, false));
}

static int take_until_no_job_is_left(void *rt)
{
    for (bool has_job = true; has_job;) {
        rondo_snapshot *snapshot;
        if (rondo_snapshot_take(rt, &snapshot) != 0)
            return -ENOMEM;
        has_job = rondo_snapshot_job(snapshot, 0) != NULL;
        rondo_snapshot_free(snapshot);
    }
    return 0;
}

TEST(a_task_may_take_one_while_the_runtime_closes)
{
    assert_ok(open_runtime((rondo_options){.close_timeout = RONDO_MS(5)}));
    for (int i = 0; i < 50; i++)
        with_job(NULL, .cron = "-");
    assert_ok(rondo_submit(new_pool(.core_size = 1), take_until_no_job_is_left, runtime()));
    rondo_close(take_runtime());
    assert_nothing_is_left();
    assert_int_equal(failures_reported(), 0);
}

TEST(null_is_refused_or_ignored)
{
    rondo_snapshot *snapshot;
    assert_fails(rondo_snapshot_take(NULL, &snapshot), -EINVAL, "NULL");
    assert_fails(rondo_snapshot_take(runtime(), NULL), -EINVAL, "NULL");
    assert_null(rondo_snapshot_pool(NULL, 0));
    assert_null(rondo_snapshot_job(NULL, 0));
    assert_false(rondo_snapshot_series(new_snapshot(), NULL, 0, &(rondo_series){0}));
    rondo_snapshot_free(NULL);
}
