/* The end of one task, on whichever thread: running it, or dropping it. */
#ifndef RONDO_POOL_RUN_H
#define RONDO_POOL_RUN_H

#include "base/local.h"
#include "pool/pool.h"

#define RONDO__SHOWN_NAME_SIZE 64

/* A thread that is ending tasks: a worker, or for a moment any other. */
struct rondo__runner {
    rondo_pool *pool;            /* NULL for a continuation that runs inline */
    struct rondo__runner *outer; /* the one that this thread was in before */
    struct rondo__local *thread;
    struct rondo__returns *returns;    /* a worker's; else NULL */
    struct rondo__task *task;          /* NULL for a plain one */
    struct rondo__outer outer_context; /* for a kind of task that brings its own */
    bool wait_was_cancelled;           /* see future/wait.c */

    /* What it is running, for other threads to report. The name is a copy, since the task may
     * free its own at any moment. */
    _Atomic(rondo_fn) fn;
    _Atomic(void *) arg;
    atomic_char name[RONDO__SHOWN_NAME_SIZE];
};

RONDO__INLINE void rondo__runner_enter(struct rondo__runner *runner, rondo_pool *pool)
{
    runner->pool = pool;
    runner->thread = rondo__this_thread();
    runner->outer = runner->thread->runner;
    runner->returns = NULL;
    runner->task = NULL;
    runner->wait_was_cancelled = false;
    runner->thread->runner = runner;
}

RONDO__INLINE void rondo__runner_leave(struct rondo__runner *runner)
{
    runner->thread->runner = runner->outer;
}

/* Whether this thread is inside a task or callback of the pool, or of any pool of the host. */
bool rondo__inside_pool(const rondo_pool *pool);
bool rondo__inside_host(const struct rondo__host *host);

/* The pool that this thread is a worker of, or NULL. */
rondo_pool *rondo__home_pool(const struct rondo__local *thread);

/* What follows a successful claim. The caller counts the outcome. */
rondo_outcome rondo__run_claimed(struct rondo__runner *runner, struct rondo__task *task);
void rondo__drop_claimed(struct rondo__runner *runner, struct rondo__task *task,
                         rondo_outcome outcome);

/* Runs any item, unless its deadline has passed. The caller counts the outcome. */
rondo_outcome rondo__run(struct rondo__runner *runner, const struct rondo__item *item);

/* Drops an accepted item, on any thread. Counting it is the last that this touches of the pool.
 * False if its claim failed, and so there was nothing to drop. */
bool rondo__drop(rondo_pool *pool, struct rondo__item item, rondo_outcome outcome);

/* Makes the task, or NULL, the one that the runner is on. Returns the one before. */
struct rondo__task *rondo__runner_show(struct rondo__runner *runner, struct rondo__task *task);

/* The message that goes with a code which this thread's task has just returned. */
static inline const char *rondo__failure_text(const struct rondo__local *thread, int code)
{
    return thread->error.code == code ? thread->error.text : rondo__code_in_words(code);
}

/* Gives a failure to the handler or, without one, to the log. */
void rondo__report_to(rondo_task_handler handler, struct rondo__log *log,
                      const rondo_task_report *report);
void rondo__report_failure(struct rondo__runner *runner, const struct rondo__task *task, int code);

/* Writes `task "NAME" (function 0x..., argument 0x...)`. */
void rondo__describe_task(char *text, size_t size, const char *name, rondo_fn fn, void *arg);

static inline struct rondo__item rondo__item_of(struct rondo__task *task)
{
    return (struct rondo__item){.tag = RONDO__TAG_RECORD, .payload = task};
}

RONDO__INLINE int rondo__call(struct rondo__runner *runner, rondo_fn fn, void *arg)
{
    atomic_store_explicit(&runner->arg, arg, memory_order_relaxed);
    atomic_store_explicit(&runner->fn, fn, memory_order_relaxed);
    runner->thread->error.code = 0;
    RONDO__PROBE(start, fn, arg, 0);
    int code = fn(arg);
    RONDO__PROBE(end, fn, arg, code);
    return code;
}

/* After a task that began without a context, and may have set one. */
RONDO__INLINE void rondo__runner_clear_context(struct rondo__runner *runner)
{
    if (unlikely(runner->thread->context.context))
        rondo__context_forget(runner->thread);
}

/* rondo__run() for an item with neither a record nor a stamp. */
RONDO__INLINE rondo_outcome rondo__run_plain(struct rondo__runner *runner,
                                             const struct rondo__item *item)
{
    rondo_fn fn = rondo__function_at(&runner->pool->functions, item->tag);
    int code = rondo__call(runner, fn, item->payload);
    if (unlikely(code < 0))
        rondo__report_failure(runner, &(struct rondo__task){.fn = fn, .arg = item->payload}, code);
    return likely(code >= 0) ? RONDO_COMPLETED : RONDO_FAILED;
}

#endif
