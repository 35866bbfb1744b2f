/* Continuations. */
#include "future/future.h"

#include "pool/admission.h"

static int call_chain(rondo_future *future)
{
    int code = future->chain(future->source, future->user_arg, &future->next);
    if (future->next && rondo__future_is_inherited(future->next))
        return RONDO__FAIL_INHERITED("the next future");
    return code;
}

/* The function of a continuation's task. */
static int call_step(void *arg)
{
    rondo_future *future = arg;
    struct rondo__runner *runner = rondo__this_thread()->runner;
    atomic_store_explicit(&runner->fn, (rondo_fn)(void (*)(void))future->step,
                          memory_order_relaxed);
    atomic_store_explicit(&runner->arg, future->user_arg, memory_order_relaxed);
    /* An observer may only be freeing things, so its source's failure still needs a reader. */
    if (future->form == RONDO__WHEN_COMPLETE || future->form == RONDO__DELIVERY) {
        future->observer(future->source, future->user_arg);
        return 0;
    }
    rondo__future_see(future->source);
    if (future->form == RONDO__CHAIN)
        return call_chain(future);
    return future->step(future->source, future->user_arg);
}

bool rondo__inside_step(const struct rondo__futures *futures)
{
    for (const struct rondo__runner *each = rondo__this_thread()->runner; each;
         each = each->outer) {
        const rondo_future *step =
            each->task && each->task->fn == call_step ? each->task->arg : NULL;
        if (step && step->form != RONDO__DELIVERY && rondo__future_owner(step) == futures)
            return true;
    }
    return false;
}

static void echo_source(rondo_future *future)
{
    rondo_future *source = rondo__future_swap_source(future, NULL);
    rondo__future_echo(future, source);
    rondo_future_release(source);
}

static void echo_and_release(rondo_future *future)
{
    echo_source(future);
    rondo_future_release(future);
}

/* A cancel that came while the function ran found no next future to pass on to. */
static void follow_chain(rondo_future *future, rondo_future *next)
{
    rondo__future_listen(future, next, echo_and_release);
    if (atomic_load(&future->state) & RONDO__STOP)
        rondo_future_cancel(next);
}

void rondo__step_finish(rondo_future *future)
{
    if (future->form == RONDO__WHEN_COMPLETE || future->form == RONDO__DELIVERY) {
        echo_source(future);
        return;
    }
    rondo_future *next = future->form == RONDO__CHAIN ? future->next : NULL;
    if (next && future->code >= 0) {
        follow_chain(future, next);
    } else {
        rondo_future *source = rondo__future_swap_source(future, NULL);
        rondo__future_end(future);
        rondo_future_release(source);
    }
    rondo_future_release(next);
}

/* A cancel takes the source away, and then the answer does not matter. */
static bool is_passed_over(rondo_future *future)
{
    rondo_future *source = rondo__future_get_source(future);
    bool failed = source && source->code < 0;
    rondo_future_release(source);
    return future->form == RONDO__RECOVER ? !failed
                                          : failed && future->form != RONDO__WHEN_COMPLETE;
}

static void react(rondo_future *future)
{
    bool passed_over = is_passed_over(future);
    bool is_posted = !passed_over && future->pool &&
                     !(atomic_load(&future->state) & RONDO__TAKEN) && rondo__future_post(future);
    if (is_posted || !rondo__future_take(future)) {
        rondo_future_release(future);
    } else if (passed_over) {
        rondo__future_uncapture(future, rondo__this_thread(), false);
        echo_and_release(future);
    } else if (future->pool) {
        rondo__future_drop(future, NULL, true);
    } else {
        rondo__future_run(future, NULL);
    }
}

int rondo__step_new(rondo_future *source, rondo_future **future, enum rondo__form form, void *arg)
{
    int error = rondo__future_new(rondo__future_owner(source), future, form);
    if (error)
        return error;
    (*future)->task =
        (struct rondo__task){.kind = &rondo__essential_kind, .fn = call_step, .arg = *future};
    (*future)->user_arg = arg;
    rondo__future_capture(*future);
    return 0;
}

static int add_step(rondo_future *source, rondo_future **handle, rondo_pool *pool,
                    enum rondo__form form, void (*fn)(void), void *arg)
{
    if (handle)
        *handle = NULL;
    if (!source)
        return RONDO__FAIL_NULL("the source future");
    if (!pool || !fn)
        return rondo__refuse_null(pool);
    if (pool != RONDO_INLINE && RONDO__IS_INHERITED(pool->host->generation))
        return RONDO__FAIL_INHERITED("the pool");
    rondo_future *future;
    int error = rondo__step_new(source, &future, form, arg);
    if (error)
        return error;
    future->pool = pool == RONDO_INLINE ? NULL : pool;
    future->step = (rondo_step_fn)fn;
    rondo__future_listen(future, source, react);
    return rondo__future_hand_over(future, handle);
}

int rondo_future_then(rondo_future *source, rondo_future **future, rondo_pool *pool,
                      rondo_step_fn fn, void *arg)
{
    return add_step(source, future, pool, RONDO__THEN, (void (*)(void))fn, arg);
}

int rondo_future_recover(rondo_future *source, rondo_future **future, rondo_pool *pool,
                         rondo_step_fn fn, void *arg)
{
    return add_step(source, future, pool, RONDO__RECOVER, (void (*)(void))fn, arg);
}

int rondo_future_chain(rondo_future *source, rondo_future **future, rondo_pool *pool,
                       int (*fn)(rondo_future *source, void *arg, rondo_future **next), void *arg)
{
    return add_step(source, future, pool, RONDO__CHAIN, (void (*)(void))fn, arg);
}

int rondo_future_when_complete(rondo_future *source, rondo_future **future, rondo_pool *pool,
                               void (*fn)(rondo_future *source, void *arg), void *arg)
{
    return add_step(source, future, pool, RONDO__WHEN_COMPLETE, (void (*)(void))fn, arg);
}
