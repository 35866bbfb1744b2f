/* Tasks that may not be dropped and found the queue full. Once what was queued before them has
 * been taken, workers take from here and from the queue in turn. The list needs no memory of its
 * own, so adding to it cannot fail. */
#ifndef RONDO_POOL_DEFERRED_H
#define RONDO_POOL_DEFERRED_H

#include "pool/task.h"

#include <pthread.h>
#include <stdatomic.h>

struct rondo__deferred {
    pthread_mutex_t lock;
    struct rondo__task *first;
    struct rondo__task *last;
    _Atomic int64_t count;
    _Atomic uint64_t behind; /* where the tail of the queue was as the list began */
};

/* False once the pool has ended. `is_new` counts the task as accepted. */
bool rondo__deferred_add(rondo_pool *pool, struct rondo__task *task, bool is_new);

struct rondo__task *rondo__deferred_take(rondo_pool *pool);

#endif
