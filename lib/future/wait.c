/* Waiting for a future. A worker helps, since it may be the only one that could run what it awaits.
 */
#include "future/future.h"

#include "base/random.h"
#include "future/hold.h"
#include "future/stack.h"

/* About what a sleep and a wake cost. After a few spins in vain, a thread tries only now and then.
 */
#define SPIN RONDO_US(12)
#define POLLS_PER_CLOCK_READ 32
#define SPINS_IN_VAIN 3
#define RETRY_SPIN_EVERY 16

/* A helper sleeps on the future at the bottom of what it awaits. One above may be cancelled. */
#define LOOK_UP_INTERVAL RONDO_MS(10)

static bool spin(rondo_future *future, struct rondo__local *thread, int64_t deadline)
{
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

static void sleep_until_done(rondo_future *future, int64_t deadline)
{
    uint32_t state;
    while (!((state = prepare_to_sleep(future)) & RONDO__DONE) &&
           rondo__futex_wait(&future->state, state, deadline))
        continue;
}

struct helper {
    rondo_pool *pool;
    struct rondo__stack path; /* each future waits for the next */
    size_t first_any;         /* the depth of the first "any" on it, or 0 */
    bool has_slept;
    uint64_t random;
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

static bool run_here(struct helper *helper, rondo_future *future)
{
    if (future->pool != helper->pool || atomic_load(&helper->pool->state) & RONDO__ENDED)
        return false;
    if ((atomic_load(&future->state) & (RONDO__TIMED | RONDO__TAKEN)) != RONDO__TIMED)
        return run_if_queued(future, helper->pool);
    int64_t wait = rondo__hold_try_attempt(future);
    helper->wake_time = rondo__after(rondo_now(), wait);
    return wait == 0;
}

/* An input that is queued here or, failing that, one at random: any of them may lead to one. */
static rondo_future *choose_input(struct helper *helper, rondo_future *any)
{
    struct rondo__stack inputs;
    rondo__stack_init(&inputs);
    rondo__all_list_inputs(any, &inputs);
    rondo_future *choice = NULL;
    if (inputs.depth > 0)
        choice = inputs.futures[rondo__random_below(&helper->random, (int64_t)inputs.depth)];
    for (size_t i = 0; i < inputs.depth; i++) {
        rondo_future *input = inputs.futures[i];
        if (input->pool == helper->pool &&
            (atomic_load(&input->state) & (RONDO__QUEUED | RONDO__TAKEN)) == RONDO__QUEUED)
            choice = input;
    }
    rondo_future_retain(choice);
    rondo__stack_unwind(&inputs, 0);
    rondo__stack_free_memory(&inputs);
    return choice;
}

/* A time-out is a limit, which helping might overrun. The inputs of an "any" are left to the other
 * workers for a while, as the one that a helper ran might be the slowest. */
static bool descend(struct helper *helper, rondo_future *future)
{
    if (future->form == RONDO__TIME_OUT || (future->form == RONDO__ANY && !helper->has_slept))
        return false;
    rondo_future *source = future->form == RONDO__ANY ? choose_input(helper, future)
                                                      : rondo__future_get_source(future);
    if (!source || rondo__future_is_done(source)) {
        rondo_future_release(source);
        return false;
    }
    if (future->form == RONDO__ANY && helper->first_any == 0)
        helper->first_any = helper->path.depth;
    return rondo__stack_push(&helper->path, source);
}

static void go_up_to(struct helper *helper, size_t depth)
{
    rondo__stack_unwind(&helper->path, depth);
    if (helper->first_any >= depth)
        helper->first_any = 0;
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
        return run_here(helper, future) || descend(helper, future);
    go_up_to(helper, helper->path.depth - 1);
    return true;
}

static void sleep_or_progress(struct helper *helper)
{
    uint32_t state = prepare_to_sleep(bottom(helper));
    if (make_progress(helper))
        return;
    if (helper->first_any) { /* any other input would end it too */
        go_up_to(helper, helper->first_any);
        state = prepare_to_sleep(bottom(helper));
    }
    if (helper->path.depth > 1 || rondo__future_has_source(bottom(helper)))
        helper->wake_time = rondo__min(helper->wake_time, rondo_now() + LOOK_UP_INTERVAL);
    if (!(state & RONDO__DONE) &&
        !rondo__futex_wait(&bottom(helper)->state, state, helper->wake_time))
        go_up_to(helper, 1);
    helper->has_slept = true;
}

static void help(rondo_future *future, rondo_pool *pool, struct rondo__local *thread)
{
    struct helper helper = {.pool = pool, .random = (uintptr_t)future};
    rondo__stack_init(&helper.path);
    rondo__stack_push(&helper.path, rondo_future_retain(future));
    while (!rondo__future_is_done(future) && helper.path.depth > 0) {
        if (!make_progress(&helper) &&
            (helper.has_slept || !spin(bottom(&helper), thread, RONDO_FOREVER)))
            sleep_or_progress(&helper);
        if (thread->first_reaction)
            rondo__future_catch_up(thread);
    }
    rondo__stack_unwind(&helper.path, 0);
    rondo__stack_free_memory(&helper.path);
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
    if (thread->first_reaction)
        rondo__future_catch_up(thread); /* one of them may be what ends it */
    if (is_running_it(thread, future))
        return RONDO__FAIL(-EDEADLK, "a future's function cannot wait for that future");
    rondo_pool *home = timeout == RONDO_FOREVER ? rondo__home_pool(thread) : NULL;
    int64_t deadline = 0;
    if (home)
        help(future, home, thread);
    else if (timeout > 0 && rondo__deadline(timeout, &deadline) == 0 &&
             !spin(future, thread, deadline))
        sleep_until_done(future, deadline);
    return rondo__future_is_done(future)
               ? 0
               : rondo__fail_with(-ETIMEDOUT, "the future has not ended yet");
}

int rondo_future_wait(rondo_future *future, int64_t timeout, int *result)
{
    if (unlikely(!future))
        return RONDO__FAIL_NULL("the future");
    if (unlikely(timeout < 0))
        return rondo__deadline(timeout, &timeout);
    int error = rondo__future_is_done(future) ? 0 : await(future, timeout);
    if (!error && result)
        *result = rondo_future_code(future);
    return error;
}
