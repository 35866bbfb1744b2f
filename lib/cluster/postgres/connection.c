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

/* Seconds. Firewalls forget a connection that is idle until a nightly job needs it. */
#define KEEP_ALIVE "60"

/* IF NOT EXISTS alone fails when two nodes race. The number spells "rondo". */
#define CREATE "SELECT pg_advisory_xact_lock(491495646319);" RONDO__POSTGRES_SCHEMA

/* With its @HOST left out, a URL has the password where the port belongs. */
static bool has_sound_ports(const PQconninfoOption *parts)
{
    while (parts->keyword && strcmp(parts->keyword, "port") != 0)
        parts++;
    return !parts->val || !parts->val[strspn(parts->val, "0123456789,")];
}

/* libpq's own message may quote the password. */
static int check_url(const char *url)
{
    int error = rondo__check_credentials(url);
    PQconninfoOption *parts = error ? NULL : PQconninfoParse(url, NULL);
    bool is_sound = parts && has_sound_ports(parts);
    PQconninfoFree(parts);
    if (error || is_sound)
        return error;
    return rondo_fail(-EINVAL,
                      "libpq cannot read the store's URL: check its port and the names of its "
                      "parameters, and write %% in a password as %%25");
}

static void ignore_notice(void *arg, const char *message)
{
    (void)arg;
    (void)message;
}

/* By SQLSTATE, as the words are translated: class 28, no such database, or no right to it. */
static bool was_denied(const PGconn *connection)
{
    const char *message = PQerrorMessage(connection);
    return PQconnectionNeedsPassword(connection) || strstr(message, " 28000: ") ||
           strstr(message, " 28P01: ") || strstr(message, " 3D000: ") ||
           strstr(message, " 42501: ");
}

/* libpq tells the SQLSTATE of a refusal only in a verbose message, which takes a second try. */
static int try_verbosely(PGconn *connection)
{
    PQsetErrorVerbosity(connection, PQERRORS_VERBOSE);
    PQreset(connection);
    PQsetErrorVerbosity(connection, PQERRORS_DEFAULT);
    if (PQstatus(connection) == CONNECTION_OK)
        return 0;
    return was_denied(connection) ? -EACCES : -ECONNREFUSED;
}

/* libpq gives a line for each address, and an indented hint after those where nobody listens, such
 * as the IPv6 one of "localhost". Those must not hide what a server said. */
static const char *telling_line(const char *message)
{
    for (const char *line = message, *end; (end = strchr(line, '\n')); line = end + 1)
        if (*line != '\t' && end[1] != '\t')
            return line;
    return message;
}

/* The blocking form is the only one that moves on from a silent host to the next in the URL. It
 * counts whole seconds, at least two, and so may give up one early. */
static int open_connection(struct rondo__pg *pg, const char *url, int64_t deadline)
{
    int64_t limit = rondo__most(rondo__time_until(deadline) / RONDO_S(2) + 1, 2);
    char seconds[24];
    snprintf(seconds, sizeof seconds, "%lld", (long long)limit);
    const char *const keys[] = {"connect_timeout", "keepalives_idle", "fallback_application_name",
                                "dbname",          "client_encoding", NULL};
    const char *const values[] = {seconds, KEEP_ALIVE, "rondo", url, "UTF8", NULL};
    int64_t patience = rondo_now() + RONDO_S(limit - 1);
    pg->connection = PQconnectdbParams(keys, values, true);
    int error = 0;
    if (PQstatus(pg->connection) != CONNECTION_OK)
        error = rondo_now() < patience ? try_verbosely(pg->connection) : -ETIMEDOUT;
    const char *message = telling_line(PQerrorMessage(pg->connection));
    if (error)
        return rondo_fail(error, "%.*s", (int)strcspn(message, "\n"), message);
    PQsetNoticeProcessor(pg->connection, ignore_notice, NULL);
    return PQsetnonblocking(pg->connection, true) ? rondo__pg_check(pg->connection, NULL) : 0;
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
            [RONDO__PUT] = rondo__pg_put,
            [RONDO__TAKE] = rondo__pg_take,
            [RONDO__EXTEND] = rondo__pg_extend,
            [RONDO__SETTLE] = rondo__pg_settle,
            [RONDO__LOOK] = rondo__pg_look,
            [RONDO__COUNT] = rondo__pg_count,
            [RONDO__PRUNE] = rondo__pg_prune,
            [RONDO__LIST] = rondo__pg_list,
            [RONDO__RETRY] = rondo__pg_retry,
            [RONDO__DELETE] = rondo__pg_delete,
            [RONDO__LISTEN] = rondo__pg_listen,
        },
    .put_on = rondo__pg_put_on,
};
