/* A store: where it is, and the ways to it. */
#ifndef RONDO_CLUSTER_STORE_H
#define RONDO_CLUSTER_STORE_H

#include "channel.h"
#include "durable/dispatcher.h"
#include "lease.h"

#include <rondo/cluster.h>
#include <rondo/locker.h>

/* Each of the store's threads has a connection of its own, which no caller can take up. */
enum rondo__route {
    RONDO__FOR_CALLERS,
    RONDO__FOR_LEASES,
    RONDO__FOR_TASKS,
    RONDO__ROUTES,
};

struct rondo_store {
    rondo_locker locker; /* first, so that it leads here */
    rondo_runtime *rt;
    struct rondo__address address;
    struct rondo__channel channels[RONDO__ROUTES];
    struct rondo__leases leases;
    struct rondo__dispatcher dispatcher;
    atomic_bool was_reached;
    atomic_int putters;
    char host_name[65];
};

extern const rondo_locker rondo__locker;

int rondo__store_call(rondo_store *store, enum rondo__route route, const struct rondo__call *call);

/* Connects, unless that has been done before. */
int rondo__store_reach(rondo_store *store);

/* Refuses a store that is NULL, or cannot hold durable tasks. */
int rondo__check_durable(const rondo_store *store);

static inline int rondo__check_kind(const char *kind)
{
    int error = rondo_name_check(kind);
    return error ? rondo_fail(error, "the kind's %s", rondo_error()) : 0;
}

static inline int rondo__fail_for_null(const char *argument)
{
    rondo_fail(-EINVAL, "%s is NULL", argument);
    return -EINVAL;
}

static inline int64_t rondo__to_us(int64_t time)
{
    return time / RONDO_US(1);
}

#endif
