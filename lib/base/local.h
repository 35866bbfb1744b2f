/* What the library keeps for each thread. It is one struct because finding a thread-local variable
 * costs a call: the cheaper kinds would stop dlopen from working everywhere.
 * What belongs to the running task is also listed in pool/suspend.c. */
#ifndef RONDO_BASE_LOCAL_H
#define RONDO_BASE_LOCAL_H

#include "base/error.h"

/* A context, and how many of its references the holder owns. With none, it is borrowed. */
struct rondo__held_context {
    struct rondo_context *context;
    int64_t references;
};

struct rondo__local {
    struct rondo__runner *runner; /* the innermost, or NULL outside tasks */
    struct rondo__fibers *fibers; /* on a worker of virtual threads */
    int policy_nesting;           /* when-full policies under way: each may run code that submits */
    unsigned full_queues;         /* how often it has found one */
    uint64_t yielded_at; /* one more than the head of the full queue that it last yielded to */

    /* See context/context.h. */
    struct rondo__held_context context;
    struct rondo__held_context spent; /* references that are yet to be returned */
    struct rondo_context *newest_context;
    struct rondo__outer *decorated; /* the innermost entry that went through a decorator */
    bool has_exit_hook;

    /* See future/future.c and wait.c. */
    int reaction_depth;
    struct rondo_future *first_reaction;
    struct rondo_future *last_reaction;
    unsigned spins_in_vain;

    struct rondo__error error;
};

extern _Thread_local struct rondo__local rondo__local;

RONDO__INLINE struct rondo__local *rondo__this_thread(void)
{
    struct rondo__local *local = &rondo__local;
    __asm__("" : "+r"(local)); /* or the compiler looks it up again after every call */
    return local;
}

#endif
