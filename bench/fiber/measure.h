/* Each measurement runs as a task of the pool, and prints its figures as one JSON object. */
#ifndef BENCH_FIBER_MEASURE_H
#define BENCH_FIBER_MEASURE_H

#include "common/must_rondo.h"

#include <stdatomic.h>

struct settings {
    rondo_pool *pool;
    int64_t tasks; /* or connections */
    int64_t duration;
};

void measure_sleepers(const struct settings *settings);
void measure_start(const struct settings *settings);
void measure_start_and_yield(const struct settings *settings);
void measure_yield(const struct settings *settings);
void measure_hand_over(const struct settings *settings);
void measure_echo(const struct settings *settings);

/* Runs `count` tasks, each given its index, and waits for them all, as Go's WaitGroup does. */
void run_group(rondo_pool *pool, int64_t count, void (*task)(int64_t index));

#endif
