/* A pool's sizes, times and policy: their defaults, and which combinations make sense. */
#ifndef RONDO_POOL_LIMITS_H
#define RONDO_POOL_LIMITS_H

#include <rondo/pool.h>

/* Plain numbers: 0 is zero, and RONDO__NO_BOUND is an unbounded queue. */
struct rondo__limits {
    int core_size;
    int max_size;
    int64_t queue_capacity;
    rondo_when_full when_full;
    int64_t block_timeout;
    int64_t keep_alive;
    int64_t spin; /* or RONDO_ADAPTIVE */
    bool has_on_full;
    bool grow_first;
    bool core_times_out;
    bool is_virtual;
};

/* A pool without core threads still starts one for whatever is queued. */
static inline int rondo__limits_least_threads(const struct rondo__limits *limits)
{
    return limits->core_size > 0 ? limits->core_size : 1;
}

static inline int rondo__limits_max_threads(const struct rondo__limits *limits)
{
    return limits->is_virtual ? rondo__limits_least_threads(limits) : limits->max_size;
}

int rondo__limits_init(struct rondo__limits *limits, const rondo_pool_options *options,
                       int default_core_size);

/* With the named constants in place of plain numbers. */
rondo_pool_limits rondo__limits_as_given(const struct rondo__limits *limits);

/* After an error the limits are half changed, so change a copy. */
int rondo__limits_change(struct rondo__limits *limits, const rondo_pool_limits *changes);

#endif
