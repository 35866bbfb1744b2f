/* Chooses the tasks to time. Reading the clock costs more than a whole submit, so beyond a budget
 * one task in a stride is timed, and counts for the whole stride. Racing threads may take a sample
 * too many, so every access is relaxed. */
#ifndef RONDO_POOL_SAMPLER_H
#define RONDO_POOL_SAMPLER_H

#include "base/compiler.h"

#include <rondo/base.h>
#include <stdatomic.h>

/* A stamp is a time whose low bits hold the logarithm of the stride. */
#define RONDO__STAMP_STRIDE_MASK UINT64_C(15)

struct rondo__sampler {
    _Atomic uint64_t next; /* the number of the next task to time */
    _Atomic int64_t paid_until;
    _Atomic uint64_t last_stamp;
    atomic_bool frugal; /* a tenth of the budget, for a pool in which nanoseconds count */
};

RONDO__INLINE bool rondo__sampler_is_due(struct rondo__sampler *sampler, uint64_t number)
{
    return number >= atomic_load_explicit(&sampler->next, memory_order_relaxed);
}

/* The stamp for a task that is due. Commit it once the task has been accepted. */
uint64_t rondo__sampler_stamp(struct rondo__sampler *sampler);
void rondo__sampler_commit(struct rondo__sampler *sampler, uint64_t number, uint64_t stamp);

/* After a quiet spell, cuts short the stride that a burst left behind. */
void rondo__sampler_restart(struct rondo__sampler *sampler, int64_t quiet_for);

static inline int64_t rondo__stamp_time(uint64_t stamp)
{
    return (int64_t)(stamp & ~RONDO__STAMP_STRIDE_MASK);
}

static inline uint64_t rondo__stamp_weight(uint64_t stamp)
{
    return UINT64_C(1) << (stamp & RONDO__STAMP_STRIDE_MASK);
}

#endif
