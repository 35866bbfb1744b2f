/* What can be read, and its shapes. */
#include "client.h"

#include <rondo/locker.h>
#include <rondo/metrics.h>

static int fail_with(void *message)
{
    return rondo_fail(-EIO, "%s", (const char *)message);
}

static void add_job(rondo_job_options options)
{
    options.fn = options.fn ? options.fn : do_nothing;
    assert_ok(rondo_schedule(runtime(), NULL, &options));
}

static json_t *metric(const char *query, const char *path)
{
    return member(get(text_of("/actuator/metrics/%s", query)).json, path);
}

TEST(every_link_leads_somewhere)
{
    const char *origin = text_of("http://127.0.0.1:%d", serve());
    json_t *links = member(get("/actuator").json, "_links");
    assert_int_equal(json_object_size(links), 7);
    for (void *at = json_object_iter(links); at; at = json_object_iter_next(links, at)) {
        json_t *link = json_object_iter_value(at);
        const char *url = json_string_value(member(link, "href"));
        assert_memory_equal(url, origin, strlen(origin));
        if (json_is_false(member(link, "templated")))
            assert_int_equal(get(url + strlen(origin)).status, 200);
    }
}

TEST(health_is_down_from_the_start_of_a_shutdown)
{
    serve();
    assert_string_equal(get("/actuator/health").body, "{\"status\":\"UP\"}");
    struct gate *gate = occupy(new_pool(.core_size = 1), 1);
    assert_ok(rondo_shutdown_begin(runtime(), PATIENCE));
    assert_int_equal(get("/actuator/health").status, 503);
    gate_open(gate);
    assert_ok(rondo_shutdown(runtime(), PATIENCE));
    assert_json(get("/actuator/health").json, "{'status':'OUT_OF_SERVICE'}");
    assert_int_equal(get("/actuator/prometheus").status, 200);
}

TEST(every_listed_meter_answers)
{
    serve();
    assert_null(strstr(get("/actuator/metrics").body, "tasks.scheduled.execution"));
    add_job((rondo_job_options){.cron = "-"});
    json_t *names = member(get("/actuator/metrics").json, "names");
    rondo_snapshot *snapshot;
    assert_ok(rondo_snapshot_take(runtime(), &snapshot));
    assert_non_null(rondo_snapshot_meter(snapshot, json_array_size(names) - 1));
    assert_null(rondo_snapshot_meter(snapshot, json_array_size(names)));
    rondo_snapshot_free(snapshot);
    for (size_t i = 0; i < json_array_size(names); i++) {
        json_t *name = json_array_get(names, i);
        assert_true(json_equal(metric(json_string_value(name), "name"), name));
    }
}

TEST(a_gauge_is_summed_over_the_series_that_match)
{
    new_full_pool(.name = "a", .queue_capacity = 3);
    new_full_pool(.name = "b:c", .queue_capacity = 4);
    serve();
    assert_json(metric("executor.queued", ""),
                "{'name':'executor.queued','description':'Tasks in the queue','baseUnit':'tasks',"
                "'measurements':[{'statistic':'VALUE','value':7.0}],"
                "'availableTags':[{'tag':'name','values':['default','scheduling','a','b:c']}]}");
    assert_json(metric("executor.queued?tag=name:b:c", "measurements/0/value"), "4.0");
    assert_json(metric("executor.queued?tag=name:a", "availableTags"), "[]");
}

TEST(tags_narrow_a_counter_down)
{
    struct full_pool full =
        new_full_pool(.name = "a", .queue_capacity = 1, .when_full = RONDO_REJECT);
    assert_int_equal(submit_nothing(full.pool), -EAGAIN);
    serve();
    assert_json(metric("rondo.rejections?tag=name:a&tag=policy:reject", "measurements"),
                "[{'statistic':'COUNT','value':1.0}]");
    assert_json(metric("rondo.rejections?tag=policy:block", "measurements/0/value"), "0.0");
    assert_json(metric("rondo.rejections?tag=name:a", "availableTags/0/tag"), "'policy'");
    assert_json(metric("rondo.rejections", "baseUnit"), "absent");
}

TEST(a_timer_has_a_count_a_total_and_a_maximum)
{
    use_test_clock();
    with_job(new_diary(.each_takes = RONDO_S(2)), .fixed_rate = DAY);
    with_job(new_diary(.each_takes = RONDO_S(3)), .fixed_rate = DAY, .initial_delay = MINUTE);
    advance(HOUR);
    serve();
    assert_json(metric("tasks.scheduled.execution?tag=outcome:SUCCESS", "measurements"),
                "[{'statistic':'COUNT','value':2.0},{'statistic':'TOTAL_TIME','value':5.0},"
                "{'statistic':'MAX','value':3.0}]");
}

