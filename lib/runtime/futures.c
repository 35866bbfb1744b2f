/* The calls about futures that start from the runtime. */
#include "runtime/runtime.h"

#include "future/future.h"
#include "pool/admission.h"

static int check_open(rondo_runtime *rt)
{
    if (atomic_load(&rt->shutdown.phase) != RONDO__RUNNING && !rondo__inside_host(&rt->host))
        return RONDO__FAIL(-ESHUTDOWN, "the runtime is shutting down");
    return 0;
}

int rondo_promise_create(rondo_runtime *rt, rondo_promise **promise, rondo_future **future)
{
    if (future)
        *future = NULL;
    if (!rt || !promise)
        return RONDO__FAIL_NULL(rt ? "promise" : "the runtime");
    *promise = NULL;
    rondo_future *fresh;
    int error = check_open(rt);
    if (!error)
        error = rondo__promise_create(rt->host.futures, promise, &fresh);
    if (error)
        return error;
    /* Again now that it is counted, so that a shutdown either sees it or is seen by it. */
    if (check_open(rt) == 0)
        return rondo__future_hand_over(fresh, future);
    if (rondo__future_take(fresh))
        rondo__future_end_quietly(fresh, -ECANCELED);
    rondo_future_release(fresh);
    rondo_promise_release(*promise);
    *promise = NULL;
    return check_open(rt);
}

static int check_inputs(const rondo_runtime *rt, rondo_future **future,
                        rondo_future *const inputs[], size_t count)
{
    if (future)
        *future = NULL;
    if (!rt || (!inputs && count))
        return RONDO__FAIL_NULL(rt ? "inputs" : "the runtime");
    if (RONDO__IS_INHERITED(rt->host.generation))
        return RONDO__FAIL_INHERITED("the runtime");
    for (size_t i = 0; i < count; i++) {
        if (!inputs[i])
            return RONDO__FAIL(-EINVAL, "input %zu is NULL", i);
        if (rondo__future_is_inherited(inputs[i]))
            return RONDO__FAIL_INHERITED("an input");
    }
    return 0;
}

int rondo_future_all(rondo_runtime *rt, rondo_future **future, rondo_future *const inputs[],
                     size_t count)
{
    int error = check_inputs(rt, future, inputs, count);
    return error ? error : rondo__future_all(rt->host.futures, future, inputs, count);
}

int rondo_future_any(rondo_runtime *rt, rondo_future **future, rondo_future *const inputs[],
                     size_t count)
{
    int error = check_inputs(rt, future, inputs, count);
    if (!error && count == 0)
        return RONDO__FAIL(-EINVAL, "count is 0, so nothing could ever end it");
    return error ? error : rondo__future_any(rt->host.futures, future, inputs, count);
}
