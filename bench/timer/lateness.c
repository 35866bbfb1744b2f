#include "timer/lateness.h"

#include "common/clock.h"
#include "common/must.h"
#include "common/summary.h"

#include <err.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

static const int64_t patience = 2 * SECOND;
static const int64_t poll_interval = 5 * MILLISECOND;

static double *samples;
static size_t room;
static atomic_size_t claimed;
static atomic_size_t recorded;

static int64_t began;
static int64_t cpu_time_before;
static double cpu_percent;

void lateness_reset(size_t capacity)
{
    free(samples);
    samples = must_calloc(capacity, sizeof *samples);
    room = capacity;
    claimed = 0;
    recorded = 0;
}

void lateness_record(int64_t lateness)
{
    size_t index = claimed++;
    if (index >= room)
        errx(EXIT_FAILURE, "there were more firings than were due");
    samples[index] = (double)lateness;
    recorded++;
}

size_t lateness_count(void)
{
    return recorded;
}

void lateness_begin(void)
{
    began = clock_now();
    cpu_time_before = clock_read(CLOCK_PROCESS_CPUTIME_ID);
}

bool lateness_await(int64_t last_due)
{
    sleep_until(last_due);
    while (recorded < room && clock_now() < last_due + patience)
        sleep_until(clock_now() + poll_interval);
    int64_t cpu_time = clock_read(CLOCK_PROCESS_CPUTIME_ID) - cpu_time_before;
    cpu_percent = 100.0 * (double)cpu_time / (double)(clock_now() - began);
    return recorded == room;
}

size_t lateness_print(void)
{
    size_t count = recorded;
    if (count == 0)
        errx(EXIT_FAILURE, "nothing fired");
    sort_samples(samples, count);
    size_t early = 0;
    while (early < count && samples[early] < 0)
        early++;
    printf("\"p50_ns\": %g, \"p99_ns\": %g, \"cpu_percent\": %g, \"early_percent\": %g",
           quantile(samples, count, 0.5), quantile(samples, count, 0.99), cpu_percent,
           100.0 * (double)early / (double)count);
    return early;
}
