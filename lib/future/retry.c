/* Attempts that wait for a timer: a delayed start, and retries. The timer fires on the future's own
 * pool, and the attempt runs as that firing, so no policy can drop it. */
#include "future/hold.h"

#include "base/random.h"
#include "base/retry.h"
#include "pool/admission.h"

#define TEST_CLOCK_POLL RONDO_MS(1)

/* Takes the future if an attempt is due, and otherwise gives how long to wait. A firing may be
 * stale, since a helping waiter can have made that attempt. */
static int64_t take_if_due(rondo_future *future)
{
    const struct rondo__clocks *clocks = &future->pool->host->timers->clocks;
    rondo__future_lock(future);
    int64_t wait = future->hold->due - rondo__clocks_read(clocks, RONDO__MONOTONIC);
    if (wait <= 0)
        wait = rondo__future_take(future) ? 0 : RONDO_FOREVER;
    else if (clocks->is_test)
        wait = TEST_CLOCK_POLL;
    rondo__future_unlock(future);
    return wait;
}

static void count_apart(rondo_pool *pool, rondo_outcome outcome)
{
    rondo__pool_accept_outside(pool);
    rondo__pool_count(pool, outcome);
}

static int attempt_on_timer(void *arg, const struct rondo__firing *firing)
{
    (void)firing;
    rondo_future *future = arg;
    if (take_if_due(future) != 0)
        return 0;
    rondo_outcome outcome = rondo__future_run(rondo_future_retain(future), future->pool);
    if (outcome == RONDO_EXPIRED)
        count_apart(future->pool, outcome); /* a firing can only complete or fail */
    return outcome == RONDO_FAILED ? -EAGAIN : 0;
}

int64_t rondo__hold_try_attempt(rondo_future *future)
{
    int64_t wait = take_if_due(future);
    if (wait == 0)
        count_apart(future->pool, rondo__future_run(rondo_future_retain(future), future->pool));
    return wait;
}

int rondo__hold_prepare_attempts(rondo_future *future, const rondo_retry *retry)
{
    int error = rondo__hold_prepare(future);
    if (error)
        return error;
    future->hold->retry = *retry;
    future->hold->random = rondo__random_seed(future);
    return 0;
}

/* The future is the caller's until this gives it up, which it does not if a cancel has come. */
static int wait_for_timer(rondo_future *future, int64_t delay)
{
    static const struct rondo__timer_role role = {
        .run = attempt_on_timer, .released = rondo__hold_release_timer, .fires_in_shutdown = true};
    int error = future->hold->timer ? 0 : rondo__hold_add_timer(future, future->pool, &role);
    if (!error)
        error = rondo__hold_list(future);
    if (error)
        return error;

    rondo__future_lock(future);
    uint32_t state = atomic_load(&future->state);
    while (!(state & RONDO__STOP) &&
           !atomic_compare_exchange_weak(&future->state, &state,
                                         (state | RONDO__TIMED) &
                                             ~(uint32_t)(RONDO__TAKEN | RONDO__QUEUED)))
        continue;
    if (!(state & RONDO__STOP))
        rondo__hold_arm(future, delay);
    rondo__future_unlock(future);
    rondo__future_announce(future, 0); /* a helping waiter has a new time to wait for */
    return state & RONDO__STOP ? -ECANCELED : 0;
}

int rondo__hold_for_delay(rondo_future *future, int64_t delay)
{
    if (rondo__is_refusing(future->pool))
        return rondo__refuse_in_shutdown(future->pool);
    atomic_store(&future->state, RONDO__TAKEN);
    /* Counts first and checks again, so that a shutdown either sees it or is seen by it. */
    int error = rondo__hold_list(future);
    if (!error)
        error = rondo__is_refusing(future->pool) ? -ECANCELED : wait_for_timer(future, delay);
    if (error == -ECANCELED) /* by a shutdown, as nobody else has it yet */
        error = rondo__refuse_in_shutdown(future->pool);
    if (error)
        rondo__hold_end(future);
    else
        rondo_future_release(future);
    return error;
}

bool rondo__hold_wants_retry(rondo_future *future, struct rondo__local *thread, int code)
{
    struct rondo__hold *hold = future->hold;
    if (!hold || future->form != RONDO__ASYNC)
        return false;
    struct rondo__error error = thread->error; /* the user's test may make calls that fail */
    bool wanted = rondo__retry_wanted(&hold->retry, ++hold->attempts_made, code, future->task.arg);
    thread->error = error;
    return wanted;
}

int rondo__hold_for_retry(rondo_future *future)
{
    struct rondo__hold *hold = future->hold;
    return wait_for_timer(future,
                          rondo__retry_delay(&hold->retry, hold->attempts_made, &hold->random));
}
