/* Durable tasks over HTTP. */
#include "client.h"
#include "cluster/stores.h"

#include <pthread.h>

#define TASKS "/actuator/rondo/tasks"
#define retry(query) post(text_of(TASKS "/retry?%s", query), .header = AUTHORIZED)

static atomic_bool is_mended;
static atomic_int successes;

static int notify(const void *payload, size_t size, void *arg)
{
    (void)payload, (void)size, (void)arg;
    if (!is_mended)
        return rondo_fail(-EIO, "<b>no</b> caf\xe9");
    successes++;
    return 0;
}

static void fail_tasks(const char *kind, int count)
{
    rondo_store *store = open_store(runtime());
    is_mended = false;
    successes = 0;
    for (int i = 0; i < count; i++) {
        rondo_durable_task task = {kind, "private", strlen("private"), .key = i ? NULL : "k\xff"};
        assert_ok(rondo_durable_put_batch(store, &task, 1, NULL));
    }
    assert_ok(rondo_durable_serve(
        store, &(rondo_durable_options){.kind = kind, .fn = notify, .retry.attempts = 1}));
    eventually(rondo_durable_list(store, &(rondo_durable_query){.only_failed = true}) == count);
}

static long long id_at(json_t *page, int index)
{
    return json_integer_value(member(page, text_of("tasks/%d/id", index)));
}

TEST_ON(SQLITE, a_store_that_cannot_hold_tasks_is_passed_over)
{
    const char *file = store_url();
    use_store(REDIS);
    serve(.token = TOKEN);
    for (int has_redis = 0; has_redis < 2; has_redis++) {
        assert_json(get(TASKS).json, "{'hasStore':false,'kinds':[]}");
        assert_refused(get(TASKS "/failed"), 404, "no store");
        assert_refused(retry("id=1"), 404, "no store");
        open_store(runtime());
    }
    assert_ok(rondo_store_open(runtime(), &(rondo_store *){NULL}, file));
    assert_json(get(TASKS).json, "{'hasStore':true,'kinds':[]}");
    assert_json(member(get(TASKS "/failed").json, "tasks"), "[]");
}

DURABLE_TEST(failed_tasks_are_shown_in_pages_without_their_payloads)
{
    fail_tasks(AWKWARD_NAME, 22);
    serve();
    struct response first = get(text_of(TASKS "/failed?kind=%s", escaped(AWKWARD_NAME)));
    assert_null(strstr(first.body, "private"));
    assert_string_equal(json_string_value(member(first.json, "tasks/0/kind")), AWKWARD_NAME);
    assert_json(member(first.json, "tasks/0/key"), "'k\ufffd'");
    assert_json(member(first.json, "tasks/0/error"), "'<b>no</b> caf\ufffd'");
    assert_json(member(first.json, "tasks/0/attempts"), "1");
    assert_json(member(first.json, "tasks/1/key"), "null");
    assert_json(member(first.json, "more"), "true");
    json_t *rest = get(text_of(TASKS "/failed?after=%lld", id_at(first.json, 19))).json;
    assert_int_equal(json_array_size(member(rest, "tasks")), 2);
    assert_json(member(rest, "more"), "false");
    assert_json(member(get(TASKS "/failed?kind=other").json, "tasks"), "[]");
    assert_refused(get(TASKS "/failed?after=x"), 400, "whole number");
}

TEST_ON(SQLITE, each_served_kind_has_its_figures)
{
    rondo_store *store = open_store(runtime());
    rondo_durable_task later = {.kind = "a", .delay = DAY};
    assert_ok(rondo_durable_put_batch(store, &later, 1, NULL));
    assert_ok(rondo_durable_serve(store, &(rondo_durable_options){.kind = "a", .fn = notify}));
    assert_ok(rondo_durable_serve(store, &(rondo_durable_options){.kind = "b", .fn = notify}));
    serve();
    eventually(strstr(single_quoted(get(TASKS).json),
                      "{'name':'a','backlog':1.0,'failed':0.0,'oldestAge':0.0}"));
    assert_contains(single_quoted(get(TASKS).json), "{'name':'b','backlog':0.0,");
}

