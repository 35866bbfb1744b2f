/* Connecting to PostgreSQL, and making its tables. */
#include "postgres/postgres.h"

#include "schemas.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The tables may grow from nothing between two ANALYZEs, and each statement has one right plan. */
#define SESSION                                                                                    \
    "SET statement_timeout = %lld; SET default_transaction_isolation = 'read committed';"          \
    "SET enable_seqscan = off; SET enable_bitmapscan = off; SET enable_sort = off; SET jit = off;" \
    "SET plan_cache_mode = force_generic_plan;"                                                    \
    "SELECT set_config('synchronous_commit', 'on', false)"                                         \
    " WHERE current_setting('synchronous_commit') = 'off';"                                        \
    "SELECT to_regclass('rondo_format')"

/* IF NOT EXISTS alone fails when two nodes race. The number spells "rondo". */
#define CREATE "SELECT pg_advisory_xact_lock(491495646319);" RONDO__POSTGRES_SCHEMA

/* libpq's own message may quote the password. */
static int check_url(const char *url)
{
    int error = rondo__check_credentials(url);
    PQconninfoOption *parts = error ? NULL : PQconninfoParse(url, NULL);
    bool is_sound = parts != NULL;
    PQconninfoFree(parts);
    if (error || is_sound)
        return error;
    return rondo_fail(-EINVAL,
                      "libpq cannot read the store's URL: check the names of its parameters, "
                      "and write %% in a password as %%25");
}

static void ignore_notice(void *arg, const char *message)
{
    (void)arg;
    (void)message;
}

/* The blocking form is the only one that moves on from a silent host to the next in the URL. */
static int open_connection(struct rondo__pg *pg, const char *url, int64_t deadline)
{
    char seconds[24];
    snprintf(seconds, sizeof seconds, "%lld",
             (long long)(rondo__time_until(deadline) / RONDO_S(2) + 1));
    const char *const keys[] = {"connect_timeout", "fallback_application_name", "dbname",
                                "client_encoding", NULL};
    const char *const values[] = {seconds, "rondo", url, "UTF8", NULL};
    int64_t start = rondo_now();
    pg->connection = PQconnectdbParams(keys, values, true);
    if (PQstatus(pg->connection) == CONNECTION_OK) {
        PQsetNoticeProcessor(pg->connection, ignore_notice, NULL);
        return PQsetnonblocking(pg->connection, true) ? rondo__pg_check(pg->connection, NULL) : 0;
    }
    const char *message = PQerrorMessage(pg->connection);
    int code = rondo_now() - start >= RONDO_S(1) && strstr(message, "timeout") ? -ETIMEDOUT
                                                                               : -ECONNREFUSED;
    /* libpq gives no code for a refusal, so these go by its words. */
    if (PQconnectionNeedsPassword(pg->connection) || strstr(message, "authentication failed") ||
        strstr(message, "does not exist") || strstr(message, "pg_hba.conf"))
        code = -EACCES;
    return rondo_fail(code, "%.*s", (int)strcspn(message, "\n"), message);
}

static int prepare_session(struct rondo__pg *pg, int64_t timeout, int64_t deadline)
{
    char session[sizeof SESSION + 24];
    snprintf(session, sizeof session, SESSION, (long long)(timeout / RONDO_MS(1)));
    PGresult *result = NULL;
    int error = rondo__pg_run_text(pg, session, &result, deadline);
    if (!error && PQgetisnull(result, 0, 0))
        error = rondo__pg_run_text(pg, CREATE, NULL, deadline);
    PQclear(result);
    if (error || (error = rondo__pg_run_text(pg, "SELECT max(version) FROM rondo_format", &result,
                                             deadline)))
        return error;
    error = rondo__check_format(strtoll(PQgetvalue(result, 0, 0), NULL, 10));
    PQclear(result);
    return error;
}

static void disconnect(void *connection)
{
    struct rondo__pg *pg = connection;
    PQfinish(pg->connection);
    free(pg);
}

static int connect_to(void **connection, const char *url, int64_t timeout, int64_t deadline)
{
    struct rondo__pg *pg = calloc(1, sizeof *pg);
    if (!pg)
        return rondo__fail_for_memory();
    int error = open_connection(pg, url, deadline);
    if (error || (error = prepare_session(pg, timeout, deadline)))
        disconnect(pg);
    else
        *connection = pg;
    return error;
}

const struct rondo__driver rondo__postgres = {
    .name = "PostgreSQL",
    .check_url = check_url,
    .connect = connect_to,
    .disconnect = disconnect,
    .operations =
        {
            [RONDO__CLAIM] = rondo__pg_claim,
            [RONDO__RENEW] = rondo__pg_renew,
            [RONDO__RELEASE] = rondo__pg_release,
        },
};
