/* One timer, and the forms of its calls that the library itself builds on. */
#ifndef RONDO_TIMER_TIMER_H
#define RONDO_TIMER_TIMER_H

#include "timer/timers.h"

#include <rondo/timer.h>

/* How a timer came to run. */
struct rondo__firing {
    enum rondo__clock clock;
    int64_t time; /* when it left for its pool, if that was late */
    bool found_pool_full;
};

/* What makes a timer the library's own. Its failures are counted but not reported. */
struct rondo__timer_role {
    int (*run)(void *arg, const struct rondo__firing *firing);
    /* Called once, after rondo_timer_release() and any run that was under way. For such a timer
     * that call does not wait. */
    void (*released)(void *arg);
    bool fires_in_shutdown;
};

struct rondo_timer {
    struct rondo__node node; /* its time is the due time, less the head start of a precise timer */
    rondo_pool *pool;
    union {
        rondo_fn fn;
        const struct rondo__timer_role *role;
    };
    void *arg;
    uint8_t shard;
    bool has_role;
    bool precise;
    bool found_pool_full; /* these two belong to its task in flight, not to the lock */
    bool ran_on_wall_clock;
    bool on_wall_clock : 1;
    bool armed : 1;     /* in a wheel */
    bool pending : 1;   /* it has fired, and its function is still to start */
    bool in_flight : 1; /* a task in its pool points to it */
    bool running : 1;
    bool released : 1;   /* and is freed when no longer in flight */
    uint16_t cancellers; /* threads that wait for the run to end */
};

int rondo__timer_create(rondo_pool *pool, rondo_timer **timer, const struct rondo__timer_role *role,
                        void *arg, bool precise);

/* RONDO_FOREVER disarms it. False once such timers have stopped firing. */
bool rondo__timer_set(rondo_timer *timer, enum rondo__clock clock, int64_t time);

/* Sends some of a wheel's timers, up to `horizon`, to their pools. */
void rondo__timer_fire_some(struct rondo__shard *shard, enum rondo__clock clock, int64_t now,
                            int64_t horizon);

/* How much earlier than others a precise timer leaves: enough for a slow pair of wake-ups. */
static inline int64_t rondo__timer_head_start(const rondo_timer *timer)
{
    return unlikely(timer->precise) ? RONDO_US(50) : 0;
}

static inline struct rondo__timers *rondo__timer_owner(const rondo_timer *timer)
{
    return timer->pool->host->timers;
}

static inline struct rondo__shard *rondo__timer_lock(const rondo_timer *timer)
{
    struct rondo__shard *shard = atomic_load(&rondo__timer_owner(timer)->shards[timer->shard]);
    rondo__brief_lock(&shard->lock);
    return shard;
}

static inline bool rondo__timer_is_stopped(const rondo_timer *timer)
{
    return unlikely(atomic_load(&rondo__timer_owner(timer)->triggers_stopped)) &&
           !(timer->has_role && timer->role->fires_in_shutdown);
}

/* Under the lock: puts the timer in its wheel. True if the timer thread must then be woken. */
static inline bool rondo__timer_link(rondo_timer *timer, struct rondo__shard *shard)
{
    timer->armed = true;
    rondo__wheel_add(&shard->wheels[timer->on_wall_clock], &timer->node);
    return rondo__timers_note(rondo__timer_owner(timer), shard, timer->on_wall_clock,
                              timer->node.time);
}

/* Whether this thread is inside the timer's function. */
bool rondo__timer_is_caller(const rondo_timer *timer);

#endif
