/* Proof that every task ran once. Each thread counts on a cache line of its own, since one shared
 * counter would be slower than the pools under test. */
#ifndef BENCH_POOL_TALLY_H
#define BENCH_POOL_TALLY_H

#include <stdint.h>

/* With the sum of the arguments, a task that ran twice cannot stand in for one that was lost. */
struct tally {
    uint64_t tasks;
    uint64_t sum;
};

static inline void tally_add(struct tally *tally, uint64_t tasks, uint64_t sum)
{
    tally->tasks += tasks;
    tally->sum += sum;
}

/* The empty task: it counts itself, and nothing else. */
int tally_task(void *arg);

/* What has run since the last tally_await(). */
struct tally tally_read(void);

/* Waits for the tasks submitted since the last call. Exits unless exactly those run. */
void tally_await(struct tally submitted);

#endif
