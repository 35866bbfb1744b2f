/* The runtime's state. */
#ifndef RONDO_RUNTIME_RUNTIME_H
#define RONDO_RUNTIME_RUNTIME_H

#include "base/futex.h"
#include "future/futures.h"
#include "pool/pool.h"
#include "schedule/scheduler.h"

#define RONDO__SCHEDULING_POOL "scheduling"

enum rondo__phase {
    RONDO__RUNNING,
    RONDO__DRAINING, /* outside work is refused */
    RONDO__SEALED,   /* the queues are closed, and what slipped in as they closed still runs */
    RONDO__STOPPING, /* the outcome is known; threads are ending, or stuck in their tasks */
    RONDO__STOPPED,  /* nothing but the keeper and the user can reach the runtime */
};

struct rondo__shutdown {
    struct rondo__errand errand;
    _Atomic enum rondo__phase phase;
    int64_t began;
    _Atomic int64_t deadline;
    int outcome; /* valid once `decided` is raised */
    struct rondo__latch decided;
    struct rondo__latch stopped;
    int event_fd;
    bool abandoned; /* rondo_close() has returned, and left the freeing to the keeper */
};

struct rondo_runtime {
    struct rondo__host host;
    /* Orders the creation of pools with each other and with the start of the shutdown. */
    pthread_mutex_t lock;
    _Atomic(rondo_pool *) pools; /* in order of creation; read without the lock */
    struct rondo__timers timers;
    struct rondo__scheduler scheduler;
    struct rondo__shutdown shutdown;
};

#define RONDO__EACH_POOL(pool, rt)                                                                 \
    for (rondo_pool * (pool) = atomic_load(&(rt)->pools); (pool);                                  \
         (pool) = atomic_load(&(pool)->next))

/* Sums over the pools. Tasks submit across pools, so read every end before any acceptance. */
uint64_t rondo__runtime_ended(rondo_runtime *rt);
uint64_t rondo__runtime_accepted(rondo_runtime *rt);

int rondo__shutdown_init(struct rondo__shutdown *shutdown);

/* Once no thread of the runtime is left. */
void rondo__runtime_free(void *runtime);

#endif
