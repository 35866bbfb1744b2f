/* Futures that end with the first of several things: "any", and time-outs. */
#include "future/future.h"

#include "future/hold.h"

static void enter_race(rondo_future *entrant)
{
    rondo_future *source = rondo__future_swap_source(entrant, NULL);
    rondo_future *any = entrant->any;
    if (rondo__future_take(any)) {
        rondo__all_drop_inputs(any);
        rondo__future_echo(any, source);
    }
    rondo_future_release(any);
    rondo_future_release(source);
    rondo_future_release(entrant);
}

/* All the entrants are made before any listens, so that an error leaves nothing behind. */
int rondo__future_any(struct rondo__futures *futures, rondo_future **future,
                      rondo_future *const inputs[], size_t count)
{
    rondo_future *any;
    int error = rondo__all_new(futures, &any, inputs, count); /* a helping waiter looks at them */
    if (error)
        return error;
    any->form = RONDO__ANY;
    rondo_future *entrants = NULL;
    for (size_t i = 0; i < count && !error; i++) {
        rondo_future *entrant;
        error = rondo__future_new(futures, &entrant, RONDO__ENTRANT);
        if (!error) {
            entrant->next_listener = entrants;
            entrants = entrant;
        }
    }
    if (error)
        rondo__all_drop_inputs(any);
    else if (future)
        *future = rondo_future_retain(any);
    for (rondo_future *entrant = entrants, *next; entrant; entrant = next) {
        next = entrant->next_listener;
        if (!error) {
            entrant->any = rondo_future_retain(any);
            rondo__future_listen(entrant, *inputs++, enter_race);
        }
        rondo_future_release(entrant);
    }
    rondo_future_release(any);
    return error;
}

static int run_out(void *arg, const struct rondo__firing *firing)
{
    (void)firing;
    rondo_future *future = arg;
    if (rondo__future_take(future)) {
        future->code = -ETIMEDOUT;
        rondo__future_note_failure(future, "its time ran out before its source ended");
        rondo__future_end(future);
    }
    return 0;
}

static void beat_the_clock(rondo_future *future)
{
    rondo_future *source = rondo__future_swap_source(future, NULL);
    if (rondo__future_take(future))
        rondo__future_echo(future, source);
    rondo_future_release(source);
    rondo_future_release(future);
}

static int prepare_timer(rondo_future *future)
{
    static const struct rondo__timer_role role = {
        .run = run_out, .released = rondo__hold_release_timer, .fires_in_shutdown = true};
    int error = rondo__hold_prepare(future);
    if (error)
        return error;
    error = rondo__hold_add_timer(future, rondo__future_owner(future)->time_out_pool, &role);
    if (!error)
        error = rondo__hold_list(future);
    if (error)
        rondo__hold_end(future);
    return error;
}

int rondo_future_time_out(rondo_future *source, rondo_future **future, int64_t timeout)
{
    if (future)
        *future = NULL;
    if (!source)
        return RONDO__FAIL_NULL("the source future");
    if (timeout < 0)
        return rondo__deadline(timeout, &timeout);
    rondo_future *limited;
    int error = rondo__future_new(rondo__future_owner(source), &limited, RONDO__TIME_OUT);
    if (error)
        return error;
    error = rondo__future_is_done(source) ? 0 : prepare_timer(limited);
    if (error) {
        rondo_future_release(limited);
        return error;
    }
    rondo__future_listen(limited, source, beat_the_clock);
    if (limited->hold) {
        rondo__future_lock(limited);
        rondo__hold_arm(limited, timeout);
        rondo__future_unlock(limited);
    }
    return rondo__future_hand_over(limited, future);
}
