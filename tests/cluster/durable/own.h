/* An application's own connection to a store's database, of either kind. */
#ifndef TESTS_CLUSTER_DURABLE_OWN_H
#define TESTS_CLUSTER_DURABLE_OWN_H

#include <libpq-fe.h>
#include <rondo/cluster.h>
#include <sqlite3.h>
#include <string.h>

struct own {
    sqlite3 *sqlite;
    PGconn *postgresql;
};

static inline struct own own_connect(const char *url)
{
    struct own own = {0};
    if (strncmp(url, "sqlite:", strlen("sqlite:")) != 0)
        return (struct own){.postgresql = PQconnectdb(url)};
    sqlite3_open(url + strlen("sqlite:"), &own.sqlite);
    sqlite3_busy_timeout(own.sqlite, 20000);
    return own;
}

static inline void own_close(void *arg)
{
    struct own *own = arg;
    sqlite3_close(own->sqlite);
    PQfinish(own->postgresql);
}

static inline bool own_run(const struct own *own, const char *statement)
{
    if (own->sqlite)
        return sqlite3_exec(own->sqlite, statement, NULL, NULL, NULL) == SQLITE_OK;
    PGresult *result = PQexec(own->postgresql, statement);
    ExecStatusType status = PQresultStatus(result);
    PQclear(result);
    return status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK;
}

static inline int own_put(const struct own *own, rondo_store *store,
                          const rondo_durable_task *tasks, size_t count, size_t *added)
{
    return own->sqlite ? rondo_durable_put_sqlite(store, own->sqlite, tasks, count, added)
                       : rondo_durable_put_postgresql(store, own->postgresql, tasks, count, added);
}

#endif
