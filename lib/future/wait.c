/* Waiting for a future. A worker helps, since it may be the only one that could run what it awaits.
 */
#include "future/future.h"

#include "future/hold.h"
#include "future/stack.h"

/* About what a sleep and a wake cost. After a few spins in vain, a thread tries only now and then.
 */
#define SPIN RONDO_US(12)
#define POLLS_PER_CLOCK_READ 32
#define SPINS_IN_VAIN 3
#define RETRY_SPIN_EVERY 16

/* A helper follows one input at a time, and sleeps on the future at the bottom. Now and then it
 * looks at all the others, and whether one above has been cancelled. */
#define FIRST_LOOK_AROUND RONDO_MS(10)
#define RAREST_LOOK_AROUND RONDO_MS(160)
#define RAREST_IDLE_LOOK_AROUND RONDO_MS(2560) /* there may be 100,000 virtual threads */
#define MOST_LOOKED_AT (1 << 22)

static bool spin(rondo_future *future, struct rondo__local *thread, int64_t deadline)
{
    if (rondo__current_fiber(thread)) /* it would hold up the others on its worker */
        return false;
    unsigned in_vain = thread->spins_in_vain++;
    if (in_vain >= SPINS_IN_VAIN && in_vain % RETRY_SPIN_EVERY != 0)
        return false;
    int64_t end = 0;
    for (unsigned polls = 1; !rondo__future_is_done(future); polls++) {
        rondo__cpu_relax();
        if (polls % POLLS_PER_CLOCK_READ != 0)
            continue;
        int64_t now = rondo_now();
        end = end ? end : rondo__min(now + SPIN, deadline);
        if (now >= end)
            return false;
    }
    thread->spins_in_vain = 0;
    return true;
}

static uint32_t prepare_to_sleep(rondo_future *future)
{
    return atomic_fetch_or(&future->state, RONDO__SLEEPERS) | RONDO__SLEEPERS;
}

/* A cancel ends only one of a task's waits, so that it can pass the cancel on and see its children
 * out: they may be using its stack. */
static int sleep_on(rondo_future *future, uint32_t state, int64_t deadline)
{
    struct rondo__runner *runner = rondo__this_thread()->runner;
    bool is_first = runner && !runner->wait_was_cancelled;
    int error = rondo__word_wait(&future->state, state, deadline,
                                 is_first ? RONDO__GIVE_UP : RONDO__KEEP_WAITING);
    if (runner && error == -ECANCELED)
        runner->wait_was_cancelled = true;
    return error;
}

static int sleep_until_done(rondo_future *future, int64_t deadline)
{
    int error = 0;
    for (uint32_t state; !error && !((state = prepare_to_sleep(future)) & RONDO__DONE);)
        error = sleep_on(future, state, deadline);
    return error;
}

struct helper {
    rondo_pool *pool;
    struct rondo__stack path; /* each future waits for the next */
    int64_t look_around_after;
    bool has_slept;
    bool is_cancelled;
    int64_t wake_time; /* for an attempt that is not due yet */
};

static bool run_if_queued(rondo_future *future, rondo_pool *pool)
{
    uint32_t state = atomic_load(&future->state);
    do {
        if ((state & (RONDO__QUEUED | RONDO__TAKEN)) != RONDO__QUEUED)
            return false;
    } while (!atomic_compare_exchange_weak(&future->state, &state, state | RONDO__TAKEN));
    rondo__future_sweep(pool);
    rondo__pool_count(pool, rondo__future_run(rondo_future_retain(future), pool));
    return true;
}

/* A virtual thread that waits holds up no worker, so it helps only when no other can start. */
static bool is_needed(rondo_pool *pool)
{
    return !pool->is_virtual || !rondo__pool_has_slot(pool) || atomic_load(&pool->lacking_stacks);
}

static bool run_here(struct helper *helper, rondo_future *future)
{
    if (future->pool != helper->pool || atomic_load(&helper->pool->state) & RONDO__ENDED)
        return false;
    if (!is_needed(helper->pool)) {
        if (!(atomic_load(&future->state) & RONDO__TAKEN))
            helper->wake_time = rondo_now() + helper->look_around_after;
        return false;
    }
    if ((atomic_load(&future->state) & (RONDO__TIMED | RONDO__TAKEN)) != RONDO__TIMED)
        return run_if_queued(future, helper->pool);
    int64_t wait = rondo__hold_try_attempt(future);
    helper->wake_time = rondo__after(rondo_now(), wait);
    return wait == 0;
}

/* Pushes the source that it is still waiting for. A time-out is a limit, which helping might
 * overrun. An "any" has no source, so other workers get a start on its inputs: the one that a
 * helper ran might be the slowest. */
