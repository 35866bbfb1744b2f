/* Submitting a function for a future. */
#include "future/future.h"

#include "base/memory.h"
#include "base/retry.h"
#include "future/hold.h"
#include "pool/admission.h"

/* The user's handle is set first, since the task may look at it. */
static int submit(rondo_future *future, rondo_future **handle, const rondo_task *task,
                  int64_t delay)
{
    rondo__task_init(&future->task, &rondo__async_kind, task);
    rondo__future_capture(future);
    atomic_init(&future->references, handle ? 2 : 1);
    atomic_init(&future->state, delay ? 0 : RONDO__QUEUED);
    if (handle)
        *handle = future;
    int error = unlikely(delay) ? rondo__hold_for_delay(future, delay)
                                : rondo__pool_submit(future->pool, task, &future->task);
    if (likely(!error))
        return 0;

    if (handle)
        *handle = NULL;
    rondo__future_uncapture(future, rondo__this_thread(), false);
    future->keep_arg = false;
    /* Not simply reset: a shutdown's deadline may have found its hold, and have a reference. */
    atomic_fetch_sub(&future->references, handle != NULL);
    rondo_future_release(future);
    return error;
}

int rondo__future_check_target(const rondo_pool *pool, bool has_function)
{
    if (unlikely(!pool || !has_function))
        return rondo__refuse_null(pool);
    if (unlikely(pool == RONDO_INLINE))
        return RONDO__FAIL(-EINVAL, "RONDO_INLINE is for continuations: name a pool");
    return 0;
}

static int begin(rondo_pool *pool, rondo_future **handle, rondo_fn fn, rondo_future **future)
{
    if (handle)
        *handle = NULL;
    int error = rondo__future_check_target(pool, fn != NULL);
    if (likely(!error))
        error = rondo__future_new(pool->host->futures, future, RONDO__ASYNC);
    if (likely(!error))
        (*future)->pool = pool;
    return error;
}

static int async_plain(rondo_pool *pool, rondo_future **handle, const rondo_task *task)
{
    rondo_future *future;
    int error = begin(pool, handle, task->fn, &future);
    return error ? error : submit(future, handle, task, 0);
}

int rondo_async(rondo_pool *pool, rondo_future **future, rondo_fn fn, void *arg)
{
    return async_plain(pool, future, &(rondo_task){.fn = fn, .arg = arg});
}

int rondo_try_async(rondo_pool *pool, rondo_future **future, rondo_fn fn, void *arg)
{
    return async_plain(pool, future, &(rondo_task){.fn = fn, .arg = arg, .never_wait = true});
}

static int copy_arg(rondo_future *future, void **arg, size_t size)
{
    if (size > RONDO_MAX_ARG_SIZE)
        return RONDO__FAIL(-EINVAL, "arg_size is %zu: copy at most %d bytes, or pass a pointer",
                           size, RONDO_MAX_ARG_SIZE);
    if (!*arg)
        return RONDO__FAIL(-EINVAL, "arg_size is set, but arg is NULL");
    void *copy = size <= sizeof future->arg_copy ? future->arg_copy : rondo__alloc(size);
    if (!copy)
        return -ENOMEM;
    *arg = future->task.arg = memcpy(copy, *arg, size);
    future->arg_size = (uint16_t)size;
    return 0;
}

static int apply_options(rondo_future *future, const rondo_async_options *options, void **arg)
{
    static const rondo_retry no_retry;
    if (options->keep_arg && !options->cleanup)
        return RONDO__FAIL(-EINVAL, "keep_arg puts off the cleanup, but there is none: set one");
    int error = rondo__check_duration("delay", options->delay);
    if (!error && options->arg_size)
        error = copy_arg(future, arg, options->arg_size);
    /* NOLINTNEXTLINE(*-suspicious-memory-comparison, cert-*): stray padding only costs the check */
    bool has_retry = memcmp(&options->retry, &no_retry, sizeof no_retry) != 0;
    if (error || likely(options->delay <= 0 && !has_retry))
        return error;
    rondo_retry retry;
    error = rondo__retry_init(&retry, &options->retry);
    if (error || (options->delay <= 0 && retry.attempts <= 1))
        return error;
    return rondo__hold_prepare_attempts(future, &retry);
}

int rondo_async_with_sized(rondo_pool *pool, rondo_future **future,
                           const rondo_async_options *options, size_t options_size)
{
    if (future)
        *future = NULL;
    rondo_async_options copy;
    int error = options ? 0 : RONDO__FAIL_NULL("options");
    if (!error && unlikely(options_size != sizeof copy)) {
        error = rondo_copy_sized(&copy, sizeof copy, options, options_size);
        options = &copy;
    }
    rondo_future *fresh;
    if (!error)
        error = begin(pool, future, options->fn, &fresh);
    if (error)
        return error;

    rondo_task task = {.fn = options->fn,
                       .arg = options->arg,
                       .name = options->name,
                       .cleanup = options->cleanup,
                       .deadline = options->deadline,
                       .never_wait = options->never_wait};
    error = apply_options(fresh, options, &task.arg);
    if (error) {
        rondo_future_release(fresh);
        return error;
    }
    fresh->cleanup = options->cleanup;
    fresh->keep_arg = options->keep_arg;
    return submit(fresh, future, &task, rondo__max(options->delay, 0));
}
