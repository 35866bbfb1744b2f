/* Quantiles of samples, and the median and spread of repeats. */
#ifndef BENCH_SUMMARY_H
#define BENCH_SUMMARY_H

#include <stddef.h>

struct summary {
    double median;
    double min;
    double max;
};

void sort_samples(double *samples, size_t count);

/* Interpolates between the two nearest of the sorted samples. NaN if there are none. */
double quantile(const double *sorted, size_t count, double share);

/* Sorts the samples. All NaN if there are none. */
struct summary summarize(double *samples, size_t count);

#endif
