/* The rule that no task waits while a worker sleeps.
 *
 * A submitter queues its task, and then looks for sleepers. A worker joins the sleepers, and then
 * looks for tasks. So one of them sees the other. The submitter need not wake anyone while a
 * worker is already on its way, since every worker that stops being idle first takes a task, and
 * then applies the same rule to whatever is left. A worker is on its way while
 *
 *   waking_since  holds the time of a wake that has not arrived yet, or
 *   watched       equals the queue's head: a spinner is polling that position.
 *
 * Taking the task moves the head, which ends the spinner's claim by itself. So between a task's
 * arrival and its start, the spinner writes no line that the submitter has read.
 *
 * A waker or a spinner may stall. Submitters therefore look at the clock now and then, and after a
 * millisecond stop counting on it. */
#ifndef RONDO_POOL_WAKE_H
#define RONDO_POOL_WAKE_H

#include "pool/pool.h"

#define RONDO__NO_POSITION UINT64_MAX

/* The `reserves` word: who could still be brought in. */
enum {
    RONDO__CAN_GROW = 1, /* a waiting task is reason enough to start a thread */
    RONDO__ONE_SLEEPER = 2,
};

/* At high rates, one submit in this many looks for a stall. */
#define RONDO__STALL_CHECK_STRIDE 32

/* Wakes a sleeper or, if there is none, asks for a thread. */
void rondo__wake_one(rondo_pool *pool);

void rondo__wake_if_stalled(rondo_pool *pool);

/* The fewest virtual threads of any worker that sleeps or is just waking; INT_MAX if none does. */
int rondo__lightest_idle_load(rondo_pool *pool);

/* Makes every worker read the pool's state and limits again. */
void rondo__wake_all(rondo_pool *pool);

RONDO__INLINE bool rondo__worker_is_coming(rondo_pool *pool, uint64_t position)
{
    if (atomic_load(&pool->waking_since))
        return true;
    uint64_t watched = atomic_load(&pool->watched);
    return watched != RONDO__NO_POSITION &&
           (watched == position || watched == atomic_load(&pool->queue.head));
}

/* Call it after queueing a task at `position`, which may be RONDO__NO_POSITION. */
RONDO__INLINE void rondo__wake_for(rondo_pool *pool, uint64_t position, bool look_for_stall)
{
    if (likely(atomic_load(&pool->reserves) == 0))
        return;
    if (!rondo__worker_is_coming(pool, position))
        rondo__wake_one(pool);
    else if (unlikely(look_for_stall))
        rondo__wake_if_stalled(pool);
}

/* For a thread that others may have been counting on. */
RONDO__INLINE void rondo__wake_for_the_rest(rondo_pool *pool)
{
    if (atomic_load(&pool->reserves) != 0 && rondo__pool_has_work(pool))
        rondo__wake_for(pool, RONDO__NO_POSITION, false);
}

#endif
