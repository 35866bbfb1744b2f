/* Passing a thread's context to tasks.
 *
 * A context is shared by counting references, and a count that two CPUs changed for every task
 * would cost more than the task. So a thread buys references in bulk and hands them out one by one;
 * a task only borrows its own; and a worker returns those of a run of tasks together. */
#ifndef RONDO_CONTEXT_CONTEXT_H
#define RONDO_CONTEXT_CONTEXT_H

#include "base/entries.h"
#include "base/local.h"

/* Set for good by the first context. Until then a submit need not even find its thread's state. */
extern atomic_bool rondo__contexts_are_used;

/* A runtime's decorator. */
struct rondo__decorator {
    bool is_set;
    rondo_decorator hooks;
    void *user;
};

/* What entering a task's context put aside. */
struct rondo__outer {
    struct rondo__held_context held;
    const struct rondo__decorator *decorator; /* the rest is set only with one */
    struct rondo__outer *next;
    void *replaced;
    void *paused; /* the state as the task was last suspended */
    bool has_paused;
};

void rondo__context_buy(struct rondo__held_context *held);
void rondo__context_drop(rondo_context *context, int64_t references);

/* Returns what the thread has put off returning, and frees its spare contexts if `spares_too`. */
void rondo__context_tidy(struct rondo__local *thread, bool spares_too);

/* A reference to the thread's context, or NULL. */
RONDO__INLINE rondo_context *rondo__context_capture(struct rondo__local *thread)
{
    struct rondo__held_context *held = &thread->context;
    if (!held->context)
        return NULL;
    if (unlikely(held->references <= 1))
        rondo__context_buy(held);
    held->references--;
    return held->context;
}

/* Gives up a captured reference. A thread that is sure to tidy up may do so `later`. */
RONDO__INLINE void rondo__context_return(struct rondo__local *thread, rondo_context *context,
                                         bool later)
{
    if (!context)
        return;
    if (context == thread->context.context) {
        thread->context.references++;
    } else if (!later) {
        rondo__context_drop(context, 1);
    } else {
        if (context != thread->spent.context)
            rondo__context_tidy(thread, false);
        thread->spent.context = context;
        thread->spent.references++;
    }
}

RONDO__INLINE void rondo__context_forget(struct rondo__local *thread)
{
    if (thread->context.context && thread->context.references)
        rondo__context_drop(thread->context.context, thread->context.references);
    thread->context = (struct rondo__held_context){0};
}

static inline void *rondo__decorator_capture(const struct rondo__decorator *decorator)
{
    return decorator->hooks.capture ? decorator->hooks.capture(decorator->user) : NULL;
}

static inline void rondo__decorator_release(const struct rondo__decorator *decorator, void *state)
{
    if (decorator->hooks.release)
        decorator->hooks.release(state, decorator->user);
}

void rondo__decorator_enter(struct rondo__local *thread, struct rondo__outer *outer, void *state);
void rondo__decorator_leave(struct rondo__local *thread, const struct rondo__outer *outer);

/* For a task that gives up its thread: leaves every decorator that it is in, and enters them again.
 */
struct rondo__outer *rondo__decorators_pause(struct rondo__local *thread);
void rondo__decorators_resume(struct rondo__local *thread, struct rondo__outer *outermost);

/* The caller keeps its reference to `context` until it has left. `decorator` may be NULL. */
RONDO__INLINE void rondo__context_enter(struct rondo__local *thread, struct rondo__outer *outer,
                                        rondo_context *context,
                                        const struct rondo__decorator *decorator, void *state)
{
    outer->held = thread->context;
    outer->decorator = decorator;
    thread->context = (struct rondo__held_context){.context = context};
    if (unlikely(decorator))
        rondo__decorator_enter(thread, outer, state);
}

RONDO__INLINE void rondo__context_leave(struct rondo__local *thread,
                                        const struct rondo__outer *outer)
{
    if (unlikely(outer->decorator))
        rondo__decorator_leave(thread, outer);
    rondo__context_forget(thread);
    thread->context = outer->held;
}

#endif
