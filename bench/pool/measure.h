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
    int64_t burst;
    int64_t blocking;
    int64_t task;
    int64_t pools;
    bool pinned;
};

void measure_throughput(const struct settings *settings);
void measure_latency(const struct settings *settings);
void measure_memory(const struct settings *settings);
void measure_work(const struct settings *settings);
void measure_tree(const struct settings *settings);
void measure_chain(const struct settings *settings);

/* Exits if the contender cannot be set up so. */
void start_contender(const struct settings *settings, task_fn task);

static inline uint64_t caller_ran(void)
{
    return pool_caller_ran ? pool_caller_ran() : 0;
}

/* Ends the JSON object, with the share of the tasks that their submitters ran. */
void print_callers_share(uint64_t by_callers, uint64_t tasks);

/* A task's argument is a number, so that no measurement adds a cache miss of its own. */
static inline void submit_number(uint64_t number)
{
    pool_submit((void *)(uintptr_t)number);
}

#endif
