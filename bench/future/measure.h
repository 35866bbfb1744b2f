/* A program links either timing.c or allocations.c, since counting slows the allocator down. */
#ifndef BENCH_FUTURE_MEASURE_H
#define BENCH_FUTURE_MEASURE_H

#include "future/rounds.h"

/* Runs a round on a contender that is warm, and prints its figures as one JSON object. */
void measure(const struct settings *settings);

#endif
