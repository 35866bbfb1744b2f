/* The measurements of `tools/bench locks`. Each prints a table. */
#ifndef BENCH_CLUSTER_MEASURE_H
#define BENCH_CLUSTER_MEASURE_H

#include "cluster/client.h"

#include <stddef.h>

void measure_pairs(const struct client *client, const char *url, int64_t pairs, size_t repeats);
void measure_bursts(const char *url, int64_t jobs, size_t bursts);

#endif
