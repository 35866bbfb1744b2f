/* Entering and leaving a program's own thread-local state. Entries nest, as tasks do. */
#include "context/context.h"

static void enter(struct rondo__local *thread, struct rondo__outer *outer, void *state)
{
    const struct rondo__decorator *decorator = outer->decorator;
    outer->replaced =
        decorator->hooks.enter ? decorator->hooks.enter(state, decorator->user) : NULL;
    outer->next = thread->decorated;
    thread->decorated = outer;
}

void rondo__decorator_enter(struct rondo__local *thread, struct rondo__outer *outer, void *state)
{
    outer->has_paused = false;
    enter(thread, outer, state);
}

void rondo__decorator_leave(struct rondo__local *thread, const struct rondo__outer *outer)
{
    const struct rondo__decorator *decorator = outer->decorator;
    thread->decorated = outer->next;
    if (decorator->hooks.leave)
        decorator->hooks.leave(outer->replaced, decorator->user);
    if (outer->has_paused)
        rondo__decorator_release(decorator, outer->paused);
}

/* Each is captured afresh, as the task may have changed its state. */
struct rondo__outer *rondo__decorators_pause(struct rondo__local *thread)
{
    struct rondo__outer *outermost = NULL;
    for (struct rondo__outer *outer; (outer = thread->decorated); outermost = outer) {
        void *state = rondo__decorator_capture(outer->decorator);
        rondo__decorator_leave(thread, outer);
        outer->paused = state;
        outer->has_paused = true;
        outer->next = outermost;
    }
    return outermost;
}

void rondo__decorators_resume(struct rondo__local *thread, struct rondo__outer *outermost)
{
    for (struct rondo__outer *outer = outermost, *inner; outer; outer = inner) {
        inner = outer->next;
        enter(thread, outer, outer->paused);
    }
}
