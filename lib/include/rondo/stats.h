/* Counters and histograms. They are always on, and a wedged pool still answers. */
#ifndef RONDO_STATS_H
#define RONDO_STATS_H

#include <rondo/base.h>
#include <rondo/pool.h>

#ifdef __cplusplus
extern "C" {
#endif

#define RONDO_HISTOGRAM_BUCKETS 320

/* Durations up to an hour, in buckets at most an eighth wide. Every task is timed up to 1,000 a
 * second, and in bursts of 1,000. Beyond that a sample stands for several tasks, and `count` and
 * `sum` are estimates. */
typedef struct rondo_histogram {
    uint64_t count;
    double sum; /* nanoseconds */
    int64_t max;
    uint64_t buckets[RONDO_HISTOGRAM_BUCKETS];
} rondo_histogram;

/* The duration that the share `quantile` (0 to 1) of the tasks did not exceed; 0 if empty. */
RONDO_API int64_t rondo_histogram_quantile(const rondo_histogram *histogram, double quantile);

/* The longest duration that falls in a bucket. */
RONDO_API int64_t rondo_histogram_bound(size_t bucket);

/* The counters are exact. In an idle pool,
 *     accepted = completed + failed + discarded + expired + cancelled
 * and in a busy one `accepted` is never the smaller side. */
typedef struct rondo_pool_stats {
    uint64_t accepted;
    uint64_t completed;
    uint64_t failed;
    uint64_t discarded;
    uint64_t expired;
    uint64_t cancelled;
    uint64_t rejected;              /* valid submits that got an error */
    uint64_t caller_ran;            /* accepted tasks that their submitter ran */
    uint64_t found_full[RONDO_ASK]; /* submits that found the pool full, by the policy applied */

    int64_t queued;      /* tasks in the queue */
    int64_t deferred;    /* tasks that may not be dropped, waiting outside a full queue */
    int64_t oldest_wait; /* of the first task in the queue; an estimate where tasks are sampled */
    int blocked;         /* submitters asleep under RONDO_BLOCK */
    int active; /* workers that are running a task, and virtual threads that are suspended */
    int threads;
    int peak_threads;

    /* The limits in force, as plain numbers: a hand-off has capacity 0, and an unbounded queue
     * INT64_MAX. */
    int core_size;
    int max_size;
    int64_t queue_capacity;
    rondo_when_full when_full;

    rondo_histogram queue_wait;
    rondo_histogram run_time;

    bool virtual_threads; /* `threads` and `core_size` then count workers, and `max_size` tasks */
} rondo_pool_stats;

RONDO_API int rondo_pool_get_stats_sized(rondo_pool *pool, rondo_pool_stats *stats,
                                         size_t stats_size);

static inline int rondo_pool_get_stats(rondo_pool *pool, rondo_pool_stats *stats)
{
    return rondo_pool_get_stats_sized(pool, stats, sizeof *stats);
}

/* The heap bytes that the library holds, over all runtimes. Thread stacks are not included. */
RONDO_API size_t rondo_memory_used(void);

#ifdef __cplusplus
}
#endif

#endif
