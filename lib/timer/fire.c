/* A timer's way from its wheel, through its pool, to its function. */
#include "timer/timer.h"

#include "pool/run.h"
#include "pool/suspend.h"

#include <limits.h>

#define BATCH 32 /* taken under one hold of a shard's lock */
#define MEMORY_RETRY RONDO_MS(1)
#define LONGEST_EARLY RONDO_US(200) /* more means that the wall clock was stepped back */

/* A timer has at most one, so its runs never overlap. */
struct flight {
    struct rondo__task task;
    rondo_timer *timer;
    int64_t time; /* see struct rondo__firing */
};

_Static_assert(sizeof(struct flight) <= RONDO__CACHE_LINE, "the pool's slab holds single lines");

static struct flight *flight_of(const struct rondo__task *task)
{
    return RONDO__CONTAINER(task, struct flight, task);
}

static bool is_wanted(const rondo_timer *timer)
{
    return timer->pending && !timer->cancellers;
}

/* Unlocks the shard, and frees what is no longer needed. */
static void land(struct flight *flight, struct rondo__shard *shard, struct rondo__returns *returns)
{
    rondo_timer *timer = flight->timer;
    rondo_pool *pool = timer->pool;
    timer->in_flight = false;
    if (timer->released)
        rondo__slab_give(&shard->memory, NULL, timer);
    rondo__brief_unlock(&shard->lock);
    rondo__slab_give(&pool->records, returns, flight);
}

static void post(struct flight *flight)
{
    flight->timer->found_pool_full = false;
    if (!rondo__pool_post(flight->timer->pool, &flight->task))
        land(flight, rondo__timer_lock(flight->timer), NULL);
}

/* Returns with the lock held, once the timer is due or no longer wanted. */
static void wait_until_due(rondo_timer *timer, struct rondo__shard *shard)
{
    struct rondo__timers *timers = rondo__timer_owner(timer);
    for (bool first = true; is_wanted(timer); first = false) {
        int64_t early =
            timer->node.time - rondo__clocks_read(&timers->clocks, timer->on_wall_clock);
        if (first && !timers->clocks.is_test)
            rondo__timers_learn(timers, early > 0);
        early += rondo__timer_head_start(timer);
        if (early <= 0)
            return;
        if (early > LONGEST_EARLY || timers->clocks.is_test) {
            timer->pending = false;
            if (rondo__timer_link(timer, shard))
                rondo__reactor_wake(&timers->reactor);
            return;
        }
        rondo__brief_unlock(&shard->lock);
        rondo__pause(early);
        rondo__brief_lock(&shard->lock);
    }
}

static bool claim(struct rondo__task *task, struct rondo__runner *runner)
{
    struct flight *flight = flight_of(task);
    rondo_timer *timer = flight->timer;
    struct rondo__shard *shard = rondo__timer_lock(timer);
    wait_until_due(timer, shard);
    if (!is_wanted(timer)) {
        land(flight, shard, runner->returns);
        rondo__pool_count(runner->pool, RONDO_CANCELLED);
        return false;
    }
    timer->pending = false;
    timer->running = true;
    timer->ran_on_wall_clock = timer->on_wall_clock;
    flight->time = timer->node.taken_at;
    rondo__brief_unlock(&shard->lock);
    return true;
}

static void end(struct rondo__task *task, struct rondo__runner *runner, rondo_outcome outcome,
                int code)
{
    (void)outcome;
    (void)code;
    struct flight *flight = flight_of(task);
    rondo_timer *timer = flight->timer;
    struct rondo__shard *shard = rondo__timer_lock(timer);
    timer->running = false;
    if (timer->cancellers) {
        atomic_fetch_add(&shard->awaited_runs, 1);
        rondo__word_wake(&shard->awaited_runs, INT_MAX);
    }
    if (is_wanted(timer) && !rondo__timer_is_stopped(timer)) {
        rondo__brief_unlock(&shard->lock);
        post(flight);
        return;
    }
    const struct rondo__timer_role *released =
        timer->released && timer->has_role ? timer->role : NULL;
    void *arg = timer->arg;
    land(flight, shard, runner->returns);
    if (released)
        released->released(arg);
}

static void note_full_pool(struct rondo__task *task)
{
    flight_of(task)->timer->found_pool_full = true;
}

/* The timer's owner holds its argument, so a firing that shutdown drops is nobody's to clean up. */
static const struct rondo__task_kind users_kind = {.claim = claim,
                                                   .end = end,
                                                   .deferred = note_full_pool,
                                                   .essential = true,
                                                   .drops_quietly = true};
static const struct rondo__task_kind own_kind = {.claim = claim,
                                                 .end = end,
                                                 .deferred = note_full_pool,
                                                 .essential = true,
                                                 .drops_quietly = true,
                                                 .keeps_error = true};

static int run_role(void *arg)
{
    const struct flight *flight = arg;
    const rondo_timer *timer = flight->timer;
    return timer->role->run(
        timer->arg,
        &(struct rondo__firing){timer->ran_on_wall_clock, flight->time, timer->found_pool_full});
}

bool rondo__timer_is_caller(const rondo_timer *timer)
{
    for (const struct rondo__runner *runner = rondo__this_thread()->runner; runner;
         runner = runner->outer)
        if (runner->task && runner->task->kind == &users_kind &&
            flight_of(runner->task)->timer == timer)
            return true;
    return false;
}

/* Returns the flight to post, if the timer needs a new one. */
static struct flight *fire(rondo_timer *timer, struct rondo__shard *shard, int64_t now)
{
    RONDO__PROBE(timer_fire, timer->pool->name, timer->arg, now - timer->node.time);
    timer->armed = false;
    timer->pending = true;
    /* The due time stays, for a step back may yet return the timer to its wheel. */
    timer->node.taken_at = rondo__max(timer->node.time, now - rondo__timer_head_start(timer));
    if (timer->in_flight || rondo__timer_is_stopped(timer))
        return NULL;
    struct flight *flight = rondo__slab_take(&timer->pool->records);
    if (!flight) {
        timer->pending = false;
        timer->on_wall_clock = false;
        timer->node.time =
            rondo__clocks_read(&rondo__timer_owner(timer)->clocks, RONDO__MONOTONIC) + MEMORY_RETRY;
        if (rondo__timer_link(timer, shard))
            rondo__reactor_wake(&rondo__timer_owner(timer)->reactor);
        return NULL;
    }
    timer->in_flight = true;
    flight->timer = timer;
    flight->task =
        timer->has_role
            ? (struct rondo__task){.kind = &own_kind, .fn = run_role, .arg = flight}
            : (struct rondo__task){.kind = &users_kind, .fn = timer->fn, .arg = timer->arg};
    return flight;
}

void rondo__timer_fire_some(struct rondo__shard *shard, enum rondo__clock clock, int64_t now,
                            int64_t horizon)
{
    struct rondo__wheel *wheel = &shard->wheels[clock];
    struct flight *flights[BATCH];
    size_t count = 0;
    rondo__brief_lock(&shard->lock);
    struct rondo__node *node;
    for (int taken = 0; taken < BATCH && (node = rondo__wheel_take(wheel, horizon)); taken++) {
        flights[count] = fire(RONDO__CONTAINER(node, rondo_timer, node), shard, now);
        count += flights[count] != NULL;
    }
    atomic_store(&shard->earliest[clock], rondo__wheel_earliest(wheel));
    rondo__brief_unlock(&shard->lock);

    /* Without the lock, which is the first thing that a woken worker needs. */
    for (size_t i = 0; i < count; i++)
        post(flights[i]);
}
