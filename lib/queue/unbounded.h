/* What makes a queue unbounded: it links another ring when one fills, and frees drained ones.
 *
 * A stalled thread may still be looking at a drained ring, so every operation counts itself in as
 * a visit. Visits belong to one of two phases. New ones join the current phase, which lets the
 * other empty; once each has been seen empty, nobody can reach rings that were drained before. A
 * stalled visit delays only the freeing. */
#ifndef RONDO_QUEUE_UNBOUNDED_H
#define RONDO_QUEUE_UNBOUNDED_H

#include "base/compiler.h"
#include "base/cpus.h"

#include <stdatomic.h>

/* A backlog shorter than this goes round in one ring, and allocates nothing. */
#ifndef RONDO__SEGMENT_SLOTS
#define RONDO__SEGMENT_SLOTS 4096
#endif

struct rondo__queue;

struct rondo__unbounded {
    struct {
        RONDO__OWN_LINE atomic_uint in_phase[2];
    } visits[RONDO__STRIPES];
    RONDO__OWN_LINE atomic_uint phase;

    atomic_bool collecting;         /* guards the rest, and the queue's oldest ring */
    struct rondo__ring *first_kept; /* the rings before it await freeing; NULL if none do */
    int phases_emptied;
};

/* The counter that the visit added to; NULL in a bounded queue. */
typedef atomic_uint *rondo__visit;

RONDO__INLINE rondo__visit rondo__visit_begin(struct rondo__unbounded *unbounded)
{
    if (likely(!unbounded))
        return NULL;
    unsigned phase = atomic_load(&unbounded->phase);
    rondo__visit visit = &unbounded->visits[rondo__stripe()].in_phase[phase];
    atomic_fetch_add(visit, 1);
    return visit;
}

RONDO__INLINE void rondo__visit_end(rondo__visit visit)
{
    if (unlikely(visit))
        atomic_fetch_sub(visit, 1);
}

/* Frees the drained rings that nobody can reach. It never waits. Call it outside a visit. */
void rondo__unbounded_collect(struct rondo__queue *queue);

#endif
