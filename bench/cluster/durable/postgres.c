/* A task runs inside the transaction that deletes it, so a crash gives it back. The commit and the
 * next claim share a round trip. */
#include "cluster/durable/plain.h"
#include "common/must.h"
#include "common/must_rondo.h"

#include "postgres/postgres.h"

static const char prepare_sql[] =
    "SET client_min_messages = warning; SET statement_timeout = 0;"
    "CREATE TABLE IF NOT EXISTS plain_task"
    " (id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, payload bytea NOT NULL);"
    "PREPARE put AS INSERT INTO plain_task (payload) VALUES ('" PAYLOAD "');"
    "PREPARE claim AS DELETE FROM plain_task WHERE id = (SELECT id FROM plain_task ORDER BY id"
    " LIMIT 1 FOR UPDATE SKIP LOCKED) RETURNING payload";

/* Whether the last statement gave a row. */
static bool run(const struct rondo__pg *pg, const char *sql)
{
    PGresult *result = PQexec(pg->connection, sql);
    must_rondo(rondo__pg_check(pg->connection, result));
    bool has_row = PQntuples(result) > 0;
    PQclear(result);
    return has_row;
}

static void *connect_to(const char *url)
{
    void *pg;
    must_rondo(rondo__postgres.connect(&pg, url, CONNECT_TIMEOUT, rondo_now() + CONNECT_TIMEOUT));
    run(pg, prepare_sql);
    return pg;
}

static void disconnect(void *pg)
{
    rondo__postgres.disconnect(pg);
}

static void reset(void *pg, int64_t tasks)
{
    char *sql = must_format("TRUNCATE rondo_task, plain_task; INSERT INTO plain_task (payload)"
                            " SELECT '" PAYLOAD "' FROM generate_series(1, %lld);"
                            "ANALYZE plain_task",
                            (long long)tasks);
    run(pg, sql);
    free(sql);
}

static void put(void *pg)
{
    run(pg, "EXECUTE put");
}

static bool next(void *connection, bool more)
{
    const struct rondo__pg *pg = connection;
    bool is_first = PQtransactionStatus(pg->connection) == PQTRANS_IDLE;
    if (more && run(pg, is_first ? "BEGIN; EXECUTE claim" : "COMMIT AND CHAIN; EXECUTE claim"))
        return true;
    if (more || !is_first)
        run(pg, "COMMIT");
    return false;
}

const struct plain plain_postgres = {"PostgreSQL", connect_to, disconnect, reset, put, next};
