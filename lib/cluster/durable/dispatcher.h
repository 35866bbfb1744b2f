/* The thread that fetches and settles tasks for every kind that a store serves. */
#ifndef RONDO_CLUSTER_DURABLE_DISPATCHER_H
#define RONDO_CLUSTER_DURABLE_DISPATCHER_H

#include "thread.h"

#include <rondo/metrics.h>
#include <stdatomic.h>

/* Zero is one that serves nothing. */
struct rondo__dispatcher {
    pthread_mutex_t lock; /* for adding a service */
    _Atomic(struct rondo__service *) services;
    struct rondo__helper helper;
    atomic_bool is_closing;
    atomic_bool has_closed; /* it takes no more, and has tried to settle all that had ended */
    atomic_bool is_stopping;

    /* The thread's own. */
    const struct rondo__row *suspect; /* the one that this node holds, of whatever kind */
    struct rondo__service *last_taker;
};

/* Tasks of that kind, or of any if it is NULL, may be due. */
void rondo__dispatcher_tell(struct rondo__dispatcher *dispatcher, const char *kind);

/* The hooks of the store's extension. Its leases stop between the last two. */
int rondo__dispatcher_describe(rondo_snapshot *snapshot, void *store);
void rondo__dispatcher_close(void *store);
void rondo__dispatcher_stop(struct rondo__dispatcher *dispatcher);
void rondo__dispatcher_destroy(struct rondo__dispatcher *dispatcher);

#endif
