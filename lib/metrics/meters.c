/* The one list of meters. Those whose names do not start with "rondo" are Micrometer's. */
#include "metrics/meters.h"

#include "metrics/snapshot.h"

#include <rondo/extend.h>

enum quantity {
    /* Of a pool. */
    ACTIVE,
    COMPLETED,
    QUEUED,
    REMAINING,
    THREADS,
    CORE_SIZE,
    MAX_SIZE,
    RUN_TIME,
    QUEUE_WAIT,
    BY_OUTCOME,
    BY_POLICY,
    REJECTED,
    DEFERRED,
    OLDEST_AGE,
    /* Of a job. */
    EXECUTIONS,
    LATENESS,
    MISSED,
    LAST_SUCCESS,
    /* Of the runtime. */
    BACKEND,
    MEMORY,
    ALERTS,
    QUANTITIES,
};

static const rondo_meter meters[QUANTITIES] = {
    [ACTIVE] = {"executor.active", "Threads, real or virtual, that have a task", "threads",
                RONDO_GAUGE},
    [COMPLETED] = {"executor.completed", "Tasks that have run, failed ones included", "tasks",
                   RONDO_COUNTER},
    [QUEUED] = {"executor.queued", "Tasks in the queue", "tasks", RONDO_GAUGE},
    [REMAINING] = {"executor.queue.remaining", "Room in the queue", "tasks", RONDO_GAUGE},
    [THREADS] = {"executor.pool.size", "Real threads in the pool", "threads", RONDO_GAUGE},
    [CORE_SIZE] = {"executor.pool.core", "The core size of the pool", "threads", RONDO_GAUGE},
    [MAX_SIZE] = {"executor.pool.max", "The most threads that the pool may have", "threads",
                  RONDO_GAUGE},
    [RUN_TIME] = {"executor", "Run time of tasks, sampled at high rates", "seconds", RONDO_TIMER},
    [QUEUE_WAIT] = {"executor.idle", "Wait of tasks in the queue, sampled at high rates", "seconds",
                    RONDO_TIMER},
    [BY_OUTCOME] = {"rondo.ended", "Accepted tasks, by how they ended", "tasks", RONDO_COUNTER},
    [BY_POLICY] = {"rondo.rejections",
                   "Submits that found the pool full, by the policy that was applied", NULL,
                   RONDO_COUNTER},
    [REJECTED] = {"rondo.refused", "Submits that returned an error", "tasks", RONDO_COUNTER},
    [DEFERRED] = {"rondo.deferred", "Continuations and firings that wait outside a full queue",
                  "tasks", RONDO_GAUGE},
    [OLDEST_AGE] = {"rondo.queue.oldest.age", "How long the oldest queued task has waited",
                    "seconds", RONDO_GAUGE},
    [EXECUTIONS] = {"tasks.scheduled.execution", "Runs of jobs", "seconds", RONDO_TIMER},
    [LATENESS] = {"rondo.job.lateness",
                  "How overdue the next run is, or else how late the last one started", "seconds",
                  RONDO_GAUGE},
    [MISSED] = {"rondo.job.missed", "Firings that got no run", NULL, RONDO_COUNTER},
    [LAST_SUCCESS] = {"rondo.job.last.success",
                      "When the last successful run ended, since 1970; 0 if none has", "seconds",
                      RONDO_GAUGE},
    [BACKEND] = {"rondo.backend", "1 for what the threads sleep in", NULL, RONDO_GAUGE},
    [MEMORY] = {"rondo.memory", "Heap that the library holds, over all runtimes", "bytes",
                RONDO_GAUGE},
    [ALERTS] = {"rondo.alerts", "Alerts that have begun and not ended", NULL, RONDO_GAUGE},
};

bool rondo__meters_add_lock(rondo_snapshot *snapshot, const rondo_job *job)
{
    static const rondo_meter meter = {
        "rondo.job.lock", "What went amiss with a job's lock, by event", NULL, RONDO_COUNTER};
    static const char *const events[] = {"held-elsewhere", "store-error", "lease-lost",
                                         "abandoned-run"};
    const struct rondo__job_history *history = &job->history;
    const uint64_t counts[] = {history->locked_elsewhere, history->lock_errors,
                               history->leases_lost, history->abandoned_runs};
    int error = 0;
    for (size_t i = 0; i < RONDO__COUNT(events) && !error; i++)
        error =
            rondo_snapshot_add(snapshot, &meter, &(struct rondo_tag){"code.function", job->name},
                               &(struct rondo_tag){"event", events[i]}, (double)counts[i]);
    return !error;
}

const rondo_meter *rondo_snapshot_meter(const rondo_snapshot *snapshot, size_t index)
{
    if (!snapshot || index < QUANTITIES)
        return snapshot ? &meters[index] : NULL;
    const struct rondo__added_meter *added = snapshot->added;
    for (; added && index > QUANTITIES; index--)
        added = added->next;
    return added ? added->meter : NULL;
}

static bool added_series(const rondo_snapshot *snapshot, const rondo_meter *meter, size_t index,
                         rondo_series *series)
{
    const struct rondo__added_meter *added = snapshot->added;
    while (added && added->meter != meter)
        added = added->next;
    if (!added || index >= added->count)
        return false;
    *series = added->series[index];
    return true;
}

