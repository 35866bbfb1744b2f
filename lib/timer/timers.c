#include "timer/timers.h"

#include "base/local.h"
#include "base/memory.h"
#include "base/thread.h"
#include "timer/timer.h"

#define FIRST_LEAD RONDO_US(20)
#define LONGEST_LEAD RONDO_US(50)
#define LEAD_STEP 700

/* Waking for each of a dense run of timers would take a whole CPU. Past this rate they are batched.
 */
#define WAKE_INTERVAL RONDO_US(80)
#define WAKE_BURST 100

static bool lower(_Atomic int64_t *bound, int64_t time)
{
    int64_t old = atomic_load(bound);
    while (time < old)
        if (atomic_compare_exchange_weak(bound, &old, time))
            return true;
    return false;
}

/* Pairs with plan_next_look(): either that sees the shard's new time, or this sees its result. */
bool rondo__timers_note(struct rondo__timers *timers, struct rondo__shard *shard,
                        enum rondo__clock clock, int64_t time)
{
    return lower(&shard->earliest[clock], time) && lower(&timers->next_look[clock], time);
}

void rondo__timers_learn(struct rondo__timers *timers, bool early)
{
    int64_t lead = atomic_load_explicit(&timers->lead, memory_order_relaxed);
    int64_t learned =
        early ? rondo__max(lead - 3L * LEAD_STEP, 0) : rondo__min(lead + LEAD_STEP, LONGEST_LEAD);
    if (learned != lead)
        atomic_store_explicit(&timers->lead, learned, memory_order_relaxed);
}

/* The wheel whose timer is due soonest, and how long until that one and the next wheel's are. */
struct soonest {
    struct rondo__shard *shard;
    enum rondo__clock clock;
    int64_t now;
    int64_t wait;
    int64_t runner_up;
};

static void consider(struct soonest *soonest, struct rondo__timers *timers, enum rondo__clock clock)
{
    int64_t now = rondo__clocks_read(&timers->clocks, clock);
    for (size_t i = 0; i < RONDO__STRIPES; i++) {
        struct rondo__shard *shard = atomic_load(&timers->shards[i]);
        int64_t time = shard ? atomic_load(&shard->earliest[clock]) : RONDO_FOREVER;
        if (time == RONDO_FOREVER)
            continue;
        if (time - now < soonest->wait)
            *soonest = (struct soonest){shard, clock, now, time - now, soonest->wait};
        else
            soonest->runner_up = rondo__min(soonest->runner_up, time - now);
    }
}

static struct soonest find_soonest(struct rondo__timers *timers)
{
    struct soonest soonest = {.wait = RONDO_FOREVER, .runner_up = RONDO_FOREVER};
    consider(&soonest, timers, RONDO__MONOTONIC);
    consider(&soonest, timers, RONDO__WALL);
    return soonest;
}

int64_t rondo__timers_until_next(struct rondo__timers *timers)
{
    pthread_mutex_lock(&timers->firing);
    int64_t wait = find_soonest(timers).wait;
    pthread_mutex_unlock(&timers->firing);
    return wait;
}

void rondo__timers_await_posts(struct rondo__timers *timers)
{
    pthread_mutex_lock(&timers->firing);
    pthread_mutex_unlock(&timers->firing);
}

void rondo__timers_fire_due(struct rondo__timers *timers)
{
    pthread_mutex_lock(&timers->firing);
    while (!atomic_load(&timers->thread_must_end)) {
        int64_t lead = atomic_load_explicit(&timers->lead, memory_order_relaxed);
        struct soonest soonest = find_soonest(timers);
        if (!soonest.shard || soonest.wait > lead)
            break;
        rondo__timer_fire_some(soonest.shard, soonest.clock, soonest.now,
                               soonest.now + rondo__min(lead, soonest.runner_up));
    }
    pthread_mutex_unlock(&timers->firing);
}

static int64_t earliest_of_all(struct rondo__timers *timers, enum rondo__clock clock)
{
    int64_t earliest = RONDO_FOREVER;
    for (size_t i = 0; i < RONDO__STRIPES; i++) {
        struct rondo__shard *shard = atomic_load(&timers->shards[i]);
        if (shard)
            earliest = rondo__min(earliest, atomic_load(&shard->earliest[clock]));
    }
    return earliest;
}

static void plan_next_look(struct rondo__timers *timers, enum rondo__clock clock)
{
    atomic_store(&timers->next_look[clock], earliest_of_all(timers, clock));
    lower(&timers->next_look[clock], earliest_of_all(timers, clock));
}

