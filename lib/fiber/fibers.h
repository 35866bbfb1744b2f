/* The fibers of one thread: stacks that take turns on it. They never leave it, so all that other
 * threads touch is its inbox; see waiter.h.
 *
 * On its own stack, "at home", the thread collects news, starts fibers and sleeps. A fiber that
 * suspends goes straight to the next one that is ready, until the turns of that round are used up.
 */
#ifndef RONDO_FIBER_FIBERS_H
#define RONDO_FIBER_FIBERS_H

#include "base/local.h"
#include "base/wheel.h"
#include "fiber/stacks.h"
#include "fiber/switch.h"
#include "reactor/reactor.h"

/* Apart from its fiber, since the wheel goes through alarms in bulk, and stacks are far apart. */
struct rondo__alarm {
    struct rondo__node node;
    struct rondo__fiber *fiber;
};

/* It lies at the top of its own stack, so that a task which waits costs one page. */
struct rondo__fiber {
    _Alignas(RONDO__CACHE_LINE) struct rondo__resume_point point;
    struct rondo__fiber *next; /* among the ready ones, or the spare ones */
    struct rondo__fibers *fibers;
    struct rondo__alarm *alarm;
    bool has_alarm;
    bool is_suspended; /* and not yet ready */
    bool is_in_use;

    struct rondo__fiber *older; /* among all */
    struct rondo__fiber **link;
    struct rondo__fiber_stack stack;
};

struct rondo__fibers {
    struct rondo__fiber *current; /* NULL at home */
    struct rondo__fiber *first_ready;
    struct rondo__fiber *last_ready;
    bool is_resuming; /* the round is for the ready ones, not for new ones */
    int turns;
    int64_t tick; /* of the coarse clock, as the round began */
    struct rondo__resume_point home;
    struct rondo__reactor *reactor;
    void (*body)(void *arg);
    void *arg;

    struct rondo__fiber *newest;
    struct rondo__fiber *spare;
    int spare_count;
    int fewest_spare; /* since the last trim */
    int64_t trim_time;
    struct rondo__stacks stacks;
    struct rondo__wheel alarms;
    bool alarms_are_crowded; /* several have rung at once, since the last sleep */

    RONDO__OWN_LINE _Atomic(struct rondo__waiter *) inbox;
    atomic_bool may_sleep;
};

/* The fiber that this thread is on, or NULL. */
RONDO__INLINE struct rondo__fiber *rondo__current_fiber(const struct rondo__local *thread)
{
    return thread->fibers ? thread->fibers->current : NULL;
}

/* At home. Every fiber that is started runs body(arg); all must have returned by the close. */
void rondo__fibers_open(struct rondo__fibers *fibers, struct rondo__reactor *reactor,
                        size_t stack_size, void (*body)(void *arg), void *arg);
void rondo__fibers_close(struct rondo__fibers *fibers);

/* Makes sure of a stack for the next start; fails as rondo__stacks_take() does. */
int rondo__fibers_reserve(struct rondo__fibers *fibers);

/* Runs a new fiber until it suspends or returns. */
void rondo__fibers_start(struct rondo__fibers *fibers);

/* Readies those whose time, signal or I/O has come, and gives back stacks that have long been
 * spare.
 */
void rondo__fibers_collect(struct rondo__fibers *fibers, int64_t now);

/* Gives the ready ones a round. False if there are none. */
bool rondo__fibers_resume(struct rondo__fibers *fibers);

void rondo__fibers_ready_all(struct rondo__fibers *fibers);

/* Until there may be something to collect, the reactor is woken, or the deadline. */
void rondo__fibers_sleep(struct rondo__fibers *fibers, int64_t deadline);

/* A round ends after so many turns or, if anyone is waiting for that, a few milliseconds. */
void rondo__fibers_begin_round(struct rondo__fibers *fibers);
bool rondo__fibers_take_turn(struct rondo__fibers *fibers, bool minds_the_time);

/* On a fiber. The first returns when it is readied, for whatever reason; false after the deadline.
 */
bool rondo__fiber_suspend(struct rondo__fiber *fiber, int64_t deadline);
void rondo__fiber_yield(struct rondo__fiber *fiber);

/* On its thread. It does nothing to a fiber that is not suspended. It is also the reactor's
 * on_done. */
void rondo__fiber_ready(void *which);

#endif
