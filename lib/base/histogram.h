/* The shared, writable form of a rondo_histogram. */
#ifndef RONDO_BASE_HISTOGRAM_H
#define RONDO_BASE_HISTOGRAM_H

#include <rondo/stats.h>
#include <stdatomic.h>

struct rondo__histogram {
    _Atomic double sum;
    _Atomic int64_t max;
    _Atomic uint64_t buckets[RONDO_HISTOGRAM_BUCKETS];
};

/* Records a sample that stands for `weight` durations. */
void rondo__histogram_add(struct rondo__histogram *histogram, int64_t duration, uint64_t weight);

void rondo__histogram_read(struct rondo__histogram *histogram, rondo_histogram *copy);

#endif
