/* rondo_open_config(), with a real runtime. */
#include "opening.h"

#include <arpa/inet.h>

static rondo_pool_stats stats_named(const char *name)
{
    return stats_of(rondo_pool_find(runtime(), name));
}

static int widen_mail(rondo_pool_options *options, void *user)
{
    (void)user;
    options->queue_capacity *= strcmp(options->name, "mail") == 0 ? 2 : 1;
    return 0;
}

TEST(the_file_lies_over_the_options_and_under_adjust_pool)
{
    assert_ok(open_yaml("spring.task: {execution.pool.core-size: 3, scheduling.pool.size: 2}\n"
                        "rondo.pools.mail: {core-size: 0, queue-capacity: 5, when-full: reject}",
                        .default_pool = &(rondo_pool_options){.core_size = 1, .queue_capacity = 7},
                        .adjust_pool = widen_mail));
    assert_int_equal(stats_named("default").core_size, 3);
    assert_int_equal(stats_named("default").queue_capacity, 7);
    assert_int_equal(stats_named("scheduling").max_size, 2);
    assert_int_equal(stats_named("mail").core_size, 0);
    assert_int_equal(stats_named("mail").queue_capacity, 10);
    assert_int_equal(stats_named("mail").when_full, RONDO_REJECT);
}

TEST(the_file_replaces_the_trigger_and_pool_of_a_job)
{
    assert_ok(open_yaml("rondo: {pools.own: {}, jobs.report: {fixed-rate: 1s, pool: own}}"));
    rondo_job *job;
    assert_ok(schedule(&job, .name = "report", .cron = "@yearly", .zone = "UTC",
                       .initial_delay = RONDO_S(1)));
    assert_int_equal(runs_in(job, RONDO_MS(3500)), 3);
    assert_int_equal(stats_named("own").completed, 3);
    close_runtime();
    assert_int_equal(log_lines_with("no job named"), 0);
}

TEST(a_variable_alone_can_turn_a_job_off)
{
    setenv("RONDO_JOBS_NIGHTLYREPORT_CRON", "-", 1);
    int error = open_yaml("");
    unsetenv("RONDO_JOBS_NIGHTLYREPORT_CRON");
    assert_ok(error);
    rondo_job *job;
    assert_ok(schedule(&job, .name = "nightly-report", .fixed_rate = RONDO_S(1)));
    assert_int_equal(runs_in(job, RONDO_S(3)), 0);
}

TEST(what_does_not_suit_a_job_is_traced_to_its_line)
{
    assert_ok(open_yaml("rondo.jobs:\n  a.pool: mial\n  b.zone: UTC"));
    assert_fails(schedule(NULL, .name = "a", .cron = "-"), -ENOENT,
                 ":2: rondo.jobs.a.pool: there is no");
    assert_fails(schedule(NULL, .name = "b", .fixed_rate = RONDO_S(1)), -EINVAL,
                 ":3: rondo.jobs.b.zone");
}

TEST(a_job_that_nobody_claims_is_reported_once_after_a_minute)
{
    assert_ok(open_yaml("rondo.jobs.reprot.cron: '@daily'"));
    assert_ok(rondo_test_clock_advance(runtime(), RONDO_S(61)));
    assert_int_equal(log_lines_with(":1: rondo.jobs.reprot.cron: no job named \"reprot\""), 1);
    close_runtime();
    assert_int_equal(log_lines_with("no job named"), 1);
}

TEST(or_else_at_the_close)
{
    assert_ok(open_yaml("rondo.jobs.reprot.cron: '@daily'\nspring.threads.virtual.enabled: true"));
    assert_int_equal(log_lines_with("no effect"), 1);
    close_runtime();
    assert_int_equal(log_lines_with("no job named"), 1);
}

TEST(a_failure_leaves_nothing_behind)
{
    rondo_runtime *rt;
    assert_fails(rondo_open_config(&rt, "/nonexistent.yml", NULL), -ENOENT,
                 "/nonexistent.yml: No such");
    assert_null(rt);
    assert_fails(rondo_open_config(&rt, NULL, NULL), -EINVAL, "yaml_path is NULL");
    assert_fails(open_yaml("rondo.jobs.a.cron: x"), -EINVAL, ":1: rondo.jobs.a.cron");
    assert_fails(open_yaml("rondo.pools: {a: {}, b.when-full: ask}"), -EINVAL, "b.when-full: ");
}

/* Bound but not listening, which keeps the port from others and lets the endpoint have it. */
static int reserve_port(int *port)
{
    int holder = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    setsockopt(holder, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    assert_int_equal(bind(holder, (struct sockaddr *)&address, sizeof address), 0);
    getsockname(holder, (struct sockaddr *)&address, &(socklen_t){sizeof address});
    *port = ntohs(address.sin_port);
    return holder;
}

TEST(a_port_starts_the_endpoint_with_its_exposure_and_token)
{
    int port;
    int holder = reserve_port(&port);
    assert_ok(open_yaml(text_of("management.server.port: %d\nrondo.http.token: " TOKEN "\n"
                                "management.endpoints.web.exposure:\n"
                                "  include: [health, metrics, rondo]\n  exclude: metrics",
                                port)));
    close(holder);
    talk_to("127.0.0.1", port);
    assert_int_equal(get("/actuator/health").status, 200);
    assert_int_equal(get("/actuator/metrics").status, 404);
    assert_int_equal(get("/actuator/prometheus").status, 404);
    assert_int_equal(post("/actuator/rondo/jobs/pause?name=none").status, 401);
    assert_int_equal(post("/actuator/rondo/jobs/pause?name=none", .header = AUTHORIZED).status,
                     404);
}

TEST(a_port_in_use_is_traced_to_its_line)
{
    int port;
    int holder = reserve_port(&port);
    assert_int_equal(listen(holder, 1), 0);
    assert_fails(open_yaml(text_of("management.server.port: %d", port)), -EADDRINUSE,
                 ":1: management.server.port: cannot listen");
    close(holder);
}

TEST(the_file_makes_a_pool_virtual)
{
    assert_ok(open_yaml("rondo.pools.sms: {virtual-threads: true, core-size: 1, max-size: 50000}"));
    assert_true(stats_named("sms").virtual_threads);
    assert_int_equal(stats_named("sms").max_size, 50000);
    assert_false(stats_named("default").virtual_threads);
}