bool rondo__meter_has_histograms(const rondo_meter *meter)
{
    return meter == &meters[RUN_TIME] || meter == &meters[QUEUE_WAIT];
}

static double seconds(int64_t time)
{
    return (double)time / 1e9;
}

static void tag(rondo_series *series, const char *key, const char *value)
{
    series->tags[series->tag_count++] = (struct rondo_tag){key, value};
}

static double from_histogram(rondo_series *series, const rondo_histogram *histogram)
{
    series->total = histogram->sum / 1e9;
    series->max = seconds(histogram->max);
    series->histogram = histogram;
    return (double)histogram->count;
}

static double by_outcome(rondo_series *series, const rondo_pool_stats *stats, size_t variant)
{
    static const char *const names[] = {"completed", "failed", "discarded", "expired", "cancelled"};
    const uint64_t counts[] = {stats->completed, stats->failed, stats->discarded, stats->expired,
                               stats->cancelled};
    tag(series, "outcome", names[variant]);
    return (double)counts[variant];
}

static double of_pool(enum quantity quantity, const rondo_pool_stats *stats, size_t variant,
                      rondo_series *series)
{
    switch (quantity) {
    case ACTIVE:
        return stats->active;
    case COMPLETED:
        return (double)(stats->completed + stats->failed);
    case QUEUED:
        return (double)stats->queued;
    case REMAINING: /* an unbounded queue shows as the JDK's does */
        return (double)rondo__max(rondo__min(stats->queue_capacity, INT32_MAX) - stats->queued, 0);
    case THREADS:
        return stats->threads;
    case CORE_SIZE:
        return stats->core_size;
    case MAX_SIZE:
        return stats->max_size;
    case RUN_TIME:
        return from_histogram(series, &stats->run_time);
    case QUEUE_WAIT:
        return from_histogram(series, &stats->queue_wait);
    case BY_OUTCOME:
        return by_outcome(series, stats, variant);
    case BY_POLICY:
        tag(series, "policy", rondo_when_full_name(RONDO_CALLER_RUNS + (unsigned)variant));
        return (double)stats->found_full[RONDO_CALLER_RUNS + variant];
    case REJECTED:
        return (double)stats->rejected;
    case DEFERRED:
        return (double)stats->deferred;
    default:
        return seconds(stats->oldest_wait);
    }
}

static double of_job(enum quantity quantity, const rondo_job_summary *job, size_t variant,
                     rondo_series *series)
{
    const struct rondo_job_totals *totals = variant ? &job->failed : &job->completed;
    switch (quantity) {
    case EXECUTIONS:
        tag(series, "outcome", variant ? "ERROR" : "SUCCESS");
        series->total = seconds(totals->time);
        series->max = seconds(totals->longest);
        return (double)totals->count;
    case LATENESS:
        return seconds(job->lateness);
    case MISSED:
        return (double)job->missed;
    default:
        return seconds(job->last_success);
    }
}

static double of_runtime(enum quantity quantity, const rondo_snapshot *snapshot, size_t variant,
                         rondo_series *series)
{
    static const char *const alerts[] = {"queue-filling", "dropping-tasks", "slow-task",
                                         "late-job"};
    switch (quantity) {
    case BACKEND:
        tag(series, "backend", variant ? "epoll" : "io_uring");
        return snapshot->backend == (variant ? RONDO_EPOLL : RONDO_IO_URING);
    case MEMORY:
        return (double)snapshot->memory;
    default:
        tag(series, "kind", alerts[variant]);
        return snapshot->open_alerts[RONDO_QUEUE_FILLING + variant];
    }
}

/* How many series it has for each pool or job, or in all. */
static size_t variants_of(enum quantity quantity)
{
    switch (quantity) {
    case BY_OUTCOME:
        return RONDO_CANCELLED;
    case BY_POLICY:
        return RONDO_DISCARD_OLDEST;
    case ALERTS:
        return RONDO_LATE_JOB;
    case EXECUTIONS:
    case BACKEND:
        return 2;
    default:
        return 1;
    }
}

bool rondo_snapshot_series(const rondo_snapshot *snapshot, const rondo_meter *meter, size_t index,
                           rondo_series *series)
{
    if (!snapshot || !meter || !series)
        return false;
    if ((uintptr_t)meter - (uintptr_t)meters >= sizeof meters)
        return added_series(snapshot, meter, index, series);
    enum quantity quantity = (enum quantity)(meter - meters);
    size_t subject = index / variants_of(quantity);
    size_t variant = index % variants_of(quantity);
    const rondo_pool_summary *pool =
        quantity < EXECUTIONS ? rondo_snapshot_pool(snapshot, subject) : NULL;
    const rondo_job_summary *job =
        quantity >= EXECUTIONS && quantity < BACKEND ? rondo_snapshot_job(snapshot, subject) : NULL;
    *series = (rondo_series){0};
    if (pool) {
        tag(series, "name", pool->name);
        series->value = of_pool(quantity, &pool->stats, variant, series);
    } else if (job) {
        tag(series, "code.function", job->name);
        series->value = of_job(quantity, job, variant, series);
    } else if (quantity >= BACKEND && subject == 0) {
        series->value = of_runtime(quantity, snapshot, variant, series);
    } else {
        return false;
    }
    return true;
}
