/* SQLite has one writer, so threads take turns on one connection, whose cache stays warm. A task
 * runs outside the transaction, under a lease, so that tasks can overlap. */
#include "cluster/durable/plain.h"
#include "common/must.h"
#include "common/must_rondo.h"

#include "sqlite/sqlite.h"

#include <pthread.h>

#define LEASE_US 30000000

static const char table_sql[] =
    "CREATE TABLE IF NOT EXISTS plain_task (id INTEGER PRIMARY KEY, run_at, payload);"
    "CREATE INDEX IF NOT EXISTS plain_task_due ON plain_task (run_at)";

static const char claim_sql[] =
    "UPDATE plain_task SET run_at = ?1 + ?2 WHERE id = (SELECT id FROM plain_task"
    " WHERE run_at <= ?1 ORDER BY run_at LIMIT 1) RETURNING id, payload";

static const char fill_sql[] =
    "WITH RECURSIVE each (n) AS (SELECT 1 WHERE ?1 > 0 UNION ALL SELECT n + 1 FROM each"
    " WHERE n < ?1) INSERT INTO plain_task (run_at, payload) SELECT 0, '" PAYLOAD "' FROM each";

static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
static void *shared;
static int users;

/* A thread's own part is the id of its task, or 0. */
static void *connect_to(const char *url)
{
    if (users++ == 0) {
        must_rondo(
            rondo__sqlite.connect(&shared, url, CONNECT_TIMEOUT, rondo_now() + CONNECT_TIMEOUT));
        must_rondo(rondo__lite_exec(((struct rondo__lite *)shared)->database, table_sql));
    }
    return must_calloc(1, sizeof(int64_t));
}

static void disconnect(void *held)
{
    free(held);
    if (--users == 0)
        rondo__sqlite.disconnect(shared);
}

static void begin(void)
{
    pthread_mutex_lock(&turn);
    must_rondo(rondo__sqlite.begin(shared, NULL, rondo_now() + CONNECT_TIMEOUT));
}

static void commit(void)
{
    must_rondo(rondo__sqlite.commit(shared, NULL, RONDO_FOREVER));
    pthread_mutex_unlock(&turn);
}

static void reset(void *held, int64_t tasks)
{
    (void)held;
    begin();
    must_rondo(rondo__lite_run(shared, NULL, "DELETE FROM rondo_task", ""));
    must_rondo(rondo__lite_run(shared, NULL, "DELETE FROM plain_task", ""));
    must_rondo(rondo__lite_run(shared, NULL, fill_sql, "i", tasks));
    commit();
}

static void put(void *held)
{
    (void)held;
    begin();
    must_rondo(rondo__lite_run(
        shared, NULL, "INSERT INTO plain_task (run_at, payload) VALUES (0, '" PAYLOAD "')", ""));
    commit();
}

static int64_t claim(void)
{
    sqlite3_stmt *row;
    int found =
        rondo__lite_run(shared, &row, claim_sql, "ii", rondo__lite_now(), (int64_t)LEASE_US);
    must_rondo(found);
    int64_t id = found ? sqlite3_column_int64(row, 0) : 0;
    sqlite3_reset(row);
    return id;
}

static bool next(void *connection, bool more)
{
    int64_t *held = connection;
    begin();
    must_rondo(rondo__lite_run(shared, NULL, "DELETE FROM plain_task WHERE id = ?", "i", *held));
    *held = more ? claim() : 0;
    commit();
    return *held != 0;
}

const struct plain plain_sqlite = {"SQLite", connect_to, disconnect, reset, put, next};
