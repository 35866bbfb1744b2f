/* Looks over the pools and jobs, on the keeper, for what deserves an alert.
 *
 * An idle runtime must not wake, so the monitor dozes whenever nothing has happened since its last
 * look. The next task that is timed rouses it, and as it dozes off it has every pool time its next.
 */
#ifndef RONDO_METRICS_MONITOR_H
#define RONDO_METRICS_MONITOR_H

#include "schedule/scheduler.h"

#include <rondo/alert.h>

#define RONDO__ALERT_KINDS (RONDO_LATE_JOB + 1)

struct rondo__monitor {
    struct rondo__host *host;
    struct rondo__scheduler *scheduler;
    atomic_int open_alerts[RONDO__ALERT_KINDS];

    /* The keeper's own. */
    struct rondo__errand look;
    uint64_t ended_before;
    int64_t next_job_scan;
    struct rondo__errand log_lines;
    int64_t log_interval;
};

/* Once the keeper runs. */
void rondo__monitor_start(struct rondo__monitor *monitor, struct rondo__host *host,
                          struct rondo__scheduler *scheduler, const rondo_options *options);

#endif
