/* The name, tags and value of every meter. */
#include "metrics/scrape.h"

TEST(the_meters_have_the_names_kinds_and_tags_that_dashboards_expect)
{
    with_job(NULL, .cron = "-");
    const rondo_snapshot *snapshot = new_snapshot();
    char *list = test_memory(4096);
    FILE *stream = fmemopen(list, 4096, "w");
    const rondo_meter *meter;
    for (size_t i = 0; (meter = rondo_snapshot_meter(snapshot, i)); i++) {
        rondo_series series = {0};
        size_t count = 0;
        while (rondo_snapshot_series(snapshot, meter, count, &series))
            count++;
        rondo_snapshot_series(snapshot, meter, 0, &series);
        fprintf(stream, "%s %c %zu", meter->name, " GCT"[meter->kind], count);
        for (size_t tag = 0; tag < series.tag_count; tag++)
            fprintf(stream, " %s", series.tags[tag].key);
        fputc('\n', stream);
    }
    fclose(stream);
    assert_string_equal(list, "executor.active G 2 name\n"
                              "executor.completed C 2 name\n"
                              "executor.queued G 2 name\n"
                              "executor.queue.remaining G 2 name\n"
                              "executor.pool.size G 2 name\n"
                              "executor.pool.core G 2 name\n"
                              "executor.pool.max G 2 name\n"
                              "executor T 2 name\n"
                              "executor.idle T 2 name\n"
                              "rondo.ended C 10 name outcome\n"
                              "rondo.rejections C 10 name policy\n"
                              "rondo.refused C 2 name\n"
                              "rondo.deferred G 2 name\n"
                              "rondo.queue.oldest.age G 2 name\n"
                              "tasks.scheduled.execution T 2 code.function outcome\n"
                              "rondo.job.lateness G 1 code.function\n"
                              "rondo.job.missed C 1 code.function\n"
                              "rondo.job.last.success G 1 code.function\n"
                              "rondo.backend G 2 backend\n"
                              "rondo.memory G 1\n"
                              "rondo.alerts G 4 kind\n");
}

TEST(all_but_the_sizes_start_at_zero)
{
    with_job(NULL, .cron = "-");
    const rondo_snapshot *snapshot = new_snapshot();
    const rondo_meter *meter;
    rondo_series series;
    for (size_t i = 0; (meter = rondo_snapshot_meter(snapshot, i)); i++) {
        if (strstr("executor.pool.core executor.pool.max executor.queue.remaining rondo.backend "
                   "rondo.memory",
                   meter->name) &&
            meter->kind == RONDO_GAUGE)
            continue;
        for (size_t index = 0; rondo_snapshot_series(snapshot, meter, index, &series); index++)
            assert_true(series.value <= 0 && series.total <= 0 && series.max <= 0);
    }
}

TEST(gauges_show_a_pool_as_it_stands)
{
    rondo_pool *pool = new_pool(.name = "p", .core_size = 2, .max_size = 5, .queue_capacity = 10);
    new_pool(.name = "endless", .core_size = 1, .queue_capacity = RONDO_UNBOUNDED);
    occupy(pool, 2);
    submit_probes(pool, 3);
    const char *text = scrape();
    assert_sample(text, "executor_active_threads{name=\"p\"} 2");
    assert_sample(text, "executor_queued_tasks{name=\"p\"} 3");
    assert_sample(text, "executor_queue_remaining_tasks{name=\"p\"} 7");
    assert_sample(text, "executor_pool_size_threads{name=\"p\"} 2");
    assert_sample(text, "executor_pool_core_threads{name=\"p\"} 2");
    assert_sample(text, "executor_pool_max_threads{name=\"p\"} 5");
    assert_sample(text, "executor_queue_remaining_tasks{name=\"endless\"} 2147483647");
    assert_ok(reconfigure(pool, .queue_capacity = 1));
    assert_sample(scrape(), "executor_queue_remaining_tasks{name=\"p\"} 0");
}

static void submit_under(rondo_pool *pool, rondo_when_full policy, int count)
{
    assert_ok(reconfigure(pool, .when_full = policy, .block_timeout = RONDO_US(1)));
    while (count-- > 0)
        submit_nothing(pool);
}

