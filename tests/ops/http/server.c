/* Listening, limits, and being a good guest. */
#include "client.h"

#include <poll.h>
#include <signal.h>

#define try_to_serve(...) rondo_http_serve(runtime(), &(rondo_http_options){__VA_ARGS__}, NULL)
#define HEALTH "/actuator/health"
#define THREAD "MHD-"

static bool has_line_with(const char *path, const char *part)
{
    FILE *file = fopen(path, "re");
    bool found = false;
    for (char line[256]; file && !found && fgets(line, sizeof line, file);)
        found = strstr(line, part);
    if (file)
        fclose(file);
    return found;
}

TEST(it_listens_on_loopback_by_default)
{
    int port;
    assert_ok(rondo_http_serve(runtime(), NULL, &port));
    assert_true(has_line_with("/proc/net/tcp", text_of("0100007F:%04X 00000000:0000 0A", port)));
}

TEST(it_listens_on_ipv6)
{
    if (!has_line_with("/proc/net/if_inet6", "00000000000000000000000000000001"))
        skip();
    serve(.address = "::1");
    assert_int_equal(get(HEALTH).status, 200);
    assert_int_equal(get(HEALTH, .header = "Host: shop.example").status, 403);
}

TEST(bad_options_are_explained)
{
    assert_fails(rondo_http_serve(NULL, NULL, NULL), -EINVAL, "NULL");
    assert_fails(try_to_serve(.port = 65536), -EINVAL, "port is 65536");
    assert_fails(try_to_serve(.port = -1), -EINVAL, "port is -1");
    assert_fails(try_to_serve(.address = "nowhere"), -EINVAL, "\"nowhere\": use a numeric");
    int port = serve(.address = "localhost");
    assert_fails(try_to_serve(.port = port), -EADDRINUSE, text_of("127.0.0.1, port %d", port));
    assert_ok(rondo_shutdown(runtime(), PATIENCE));
    assert_fails(try_to_serve(), -ESHUTDOWN, "shut");
}

TEST(closing_waits_for_no_client_and_frees_the_port)
{
    int port = serve();
    assert_int_equal(get(HEALTH, .session = new_session()).status, 200);
    close_runtime();
    assert_int_equal(sum_over_threads(THREAD, NULL), 0);
    assert_int_equal(serve(.port = port), port);
    assert_int_equal(get(HEALTH).status, 200);
}

TEST(only_what_is_listed_is_exposed)
{
    static const char *const hidden[] = {"/",
                                         "/actuator/rondo",
                                         "/actuator/rondo/pools",
                                         "/actuator/metrics",
                                         "/actuator/metrics/executor",
                                         "/actuator/scheduledtasks"};
    serve(.expose = "info, Health ,prometheus,metricsx", .token = TOKEN);
    assert_int_equal(get(HEALTH).status, 200);
    assert_int_equal(get("/actuator/prometheus").status, 200);
    for (int i = 0; i < COUNT(hidden); i++)
        assert_refused(get(hidden[i]), 404, "not exposed");
    assert_int_equal(post("/actuator/rondo/jobs/run", .header = AUTHORIZED).status, 404);
    assert_int_equal(json_object_size(member(get("/actuator").json, "_links")), 3);
    serve(.expose = "");
    assert_int_equal(get(HEALTH).status, 404);
}

TEST(a_foreign_host_name_is_refused_on_loopback)
{
    static const char *const own[] = {"localhost", "LOCALHOST:9", "127.0.0.1:9", "[::1]:9"};
    static const char *const foreign[] = {"shop.example", "localhost.shop.example:9",
                                          "127.0.0.1.shop.example", "[shop.example]"};
    serve();
    for (int i = 0; i < COUNT(own); i++) {
        assert_int_equal(get(HEALTH, .header = text_of("Host: %s", own[i])).status, 200);
        assert_refused(get(HEALTH, .header = text_of("Host: %s", foreign[i])), 403, "Host");
    }
}

TEST(the_page_is_served_under_a_strict_policy)
{
    serve();
    assert_contains(get("/").headers, "Location: actuator/rondo\r");
    assert_contains(get("/actuator/rondo/").headers, "Location: ../rondo\r");
    struct response page = get("/actuator/rondo");
    assert_contains(page.headers, "Content-Security-Policy: default-src 'none';");
    assert_contains(page.body, "<!doctype html>\n<html lang=\"en\">");
    assert_contains(get("/actuator/rondo/page/main.js").headers, "Type: text/javascript");
    assert_int_equal(get("/actuator/rondo/page/..%2fpage.c").status, 404);
}