/* The rondo_now() time at which the thread must act for that clock. */
static int64_t wake_time(struct rondo__timers *timers, enum rondo__clock clock)
{
    int64_t time = atomic_load(&timers->next_look[clock]);
    if (time == RONDO_FOREVER)
        return RONDO_FOREVER;
    int64_t wait = time - rondo__clocks_read(&timers->clocks, clock) -
                   atomic_load_explicit(&timers->lead, memory_order_relaxed);
    return timers->clocks.is_test && wait > 0 ? RONDO_FOREVER : rondo__after(rondo_now(), wait);
}

static void keep_time(struct rondo__timers *timers)
{
    struct rondo__throttle wakes = {0};
    while (!atomic_load(&timers->thread_must_end)) {
        rondo__timers_fire_due(timers);
        plan_next_look(timers, RONDO__MONOTONIC);
        plan_next_look(timers, RONDO__WALL);
        int64_t wake =
            rondo__min(wake_time(timers, RONDO__MONOTONIC), wake_time(timers, RONDO__WALL));
        int64_t now = rondo_now();
        if (!rondo__throttle_admit(&wakes, now, WAKE_INTERVAL, WAKE_BURST))
            wake = rondo__max(wake, now + WAKE_INTERVAL);
        rondo__reactor_wait(&timers->reactor, wake);
        if (rondo__reactor_saw_step(&timers->reactor) && !timers->clocks.is_test) {
            rondo__clocks_measure_offset(&timers->clocks);
            timers->on_step(timers->on_step_arg);
        }
    }
}

static void *timer_thread(void *arg)
{
    struct rondo__timers *timers = arg;
    rondo__thread_name("rondo-timer", 0);
    int error = rondo__reactor_open_for_time(&timers->reactor, &timers->host->backend);
    if (!error && !timers->clocks.is_test)
        rondo__clocks_measure_offset(&timers->clocks); /* no step was noticed until now */
    timers->start_error = rondo__this_thread()->error;
    timers->start_error.code = error;
    rondo__latch_raise(&timers->started);
    if (error)
        return NULL;
    keep_time(timers);
    rondo__reactor_close(&timers->reactor);
    return NULL;
}

static int start_thread(struct rondo__timers *timers)
{
    timers->started = (struct rondo__latch){0};
    int error = rondo__thread_start(&timers->thread, 0, timer_thread, timers);
    if (error)
        return error;
    rondo__latch_wait(&timers->started, RONDO_FOREVER);
    timers->has_thread = timers->start_error.code == 0;
    if (timers->has_thread) {
        /* From here, as the log callback is user code. */
        rondo__backend_report(&timers->host->backend, &timers->host->log);
        return 0;
    }
    pthread_join(timers->thread, NULL);
    return rondo__fail_with(timers->start_error.code, timers->start_error.text);
}

struct shard_request {
    struct rondo__timers *timers;
    unsigned index;
};

static int add_shard_on_keeper(void *arg)
{
    const struct shard_request *request = arg;
    struct rondo__timers *timers = request->timers;
    int error = timers->has_thread ? 0 : start_thread(timers);
    if (error || atomic_load(&timers->shards[request->index]))
        return error;
    struct rondo__shard *shard = rondo__alloc(sizeof *shard);
    if (!shard)
        return -ENOMEM;
    atomic_init(&shard->earliest[RONDO__MONOTONIC], RONDO_FOREVER);
    atomic_init(&shard->earliest[RONDO__WALL], RONDO_FOREVER);
    rondo__slab_init(&shard->memory, sizeof(rondo_timer));
    atomic_store(&timers->shards[request->index], shard);
    return 0;
}

int rondo__timers_local_shard(struct rondo__timers *timers, unsigned *index)
{
    *index = rondo__stripe();
    if (likely(atomic_load(&timers->shards[*index])))
        return 0;
    struct shard_request request = {timers, *index};
    return rondo__keeper_call(&timers->host->keeper, add_shard_on_keeper, &request);
}

void rondo__timers_init(struct rondo__timers *timers, struct rondo__host *host, bool test_clock)
{
    timers->host = host;
    host->timers = timers;
    rondo__clocks_init(&timers->clocks, test_clock);
    atomic_init(&timers->next_look[RONDO__MONOTONIC], RONDO_FOREVER);
    atomic_init(&timers->next_look[RONDO__WALL], RONDO_FOREVER);
    atomic_init(&timers->lead, test_clock ? 0 : FIRST_LEAD);
    pthread_mutex_init(&timers->firing, NULL);
}

void rondo__timers_destroy(struct rondo__timers *timers)
{
    if (timers->has_thread) {
        atomic_store(&timers->thread_must_end, true);
        rondo__reactor_wake(&timers->reactor);
        pthread_join(timers->thread, NULL);
    }
    for (size_t i = 0; i < RONDO__STRIPES; i++) {
        struct rondo__shard *shard = atomic_load(&timers->shards[i]);
        if (shard)
            rondo__slab_destroy(&shard->memory);
        rondo__free(shard, sizeof *shard);
    }
}
