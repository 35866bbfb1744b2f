/* Which CPUs a thread may use, and how many of them it can keep busy. */
#ifndef RONDO_BASE_CPUS_H
#define RONDO_BASE_CPUS_H

#include <sched.h>
#include <stdbool.h>

/* Room for the kernel's largest NR_CPUS, 8,192. */
struct rondo__cpus {
    cpu_set_t set[8];
};

/* Counters that many threads write are spread over this many cache lines. */
#define RONDO__STRIPES 16

static inline unsigned rondo__stripe(void)
{
    return (unsigned)sched_getcpu() % RONDO__STRIPES;
}

/* Reads a list such as "0-3,8". False if it is not one. */
bool rondo__cpus_parse(struct rondo__cpus *cpus, const char *list);

void rondo__cpus_of_this_thread(struct rondo__cpus *cpus);

/* Their number, or the cgroup's quota rounded up if that is less; at least 1. `root` is put before
 * /proc and /sys, and is "" except in tests. */
int rondo__cpus_usable(const struct rondo__cpus *cpus, const char *root);

/* Moves this thread to another of its CPUs, and leaves its affinity as it was. False if it has no
 * other. */
bool rondo__cpus_step_aside(void);

#endif
