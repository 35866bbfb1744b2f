/* The runtime's state. */
#ifndef RONDO_RUNTIME_RUNTIME_H
#define RONDO_RUNTIME_RUNTIME_H

#include "base/futex.h"
#include "future/futures.h"
#include "metrics/monitor.h"
#include "pool/pool.h"
#include "schedule/scheduler.h"

#include <rondo/extend.h>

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
    int (*adjust_pool)(rondo_pool_options *options, void *user);
    int64_t close_timeout;
    _Atomic(struct rondo__extension *) extensions; /* newest first */
    atomic_int schedulers; /* calls that may be using what an extension gave them */
    struct rondo__timers timers;
    struct rondo__scheduler scheduler;
    struct rondo__monitor monitor;
    struct rondo__shutdown shutdown;
    rondo_runtime *older; /* in the list of fork.c */
};

static inline int rondo__check_runtime(const rondo_runtime *rt)
{
    return RONDO__CHECK_OWN(rt, rt->host.generation, "the runtime");
}

/* Meanwhile, a fork() closes the child's copies of its pools. */
int rondo__fork_watch(rondo_runtime *rt);
void rondo__fork_unwatch(rondo_runtime *rt);

int rondo__add_built_in_pools(rondo_runtime *rt, const rondo_options *options,
                              size_t pool_options_size);

/* Call it while counted in `schedulers`. */
int rondo__extensions_adjust_job(rondo_runtime *rt, rondo_job_options *options);
void rondo__extensions_close(rondo_runtime *rt);
void rondo__extensions_free(rondo_runtime *rt);

int rondo__shutdown_init(struct rondo__shutdown *shutdown);

/* Once no thread of the runtime is left. */
void rondo__runtime_free(void *runtime);

#endif
