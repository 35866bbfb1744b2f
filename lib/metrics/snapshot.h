/* What a snapshot holds. */
#ifndef RONDO_METRICS_SNAPSHOT_H
#define RONDO_METRICS_SNAPSHOT_H

#include "metrics/monitor.h"

#include <rondo/metrics.h>

/* A meter that only some runtimes have, with its series. */
struct rondo__added_meter {
    const rondo_meter *meter;
    size_t count;
    size_t capacity;
    rondo_series *series;
    struct rondo__added_meter *next;
};

struct rondo_snapshot {
    rondo_backend backend;
    size_t memory;
    int open_alerts[RONDO__ALERT_KINDS];

    size_t pool_count;
    size_t pool_capacity;
    rondo_pool_summary *pools;
    size_t job_count;
    size_t job_capacity;
    rondo_job_summary *jobs;
    struct rondo__added_meter *added;
    struct rondo__scraps *scraps; /* what the summaries point to */
};

int rondo__snapshot_take(struct rondo__monitor *monitor, rondo_snapshot **snapshot);

#endif
