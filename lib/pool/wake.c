#include "pool/wake.h"

#include "pool/worker.h"

#include <limits.h>

#define STALL RONDO_MS(1)
#define FLOOD 4096 /* tasks in that time */
#define FAR_MORE 16
#define NOBODY (-1)

static int load_of(rondo_pool *pool, int index)
{
    return pool->is_virtual ? rondo__worker_load(rondo__pool_worker(pool, index)) : 0;
}

/* The one with the fewest virtual threads. Among equals the lowest number always goes first: it has
 * the warmest cache, and the rest can time out. */
static int first_sleeper(rondo_pool *pool)
{
    int count = atomic_load(&pool->worker_count);
    int best = NOBODY;
    int lightest = INT_MAX;
    for (int first = 0; first < count && lightest > 0; first += RONDO__SQUAD_SIZE) {
        uint64_t asleep = atomic_load(&rondo__pool_squad(pool, first)->asleep);
        for (; asleep && lightest > 0; asleep &= asleep - 1) {
            int index = first + __builtin_ctzll(asleep);
            int load = load_of(pool, index);
            best = load < lightest ? index : best;
            lightest = load < lightest ? load : lightest;
        }
    }
    return best;
}

int rondo__lightest_idle_load(rondo_pool *pool)
{
    if (atomic_load(&pool->reserves) < RONDO__ONE_SLEEPER)
        return INT_MAX;
    int sleeper = first_sleeper(pool);
    int load = sleeper == NOBODY ? INT_MAX : load_of(pool, sleeper);
    int64_t since = atomic_load(&pool->waking_since);
    if (since && rondo_now() - since < STALL)
        load = (int)rondo__min(load, load_of(pool, atomic_load(&pool->last_woken)));
    return load;
}

/* The caller has set waking_since, which the woken worker clears. */
static bool wake_first_sleeper(rondo_pool *pool, int64_t since)
{
    if (!rondo__inside_pool(pool))
        atomic_store_explicit(&pool->submitter_cpu, sched_getcpu(), memory_order_relaxed);
    for (int index; (index = first_sleeper(pool)) != NOBODY;) {
        struct rondo__worker *worker = rondo__pool_worker(pool, index);
        atomic_store(&pool->last_woken, index);
        if (rondo__worker_clear_asleep(worker)) {
            RONDO__PROBE(wake, pool->name, index + 1, 0);
            rondo__reactor_wake(&worker->reactor);
            atomic_store_explicit(&pool->head_at_wake, atomic_load(&pool->queue.head),
                                  memory_order_relaxed);
            atomic_store_explicit(&pool->signalled_wake, since, memory_order_release);
            return true;
        }
    }
    return false;
}

static bool wake_sleeper(rondo_pool *pool)
{
    while (first_sleeper(pool) != NOBODY) {
        int64_t now = rondo_now();
        if (!atomic_compare_exchange_strong(&pool->waking_since, &(int64_t){0}, now))
            break;
        if (wake_first_sleeper(pool, now))
            return true;
        /* The sleeper left by itself. Others have counted on this wake meanwhile, so look again. */
        atomic_store(&pool->waking_since, 0);
    }
    return false;
}

void rondo__wake_one(rondo_pool *pool)
{
    if (rondo__pool_has_slot(pool) && !wake_sleeper(pool) &&
        atomic_load(&pool->reserves) == RONDO__CAN_GROW && !atomic_load(&pool->growing) &&
        !atomic_exchange(&pool->growing, true))
        rondo__keeper_post(&pool->host->keeper, &pool->grow);
}

/* Whether the same task has been first in the queue for too long. True once for each such spell. */
static bool head_is_stuck(rondo_pool *pool, int64_t now)
{
    uint64_t head = atomic_load(&pool->queue.head);
    if (!rondo__pool_has_work(pool))
        return false;
    bool same = atomic_load(&pool->stalled_head) == head;
    if (same && now - atomic_load(&pool->stalled_since) < STALL)
        return false;
    atomic_store_explicit(&pool->stalled_since, now, memory_order_relaxed);
    atomic_store_explicit(&pool->stalled_head, head, memory_order_relaxed);
    return same;
}

/* Whether the workers that are awake have taken a flood since the wake, and far more than now
 * waits. The one on its way is then only short of a CPU, and another would take the submitter's. */
static bool is_keeping_up(rondo_pool *pool)
{
    uint64_t head = atomic_load(&pool->queue.head);
    int64_t taken = (int64_t)(head - atomic_exchange(&pool->head_at_wake, head));
    return taken > FLOOD && rondo__queue_length(&pool->queue) < taken / FAR_MORE;
}

/* Either the waker has stalled before its signal, which always calls for another worker, or the
 * woken one has yet to run. */
static void repeat_wake(rondo_pool *pool, int64_t since, int64_t now)
{
    bool is_enough = atomic_load(&pool->signalled_wake) == since && is_keeping_up(pool);
    if (!atomic_compare_exchange_strong(&pool->waking_since, &since, is_enough ? now : 0))
        return;
    if (is_enough) {
        atomic_store(&pool->signalled_wake, now);
        return;
    }
    rondo__reactor_wake(&rondo__pool_worker(pool, atomic_load(&pool->last_woken))->reactor);
    rondo__wake_one(pool);
}

void rondo__wake_if_stalled(rondo_pool *pool)
{
    int64_t now = rondo_now();
    int64_t since = atomic_load(&pool->waking_since);
    if (since == 0 && head_is_stuck(pool, now))
        rondo__wake_one(pool);
    else if (since != 0 && now - since > STALL)
        repeat_wake(pool, since, now);
}

void rondo__wake_all(rondo_pool *pool)
{
    for (int i = 0; i < atomic_load(&pool->worker_count); i++)
        rondo__reactor_wake(&rondo__pool_worker(pool, i)->reactor);
}
