/* Adding up a pool's counters. */
#include "pool/pool.h"

#include "pool/worker.h"

#define IDLE_SPIN RONDO_US(30)
#define IDLE_SPIN_STEP 500

static uint64_t ended_as(rondo_pool *pool, rondo_outcome outcome)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < RONDO__STRIPES; i++)
        sum += atomic_load(&pool->tallies[i].ended[outcome]);
    for (int i = 0; outcome == RONDO_COMPLETED && i < atomic_load(&pool->worker_count); i++)
        sum += atomic_load(&rondo__pool_worker(pool, i)->completed);
    return sum;
}

uint64_t rondo__pool_ended(rondo_pool *pool)
{
    uint64_t sum = 0;
    for (rondo_outcome outcome = RONDO_COMPLETED; outcome <= RONDO_CANCELLED; outcome++)
        sum += ended_as(pool, outcome);
    return sum;
}

uint64_t rondo__pool_accepted(rondo_pool *pool)
{
    uint64_t sum = rondo__queue_tail(&pool->queue);
    for (size_t i = 0; i < RONDO__STRIPES; i++)
        sum += atomic_load(&pool->tallies[i].caller_ran) + atomic_load(&pool->tallies[i].bypassed);
    return sum;
}

/* The shortest sleep takes 60 us with the kernel's slack, in which most short work would end. */
static int pause_between_looks(int64_t start, int64_t now, int64_t deadline)
{
    if (now - start >= IDLE_SPIN || rondo__this_thread()->fibers)
        return rondo_sleep(rondo__min(rondo__poll_interval(start, now), deadline - now));
    rondo__pause(IDLE_SPIN_STEP);
    return 0;
}

/* It polls, so that no task pays for the chance that somebody is waiting. */
int rondo_pool_wait_idle(rondo_pool *pool, int64_t timeout)
{
    if (!pool)
        return RONDO__FAIL_NULL("the pool");
    if (RONDO__IS_INHERITED(pool->host->generation))
        return RONDO__FAIL_INHERITED("the pool");
    if (rondo__inside_pool(pool))
        return RONDO__FAIL(-EDEADLK, "a task of pool \"%s\" cannot wait for it to be idle",
                           pool->name);
    int64_t deadline;
    int error = rondo__deadline(timeout, &deadline);
    for (int64_t start = rondo_now(); !error;) {
        int64_t now = rondo_now();
        uint64_t ended = rondo__pool_ended(pool);
        if (ended == rondo__pool_accepted(pool))
            return 0;
        if (now >= deadline)
            return RONDO__FAIL(-ETIMEDOUT, "pool \"%s\" is still busy", pool->name);
        error = pause_between_looks(start, now, deadline);
    }
    return error;
}

void rondo__pool_read_counts(rondo_pool *pool, rondo_pool_stats *stats)
{
    memset(stats, 0, offsetof(rondo_pool_stats, queue_wait));
    stats->completed = ended_as(pool, RONDO_COMPLETED);
    stats->failed = ended_as(pool, RONDO_FAILED);
    stats->discarded = ended_as(pool, RONDO_DISCARDED);
    stats->expired = ended_as(pool, RONDO_EXPIRED);
    stats->cancelled = ended_as(pool, RONDO_CANCELLED);
    for (size_t i = 0; i < RONDO__STRIPES; i++) {
        stats->rejected += atomic_load(&pool->tallies[i].rejected);
        stats->caller_ran += atomic_load(&pool->tallies[i].caller_ran);
        for (size_t policy = RONDO_REJECT; policy < RONDO_ASK; policy++)
            stats->found_full[policy] += atomic_load(&pool->tallies[i].found_full[policy]);
    }
    stats->found_full[RONDO_CALLER_RUNS] = stats->caller_ran;
    stats->accepted = rondo__pool_accepted(pool);
    stats->queued = rondo__queue_length(&pool->queue);
    stats->queue_capacity = atomic_load(&pool->queue.capacity);
}

/* From the first task that is timed. If none in the queue is, all came after the last that was. */
static int64_t oldest_wait(rondo_pool *pool)
{
    uint64_t stamp = rondo__queue_first_stamp(&pool->queue);
    stamp = stamp ? stamp : atomic_load(&pool->sampler.last_stamp);
    return stamp ? rondo__max(rondo_now() - rondo__stamp_time(stamp), 0) : 0;
}

static void read_levels(rondo_pool *pool, rondo_pool_stats *stats)
{
    stats->oldest_wait = stats->queued > 0 ? oldest_wait(pool) : 0;
    stats->deferred = atomic_load(&pool->deferred.count);
    stats->blocked = atomic_load(&pool->blocked);
    for (int i = 0; i < atomic_load(&pool->worker_count); i++) {
        struct rondo__worker *worker = rondo__pool_worker(pool, i);
        stats->active += rondo__worker_load(worker) + (atomic_load(&worker->runner.fn) != NULL);
    }
}

static void read_sizes(rondo_pool *pool, rondo_pool_stats *stats)
{
    pthread_mutex_lock(&pool->lock);
    stats->threads = atomic_load(&pool->threads);
    stats->peak_threads = pool->peak_threads;
    stats->core_size = pool->limits.core_size;
    stats->max_size = pool->limits.max_size;
    stats->queue_capacity = pool->limits.queue_capacity;
    stats->when_full = pool->limits.when_full;
    stats->virtual_threads = pool->limits.is_virtual;
    pthread_mutex_unlock(&pool->lock);
}

int rondo_pool_get_stats_sized(rondo_pool *pool, rondo_pool_stats *stats, size_t stats_size)
{
    if (!pool || !stats)
        return RONDO__FAIL_NULL(pool ? "stats" : "the pool");
    if (RONDO__IS_INHERITED(pool->host->generation))
        return RONDO__FAIL_INHERITED("the pool");
    rondo_pool_stats whole = {0};
    rondo__pool_read_counts(pool, &whole);
    read_levels(pool, &whole);
    read_sizes(pool, &whole);
    rondo__histogram_read(&pool->queue_wait, &whole.queue_wait);
    rondo__histogram_read(&pool->run_time, &whole.run_time);
    rondo__return_sized(stats, stats_size, &whole, sizeof whole);
    return 0;
}

uint64_t rondo__host_ended(struct rondo__host *host)
{
    uint64_t sum = 0;
    RONDO__EACH_POOL (pool, host)
        sum += rondo__pool_ended(pool);
    return sum;
}

uint64_t rondo__host_accepted(struct rondo__host *host)
{
    uint64_t sum = 0;
    RONDO__EACH_POOL (pool, host)
        sum += rondo__pool_accepted(pool);
    return sum;
}