TEST(bad_queries_are_explained)
{
    serve();
    assert_refused(get("/actuator/metrics/nothing"), 404, "no such meter");
    assert_refused(get("/actuator/metrics/executor?tag=name:nobody"), 404, "no series");
    assert_refused(get("/actuator/metrics/executor?tag=nam:default"), 404, "no series");
    assert_refused(get("/actuator/metrics/executor?tag=name:default%00x"), 404, "no series");
    assert_refused(get("/actuator/metrics/executor?tag=%ff"), 400, "key:value");
    assert_refused(get("/actuator/metrics/executor?tag"), 400, "key:value");
    const char *path = "/actuator/metrics/executor?";
    for (int i = 0; i < 17; i++)
        path = text_of("%stag=name:default&", path);
    assert_refused(get(path), 400, "at most 16");
}

TEST(springs_names_mean_the_built_in_pools_unless_they_are_taken)
{
    assert_ok(open_runtime((rondo_options){.default_pool = &(rondo_pool_options){.core_size = 5}}));
    serve();
    assert_json(metric("executor.pool.max?tag=name:taskExecutor", "measurements/0/value"), "5.0");
    assert_json(metric("executor.pool.max?tag=name:taskScheduler", "measurements/0/value"), "64.0");
    new_pool(.name = "taskExecutor", .core_size = 1);
    assert_json(metric("executor.pool.max?tag=name:taskExecutor", "measurements/0/value"), "1.0");
}

static int64_t never(const rondo_job_run *last, void *arg)
{
    (void)last, (void)arg;
    return RONDO_FOREVER;
}

TEST(scheduled_tasks_have_springs_shape)
{
    use_test_clock();
    add_job((rondo_job_options){.name = "a", .cron = "0 0 2 * * *", .zone = "UTC"});
    add_job((rondo_job_options){.name = "b", .fixed_rate = HOUR, .initial_delay = RONDO_US(1500)});
    add_job((rondo_job_options){
        .name = "c", .fixed_delay = DAY, .fn = fail_with, .arg = (char[]){"no"}});
    add_job((rondo_job_options){.name = "d", .trigger = never});
    advance(MINUTE);
    serve();
    assert_json(get("/actuator/scheduledtasks").json,
                "{'cron':[{'runnable':{'target':'a'},'expression':'0 0 2 * * *',"
                "'nextExecution':{'time':'2027-01-01T02:00:00.000000Z'}}],"
                "'fixedDelay':[{'runnable':{'target':'c'},'initialDelay':0,'interval':86400000,"
                "'nextExecution':{'time':'2027-01-02T00:00:00.000000Z'},"
                "'lastExecution':{'time':'2027-01-01T00:00:00.000000Z','status':'ERROR',"
                "'exception':{'message':'no','type':'EIO'}}}],"
                "'fixedRate':[{'runnable':{'target':'b'},'initialDelay':1.5,'interval':3600000,"
                "'nextExecution':{'time':'2027-01-01T01:00:00.001500Z'},"
                "'lastExecution':{'time':'2027-01-01T00:00:00.001500Z','status':'SUCCESS'}}],"
                "'custom':[{'runnable':{'target':'d'},'trigger':'custom'}]}");
}

static int refuse_lock(rondo_locker *locker, rondo_claim *claim)
{
    (void)locker;
    return strcmp(rondo_job_name(claim->job), "held") == 0 ? rondo_fail(-EBUSY, "taken")
                                                           : rondo_fail(-ETIMEDOUT, "silence");
}

static void release_lock(rondo_locker *locker, const rondo_claim *claim)
{
    (void)locker, (void)claim;
}

TEST(a_store_error_is_a_failure_and_a_lock_held_elsewhere_is_not)
{
    static rondo_locker locker = {.acquire = refuse_lock, .release = release_lock};
    use_test_clock();
    add_job((rondo_job_options){.name = "held", .fixed_rate = HOUR, .lock = &locker});
    add_job((rondo_job_options){.name = "down", .fixed_rate = HOUR, .lock = &locker});
    advance(MINUTE);
    serve();
    json_t *page = get("/actuator/rondo/jobs").json;
    assert_json(member(page, "jobs/0/last/outcome"), "'held-elsewhere'");
    assert_json(member(page, "jobs/1/last/outcome"), "'store-error'");
    assert_json(member(page, "counts/failing"), "1");
    assert_json(member(get("/actuator/rondo/jobs?state=failing").json, "jobs/0/name"), "'down'");
    json_t *tasks = get("/actuator/scheduledtasks").json;
    assert_json(member(tasks, "fixedRate/0/lastExecution/status"), "'SUCCESS'");
    assert_json(member(tasks, "fixedRate/1/lastExecution/status"), "'ERROR'");
    assert_json(member(tasks, "fixedRate/1/lastExecution/exception"),
                "{'message':'silence','type':'ETIMEDOUT'}");
}

