/* A snapshot of a whole runtime: as plain structs, as meters under Micrometer's names, and as
 * Prometheus text. Taking one waits for no pool. */
#ifndef RONDO_METRICS_H
#define RONDO_METRICS_H

#include <rondo/base.h>
#include <rondo/job.h>
#include <rondo/stats.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

/* It never changes, owns all that it points to, and may outlive its runtime. */
typedef struct rondo_snapshot rondo_snapshot;

RONDO_API int rondo_snapshot_take(rondo_runtime *rt, rondo_snapshot **snapshot);
RONDO_API void rondo_snapshot_free(rondo_snapshot *snapshot); /* NULL is allowed */

typedef struct rondo_pool_summary {
    const char *name;
    rondo_pool_stats stats;
} rondo_pool_summary;

typedef struct rondo_job_summary {
    const char *name;
    const char *pool;
    /* Its trigger. With none of the three, it is a custom one. */
    const char *cron;
    int64_t fixed_rate;
    int64_t fixed_delay;
    const char *zone; /* "" for the system's, and without a cron */
    int64_t initial_delay;

    /* As in rondo_job_status. */
    int64_t next_due;
    int64_t last_success;
    bool running;
    bool paused;
    uint64_t missed;
    struct rondo_job_totals {
        uint64_t count;
        int64_t time;
        int64_t longest;
    } completed, failed;

    int64_t lateness;          /* of the run that is overdue, or else of the last one's start */
    const rondo_job_run *last; /* NULL until a run has ended */
} rondo_job_summary;

/* In order of creation; NULL past the last. Cancelled jobs are left out. */
RONDO_API const rondo_pool_summary *rondo_snapshot_pool(const rondo_snapshot *snapshot,
                                                        size_t index);
RONDO_API const rondo_job_summary *rondo_snapshot_job(const rondo_snapshot *snapshot, size_t index);

typedef enum rondo_meter_kind {
    RONDO_GAUGE = 1,
    RONDO_COUNTER,
    RONDO_TIMER,
} rondo_meter_kind;

typedef struct rondo_meter {
    const char *name; /* "executor.queued" */
    const char *description;
    const char *unit; /* "seconds", "tasks", "threads" or "bytes"; or NULL */
    rondo_meter_kind kind;
} rondo_meter;

typedef struct rondo_series {
    size_t tag_count;
    struct rondo_tag {
        const char *key;
        const char *value;
    } tags[4];
    double value;                     /* of a gauge or a counter; a timer's count */
    double total;                     /* a timer's, in seconds */
    double max;                       /* a timer's longest since the runtime was opened */
    const rondo_histogram *histogram; /* of some timers; else NULL */
} rondo_series;

/* NULL past the last. */
RONDO_API const rondo_meter *rondo_snapshot_meter(const rondo_snapshot *snapshot, size_t index);

/* One series of a meter; false past the last. */
RONDO_API bool rondo_snapshot_series(const rondo_snapshot *snapshot, const rondo_meter *meter,
                                     size_t index, rondo_series *series);

#define RONDO_PROMETHEUS_CONTENT_TYPE "text/plain; version=0.0.4; charset=utf-8"

/* Writes every series in Prometheus's text format. For a string, use open_memstream(). -EIO if the
 * stream is in error afterwards. */
RONDO_API int rondo_snapshot_print(const rondo_snapshot *snapshot, FILE *stream);

#ifdef __cplusplus
}
#endif

#endif
