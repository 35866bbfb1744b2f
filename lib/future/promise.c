/* A promise is its future under another type, with a reference of its own. */
#include "future/future.h"

#include "future/hold.h"

int rondo__promise_create(struct rondo__futures *futures, rondo_promise **promise,
                          rondo_future **future)
{
    rondo_future *fresh;
    int error = rondo__future_new(futures, &fresh, RONDO__PROMISE);
    if (error)
        return error;
    error = rondo__hold_prepare(fresh);
    if (!error)
        error = rondo__hold_list(fresh);
    if (error) {
        rondo_future_release(fresh);
        return error;
    }
    *promise = (rondo_promise *)rondo_future_retain(fresh);
    return rondo__future_hand_over(fresh, future);
}

static void end(rondo_future *future, int code, const char *message)
{
    future->code = code;
    if (code < 0)
        rondo__future_note_failure(future, message);
    rondo__future_end(future);
}

int rondo_promise_complete(rondo_promise *promise, int code, void *value,
                           void (*destroy)(void *value))
{
    rondo_future *future = (rondo_future *)promise;
    if (!future)
        return RONDO__FAIL_NULL("the promise");
    if (rondo__future_is_inherited(future))
        return RONDO__FAIL_INHERITED("the promise");
    if (atomic_exchange(&future->hold->was_completed, true))
        return RONDO__FAIL(-EALREADY, "the promise has already been completed");
    if (!rondo__future_take(future))
        return RONDO__FAIL(-ECANCELED, "the promise's future has been cancelled");
    future->value = value;
    future->destroy = destroy;
    end(future, code, rondo__failure_text(rondo__this_thread(), code));
    return 0;
}

void rondo_promise_release(rondo_promise *promise)
{
    rondo_future *future = (rondo_future *)promise;
    if (future && !rondo__future_is_inherited(future) && rondo__future_take(future))
        end(future, -EPIPE, "its promise was released without being completed");
    rondo_future_release(future);
}