TEST(reading_is_by_get_or_head)
{
    serve();
    assert_int_equal(get(HEALTH, .method = "HEAD").status, 200);
    assert_contains(post(HEALTH).headers, "Allow: GET, HEAD");
    assert_int_equal(get(HEALTH "%00x").status, 404);
}

TEST(a_request_that_is_too_big_is_refused)
{
    serve();
    assert_int_equal(get(HEALTH, .header = text_of("Cookie: a=%08000d", 0)).status, 200);
    assert_int_equal(get(HEALTH, .header = text_of("Note: %033000d", 0)).status, 431);
    assert_int_equal(get(text_of("/%033000d", 0)).status, 414);
    assert_refused(post(HEALTH, .body = "name=a"), 413, "query");
    assert_int_equal(post(HEALTH, .body = "").status, 405);
}

TEST(a_query_of_very_many_parts_is_refused)
{
    char *query = test_memory(4001);
    for (int i = 0; i < 4000; i++)
        query[i] = "a&"[i % 2];
    serve();
    assert_int_not_equal(get(text_of(HEALTH "?%s", query)).status, 200);
    assert_int_equal(get(HEALTH).status, 200);
}

TEST(a_connection_past_the_limit_is_closed)
{
    serve();
    CURL *first = curl_easy_init();
    int64_t start = rondo_now();
    assert_int_equal(get(HEALTH, .session = first).status, 200);
    for (int i = 1; i < 128; i++)
        assert_int_equal(get(HEALTH, .session = new_session()).status, 200);
    assert_true(get(HEALTH).status == 0 || rondo_now() - start > RONDO_S(9)); /* idle ones go */
    curl_easy_cleanup(first);
    eventually(get(HEALTH).status == 200);
}

static size_t stall(const char *bytes, size_t size, size_t count, void *stalled)
{
    (void)bytes, (void)size, (void)count;
    *(bool *)stalled = true;
    return CURL_WRITEFUNC_PAUSE;
}

/* The scrape is 8 MB, which is more than the sockets hold. */
TEST(a_client_that_stops_reading_and_leaves_disturbs_no_other)
{
    for (int i = 0; i < 3000; i++)
        assert_ok(rondo_schedule(
            runtime(), NULL,
            &(rondo_job_options){.name = text_of("%0250d", i), .fn = do_nothing, .cron = "-"}));
    bool stalled = false;
    CURL *curl = curl_easy_init();
    curl_easy_setopt(curl, CURLOPT_URL, text_of("127.0.0.1:%d/actuator/prometheus", serve()));
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, stall);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, &stalled);
    CURLM *transfers = curl_multi_init();
    curl_multi_add_handle(transfers, curl);
    eventually(curl_multi_perform(transfers, &(int){0}) == CURLM_OK && stalled);
    assert_int_equal(get(HEALTH).status, 200);
    curl_multi_remove_handle(transfers, curl);
    curl_easy_cleanup(curl);
    curl_multi_cleanup(transfers);
    assert_contains(get("/actuator/prometheus").body, "rondo_alerts{kind=\"late-job\"} 0\n");
}

TEST(an_idle_connection_is_closed)
{
    if (!quick_or_slow(false, true))
        skip();
    serve();
    CURL *session = new_session();
    assert_int_equal(get(HEALTH, .session = session).status, 200);
    struct pollfd connection = {.events = POLLRDHUP};
    curl_easy_getinfo(session, CURLINFO_ACTIVESOCKET, &connection.fd);
    assert_int_equal(poll(&connection, 1, 60000), 1);
}

static int64_t blocked_signals(pid_t thread)
{
    return (int64_t)strtoull(thread_status(thread, "SigBlk"), NULL, 16);
}

TEST(its_thread_blocks_the_signals_that_a_worker_does)
{
    new_pool(.name = "peer", .core_size = 1);
    serve();
    eventually(sum_over_threads(THREAD, is_asleep) + sum_over_threads("peer", is_asleep) == 2);
    assert_int_equal(sum_over_threads(THREAD, blocked_signals),
                     sum_over_threads("peer", blocked_signals));
    assert_true(sum_over_threads(THREAD, blocked_signals) >> (SIGTERM - 1) & 1);
    assert_false(blocked_signals(gettid()) >> (SIGTERM - 1) & 1);
}

static bool rests(void)
{
    int64_t before = sum_over_threads(THREAD, time_on_cpu);
    rondo_sleep(RONDO_MS(quick_or_slow(100, 3000)));
    return before > 0 && sum_over_threads(THREAD, time_on_cpu) == before;
}

TEST(it_uses_no_cpu_when_idle)
{
    serve();
    assert_int_equal(get(HEALTH).status, 200);
    eventually(rests());
}
