/* A future that runs a function: how a pool, or anyone else, takes and ends it. */
#include "future/future.h"

#include "future/hold.h"

static rondo_future *future_of(const struct rondo__task *task)
{
    return RONDO__CONTAINER(task, rondo_future, task);
}

void rondo__future_capture(rondo_future *future)
{
    if (atomic_load_explicit(&rondo__contexts_are_used, memory_order_relaxed))
        future->context = rondo__context_capture(rondo__this_thread());
    const struct rondo__decorator *decorator = rondo__future_decorator(future);
    if (decorator)
        future->decoration = rondo__decorator_capture(decorator);
}

void rondo__future_uncapture(rondo_future *future, struct rondo__local *thread, bool later)
{
    rondo__context_return(thread, future->context, later);
    const struct rondo__decorator *decorator = rondo__future_decorator(future);
    if (decorator)
        rondo__decorator_release(decorator, future->decoration);
}

static void enter(rondo_future *future, struct rondo__runner *runner)
{
    const struct rondo__decorator *decorator = rondo__future_decorator(future);
    rondo__context_enter(runner->thread, &runner->outer_context, future->context, decorator,
                         decorator ? future->decoration : NULL);
}

static bool claim(struct rondo__task *task, struct rondo__runner *runner)
{
    rondo_future *future = future_of(task);
    uint32_t state = atomic_load(&future->state);
    while (!(state & (RONDO__TAKEN | RONDO__TIMED))) {
        if (atomic_compare_exchange_weak(&future->state, &state, state | RONDO__TAKEN)) {
            enter(future, runner);
            return true;
        }
    }
    rondo_future_release(future);
    if (state & RONDO__UNCOUNTED)
        rondo__pool_count(runner->pool, RONDO_CANCELLED);
    return false;
}

static bool is_inevitable(const rondo_future *future)
{
    return future->form == RONDO__WHEN_COMPLETE;
}

static bool cancel_requested(const struct rondo__task *task)
{
    return atomic_load(&future_of(task)->state) & RONDO__STOP;
}

static void record_failure(rondo_future *future, struct rondo__local *thread, int code)
{
    rondo__future_note_failure(future, rondo__failure_text(thread, code));
    if (code == -ECANCELED && cancel_requested(&future->task))
        atomic_fetch_or(&future->state, RONDO__SEEN); /* it did as it was asked */
}

/* Within the task's context. A drop has been reported already, or was asked for. */
static void record_result(rondo_future *future, struct rondo__runner *runner, rondo_outcome outcome,
                          int code)
{
    future->code = code;
    if (unlikely(outcome == RONDO_FAILED))
        record_failure(future, runner->thread, code);
    else if (unlikely(outcome != RONDO_COMPLETED) && is_inevitable(future))
        future->task.fn(future->task.arg);
    else if (unlikely(outcome != RONDO_COMPLETED))
        atomic_fetch_or(&future->state, RONDO__SEEN);
    if (future->cleanup && !future->keep_arg)
        future->cleanup(future->task.arg);
}

static void end(struct rondo__task *task, struct rondo__runner *runner, rondo_outcome outcome,
                int code)
{
    rondo_future *future = future_of(task);
    struct rondo__local *thread = runner->thread;
    if (unlikely(outcome == RONDO_FAILED) && rondo__hold_wants_retry(future, thread, code)) {
        rondo__context_leave(thread, &runner->outer_context);
        int error = rondo__hold_for_retry(future);
        if (!error) {
            rondo_future_release(future);
            return;
        }
        enter(future, runner);
        if (error == -ECANCELED || error == -ESHUTDOWN) {
            outcome = RONDO_CANCELLED;
            code = -ECANCELED;
        }
    }
    record_result(future, runner, outcome, code);
    rondo__context_leave(thread, &runner->outer_context);
    rondo__future_uncapture(future, thread, runner->returns != NULL);
    if (likely(future->form == RONDO__ASYNC))
        rondo__future_end(future);
    else
        rondo__step_finish(future);
    rondo_future_release(future);
}

const struct rondo__task_kind rondo__async_kind = {
    .claim = claim, .end = end, .cancel_requested = cancel_requested, .keeps_error = true};

/* Its function and argument are the library's own, and no business of a drop callback. */
const struct rondo__task_kind rondo__essential_kind = {.claim = claim,
                                                       .end = end,
                                                       .cancel_requested = cancel_requested,
                                                       .keeps_error = true,
                                                       .essential = true,
                                                       .drops_quietly = true};

static bool is_future(const struct rondo__task_kind *kind)
{
    return kind == &rondo__async_kind || kind == &rondo__essential_kind;
}

rondo_outcome rondo__future_run(rondo_future *future, rondo_pool *pool)
{
    struct rondo__runner runner;
    rondo__runner_enter(&runner, pool);
    enter(future, &runner);
    rondo_outcome outcome = rondo__run_claimed(&runner, &future->task);
    rondo__runner_leave(&runner);
    return outcome;
}

void rondo__future_drop(rondo_future *future, rondo_pool *pool, bool quietly)
{
    struct rondo__runner runner;
    rondo__runner_enter(&runner, pool);
    enter(future, &runner);
    if (quietly)
        end(&future->task, &runner, RONDO_CANCELLED, -ECANCELED);
    else
        rondo__drop_claimed(&runner, &future->task, RONDO_CANCELLED);
    rondo__runner_leave(&runner);
}

bool rondo__future_post(rondo_future *future)
{
    bool posted = rondo__pool_post(future->pool, &rondo_future_retain(future)->task);
    if (posted)
        rondo__future_announce(future, RONDO__QUEUED);
    else
        atomic_fetch_sub(&future->references, 1); /* not the last: the caller has one */
    return posted;
}

/* A worker may have popped the task, and its record may be in new hands. The sweep's own pop then
 * fails, and this answer is thrown away. */
__attribute__((no_sanitize("address", "thread"))) static bool is_spent(const void *task)
{
    const volatile rondo_future *future = task;
    const volatile uint32_t *state = (const volatile uint32_t *)(uintptr_t)&future->state;
    return is_future(future->task.kind) && *state & (RONDO__TAKEN | RONDO__TIMED);
}

void rondo__future_sweep(rondo_pool *pool)
{
    rondo__pool_sweep(pool, is_spent);
}

int rondo_return_value(void *value, void (*destroy)(void *value))
{
    const struct rondo__runner *runner = rondo__this_thread()->runner;
    bool is_in_future = runner && runner->task && is_future(runner->task->kind);
    rondo_future *future = is_in_future ? future_of(runner->task) : NULL;
    if (!future)
        return RONDO__FAIL(
            -EINVAL,
            "only the function of a future can return a value: start it with rondo_async()");
    if (future->destroy && future->value != value)
        future->destroy(future->value);
    future->value = value;
    future->destroy = destroy;
    return 0;
}