TEST(awkward_names_stay_text)
{
    new_pool(.name = AWKWARD_NAME, .core_size = 1);
    add_job((rondo_job_options){.name = AWKWARD_NAME, .cron = "-"});
    serve();
    json_t *names[] = {
        metric("executor", "availableTags/0/values/2"),
        member(get("/actuator/scheduledtasks").json, "cron/0/runnable/target"),
        member(get("/actuator/rondo/pools").json, "pools/2/name"),
        member(get("/actuator/rondo/jobs").json, "jobs/0/name"),
    };
    for (int i = 0; i < COUNT(names); i++)
        assert_string_equal(json_string_value(names[i]), AWKWARD_NAME);
    assert_non_null(metric(text_of("executor?tag=name:%s", escaped(AWKWARD_NAME)), "measurements"));
    assert_contains(get("/actuator/prometheus").body,
                    "\\\"a\\\" 'b' \\\\ &amp; 50%+/../\\n订单\"}");
}

/* What both routes make of a failure's message, which must be the same. */
static const char *as_served(char *message, const char *bytes)
{
    snprintf(message, 64, "%s", bytes);
    advance(HOUR);
    json_t *text = member(get("/actuator/rondo/jobs").json, "jobs/0/last/message");
    assert_true(json_equal(text, member(get("/actuator/scheduledtasks").json,
                                        "fixedRate/0/lastExecution/exception/message")));
    return json_string_value(text);
}

TEST(a_failure_may_hold_any_bytes)
{
    char *message = test_memory(64);
    use_test_clock();
    add_job((rondo_job_options){
        .fixed_rate = HOUR, .initial_delay = HOUR, .fn = fail_with, .arg = message});
    serve();
    assert_string_equal(as_served(message, "caf\xe9 é订😀 \xe8\xae"), "caf� é订😀 ��");
    assert_string_equal(as_served(message, "\xed\xa0\x80 \xc0\xaf \xf4\x90\x80\x80"),
                        "��� �� ����");
    struct random random = random_stream(0);
    for (int round = 0; round < 30; round++) {
        char bytes[40] = "";
        for (int i = 0; i < 36; i++)
            bytes[i] = (char)random_between(&random, 1, 255);
        assert_contains(as_served(message, text_of("%s订", bytes)), "订");
    }
}

TEST(jobs_are_searched_and_paged)
{
    for (int i = 0; i < 120; i++)
        add_job((rondo_job_options){.name = text_of("Job %d", i), .cron = "-", .paused = i % 2});
    serve();
    json_t *page = get("/actuator/rondo/jobs").json;
    assert_json(member(page, "counts"), "{'all':120,'failing':0,'running':0,'paused':60}");
    assert_int_equal(json_array_size(member(page, "jobs")), 50);
    page = get("/actuator/rondo/jobs?state=paused&offset=50").json;
    assert_int_equal(json_array_size(member(page, "jobs")), 10);
    assert_json(member(page, "jobs/0/name"), "'Job 101'");
    assert_json(member(get("/actuator/rondo/jobs?search=job+11").json, "counts/all"), "11");
    assert_json(member(get("/actuator/rondo/jobs?offset=2147483647").json, "jobs"), "[]");
    assert_refused(get("/actuator/rondo/jobs?state=asleep"), 400, "use all, failing");
}

TEST(it_answers_while_every_pool_is_wedged)
{
    rondo_pool_options one = {.core_size = 1, .max_size = 1, .queue_capacity = 2};
    assert_ok(open_runtime((rondo_options){.default_pool = &one, .scheduling_pool = &one}));
    for (int i = 0; i < 2; i++) {
        rondo_pool *pool = rondo_pool_find(runtime(), i ? "default" : "scheduling");
        occupy(pool, 1);
        fill(pool);
    }
    add_job((rondo_job_options){.name = "stuck", .cron = "-"});
    serve(.token = TOKEN);
    assert_int_equal(post("/actuator/rondo/jobs/run?name=stuck", .header = AUTHORIZED).status, 200);
    assert_contains(get("/actuator/prometheus").body, "queued_tasks{name=\"default\"} 2\n");
    assert_json(member(get("/actuator/rondo/pools").json, "pools/1/queued"), "2");
    assert_int_equal(get("/actuator/scheduledtasks").status, 200);
    assert_int_equal(get("/actuator/health").status, 200);
}

TEST(the_service_says_whether_it_takes_changes_and_is_shutting_down)
{
    serve(.token = TOKEN);
    json_t *service = get("/actuator/rondo/service").json;
    assert_json(member(service, "changesAllowed"), "true");
    assert_json(member(service, "shuttingDown"), "false");
    assert_ok(rondo_shutdown(runtime(), PATIENCE));
    assert_json(member(get("/actuator/rondo/service").json, "shuttingDown"), "true");
    assert_refused(get("/actuator/rondo/jobs?offset=-1"), 400, "whole number");
}
