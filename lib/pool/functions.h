/* Numbers the functions that a pool has seen, so that a plain task fits in one slot of the queue.
 * Entries are only ever added. */
#ifndef RONDO_POOL_FUNCTIONS_H
#define RONDO_POOL_FUNCTIONS_H

#include "base/compiler.h"

#include <rondo/base.h>
#include <stdatomic.h>

#define RONDO__FUNCTION_BITS 9
#define RONDO__FUNCTIONS (1U << RONDO__FUNCTION_BITS)
#define RONDO__FUNCTION_PROBES 8

/* Relaxed is enough: the queue orders a function's entry before the tasks that name it. */
struct rondo__functions {
    _Atomic(rondo_fn) entries[RONDO__FUNCTIONS];
};

RONDO__INLINE rondo_fn rondo__function_at(struct rondo__functions *functions, unsigned number)
{
    return atomic_load_explicit(&functions->entries[number % RONDO__FUNCTIONS],
                                memory_order_relaxed);
}

/* The number that a function gets unless another has it. */
RONDO__INLINE unsigned rondo__function_home(rondo_fn fn)
{
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    return (unsigned)((uintptr_t)fn * golden_ratio >> (64 - RONDO__FUNCTION_BITS));
}

/* Finds or adds a function. False if its part of the table is full. */
RONDO__INLINE bool rondo__function_number(struct rondo__functions *functions, rondo_fn fn,
                                          unsigned *number)
{
    for (unsigned probe = 0; probe < RONDO__FUNCTION_PROBES; probe++) {
        *number = (rondo__function_home(fn) + probe) % RONDO__FUNCTIONS;
        rondo_fn entry = rondo__function_at(functions, *number);
        if (likely(entry == fn))
            return true;
        if (!entry && (atomic_compare_exchange_strong(&functions->entries[*number], &entry, fn) ||
                       entry == fn))
            return true;
    }
    return false;
}

#endif
