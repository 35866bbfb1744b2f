/* What a native timer contender provides. Each program links the measuring loops with one adapter.
 * A process makes one measurement and exits, so no adapter frees its timers. */
#ifndef BENCH_TIMER_ADAPTER_H
#define BENCH_TIMER_ADAPTER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Its argument is the index of the timer. */
typedef int (*fired_fn)(void *index);

struct timers_setup {
    fired_fn fired;
    size_t count; /* so that timers which their user allocates can lie in one array */
    const char *variant;
};

/* True of those that count in ticks. For the others, an early firing fails the run. */
extern const bool timers_may_be_early;

/* False if the contender has no such variant. The calls below all come from the same thread. */
bool timers_start(const struct timers_setup *setup);

void *timers_create(size_t index);

/* The timer is not pending. */
void timers_arm(void *timer, int64_t delay);

/* The timer is pending. Optional for a floor. */
void timers_cancel(void *timer) __attribute__((weak));

/* Only for those without a thread of their own: fires timers until none is pending. */
void timers_run_loop(void) __attribute__((weak));

static inline bool wants_variant(const struct timers_setup *setup, const char *name)
{
    return strcmp(setup->variant, name) == 0;
}

#ifdef __cplusplus
}
#endif

#endif
