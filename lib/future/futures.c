#include "future/futures.h"

#include "base/memory.h"

int rondo__futures_create(struct rondo__host *host)
{
    struct rondo__futures *futures = rondo__alloc(sizeof *futures);
    if (!futures)
        return -ENOMEM;
    futures->log.write = host->log.write;
    futures->log.user = host->log.user;
    futures->generation = host->generation;
    futures->on_error = host->on_error;
    futures->decorator = host->decorator;
    for (size_t i = 0; i < RONDO__STRIPES; i++) {
        struct rondo__future_stripe *stripe = &futures->stripes[i];
        rondo__slab_init(&stripe->memory, RONDO__FUTURE_SIZE);
        stripe->futures = futures;
        stripe->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    }
    host->futures = futures;
    return 0;
}

static void retire(struct rondo__future_stripe *stripe)
{
    struct rondo__futures *futures = stripe->futures;
    rondo__slab_destroy(&stripe->memory);
    if (atomic_fetch_sub(&futures->stripes_in_use, 1) > 1)
        return;
    rondo__log_flush(&futures->log);
    rondo__free(futures, sizeof *futures);
}

void rondo__futures_abandon(struct rondo__futures *futures)
{
    if (!futures)
        return;
    atomic_store(&futures->is_abandoned, true);
    atomic_store(&futures->stripes_in_use, RONDO__STRIPES);
    for (size_t i = 0; i < RONDO__STRIPES; i++)
        if (rondo__slab_abandon(&futures->stripes[i].memory))
            retire(&futures->stripes[i]);
}

void rondo__stripe_give(struct rondo__future_stripe *stripe, void *record)
{
    if (unlikely(rondo__slab_give(&stripe->memory, NULL, record)))
        retire(stripe);
}
