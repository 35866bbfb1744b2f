/* Submitters that wait for room.
 *
 * Bit 0 of the pool's `room` word says that one wants to be told, and the rest counts the tellings.
 * A submitter sets the bit, tries again, and sleeps on the word. Whoever makes room clears the bit
 * and wakes one, which passes the news on if there is more. So a worker makes one system call for
 * a run of tasks, not one for each. */
#ifndef RONDO_POOL_ROOM_H
#define RONDO_POOL_ROOM_H

#include "pool/pool.h"

#define RONDO__ROOM_WANTED 1U

void rondo__room_tell(rondo_pool *pool, int submitters);

/* Call it after a pop, or an offer. */
RONDO__INLINE void rondo__room_made(rondo_pool *pool)
{
    if (unlikely(atomic_load(&pool->room) & RONDO__ROOM_WANTED))
        rondo__room_tell(pool, 1);
}

/* After a change that may concern them all. */
void rondo__room_tell_all(rondo_pool *pool);

/* Calls attempt(arg) until it returns true. Fails as rondo__word_wait() does. */
int rondo__room_await(rondo_pool *pool, bool (*attempt)(void *arg), void *arg, int64_t deadline);

#endif
