/* Where a pool's threads run, and at what priority. */
#ifndef RONDO_POOL_PLACEMENT_H
#define RONDO_POOL_PLACEMENT_H

#include "base/cpus.h"

#include <rondo/pool.h>
#include <sys/types.h>

struct rondo__placement {
    struct rondo__cpus cpus;
    int policy;
    struct sched_param priority;
    int nice;
    /* What the options asked for must be had. What is inherited is only tried. */
    bool cpus_asked;
    bool policy_asked;
    bool nice_asked;
};

/* Takes from the calling thread what the options leave out. */
int rondo__placement_init(struct rondo__placement *placement, const rondo_pool_options *options);

int rondo__placement_apply(const struct rondo__placement *placement, pid_t thread);

#endif
