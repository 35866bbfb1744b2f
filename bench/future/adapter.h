/* What a native futures contender provides. Each program links the measuring loops with one
 * adapter. A process makes one measurement and exits, so no adapter takes its pool down. */
#ifndef BENCH_FUTURE_ADAPTER_H
#define BENCH_FUTURE_ADAPTER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Returns the result of its future, which is never negative. */
typedef int (*answer_fn)(void *arg);

struct futures_setup {
    answer_fn task;
    int workers;
    size_t count; /* of the futures in a fan-out, so that their array is made beforehand */
    const char *variant;
};

/* False if the contender has no such variant. The calls below all come from the same thread. */
bool futures_start(const struct futures_setup *setup);

/* Starts task(arg) on the pool, waits for it, and releases the future. Returns its result. */
int futures_call(void *arg);

/* A fan-out launches each index in order, joins them all, and then takes each in order. */
void futures_launch(size_t index, void *arg);
void futures_join(void);

/* Returns the result, and releases the future. */
int futures_take(size_t index);

/* Optional: how many tasks the calling thread has run so far. */
uint64_t futures_caller_ran(void) __attribute__((weak));

#ifdef __cplusplus
}
#endif

#endif
