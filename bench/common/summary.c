#include "common/summary.h"

#include <math.h>
#include <stdlib.h>

static int compare_samples(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

void sort_samples(double *samples, size_t count)
{
    if (count > 1)
        qsort(samples, count, sizeof *samples, compare_samples);
}

double quantile(const double *sorted, size_t count, double share)
{
    if (count == 0)
        return NAN;
    double rank = share * (double)(count - 1);
    double below = sorted[(size_t)floor(rank)];
    double above = sorted[(size_t)ceil(rank)];
    return below + (above - below) * (rank - floor(rank));
}

struct summary summarize(double *samples, size_t count)
{
    sort_samples(samples, count);
    return (struct summary){.median = quantile(samples, count, 0.5),
                            .min = quantile(samples, count, 0),
                            .max = quantile(samples, count, 1)};
}
