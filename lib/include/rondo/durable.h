/* Tasks that survive a restart, in a store on PostgreSQL or SQLite. Redis gives -ENOTSUP. The other
 * errors are in <rondo/cluster.h>, which includes this.
 *
 * Delivery is at least once: after a crash or an outage, a task may run again. */
#ifndef RONDO_DURABLE_H
#define RONDO_DURABLE_H

#include <rondo/base.h>
#include <rondo/retry.h>

#ifdef __cplusplus
extern "C" {
#endif

#define RONDO_MAX_PAYLOAD (1 << 20)
#define RONDO_MAX_BATCH 100000 /* tasks */
/* Of their payloads, and a copy of the context for each. */
#define RONDO_MAX_BATCH_BYTES (64 << 20)

typedef struct rondo_store rondo_store;
struct pg_conn;
struct sqlite3;

typedef struct rondo_durable_task {
    const char *kind; /* as a pool's name */
    const void *payload;
    size_t size;
    int64_t delay;
    /* Up to 255 bytes. The task is dropped, without an error, if one of its kind has the same key
     * and is unfinished, has failed, or finished within .keep_keys. */
    const char *key;
} rondo_durable_task;

/* Returns once the task is on disk, with this thread's context. After -ETIMEDOUT or -EIO it may be
 * there all the same. -E2BIG past a limit. */
RONDO_API int rondo_durable_put(rondo_store *store, const char *kind, const void *payload,
                                size_t size);

RONDO_API int rondo_durable_put_sized(rondo_store *store, struct pg_conn *postgresql,
                                      struct sqlite3 *sqlite, const rondo_durable_task *tasks,
                                      size_t count, size_t *added, size_t task_size);

/* All or none. `added`, which may be NULL, gets the number that were not duplicates. */
static inline int rondo_durable_put_batch(rondo_store *store, const rondo_durable_task *tasks,
                                          size_t count, size_t *added)
{
    return rondo_durable_put_sized(store, NULL, NULL, tasks, count, added, sizeof *tasks);
}

/* The same as one statement on the caller's own connection to the store's database. In a
 * transaction, the tasks exist exactly if that commits. Time limits and durability are the
 * connection's. */
static inline int rondo_durable_put_postgresql(rondo_store *store, struct pg_conn *connection,
                                               const rondo_durable_task *tasks, size_t count,
                                               size_t *added)
{
    return connection ? rondo_durable_put_sized(store, connection, NULL, tasks, count, added,
                                                sizeof *tasks)
                      : rondo_fail(-EINVAL, "the connection is NULL");
}

static inline int rondo_durable_put_sqlite(rondo_store *store, struct sqlite3 *connection,
                                           const rondo_durable_task *tasks, size_t count,
                                           size_t *added)
{
    return connection ? rondo_durable_put_sized(store, NULL, connection, tasks, count, added,
                                                sizeof *tasks)
                      : rondo_fail(-EINVAL, "the connection is NULL");
}

typedef struct rondo_durable_options {
    const char *kind;
    /* It fails as any task does. The payload is aligned as malloc's, has a NUL after it, and lasts
     * until the return. The context also has "rondo.task", which is the id, and "rondo.attempt". */
    int (*fn)(const void *payload, size_t size, void *arg);
    void *arg;
    const char *pool; /* default "default" */
    int64_t lease;    /* how long a dead node keeps its tasks; a live one renews it; default 30 s */
    rondo_retry retry; /* default: 20 attempts */
    int64_t keep_keys; /* how long the key of a finished task drops duplicates; default a day */
} rondo_durable_options;

RONDO_API int rondo_durable_serve_sized(rondo_store *store, const rondo_durable_options *options,
                                        size_t options_size);

/* Runs tasks of that kind until the shutdown. -ENOENT for an unknown pool; -EEXIST if this store
 * already serves the kind; -ESHUTDOWN. */
static inline int rondo_durable_serve(rondo_store *store, const rondo_durable_options *options)
{
    return rondo_durable_serve_sized(store, options, sizeof *options);
}

typedef struct rondo_durable_entry {
    int64_t id;
    const char *kind;
    const char *key;     /* or NULL */
    const char *error;   /* of the last attempt, or "" */
    const void *payload; /* its first 256 bytes at most */
    size_t size;         /* of the whole */
    bool failed;         /* for good */
    bool claimed;
    int attempts; /* that have failed */
    /* By the store's clock, since 1970. */
    int64_t put_at;
    int64_t time; /* when it is due, when its claim ends, or when it failed */
} rondo_durable_entry;

typedef struct rondo_durable_query {
    const char *kind; /* default: all */
    bool only_failed;
    int64_t after_id;
    int limit; /* up to 1,000; default 100 */
    /* The entry lasts until it returns. */
    void (*each)(const rondo_durable_entry *entry, void *user);
    void *user;
} rondo_durable_query;

RONDO_API int rondo_durable_list_sized(rondo_store *store, const rondo_durable_query *query,
                                       size_t query_size);

/* Tasks that have not finished, in order of id. Returns how many. */
static inline int rondo_durable_list(rondo_store *store, const rondo_durable_query *query)
{
    return rondo_durable_list_sized(store, query, sizeof *query);
}

/* Gives a task that has failed all its attempts again. -ENOENT if there is no such. */
RONDO_API int rondo_durable_retry(rondo_store *store, int64_t id);

/* Also frees its key. A node that has claimed it may still run it. -ENOENT. */
RONDO_API int rondo_durable_delete(rondo_store *store, int64_t id);

#ifdef __cplusplus
}
#endif

#endif
