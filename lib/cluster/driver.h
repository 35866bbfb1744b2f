/* What each kind of store provides. Every request is one atomic step and one round trip, and is
 * safe to send twice. Times are microseconds since 1970 by the store's clock, and durations
 * microseconds. */
#ifndef RONDO_CLUSTER_DRIVER_H
#define RONDO_CLUSTER_DRIVER_H

#include <rondo/extend.h>

/* Of the tables and keys. */
#define RONDO__FORMAT 1

/* Beside ShedLock's lock, each name has a record: its fence, its owner, the `last` occurrence, and
 * `running_until`, which is the end of the lease of a job's run, or 0. */
struct rondo__lock_request {
    const char *name;
    const char *owner; /* differs for each acquisition */
    int64_t lease;
    bool is_run;

    /* A claim. It is due if last <= latest, now >= not_before, and running_until <= now.
     *  - If it is due, `last` rises to `occurrence`.
     *  - If the lock is free too, it is taken, and the fence rises by one or to `now`.
     *  - Otherwise a `running_until` that has passed becomes 0. */
    int64_t latest;
    int64_t not_before;
    int64_t occurrence; /* a release raises `last` to it as well */
    int64_t hold_until; /* for a release */

    struct rondo__lock_answer {
        int64_t is_owner; /* afterwards; the only answer to a renewal */
        int64_t fence;    /* afterwards */
        int64_t now;
        int64_t last;          /* before */
        int64_t running_until; /* before */
    } answer;
};

enum rondo__operation {
    RONDO__CLAIM,
    RONDO__RENEW,   /* only while the owner has both the lock and the record */
    RONDO__RELEASE, /* likewise */

    /* See durable/requests.h. A store has all or none, but for the last. */
    RONDO__PUT,
    RONDO__TAKE,
    RONDO__EXTEND,
    RONDO__SETTLE,
    RONDO__LOOK,
    RONDO__COUNT,
    RONDO__PRUNE,
    RONDO__LIST,
    RONDO__RETRY,
    RONDO__DELETE,
    RONDO__LISTEN,
    RONDO__OPERATIONS,
};

/* `deadline` is a rondo_now() time. After an error the connection is closed. */
typedef int rondo__operation_fn(void *connection, void *request, int64_t deadline);

struct rondo__driver {
    const char *name;
    int (*check_url)(const char *url);
    char *(*copy_url)(const char *url); /* where a plain copy could come to mean another store */
    /* Also checks the format, and creates what is missing. Nothing is to be closed after an error.
     */
    int (*connect)(void **connection, const char *url, int64_t timeout, int64_t deadline);
    void (*disconnect)(void *connection);
    rondo__operation_fn *operations[RONDO__OPERATIONS];
    rondo__operation_fn *put_on; /* a connection of the user's */

    /* Only for a store with one writer at a time, whose callers then share a transaction. */
    rondo__operation_fn *begin;
    rondo__operation_fn *commit;

    /* Unless NULL, these surround every use of a connection, which must not suspend. */
    void (*bar_forks)(void);
    void (*allow_forks)(void);
};

extern const struct rondo__driver rondo__postgres;
extern const struct rondo__driver rondo__redis;
extern const struct rondo__driver rondo__sqlite;

static inline int rondo__check_format(int64_t found)
{
    return found == RONDO__FORMAT
               ? 0
               : rondo_fail(-EPROTO,
                            "its data has format %lld, and Rondo %s knows %d: upgrade Rondo",
                            (long long)found, rondo_version(), RONDO__FORMAT);
}

static inline int rondo__fail_for_memory(void)
{
    rondo_fail(-ENOMEM, "out of memory");
    return -ENOMEM;
}

static inline int rondo__fail_for_time(void)
{
    rondo_fail(-ETIMEDOUT, "no answer came in time");
    return -ETIMEDOUT;
}

static inline int64_t rondo__least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t rondo__most(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline int64_t rondo__time_until(int64_t deadline)
{
    return rondo__most(deadline - rondo_now(), 0);
}

/* Waits for a server's socket. */
int rondo__await_server(int fd, int events, int64_t deadline);

/* Refuses an "@" that would put part of a password where messages show it. */
int rondo__check_credentials(const char *url);

#endif
