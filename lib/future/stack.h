/* Futures still to visit, each with a reference. A chain may be a million long, so those who walk
 * one keep their place here and not in recursion. */
#ifndef RONDO_FUTURE_STACK_H
#define RONDO_FUTURE_STACK_H

#include "base/memory.h"

#include <rondo/future.h>
#include <string.h>

struct rondo__stack {
    size_t depth;
    size_t capacity;
    rondo_future **futures;
    rondo_future *first_few[32];
};

static inline void rondo__stack_init(struct rondo__stack *stack)
{
    stack->depth = 0;
    stack->capacity = sizeof stack->first_few / sizeof(void *);
    stack->futures = stack->first_few;
}

static inline void rondo__stack_free_memory(struct rondo__stack *stack)
{
    if (stack->futures != stack->first_few)
        rondo__free(stack->futures, stack->capacity * sizeof(void *));
}

/* Takes over the reference, even if it fails for want of memory. */
static inline bool rondo__stack_push(struct rondo__stack *stack, rondo_future *future)
{
    if (stack->depth == stack->capacity) {
        rondo_future **larger = rondo__alloc(2 * stack->capacity * sizeof(void *));
        if (!larger) {
            rondo_future_release(future);
            return false;
        }
        memcpy(larger, stack->futures, stack->depth * sizeof(void *));
        rondo__stack_free_memory(stack);
        stack->futures = larger;
        stack->capacity *= 2;
    }
    stack->futures[stack->depth++] = future;
    return true;
}

static inline void rondo__stack_unwind(struct rondo__stack *stack, size_t depth)
{
    while (stack->depth > depth)
        rondo_future_release(stack->futures[--stack->depth]);
}

#endif
