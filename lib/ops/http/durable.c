/* Durable tasks. No answer holds a payload, which may be private. */
#include "http/server.h"

#include <inttypes.h>
#include <rondo/cluster.h>
#include <string.h>

#define TASKS_ON_A_PAGE 20

#ifdef RONDO__HAS_CLUSTER
static rondo_store *find_store(const struct rondo__request *request)
{
    return rondo_store_find_durable(request->server->rt);
}

static int list_tasks(const struct rondo__request *request, const rondo_durable_query *query)
{
    rondo_store *store = find_store(request);
    return store ? rondo_durable_list(store, query) : -ENOENT;
}

static int retry_task(const struct rondo__request *request, int64_t id)
{
    rondo_store *store = find_store(request);
    return store ? rondo_durable_retry(store, id) : -ENOENT;
}
#else
#define NO_SUPPORT rondo_fail(-ENOENT, "this Rondo was built without librondo-cluster")
#define find_store(request) NULL
#define list_tasks(request, query) ((void)(query), NO_SUPPORT)
#define retry_task(request, id) NO_SUPPORT
#endif

/* Adds the meter's value to the object of each kind, which is its one tag. */
static json_t *add_gauge(json_t *kinds, const rondo_snapshot *snapshot, const rondo_meter *meter,
                         const char *field)
{
    rondo_series series;
    for (size_t i = 0; rondo_snapshot_series(snapshot, meter, i, &series); i++) {
        if (i == json_array_size(kinds))
            kinds = rondo__json_append(kinds, json_pack("{ss}", "name", series.tags[0].value));
        if (json_object_set_new(json_array_get(kinds, i), field, json_real(series.value))) {
            json_decref(kinds);
            return NULL;
        }
    }
    return kinds;
}

/* From the meters, so it answers whatever the store does. */
struct rondo__reply rondo__get_task_kinds(const struct rondo__request *request)
{
    static const char *const gauges[][2] = {{"rondo.durable.backlog", "backlog"},
                                            {"rondo.durable.oldest.age", "oldestAge"},
                                            {"rondo.durable.failed", "failed"}};
    json_t *kinds = json_array();
    const rondo_meter *meter;
    for (size_t i = 0; (meter = rondo_snapshot_meter(request->snapshot, i)); i++)
        for (size_t j = 0; j < sizeof gauges / sizeof *gauges; j++)
            if (strcmp(meter->name, gauges[j][0]) == 0)
                kinds = add_gauge(kinds, request->snapshot, meter, gauges[j][1]);
    return rondo__reply_json(
        MHD_HTTP_OK, json_pack("{sb so}", "hasStore", find_store(request) != NULL, "kinds", kinds));
}

struct page {
    json_t *tasks;
    int count;
};

static void add_task(const rondo_durable_entry *task, void *user)
{
    struct page *page = user;
    if (++page->count > TASKS_ON_A_PAGE)
        return;
    // clang-format off
    page->tasks = rondo__json_append(page->tasks, json_pack("{sI so so si so so}",
        "id", (json_int_t)task->id,
        "kind", rondo__json_text(task->kind),
        "key", task->key ? rondo__json_text(task->key) : json_null(),
        "attempts", task->attempts,
        "failedAt", rondo__json_time(task->time),
        "error", rondo__json_text(task->error)));
    // clang-format on
}

/* It asks for one more than a page, to learn whether there is another. */
struct rondo__reply rondo__get_failed_tasks(const struct rondo__request *request)
{
    static const char *const known[] = {"kind", "after", NULL};
    struct page page = {.tasks = json_array()};
    rondo_durable_query query = {.kind = rondo__request_parameter(request, "kind"),
                                 .only_failed = true,
                                 .limit = TASKS_ON_A_PAGE + 1,
                                 .each = add_task,
                                 .user = &page};
    int error = rondo__request_check_parameters(request, known);
    if (error || (error = rondo__request_up_to(request, "after", INT64_MAX, &query.after_id)) ||
        (error = list_tasks(request, &query)) < 0) {
        json_decref(page.tasks);
        return rondo__reply_failure(error);
    }
    return rondo__reply_json(MHD_HTTP_OK,
                             json_pack("{so so sb}", "now",
                                       rondo__json_time(rondo_wall_time(request->server->rt)),
                                       "tasks", page.tasks, "more", page.count > TASKS_ON_A_PAGE));
}

struct rondo__reply rondo__retry_task(const struct rondo__request *request)
{
    static const char *const known[] = {"id", NULL};
    int64_t id;
    int error = rondo__request_check_parameters(request, known);
    if (error || (error = rondo__request_up_to(request, "id", INT64_MAX, &id)))
        return rondo__conclude_change(request, error);
    error = id < 0 ? rondo_fail(-EINVAL, "id is missing: add ?id=ID") : retry_task(request, id);
    if (!error)
        rondo__request_log(request, RONDO_LOG_INFO, "retried durable task %" PRId64, id);
    return rondo__conclude_change(request, error);
}
