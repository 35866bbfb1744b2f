/* A lock for a few instructions. Releasing it is a plain store, which unlike a mutex's atomic one
 * does not wait for the holder's cache misses. Zero is unlocked. */
#ifndef RONDO_BASE_BRIEF_LOCK_H
#define RONDO_BASE_BRIEF_LOCK_H

#include "base/clock.h"
#include "base/compiler.h"

#include <stdatomic.h>

struct rondo__brief_lock {
    atomic_bool is_held;
};

RONDO__INLINE void rondo__brief_lock(struct rondo__brief_lock *lock)
{
    for (unsigned tries = 0;
         unlikely(atomic_exchange_explicit(&lock->is_held, true, memory_order_acquire));)
        while (atomic_load_explicit(&lock->is_held, memory_order_relaxed))
            rondo__wait_for_holder(tries++);
}

RONDO__INLINE void rondo__brief_unlock(struct rondo__brief_lock *lock)
{
    atomic_store_explicit(&lock->is_held, false, memory_order_release);
}

#endif
