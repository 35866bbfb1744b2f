/* Cancelling a future, and what it waits for. */
#include "future/future.h"

#include "future/stack.h"

/* Returns the state before. Its pool may be just about to accept it, and must then count it. */
static uint32_t take_unstarted(rondo_future *future)
{
    uint32_t state = atomic_load(&future->state);
    while (!(state & RONDO__TAKEN)) {
        uint32_t uncounted = state & (RONDO__QUEUED | RONDO__TIMED) ? 0 : RONDO__UNCOUNTED;
        if (atomic_compare_exchange_weak(&future->state, &state, state | RONDO__TAKEN | uncounted))
            break;
    }
    return state;
}

/* Until the drop has been counted, the pool is not idle, and so cannot be freed. */
static bool cancel_task(rondo_future *future)
{
    uint32_t state = take_unstarted(future);
    if (state & RONDO__TAKEN)
        return false;
    rondo_pool *pool = state & (RONDO__QUEUED | RONDO__TIMED) ? future->pool : NULL;
    if (pool && state & RONDO__TIMED)
        rondo__pool_accept_outside(pool);
    else if (pool)
        rondo__future_sweep(pool);
    rondo__future_drop(rondo_future_retain(future), pool, !pool || !pool->on_drop);
    if (pool)
        rondo__pool_count(pool, RONDO_CANCELLED);
    return true;
}

static bool cancel_wait(rondo_future *future)
{
    if (!rondo__future_take(future))
        return false;
    rondo__future_end_quietly(future, -ECANCELED);
    if (future->form == RONDO__ANY)
        rondo__all_drop_inputs(future);
    return true;
}

/* True if that ended it. Those to which the cancel passes on go on the stack. */
static bool cancel_one(rondo_future *future, struct rondo__stack *others)
{
    if (atomic_fetch_or(&future->state, RONDO__STOP) & (RONDO__DONE | RONDO__STOP))
        return false;
    switch ((enum rondo__form)future->form) {
    case RONDO__PROMISE:
    case RONDO__TIME_OUT:
    case RONDO__ANY:
        return cancel_wait(future);
    case RONDO__ALL:
        rondo__all_list_inputs(future, others);
        return false;
    case RONDO__WHEN_COMPLETE:
        return false;
    default:
        if (cancel_task(future))
            return true;
        rondo__task_rouse(&future->task);
        rondo_future *next = future->form == RONDO__CHAIN ? rondo__future_get_source(future) : NULL;
        if (next)
            rondo__stack_push(others, next);
        return false;
    }
}

int rondo_future_cancel(rondo_future *future)
{
    if (!future)
        return RONDO__FAIL_NULL("the future");
    if (rondo__future_is_inherited(future))
        return RONDO__FAIL_INHERITED("the future");
    if (rondo__future_is_done(future))
        return rondo__fail_with(-EALREADY, "the future had already ended");
    struct rondo__stack others;
    rondo__stack_init(&others);
    bool ended = cancel_one(future, &others);
    while (others.depth > 0) {
        rondo_future *other = others.futures[--others.depth];
        cancel_one(other, &others);
        rondo_future_release(other);
    }
    rondo__stack_free_memory(&others);
    return ended ? 0 : rondo__fail_with(-EINPROGRESS, "the future's work has been asked to stop");
}
