/* The arithmetic of `rondo size`; docs/sizing.md explains it. Times are nanoseconds. */
#ifndef TOOLS_RONDO_SIZING_H
#define TOOLS_RONDO_SIZING_H

#include <stdint.h>

/* The share of their time that threads or cores may be busy, and still have some to spare. */
#define COMFORTABLE_USE 0.8
/* The share of tasks that may find the core threads busy and the queue full. */
#define TOLERABLE_OVERFLOW 0.001

struct load {
    double rate; /* tasks a second */
    int64_t compute;
    int64_t wait;
    int64_t delay; /* the longest from a submit to the end of its task */
    int cores;
};

struct sizes {
    int core;
    int max;
    int64_t queue;
    double overflow; /* the estimated share of tasks that find no room at the core size */
};

/* By Little's law. */
double busy_threads(const struct load *load);
double busy_cores(const struct load *load);

/* As many as keep every core busy. Infinite for tasks that only wait. */
double useful_threads(const struct load *load);

/* Tasks a second. */
double drain_rate(const struct load *load, int threads);

/* The cores and RONDO_MAX_THREADS must be enough for the load, and a task shorter than the delay.
 */
struct sizes suggest_sizes(const struct load *load);

#endif
