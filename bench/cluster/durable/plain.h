/* The table of pending work that a team would write by hand, on the same database as Rondo's. */
#ifndef BENCH_CLUSTER_DURABLE_PLAIN_H
#define BENCH_CLUSTER_DURABLE_PLAIN_H

#include <stdbool.h>
#include <stdint.h>

#define PAYLOAD "{\"order\":20417,\"customer\":88213,\"template\":\"order-confirmation\"}"
#define CONNECT_TIMEOUT (INT64_C(60) * 1000000000)

/* Rondo's driver makes the connections, so their commits are as durable as its own. */
struct plain {
    const char *store;
    void *(*connect)(const char *url); /* one for each thread */
    void (*disconnect)(void *connection);
    /* Empties Rondo's table, and leaves that many tasks in the plain one. */
    void (*reset)(void *connection, int64_t tasks);
    void (*put)(void *connection);
    /* With one commit, ends the task that it last claimed, and claims another if `more`. Returns
     * whether it got one. */
    bool (*next)(void *connection, bool more);
};

extern const struct plain plain_postgres;
extern const struct plain plain_sqlite;

#endif
