/* What the futures of one runtime share. Handles may outlive the runtime, and so may this: it is
 * freed with the last of them. */
#ifndef RONDO_FUTURE_FUTURES_H
#define RONDO_FUTURE_FUTURES_H

#include "pool/pool.h"

#include <pthread.h>
#include <rondo/future.h>

/* Futures, and whatever they need beside, are records of this size. */
#define RONDO__FUTURE_SIZE ((size_t)3 * RONDO__CACHE_LINE)

/* One for each CPU. */
struct rondo__future_stripe {
    struct rondo__slab memory;
    struct rondo__futures *futures;

    RONDO__OWN_LINE pthread_mutex_t lock;
    struct rondo__hold *holds; /* see hold.h */
    _Atomic int64_t hold_count;
};

struct rondo__futures {
    struct rondo__log log; /* these three are copies of the runtime's */
    rondo_task_handler on_error;
    struct rondo__decorator decorator;
    rondo_pool *time_out_pool; /* never the source's, which may be what is wedged */
    unsigned generation;
    atomic_bool holds_are_closed;
    atomic_bool is_abandoned;
    atomic_int stripes_in_use; /* once it is abandoned */
    struct rondo__future_stripe stripes[RONDO__STRIPES];
};

int rondo__futures_create(struct rondo__host *host);

/* For the runtime, as it is freed. NULL is allowed. */
void rondo__futures_abandon(struct rondo__futures *futures);

/* This CPU's stripe. */
static inline struct rondo__future_stripe *rondo__futures_stripe(struct rondo__futures *futures)
{
    return &futures->stripes[rondo__stripe()];
}

void rondo__stripe_give(struct rondo__future_stripe *stripe, void *record);

/* The futures that are waiting outside every pool. A shutdown waits for them, and then ends them.
 */
int64_t rondo__futures_held(struct rondo__futures *futures);
int64_t rondo__futures_cancel_held(struct rondo__futures *futures);

#endif
