/* The measurements. Each starts the pool, runs, and prints its figures as one JSON object. */
#ifndef BENCH_POOL_MEASURE_H
#define BENCH_POOL_MEASURE_H

#include "pool/adapter.h"

struct settings {
    const char *variant;
    int64_t submitters;
    int64_t workers;
    int64_t capacity;
    int64_t duration;
    int64_t gap;
    bool pinned;
};

void measure_throughput(const struct settings *settings);
void measure_latency(const struct settings *settings);
void measure_memory(const struct settings *settings);

/* Exits if the contender cannot be set up so. */
void start_contender(const struct settings *settings, task_fn task);

/* A task's argument is a number, so that no measurement adds a cache miss of its own. */
static inline void submit_number(uint64_t number)
{
    pool_submit((void *)(uintptr_t)number);
}

#endif
