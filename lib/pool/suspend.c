#include "pool/suspend.h"

#include "pool/carrier.h"

#include <limits.h>
#include <sched.h>
#include <string.h>

/* What a task has of its thread and its worker. While it is suspended, they look as if between
 * tasks.
 */
struct belongings {
    struct rondo__runner *runner;
    int policy_nesting;
    int reaction_depth;
    struct rondo_future *first_reaction;
    struct rondo_future *last_reaction;
    struct rondo__held_context context;
    struct rondo__outer *decorated;

    struct rondo__task *task;
    struct rondo__outer outer_context;
    bool wait_was_cancelled;
    rondo_fn fn;
    void *arg;
    char name[RONDO__SHOWN_NAME_SIZE];
};

/* Only the worker's own thread writes these, and others only look. */
#define PEEK(field) atomic_load_explicit(&(field), memory_order_relaxed)
#define SHOW(field, value) atomic_store_explicit(&(field), (value), memory_order_relaxed)

RONDO__INLINE void pack(struct belongings *own, struct rondo__worker *worker)
{
    struct rondo__runner *root = &worker->runner;
    struct rondo__local *thread = root->thread;
    own->decorated = unlikely(thread->decorated) ? rondo__decorators_pause(thread) : NULL;
    own->runner = thread->runner;
    own->policy_nesting = thread->policy_nesting;
    own->reaction_depth = thread->reaction_depth;
    own->first_reaction = thread->first_reaction;
    own->last_reaction = thread->last_reaction;
    own->context = thread->context;
    own->task = root->task;
    own->outer_context = root->outer_context;
    own->wait_was_cancelled = root->wait_was_cancelled;
    own->fn = PEEK(root->fn);
    own->arg = PEEK(root->arg);
    for (size_t i = 0; (own->name[i] = PEEK(root->name[i])); i++)
        continue;

    thread->runner = root;
    thread->policy_nesting = thread->reaction_depth = 0;
    thread->first_reaction = NULL;
    thread->context = (struct rondo__held_context){0};
    root->task = NULL;
    SHOW(root->fn, NULL);
    SHOW(root->name[0], '\0');
    SHOW(worker->suspended, PEEK(worker->suspended) + 1);
    SHOW(worker->suspensions, PEEK(worker->suspensions) + 1);
}

RONDO__INLINE void unpack(const struct belongings *own, struct rondo__worker *worker)
{
    struct rondo__runner *root = &worker->runner;
    struct rondo__local *thread = root->thread;
    SHOW(worker->suspended, PEEK(worker->suspended) - 1);
    size_t i = 0;
    do
        SHOW(root->name[i], own->name[i]);
    while (own->name[i++]);
    SHOW(root->arg, own->arg);
    SHOW(root->fn, own->fn);
    root->wait_was_cancelled = own->wait_was_cancelled;
    root->outer_context = own->outer_context;
    root->task = own->task;
    thread->context = own->context;
    thread->last_reaction = own->last_reaction;
    thread->first_reaction = own->first_reaction;
    thread->reaction_depth = own->reaction_depth;
    thread->policy_nesting = own->policy_nesting;
    thread->runner = own->runner;
    thread->error.code = 0;
    thread->error.text[0] = '\0';
    if (unlikely(own->decorated))
        rondo__decorators_resume(thread, own->decorated);
}

#define ONLY_YIELD INT64_MIN

static bool step_aside(struct rondo__fiber *fiber, int64_t deadline)
{
    struct rondo__worker *worker = rondo__worker_of(fiber);
    struct belongings own;
    int own_errno = errno;
    bool in_time = true;
    pack(&own, worker);
    if (deadline == ONLY_YIELD)
        rondo__fiber_yield(fiber);
    else
        in_time = rondo__fiber_suspend(fiber, deadline);
    unpack(&own, worker);
    errno = own_errno;
    return in_time;
}

/* Apart, so that only a task with an error to remember pays the stack for it. */
RONDO__SLOW_PATH static bool step_aside_with_error(struct rondo__fiber *fiber, int64_t deadline,
                                                   struct rondo__error *error)
{
    struct rondo__error own = {.code = error->code};
    memcpy(own.text, error->text, strlen(error->text));
    bool in_time = step_aside(fiber, deadline);
    *error = own;
    return in_time;
}

RONDO__INLINE bool suspend(struct rondo__fiber *fiber, int64_t deadline)
{
    struct rondo__error *error = &rondo__worker_of(fiber)->runner.thread->error;
    return unlikely(error->code) ? step_aside_with_error(fiber, deadline, error)
                                 : step_aside(fiber, deadline);
}

static bool is_set(const _Atomic uint32_t *flag)
{
    return atomic_load_explicit(flag, memory_order_acquire);
}

static bool is_cancelled(const struct rondo__fiber *fiber)
{
    return rondo__worker_of(fiber)->carrier->is_ending || rondo_cancel_requested();
}

