/* Putting tasks in a store. */
#include "durable/requests.h"
#include "store.h"

#include <stdlib.h>
#include <string.h>

#define LONGEST_DELAY RONDO_S(INT64_C(100) * 366 * 86400)

/* Keys and values in turn, each with its NUL. */
static size_t save_context(char text[RONDO_MAX_CONTEXT])
{
    char *end = text;
    const char *key;
    const char *value;
    for (size_t i = 0; rondo_context_entry(i, &key, &value); i++)
        end = stpcpy(stpcpy(end, key) + 1, value) + 1;
    return (size_t)(end - text);
}

static int check_task(const rondo_durable_task *task)
{
    if (task->size > RONDO_MAX_PAYLOAD)
        return rondo_fail(-E2BIG,
                          "the payload has %zu bytes, and the most is %d: store it elsewhere, and "
                          "put its address",
                          task->size, RONDO_MAX_PAYLOAD);
    if (!task->payload && task->size)
        return rondo__fail_for_null("the payload");
    if (task->delay != RONDO_ZERO && (task->delay < 0 || task->delay > LONGEST_DELAY))
        return rondo_fail(-EINVAL, "delay is %lld nanoseconds: use 0 to 100 years",
                          (long long)task->delay);
    if (task->key && (!*task->key || strnlen(task->key, RONDO_MAX_NAME + 1) > RONDO_MAX_NAME))
        return rondo_fail(-EINVAL, "key is %s: use 1 to %d bytes, or NULL",
                          *task->key ? "too long" : "empty", RONDO_MAX_NAME);
    return rondo__check_kind(task->kind);
}

static int read_tasks(rondo_durable_task *known, const struct rondo__put_request *request,
                      const void *given, size_t given_size)
{
    size_t bytes = 0;
    for (size_t i = 0; i < request->count; i++) {
        rondo_durable_task *task = &known[i];
        int error =
            rondo_copy_sized(task, sizeof *task, (const char *)given + i * given_size, given_size);
        if (error || (error = check_task(task)))
            return request->count > 1 ? rondo_fail(error, "tasks[%zu]: %s", i, rondo_error())
                                      : error;
        task->payload = task->payload ? task->payload : "";
        task->delay = rondo__most(task->delay, 0);
        bytes += task->size + request->context.size;
    }
    if (bytes > RONDO_MAX_BATCH_BYTES)
        return rondo_fail(-E2BIG, "the batch has %zu bytes, and the most is %d: split it", bytes,
                          RONDO_MAX_BATCH_BYTES);
    return 0;
}

/* The tables must be there, and of this format, before the caller's connection is used. */
static int put_on(rondo_store *store, const struct rondo__driver *driver, void *connection,
                  struct rondo__put_request *request)
{
    if (driver != store->address.driver)
        return rondo_fail(-EINVAL, "the connection is to %s, but the store is on %s", driver->name,
                          store->address.driver->name);
    int error = rondo__store_reach(store);
    if (!error && (error = driver->put_on(connection, request, RONDO_FOREVER)))
        rondo_fail(error, "%s: %s", driver->name, rondo_error());
    return error;
}

static int put(rondo_store *store, struct rondo__put_request *request)
{
    request->has_company = atomic_fetch_add(&store->putters, 1) > 0;
    int error =
        rondo__store_call(store, RONDO__FOR_CALLERS,
                          &(struct rondo__call){.operation = RONDO__PUT, .request = request});
    atomic_fetch_sub(&store->putters, 1);
    for (size_t i = 0;
         i < request->count && !error && !store->address.driver->operations[RONDO__LISTEN]; i++)
        if (i == 0 || request->tasks[i].kind != request->tasks[i - 1].kind)
            rondo__dispatcher_tell(&store->dispatcher, request->tasks[i].kind);
    return error;
}

int rondo_durable_put_sized(rondo_store *store, struct pg_conn *postgresql, struct sqlite3 *sqlite,
                            const rondo_durable_task *tasks, size_t count, size_t *added,
                            size_t task_size)
{
    if (added)
        *added = 0;
    int error = rondo__check_durable(store);
    if (error || count == 0)
        return error;
    if (!tasks)
        return rondo__fail_for_null("tasks");
    if (count > RONDO_MAX_BATCH)
        return rondo_fail(-E2BIG, "the batch has %zu tasks, and the most is %d: split it", count,
                          RONDO_MAX_BATCH);
    rondo_durable_task *known = calloc(count, sizeof *known);
    if (!known)
        return rondo__fail_for_memory();
    char context[RONDO_MAX_CONTEXT];
    struct rondo__put_request request = {
        .tasks = known, .count = count, .context = {context, save_context(context)}};
    error = read_tasks(known, &request, tasks, task_size);
    if (!error)
        error = postgresql ? put_on(store, &rondo__postgres, postgresql, &request)
                : sqlite   ? put_on(store, &rondo__sqlite, sqlite, &request)
                           : put(store, &request);
    free(known);
    if (added && !error)
        *added = request.added;
    return error;
}

int rondo_durable_put(rondo_store *store, const char *kind, const void *payload, size_t size)
{
    return rondo_durable_put_batch(
        store, &(rondo_durable_task){.kind = kind, .payload = payload, .size = size}, 1, NULL);
}
