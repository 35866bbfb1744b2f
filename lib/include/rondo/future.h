/* Futures. Every future ends exactly once, with a code: what its function returned, or why that
 * never ran (see rondo_outcome).
 *
 * A call that makes a future gives the caller a handle to release. Pass NULL in place of `future`
 * to release it at once. No call takes over the handles that it is given, and releasing one stops
 * nothing. A handle stays valid after rondo_close(), for waiting, reading and releasing.
 *
 * A failure that nobody has seen goes to the error handler, when the last handle is released and
 * the future has ended. It is seen once its code or message has been read, or it has been given to
 * a function or passed on to another future. */
#ifndef RONDO_FUTURE_H
#define RONDO_FUTURE_H

#include <rondo/base.h>
#include <rondo/retry.h>

#ifdef __cplusplus
extern "C" {
#endif

#define RONDO_MAX_ARG_SIZE 65535

typedef struct rondo_future rondo_future;

/* Starting work. The errors are those of rondo_submit(); after one, there is no future. */

RONDO_API int rondo_async(rondo_pool *pool, rondo_future **future, rondo_fn fn, void *arg);

/* For event loops: -EAGAIN when the pool is full, whatever its policy. */
RONDO_API int rondo_try_async(rondo_pool *pool, rondo_future **future, rondo_fn fn, void *arg);

typedef struct rondo_async_options {
    /* As in rondo_task. The cleanup returns before the future ends. */
    rondo_fn fn;
    void *arg;
    const char *name;
    void (*cleanup)(void *arg);
    int64_t deadline; /* holds for retries too */
    bool never_wait;

    /* Puts the cleanup off until the last handle is released too. The caller can then read results
     * from `arg`, or give up after a time-out, and never frees it too soon. */
    bool keep_arg;
    /* The task gets a copy of this many bytes of `arg`. Up to 48 need no allocation. */
    size_t arg_size;
    /* Starts it later. Neither this wait nor a retry's holds a worker or a place in the queue. */
    int64_t delay;
    rondo_retry retry;
} rondo_async_options;

RONDO_API int rondo_async_with_sized(rondo_pool *pool, rondo_future **future,
                                     const rondo_async_options *options, size_t options_size);

static inline int rondo_async_with(rondo_pool *pool, rondo_future **future,
                                   const rondo_async_options *options)
{
    return rondo_async_with_sized(pool, future, options, sizeof *options);
}

/* Inside the function of a future: gives that future a value, which `destroy`, unless NULL, gets
 * when it is freed or replaced. Elsewhere -EINVAL, and the caller keeps the value. */
RONDO_API int rondo_return_value(void *value, void (*destroy)(void *value));

/* Promises: futures that the user ends. */

typedef struct rondo_promise rondo_promise;

/* A shutdown waits for open promises, and at its deadline ends them with -ECANCELED. */
RONDO_API int rondo_promise_create(rondo_runtime *rt, rondo_promise **promise,
                                   rondo_future **future);

/* A negative code takes its message from rondo_fail(), as a task's does. The caller keeps the value
 * after -ECANCELED, if the future has been cancelled, and after -EALREADY, for a second completion.
 */
RONDO_API int rondo_promise_complete(rondo_promise *promise, int code, void *value,
                                     void (*destroy)(void *value));

/* Needed whether or not it was completed. If it was not, its future ends with -EPIPE. */
RONDO_API void rondo_promise_release(rondo_promise *promise);

/* Results. */

/* Returns 0 once the future has ended, and its code in `result` unless that is NULL; after a
 * negative one, rondo_error() has its message. -ETIMEDOUT is the wait's own, and a timeout of 0
 * polls. -EDEADLK from the future's own function.
 *
 * A worker that waits with RONDO_FOREVER runs what the future is waiting for, if that is queued in
 * its own pool, and nothing else. */
RONDO_API int rondo_future_wait(rondo_future *future, int64_t timeout, int *result);

/* For a future that has ended; before that, -EINPROGRESS, NULL and "". They last as the handle
 * does. */
RONDO_API int rondo_future_code(rondo_future *future);
RONDO_API void *rondo_future_value(rondo_future *future);
RONDO_API const char *rondo_future_message(rondo_future *future);

/* Stops what can still be stopped.
 *   0             it has now ended with -ECANCELED, and its function will not run (again)
 *   -EINPROGRESS  its function, or what it waits for, has been asked to stop; it ends when they do
 *   -EALREADY     it had ended */
RONDO_API int rondo_future_cancel(rondo_future *future);

/* Another handle: the same pointer, to be released once more. */
RONDO_API rondo_future *rondo_future_retain(rondo_future *future);
RONDO_API void rondo_future_release(rondo_future *future); /* NULL is allowed */

/* Continuations. Each gives a new future, and runs its function once `source` has ended: on `pool`,
 * which never drops or refuses it, or, with RONDO_INLINE, on the thread that ends the source. Where
 * the function is passed over, the new future ends as the source did, value and all. */

#define RONDO_INLINE ((rondo_pool *)1) /* not NULL, which is what a failed look-up gives */

/* It returns the new future's code. */
typedef int (*rondo_step_fn)(rondo_future *source, void *arg);

/* If the source succeeded. */
RONDO_API int rondo_future_then(rondo_future *source, rondo_future **future, rondo_pool *pool,
                                rondo_step_fn fn, void *arg);

/* If it failed. */
RONDO_API int rondo_future_recover(rondo_future *source, rondo_future **future, rondo_pool *pool,
                                   rondo_step_fn fn, void *arg);

/* If it succeeded. The function starts more work, and hands over its future in `next`; the new
 * future ends as that does, unless the function fails or leaves `next` NULL. */
RONDO_API int rondo_future_chain(rondo_future *source, rondo_future **future, rondo_pool *pool,
                                 int (*fn)(rondo_future *source, void *arg, rondo_future **next),
                                 void *arg);

/* Always, so it is the place to free things: neither a cancel nor shutdown's deadline stops it, and
 * if its pool has ended it runs inline. The new future then ends as the source did. */
RONDO_API int rondo_future_when_complete(rondo_future *source, rondo_future **future,
                                         rondo_pool *pool,
                                         void (*fn)(rondo_future *source, void *arg), void *arg);

/* Ends as the source does or, if `timeout` passes first, with -ETIMEDOUT. The source goes on. */
RONDO_API int rondo_future_time_out(rondo_future *source, rondo_future **future, int64_t timeout);

/* Ends when every input has: with 0, or as the first in the array that failed. Cancelling it
 * cancels them. `count` may be 0. */
RONDO_API int rondo_future_all(rondo_runtime *rt, rondo_future **future,
                               rondo_future *const inputs[], size_t count);

/* Ends as the first input to end does. The others go on. -EINVAL if `count` is 0. */
RONDO_API int rondo_future_any(rondo_runtime *rt, rondo_future **future,
                               rondo_future *const inputs[], size_t count);

/* Inboxes bring completions to an event loop's own thread. */

typedef struct rondo_inbox rondo_inbox;

RONDO_API int rondo_inbox_create(rondo_inbox **inbox);

/* Readable while rondo_inbox_run() has something to do. The inbox reads and closes it. */
RONDO_API int rondo_inbox_fd(const rondo_inbox *inbox);

/* Once `source` has ended, however that is, rondo_inbox_run() calls fn(source, arg), with the
 * context that this thread has now. */
RONDO_API int rondo_future_deliver(rondo_future *source, rondo_inbox *inbox,
                                   void (*fn)(rondo_future *source, void *arg), void *arg);

/* Makes the deliveries that are waiting, in order, and returns how many. One thread at a time. */
RONDO_API int rondo_inbox_run(rondo_inbox *inbox);

/* Runs what is waiting, and frees the inbox. -EBUSY, and it stays, while a delivery's future has
 * not ended; after a shutdown that drained, all have. NULL is allowed. */
RONDO_API int rondo_inbox_destroy(rondo_inbox *inbox);

#ifdef __cplusplus
}
#endif

#endif
