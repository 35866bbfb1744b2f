/* The two measurements. Each prints a table. */
#ifndef BENCH_OPS_MEASURE_H
#define BENCH_OPS_MEASURE_H

#include "ops/service.h"

/* The time of a scrape at that size, and at fractions and multiples of it. */
void measure_time(struct size size, size_t repeats);

struct trial {
    struct size size; /* of the runtime around the flooded pool */
    int64_t workers;
    int64_t task_time;
    int64_t period; /* from one scrape to the next */
    int64_t rounds;
};

/* The share of its throughput that scrapes cost a flooded pool. */
void measure_cost(const struct trial *trial);

#endif
