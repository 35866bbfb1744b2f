/* Among many pending timers: the heap that each takes, and the time to cancel and arm one. */
#include "common/clock.h"
#include "common/heap.h"
#include "common/must.h"
#include "timer/measure.h"
#include "timer/random.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    BATCH = 256
};

static const int64_t shortest_delay = 600 * SECOND;
static const int64_t longest_delay = 3600 * SECOND;
/* For a contender's own thread to finish what the calls left to it. */
static const int64_t settling_time = 20 * MILLISECOND;

static void **timers;
static uint64_t random_state;

struct pair_cost {
    double elapsed;
    double cpu_time;
};

static int refuse_firing(void *index)
{
    errx(EXIT_FAILURE, "timer %zu fired, though none was due", (size_t)index);
}

static int64_t random_delay(void)
{
    return shortest_delay + random_below(&random_state, longest_delay - shortest_delay);
}

static void settle(void)
{
    sleep_until(clock_now() + settling_time);
}

/* Returns the heap's growth. */
static size_t arm_all(const struct settings *settings)
{
    size_t count = (size_t)settings->pending;
    timers = must_calloc(count, sizeof *timers);
    size_t before = heap_allocated();
    create_timers(settings, refuse_firing, timers, count);
    for (size_t i = 0; i < count; i++)
        timers_arm(timers[i], random_delay());
    settle();
    return heap_allocated() - before;
}

/* The handles are fetched first, so that the misses in our own table overlap and cost little. */
static void rearm_batch(int64_t choices)
{
    void *picked[BATCH];
    for (int i = 0; i < BATCH; i++)
        picked[i] = timers[random_below(&random_state, choices)];
    for (int i = 0; i < BATCH; i++) {
        timers_cancel(picked[i]);
        timers_arm(picked[i], random_delay());
    }
}

/* The CPU time is that of all threads, so work that is handed to another one still shows. */
static struct pair_cost run_round(int64_t choices, int64_t duration)
{
    double pairs = 0;
    int64_t cpu_start = clock_read(CLOCK_PROCESS_CPUTIME_ID);
    int64_t start = clock_now();
    int64_t elapsed;
    do {
        rearm_batch(choices);
        pairs += BATCH;
        elapsed = clock_now() - start;
    } while (elapsed < duration);
    settle();
    int64_t cpu_time = clock_read(CLOCK_PROCESS_CPUTIME_ID) - cpu_start;
    return (struct pair_cost){(double)elapsed / pairs, (double)cpu_time / pairs};
}

static bool is_picked(const struct settings *settings, const char *pick)
{
    return !settings->pick || strcmp(settings->pick, pick) == 0;
}

static void measure_pick(const struct settings *settings, const char *pick, int64_t choices)
{
    if (!is_picked(settings, pick))
        return;
    run_round(choices, settings->duration / 8);
    struct pair_cost cost = run_round(choices, settings->duration);
    printf(", \"%s_ns\": %g, \"%s_cpu_ns\": %g", pick, cost.elapsed, pick, cost.cpu_time);
}

void measure_rearm(const struct settings *settings)
{
    if (!timers_cancel)
        errx(EXIT_FAILURE, "this contender cannot cancel a timer");
    if (!is_picked(settings, "hot") && !is_picked(settings, "random"))
        errx(EXIT_FAILURE, "--pick takes hot or random, not '%s'", settings->pick);

    printf("{\"bytes_each\": %g", (double)arm_all(settings) / (double)settings->pending);
    measure_pick(settings, "hot", 1);
    measure_pick(settings, "random", settings->pending);
    puts("}");
}