DURABLE_TEST(a_retry_needs_the_token_and_is_logged)
{
    fail_tasks("a", 1);
    serve();
    long long id = id_at(get(TASKS "/failed").json, 0);
    const char *query = text_of("id=%lld", id);
    assert_refused(retry(query), 403, "off");
    serve(.token = TOKEN);
    assert_refused(post(text_of(TASKS "/retry?%s", query)), 401, "Bearer TOKEN");
    assert_int_equal(get(text_of(TASKS "/retry?%s", query), .header = AUTHORIZED).status, 405);
    assert_refused(retry(""), 400, "id is missing");
    assert_refused(retry("id=9223372036854775808"), 400, "whole number");
    assert_refused(retry("id=4294967297"), 404, "no failed task 4294967297");
    is_mended = true;
    assert_int_equal(retry(query).status, 200);
    eventually(successes == 1);
    assert_int_equal(log_lines_with(text_of("127.0.0.1 retried durable task %lld", id)), 1);
    assert_refused(retry(query), 404, "no failed task");
}

struct caller {
    pthread_t thread;
    const char *url;
    _Atomic long status;
};

static size_t ignore_body(const char *data, size_t size, size_t count, void *user)
{
    (void)data, (void)user;
    return size * count;
}

static void *ask_for_retry(void *arg)
{
    struct caller *caller = arg;
    struct curl_slist *token = curl_slist_append(NULL, AUTHORIZED);
    CURL *curl = curl_easy_init();
    curl_easy_setopt(curl, CURLOPT_URL, caller->url);
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, "POST");
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, token);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, ignore_body);
    long status = -1;
    if (curl_easy_perform(curl) == CURLE_OK)
        curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    curl_slist_free_all(token);
    curl_easy_cleanup(curl);
    caller->status = status;
    return NULL;
}

static struct caller callers[5];

static int callers_with(long status)
{
    int count = 0;
    for (int i = 0; i < COUNT(callers); i++)
        count += callers[i].status == status;
    return count;
}

/* The refusal of one shows that the other four are waiting for the store. */
static void hang_callers(rondo_runtime *rt, int64_t timeout)
{
    int port;
    rondo_store *store;
    assert_ok(rondo_store_open_with(
        rt, &store, &(rondo_store_options){.url = store_url(), .timeout = timeout}));
    assert_ok(rondo_http_serve(rt, &(rondo_http_options){.token = TOKEN}, &port));
    talk_to("127.0.0.1", port);
    assert_int_equal(get("/actuator/health").status, 200);
    tell_server("freeze");
    for (int i = 0; i < COUNT(callers); i++) {
        callers[i] =
            (struct caller){.url = text_of("http://127.0.0.1:%d" TASKS "/retry?id=1", port)};
        assert_ok(pthread_create(&callers[i].thread, NULL, ask_for_retry, &callers[i]));
    }
    eventually(callers_with(503) > 0);
}

static void join_callers(void)
{
    for (int i = 0; i < COUNT(callers); i++)
        pthread_join(callers[i].thread, NULL);
}

DURABLE_TEST(a_hung_store_holds_up_nothing_else)
{
    hang_callers(runtime(), PATIENCE);
    assert_int_equal(get("/actuator/health").status, 200);
    assert_int_equal(get("/actuator/prometheus").status, 200);
    assert_int_equal(get(TASKS).status, 200);
    assert_refused(get(TASKS "/failed"), 503, "4 requests are waiting");
    assert_int_equal(callers_with(0), 4);
    tell_server("thaw");
    join_callers();
    assert_int_equal(callers_with(404), 4);
    assert_int_equal(get(TASKS "/failed").status, 200);
}

TEST_ON(SQLITE, the_endpoint_closes_while_requests_wait_for_the_store)
{
    rondo_runtime *rt;
    open_store(runtime()); /* makes the tables, without haste */
    assert_ok(rondo_open(&rt, NULL));
    hang_callers(rt, RONDO_MS(200));
    rondo_close(rt);
    join_callers();
    assert_int_equal(callers_with(503) + callers_with(-1), COUNT(callers));
    assert_int_equal(get("/actuator/health").status, 0);
}