TEST(counters_tell_outcomes_and_policies_apart)
{
    struct full_pool full = new_full_pool(.name = "p");
    for (rondo_when_full policy = RONDO_CALLER_RUNS; policy < RONDO_ASK; policy++)
        submit_under(full.pool, policy, (int)policy);
    drain(full);
    struct probe *failing = new_probes(1);
    failing->result = -EIO;
    assert_ok(submit_probe(full.pool, failing));
    wait_idle(full.pool);
    assert_ok(rondo_submit_task(full.pool, &(rondo_task){.fn = do_nothing, .deadline = 1}));
    wait_idle(full.pool);

    const char *text = scrape();
    assert_sample(text, "rondo_rejections_total{name=\"p\",policy=\"caller-runs\"} 1");
    assert_sample(text, "rondo_rejections_total{name=\"p\",policy=\"reject\"} 2");
    assert_sample(text, "rondo_rejections_total{name=\"p\",policy=\"block\"} 3");
    assert_sample(text, "rondo_rejections_total{name=\"p\",policy=\"discard\"} 4");
    assert_sample(text, "rondo_rejections_total{name=\"p\",policy=\"discard-oldest\"} 5");
    assert_sample(text, "rondo_refused_tasks_total{name=\"p\"} 5");
    assert_sample(text, "rondo_ended_tasks_total{name=\"p\",outcome=\"completed\"} 3");
    assert_sample(text, "rondo_ended_tasks_total{name=\"p\",outcome=\"failed\"} 1");
    assert_sample(text, "rondo_ended_tasks_total{name=\"p\",outcome=\"discarded\"} 9");
    assert_sample(text, "rondo_ended_tasks_total{name=\"p\",outcome=\"expired\"} 1");
    assert_sample(text, "executor_completed_tasks_total{name=\"p\"} 4");
}

TEST(a_firing_outside_a_full_queue_is_deferred_and_a_shutdown_cancels_it)
{
    struct full_pool full = new_full_pool(.name = "p");
    with_job(NULL, .pool = "p", .fixed_rate = HOUR);
    eventually(stats_of(full.pool).deferred == 1);
    assert_sample(scrape(), "rondo_deferred_tasks{name=\"p\"} 1");
    assert_fails(rondo_shutdown(runtime(), 0), -ETIMEDOUT, "");
    assert_sample(scrape(), "rondo_ended_tasks_total{name=\"p\",outcome=\"cancelled\"} 2");
}

TEST(a_wedged_pool_shows_the_age_of_its_oldest_task_and_then_its_times)
{
    int64_t start = rondo_now();
    struct full_pool full = new_full_pool(.name = "p", .queue_capacity = 3);
    rondo_sleep(RONDO_MS(20));
    double age = value_in(scrape(), "rondo_queue_oldest_age_seconds{name=\"p\"}");
    assert_true(age >= 0.02 && age <= (double)(rondo_now() - start) / 1e9);
    drain(full);
    const char *text = scrape();
    assert_sample(text, "rondo_queue_oldest_age_seconds{name=\"p\"} 0");
    assert_sample(text, "executor_seconds_count{name=\"p\"} 4");
    assert_sample(text, "executor_idle_seconds_bucket{name=\"p\",le=\"68.719476736\"} 4");
    assert_sample(text, "executor_idle_seconds_bucket{name=\"p\",le=\"+Inf\"} 4");
    assert_true(value_in(text, "executor_idle_seconds_bucket{name=\"p\",le=\"0.016777216\"}") <= 1);
    assert_true(value_in(text, "executor_idle_seconds_sum{name=\"p\"}") >= 0.06);
    assert_true(value_in(text, "executor_seconds_max{name=\"p\"}") >= 0.02);
}

static int fail_the_second_time(void *diary)
{
    return ((struct diary *)diary)->count == 2 ? -EIO : 0;
}

#define OF_JOB "{code_function=\"j\""

TEST(a_job_shows_its_runs_lateness_misses_and_last_success)
{
    use_test_clock();
    const struct diary *diary =
        with_job(new_diary(.each_takes = RONDO_MS(1500), .then = fail_the_second_time), .name = "j",
                 .fixed_rate = MINUTE, .initial_delay = MINUTE);
    advance(MINUTE);
    jump(3 * MINUTE);
    eventually(status_of(diary).run_count == 2);
    const char *text = scrape();
    assert_sample(text, "tasks_scheduled_execution_seconds_count" OF_JOB ",outcome=\"SUCCESS\"} 1");
    assert_sample(text, "tasks_scheduled_execution_seconds_sum" OF_JOB ",outcome=\"ERROR\"} 1.5");
    assert_sample(text, "tasks_scheduled_execution_seconds_max" OF_JOB ",outcome=\"ERROR\"} 1.5");
    assert_sample(text, "rondo_job_missed_total" OF_JOB "} 2");
    assert_sample(text, "rondo_job_lateness_seconds" OF_JOB "} 121.5");
    assert_true((int64_t)value_in(text, "rondo_job_last_success_seconds" OF_JOB "}") ==
                START / RONDO_S(1) + 61);
}

TEST(the_runtime_shows_its_backend_and_its_memory)
{
    bool is_epoll = rondo_get_backend(runtime()) == RONDO_EPOLL;
    size_t memory = rondo_memory_used();
    const char *text = scrape();
    assert_int_equal((int)value_in(text, "rondo_backend{backend=\"epoll\"}"), is_epoll);
    assert_int_equal((int)value_in(text, "rondo_backend{backend=\"io_uring\"}"), !is_epoll);
    assert_int_equal((size_t)value_in(text, "rondo_memory_bytes"), memory);
}
