/* Submitting tasks.
 *
 * A return of 0 means accepted: the task ends exactly once, by running or by being dropped. After
 * an error nothing ran, no callback was called, and the caller still owns `arg`. The errors are
 *   -EINVAL     a NULL pool or function
 *   -EAGAIN     the pool is full, or the system refused a thread that it needed
 *   -ETIMEDOUT  the pool stayed full for its .block_timeout
 *   -ESHUTDOWN  the runtime is shutting down
 *   -ECANCELED  the submitter is a virtual thread, and was asked to stop while it waited for room
 *   -ENOMEM, -EMFILE, -ENFILE */
#ifndef RONDO_TASK_H
#define RONDO_TASK_H

#include <rondo/base.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum rondo_outcome {
    RONDO_COMPLETED = 1, /* ran, and returned zero or more */
    RONDO_FAILED,        /* ran, and returned a negative errno */
    RONDO_DISCARDED,     /* dropped by a when-full policy; the code is -ENOBUFS */
    RONDO_EXPIRED,       /* dropped, as its deadline had passed; -ETIME */
    RONDO_CANCELLED,     /* dropped on request, or at shutdown's deadline; -ECANCELED */
} rondo_outcome;

/* What a handler is told about a task. The strings are never NULL, and last until it returns. */
typedef struct rondo_task_report {
    const char *pool;
    const char *name; /* "" for a task without one */
    rondo_fn fn;
    void *arg;
    rondo_outcome outcome;
    int code;
    const char *message; /* what the task gave to rondo_fail(), else the code in words */
} rondo_task_report;

typedef void (*rondo_task_handler)(const rondo_task_report *task, void *user);

typedef struct rondo_task {
    rondo_fn fn;
    void *arg;
    const char *name;           /* not copied: like `arg`, it must last until the task has ended */
    void (*cleanup)(void *arg); /* called once and last, however the task ends */
    int64_t deadline;           /* a rondo_now() time, after which the task is dropped unstarted */
    bool never_wait;            /* when the pool is full, behave as rondo_try_submit() does */
} rondo_task;

/* Runs fn(arg) on the pool. If that is full, its when-full policy decides. */
RONDO_API int rondo_submit(rondo_pool *pool, rondo_fn fn, void *arg);

/* For event loops: -EAGAIN when the pool is full, whatever its policy. */
RONDO_API int rondo_try_submit(rondo_pool *pool, rondo_fn fn, void *arg);

RONDO_API int rondo_submit_batch_sized(rondo_pool *pool, const rondo_task *tasks, size_t count,
                                       size_t *accepted, size_t task_size);

/* The fuller form of rondo_submit(). */
static inline int rondo_submit_task(rondo_pool *pool, const rondo_task *task)
{
    return rondo_submit_batch_sized(pool, task, 1, NULL, sizeof *task);
}

/* Submits in order, and stops at the first error, which it returns. `accepted`, which may be NULL,
 * gets the number taken; the rest are still the caller's. */
static inline int rondo_submit_batch(rondo_pool *pool, const rondo_task *tasks, size_t count,
                                     size_t *accepted)
{
    return rondo_submit_batch_sized(pool, tasks, count, accepted, sizeof *tasks);
}

/* Inside a task or a job: whether it has been asked to stop, by a cancel, by its time limit or by
 * shutdown's deadline. Only the waits of a virtual thread are interrupted, so long work should ask
 * now and then. */
RONDO_API bool rondo_cancel_requested(void);

#ifdef __cplusplus
}
#endif

#endif
