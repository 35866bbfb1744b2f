/* What a native contender provides. Each program links the measuring loops with one adapter.
 * A process makes one measurement and exits, so no adapter takes its pool down. */
#ifndef BENCH_POOL_ADAPTER_H
#define BENCH_POOL_ADAPTER_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef int (*task_fn)(void *arg);

struct pool_setup {
    /* Named once and not at each submit, since GLib would otherwise need a record a task. */
    task_fn task;
    int workers;
    int64_t capacity; /* 0: the contender's default, which may be unbounded */
    const char *variant;
};

/* For the adapters that can have several pools: pool_start() makes another and sets this, and
 * pool_submit() sends to it. */
extern void *current_pool;

/* False if the contender has no such variant, or cannot bound its queue. */
bool pool_start(const struct pool_setup *setup);

/* Has task(arg) run exactly once. Called from many threads; `arg` is never NULL. */
void pool_submit(void *arg);

/* Optional: how many tasks their submitters have run so far. */
uint64_t pool_caller_ran(void) __attribute__((weak));

static inline bool variant_is(const struct pool_setup *setup, const char *name)
{
    return strcmp(setup->variant, name) == 0;
}

static inline bool asks_for_defaults(const struct pool_setup *setup)
{
    return variant_is(setup, "default") && setup->capacity == 0;
}

#ifdef __cplusplus
}
#endif

#endif
