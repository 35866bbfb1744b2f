/* A store's own client, used in the plainest fast way: blocking calls, and prepared statements. */
#ifndef BENCH_CLUSTER_CLIENT_H
#define BENCH_CLUSTER_CLIENT_H

#include <rondo/base.h>
#include <stdbool.h>

#define LEASE_US 30000000
#define LATEST_US (RONDO_FOREVER / RONDO_US(1))
#define SHEDLOCK_NAME "bench-c"
#define CONNECT_TIMEOUT RONDO_S(60)

/* Whether the lock was free, or for a release, the owner's. */
typedef bool lock_step(void *connection, const char *name, const char *owner);

struct protocol {
    lock_step *acquire;
    lock_step *release;
};

struct client {
    const char *store;
    /* The store has Rondo's tables by now. */
    void *(*connect)(const char *url);
    void (*disconnect)(void *connection);
    struct protocol as_rondo;
    struct protocol as_shedlock;
};

extern const struct client postgres_client;
extern const struct client redis_client;
extern const struct client sqlite_client;

/* From now on, counts what any connection to SQLite in the process commits. */
void count_sqlite_commits(void);
int64_t sqlite_commits(void);

#endif
