/* The workers of a pool of virtual threads.
 *
 * A fiber holds one of the pool's max_size slots, and runs tasks just as an ordinary worker does.
 * So a task that never waits costs no switch. When one does wait, its worker takes another fiber.
 */
#ifndef RONDO_POOL_CARRIER_H
#define RONDO_POOL_CARRIER_H

#include "fiber/fibers.h"
#include "pool/worker.h"

struct rondo__carrier {
    struct rondo__item next_task; /* for the fiber that is being started */
    uint64_t run;                 /* tasks since it was last idle */
    int64_t idle_since;
    bool lacks_stack;
    bool is_retired; /* it takes no more tasks, and ends with the last that it has */
    bool is_ending;  /* the pool has ended, so no task may wait any more */
    struct rondo__fibers fibers;
};

static inline struct rondo__worker *rondo__worker_of(const struct rondo__fiber *fiber)
{
    return fiber->fibers->arg;
}

/* rondo__worker_work() for such a pool. */
void rondo__carrier_work(struct rondo__worker *worker);

/* The queue position from which tasks have no room. A task counts from its submit to its end,
 * against the slots and the queue's capacity together, so that a burst need not wait for the
 * workers. */
uint64_t rondo__carriers_room_end(rondo_pool *pool);

/* After the pool's end: waits for the tasks that this woke, for as long as they keep ending. */
void rondo__carriers_await_woken(rondo_pool *pool);

#endif
