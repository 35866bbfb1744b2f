#include "cluster/client.h"
#include "common/must_rondo.h"

#include "postgres/postgres.h"

#define UTC_NOW "timezone('utc', CURRENT_TIMESTAMP)"

static const char shedlock_acquire_sql[] =
    "UPDATE shedlock SET lock_until = " UTC_NOW " + $3 * interval '1 microsecond',"
    " locked_at = " UTC_NOW ", locked_by = $2 WHERE name = $1 AND lock_until <= " UTC_NOW;

static const char shedlock_release_sql[] =
    "UPDATE shedlock SET lock_until = greatest(locked_at + $3 * interval '1 microsecond', " UTC_NOW
    ") WHERE name = $1 AND locked_by = $2";

struct statement {
    const char *name;
    const char *sql;
    int count;
    int64_t numbers[5]; /* after the lock's name and owner */
    bool is_prepared;
};

static PGresult *checked(PGconn *connection, PGresult *result)
{
    must_rondo(rondo__pg_check(connection, result));
    return result;
}

/* Whether it changed a row, or answered 1. */
static bool run(struct rondo__pg *pg, struct statement *statement, const char *name,
                const char *owner)
{
    PGconn *connection = pg->connection;
    struct rondo__pg_parameters with = {0};
    rondo__pg_add_text(&with, name);
    rondo__pg_add_text(&with, owner);
    for (int i = 0; i < statement->count; i++)
        rondo__pg_add_number(&with, statement->numbers[i]);
    if (!statement->is_prepared)
        PQclear(checked(connection, PQprepare(connection, statement->name, statement->sql,
                                              with.count, with.types)));
    statement->is_prepared = true;
    PGresult *result =
        checked(connection, PQexecPrepared(connection, statement->name, with.count, with.values,
                                           with.lengths, with.formats, 1));
    bool is_done =
        PQntuples(result) ? rondo__pg_number(result, 0, 0) == 1 : *PQcmdTuples(result) == '1';
    PQclear(result);
    return is_done;
}

static bool claim(void *pg, const char *name, const char *owner)
{
    static struct statement it = {"a", rondo__pg_claim_sql, 5, .numbers = {LEASE_US, 0, LATEST_US}};
    return run(pg, &it, name, owner);
}

static bool release(void *pg, const char *name, const char *owner)
{
    static struct statement it = {"b", rondo__pg_release_sql, .count = 2};
    return run(pg, &it, name, owner);
}

static bool acquire_as_shedlock(void *pg, const char *name, const char *owner)
{
    static struct statement it = {"c", shedlock_acquire_sql, 1, .numbers = {LEASE_US}};
    return run(pg, &it, name, owner);
}

static bool release_as_shedlock(void *pg, const char *name, const char *owner)
{
    static struct statement it = {"d", shedlock_release_sql, .count = 1};
    return run(pg, &it, name, owner);
}

/* By Rondo's driver, so that the session has the same settings. */
static void *connect_to(const char *url)
{
    void *pg;
    must_rondo(rondo__postgres.connect(&pg, url, CONNECT_TIMEOUT, rondo_now() + CONNECT_TIMEOUT));
    PQsetnonblocking(((struct rondo__pg *)pg)->connection, false);
    return pg;
}

static void disconnect(void *pg)
{
    rondo__postgres.disconnect(pg);
}

const struct client postgres_client = {"PostgreSQL",
                                       connect_to,
                                       disconnect,
                                       {claim, release},
                                       {acquire_as_shedlock, release_as_shedlock}};
