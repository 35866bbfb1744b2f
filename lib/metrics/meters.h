/* The meters, as the Prometheus text needs them. */
#ifndef RONDO_METRICS_METERS_H
#define RONDO_METRICS_METERS_H

#include <rondo/metrics.h>

/* Whether the series of a timer have histograms. */
bool rondo__meter_has_histograms(const rondo_meter *meter);

#endif
