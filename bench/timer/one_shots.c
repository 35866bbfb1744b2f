/* The time from when a one-shot timer is due to the first instruction of its function. */
#include "common/clock.h"
#include "common/must.h"
#include "timer/lateness.h"
#include "timer/measure.h"
#include "timer/random.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>

/* Keeps the first firing clear of the arming. */
static const int64_t lead = 5 * MILLISECOND;

static void **timers;
static int64_t *due_times;

static int record_firing(void *index)
{
    int64_t now = clock_now();
    lateness_record(now - due_times[(size_t)index]);
    return 0;
}

/* Our clock is read before the contender's, so no firing seems early that is not. */
static int64_t arm_in_a_row(size_t count, int64_t gap)
{
    uint64_t random_state = 0;
    int64_t due = clock_now() + lead;
    for (size_t i = 0; i < count; i++) {
        int64_t now = clock_now();
        due = (due > now ? due : now) + gap + random_below(&random_state, gap);
        due_times[i] = due;
        timers_arm(timers[i], due - now);
    }
    return due;
}

static void run_round(size_t count, int64_t gap)
{
    lateness_reset(count);
    int64_t last_due = arm_in_a_row(count, gap);
    lateness_begin();
    if (timers_run_loop)
        timers_run_loop();
    if (!lateness_await(last_due))
        errx(EXIT_FAILURE, "only %zu of %zu timers fired", lateness_count(), count);
}

void measure_one_shots(const struct settings *settings)
{
    int64_t mean_gap = settings->gap + settings->gap / 2;
    size_t count = (size_t)(settings->duration / mean_gap) + 1;
    timers = must_calloc(count, sizeof *timers);
    due_times = must_calloc(count, sizeof *due_times);
    create_timers(settings, record_firing, timers, count);

    run_round(count / 8 + 1, settings->gap);
    run_round(count, settings->gap);

    putchar('{');
    size_t early = lateness_print();
    puts("}");
    if (early > 0 && !timers_may_be_early)
        errx(EXIT_FAILURE, "%zu of %zu timers fired early", early, count);
}