/* False if it had been signalled. */
static bool leave_line(struct rondo__line *line, struct rondo__waiter *waiter)
{
    if (rondo__line_leave(line, waiter))
        return true;
    while (!is_set(&waiter->is_signalled)) {
        if (waiter->fiber)
            suspend(waiter->fiber, RONDO_FOREVER);
        else
            rondo__futex_wait(&waiter->is_signalled, false, RONDO_FOREVER);
    }
    return false;
}

/* A canceller knows only the task, so the fiber waits under its address. */
static bool suspend_until_roused(struct rondo__fiber *fiber, const struct rondo__task *task,
                                 int64_t deadline)
{
    struct rondo__waiter waiter = {.fiber = fiber, .key = task};
    struct rondo__line *line = rondo__lot_join(&waiter);
    int64_t stop_time = task->kind->stop_time ? task->kind->stop_time(task) : RONDO_FOREVER;
    bool in_time = task->kind->cancel_requested(task) ||
                   suspend(fiber, rondo__min(deadline, stop_time)) || stop_time < deadline;
    leave_line(line, &waiter);
    rondo__lot_leave(&waiter);
    return in_time;
}

int rondo__await_flag(struct rondo__fiber *fiber, const _Atomic uint32_t *flag, int64_t deadline,
                      enum rondo__on_cancel on_cancel)
{
    const struct rondo__task *task = rondo__worker_of(fiber)->runner.thread->runner->task;
    bool can_be_roused = on_cancel == RONDO__GIVE_UP && task && task->kind->cancel_requested;
    for (bool in_time = true; !is_set(flag);) {
        if (on_cancel == RONDO__GIVE_UP && unlikely(is_cancelled(fiber)))
            return -ECANCELED;
        if (!in_time)
            return -ETIMEDOUT;
        in_time =
            can_be_roused ? suspend_until_roused(fiber, task, deadline) : suspend(fiber, deadline);
    }
    return 0;
}

void rondo__task_rouse(const struct rondo__task *task)
{
    rondo__lot_signal(task, INT_MAX);
}

static int await_signal(struct rondo__line *line, struct rondo__waiter *waiter, int64_t deadline,
                        enum rondo__on_cancel on_cancel)
{
    int error = waiter->fiber
                    ? rondo__await_flag(waiter->fiber, &waiter->is_signalled, deadline, on_cancel)
                    : 0;
    while (!error && !is_set(&waiter->is_signalled))
        error = rondo__futex_wait(&waiter->is_signalled, false, deadline) ? 0 : -ETIMEDOUT;
    return error && leave_line(line, waiter) ? error : 0;
}

int rondo__await_signal(struct rondo__line *line, struct rondo__waiter *waiter, int64_t deadline)
{
    return await_signal(line, waiter, deadline, RONDO__GIVE_UP);
}

int rondo__word_wait(_Atomic uint32_t *word, uint32_t expected, int64_t deadline,
                     enum rondo__on_cancel on_cancel)
{
    struct rondo__waiter waiter = {.fiber = rondo__current_fiber(rondo__this_thread()),
                                   .key = word};
    if (!waiter.fiber)
        return rondo__futex_wait(word, expected, deadline) ? 0 : -ETIMEDOUT;
    struct rondo__line *line = rondo__lot_join(&waiter);
    int error = 0;
    if (atomic_load(word) == expected)
        error = await_signal(line, &waiter, deadline, on_cancel);
    else
        leave_line(line, &waiter);
    rondo__lot_leave(&waiter);
    return error;
}

void rondo__word_wake(_Atomic uint32_t *word, int count)
{
    rondo__lot_signal(word, count);
    rondo__futex_wake(word, count);
}

int rondo__sleep_until(int64_t deadline)
{
    static const _Atomic uint32_t never;
    struct rondo__fiber *fiber = rondo__current_fiber(rondo__this_thread());
    if (!fiber)
        rondo__block_until(deadline);
    else if (rondo__await_flag(fiber, &never, deadline, RONDO__GIVE_UP) == -ECANCELED)
        return -ECANCELED;
    return 0;
}

int rondo__fail_cancelled(void)
{
    return rondo__fail_with(-ECANCELED, "the task has been asked to stop");
}

/* A loop that ignores the error must not keep the worker to itself. */
int rondo__begin_wait(int64_t timeout, int64_t *deadline)
{
    struct rondo__fiber *fiber = rondo__current_fiber(rondo__this_thread());
    int error = rondo__deadline(timeout, deadline);
    return !error && fiber && unlikely(is_cancelled(fiber)) ? rondo_yield() : error;
}

int rondo_yield(void)
{
    struct rondo__fiber *fiber = rondo__current_fiber(rondo__this_thread());
    if (!fiber)
        return sched_yield();
    suspend(fiber, ONLY_YIELD);
    return unlikely(is_cancelled(fiber)) ? rondo__fail_cancelled() : 0;
}

int rondo_sleep(int64_t duration)
{
    int64_t deadline;
    int error = rondo__begin_wait(duration, &deadline);
    if (error || duration == 0)
        return error;
    return rondo__sleep_until(deadline) ? rondo__fail_cancelled() : 0;
}
