/* The meters, as the Prometheus text needs them. */
#ifndef RONDO_METRICS_METERS_H
#define RONDO_METRICS_METERS_H

#include <rondo/metrics.h>

/* Whether the series of a timer have histograms. */
bool rondo__meter_has_histograms(const rondo_meter *meter);

/* Under the lock of a job that has a cluster lock. False for want of memory. */
bool rondo__meters_add_lock(rondo_snapshot *snapshot, const rondo_job *job);

#endif
