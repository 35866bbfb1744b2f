/* One timed run each. They start by emptying the tables. */
#ifndef BENCH_CLUSTER_DURABLE_TRIAL_H
#define BENCH_CLUSTER_DURABLE_TRIAL_H

#include "cluster/durable/plain.h"

#include <stddef.h>

#define MOST_THREADS 64

struct trial {
    const char *url;
    const struct plain *plain;
    void **connections; /* MOST_THREADS of the plain loop's */
    int threads;
    int64_t backlog;
    int64_t work;     /* for which a task sleeps */
    int64_t duration; /* after which no more is started */
};

struct outcome {
    double rate; /* a second */
    double cpu;  /* for each task, of the whole machine, so that the server's counts */
};

typedef struct outcome trial_fn(const struct trial *trial);
trial_fn drain_by_rondo, drain_plainly, put_by_rondo, put_plainly;

/* Times from the call of put to the start of its task, one at a time. Returns how many. */
size_t time_starts(const struct trial *trial, bool on_another_node, double *times, size_t most);

#endif
