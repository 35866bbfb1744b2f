/* What a future needs to wait outside every pool: as a promise, a time-out, or a task between
 * attempts. While it does, it is listed, so that a shutdown can wait for it and then end it. */
#ifndef RONDO_FUTURE_HOLD_H
#define RONDO_FUTURE_HOLD_H

#include "future/future.h"
#include "timer/timer.h"

struct rondo__hold {
    rondo_future *future;
    /* Guarded by the stripe's lock. */
    struct rondo__hold *next;
    struct rondo__hold **link; /* NULL when it is not in the list */
    bool is_counted;

    /* Guarded by the future's lock. The timer has a reference to the future. */
    rondo_timer *timer;
    int64_t due;

    /* These belong to whoever has taken the future. */
    rondo_retry retry;
    int attempts_made;
    uint64_t random;

    atomic_bool was_completed; /* a promise */
};

int rondo__hold_prepare(rondo_future *future);

/* The role's argument is the future, and its `released` is the second of these. */
int rondo__hold_add_timer(rondo_future *future, rondo_pool *pool,
                          const struct rondo__timer_role *role);
void rondo__hold_release_timer(void *future);

/* Lists it until it ends. -ESHUTDOWN after shutdown's deadline. */
int rondo__hold_list(rondo_future *future);

/* Under the future's lock: arms the timer, unless the future has ended. */
void rondo__hold_arm(rondo_future *future, int64_t delay);

void rondo__hold_end(rondo_future *future);
void rondo__hold_free(rondo_future *future);

/* Attempts; see retry.c. */

int rondo__hold_prepare_attempts(rondo_future *future, const rondo_retry *retry);

/* Takes over a reference if it succeeds. */
int rondo__hold_for_delay(rondo_future *future, int64_t delay);

bool rondo__hold_wants_retry(rondo_future *future, struct rondo__local *thread, int code);

/* Gives the future up until its next attempt. -ECANCELED, -ESHUTDOWN or -ENOMEM if it cannot. */
int rondo__hold_for_retry(rondo_future *future);

/* For a helping waiter: runs the next attempt if that is due, or else gives the time until it is.
 */
int64_t rondo__hold_try_attempt(rondo_future *future);

#endif
