/* The measurements. Each starts the contender, runs, and prints its figures as one JSON object. */
#ifndef BENCH_TIMER_MEASURE_H
#define BENCH_TIMER_MEASURE_H

#include "timer/adapter.h"

struct settings {
    const char *variant;
    const char *pick;
    int64_t pending;
    int64_t duration;
    int64_t gap;
};

void measure_rearm(const struct settings *settings);
void measure_one_shots(const struct settings *settings);

/* Fills `timers` with ones that are not armed. Exits if the contender cannot be set up so. */
void create_timers(const struct settings *settings, fired_fn fired, void **timers, size_t count);

#endif