static bool descend(struct rondo__stack *stack, rondo_future *future)
{
    rondo_future *source =
        future->form == RONDO__TIME_OUT ? NULL : rondo__future_get_source(future);
    if (source && !rondo__future_is_done(source))
        return rondo__stack_push(stack, source);
    rondo_future_release(source);
    return false;
}

/* Runs whatever the first on the path depends on, by any route, that is ready here. */
static void look_around(struct helper *helper)
{
    struct rondo__stack *stack = &helper->path;
    rondo_future *awaited = stack->futures[0];
    rondo__stack_unwind(stack, 1);
    helper->look_around_after =
        rondo__min(2 * helper->look_around_after,
                   is_needed(helper->pool) ? RAREST_LOOK_AROUND : RAREST_IDLE_LOOK_AROUND);
    if (rondo__pool_has_work(helper->pool))
        rondo__stack_push(stack, rondo_future_retain(awaited));
    for (int i = 0; i < MOST_LOOKED_AT && stack->depth > 1 && !rondo__future_is_done(awaited);
         i++) {
        rondo_future *future = stack->futures[--stack->depth];
        if (run_here(helper, future))
            helper->look_around_after = FIRST_LOOK_AROUND;
        else if (future->form == RONDO__ALL || future->form == RONDO__ANY)
            rondo__all_list_inputs(future, stack);
        else
            descend(stack, future);
        rondo_future_release(future);
    }
    rondo__stack_unwind(stack, 1);
}

static rondo_future *bottom(const struct helper *helper)
{
    return helper->path.futures[helper->path.depth - 1];
}

static bool make_progress(struct helper *helper)
{
    rondo_future *future = bottom(helper);
    helper->wake_time = RONDO_FOREVER;
    if (!rondo__future_is_done(future))
        return run_here(helper, future) || descend(&helper->path, future);
    rondo__stack_unwind(&helper->path, helper->path.depth - 1);
    return true;
}

static void sleep_or_progress(struct helper *helper)
{
    uint32_t state = prepare_to_sleep(bottom(helper));
    if (make_progress(helper))
        return;
    if (helper->path.depth > 1 || rondo__future_has_source(bottom(helper)))
        helper->wake_time = rondo__min(helper->wake_time, rondo_now() + helper->look_around_after);
    int error = sleep_on(bottom(helper), state, helper->wake_time);
    if (error == -ETIMEDOUT)
        look_around(helper);
    helper->is_cancelled = error == -ECANCELED;
    helper->has_slept = true;
}

static int help(rondo_future *future, rondo_pool *pool, struct rondo__local *thread)
{
    struct helper helper = {.pool = pool, .look_around_after = FIRST_LOOK_AROUND};
    rondo__stack_init(&helper.path);
    rondo__stack_push(&helper.path, rondo_future_retain(future));
    while (!rondo__future_is_done(future) && helper.path.depth > 0 && !helper.is_cancelled) {
        if (!make_progress(&helper) &&
            (helper.has_slept || !spin(bottom(&helper), thread, RONDO_FOREVER)))
            sleep_or_progress(&helper);
        rondo__future_catch_up(thread);
    }
    rondo__stack_unwind(&helper.path, 0);
    rondo__stack_free_memory(&helper.path);
    return helper.is_cancelled ? -ECANCELED : 0;
}

static bool is_running_it(const struct rondo__local *thread, const rondo_future *future)
{
    const struct rondo__runner *runner = thread->runner;
    while (runner && runner->task != &future->task)
        runner = runner->outer;
    return runner != NULL;
}

RONDO__SLOW_PATH static int await(rondo_future *future, int64_t timeout)
{
    struct rondo__local *thread = rondo__this_thread();
    if (timeout > 0)
        rondo__future_catch_up(thread); /* one of them may be what ends it */
    if (is_running_it(thread, future))
        return RONDO__FAIL(-EDEADLK, "a future's function cannot wait for that future");
    rondo_pool *home = timeout == RONDO_FOREVER ? rondo__home_pool(thread) : NULL;
    int64_t deadline = 0;
    int error = 0;
    if (home)
        error = help(future, home, thread);
    else if (timeout > 0 && rondo__deadline(timeout, &deadline) == 0 &&
             !spin(future, thread, deadline))
        error = sleep_until_done(future, deadline);
    if (error == -ECANCELED)
        return rondo__fail_cancelled();
    return rondo__future_is_done(future)
               ? 0
               : rondo__fail_with(-ETIMEDOUT, "the future has not ended yet");
}

int rondo_future_wait(rondo_future *future, int64_t timeout, int *result)
{
    if (unlikely(!future))
        return RONDO__FAIL_NULL("the future");
    if (rondo__future_is_inherited(future))
        return RONDO__FAIL_INHERITED("the future");
    if (unlikely(timeout < 0))
        return rondo__deadline(timeout, &timeout);
    int error = rondo__future_is_done(future) ? 0 : await(future, timeout);
    if (!error && result)
        *result = rondo_future_code(future);
    return error;
}
