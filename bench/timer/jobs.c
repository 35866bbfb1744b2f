/* One measurement of many of Rondo's jobs: as they fire each second, or while none is due. */
#include "common/clock.h"
#include "common/flags.h"
#include "common/heap.h"
#include "common/must.h"
#include "common/must_rondo.h"
#include "timer/lateness.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

static const int64_t period = SECOND;
static const int64_t idle_period = 3600 * SECOND;
/* For workers to stop polling and fall asleep. */
static const int64_t settling_time = 100 * MILLISECOND;

struct settings {
    int64_t jobs;
    int64_t duration;
    bool spread;
};

/* Firings count if they are due in this window, which opens once every job is scheduled. */
static _Atomic int64_t window_start = INT64_MAX;
static int64_t window_length;

static rondo_runtime *runtime;

static void schedule(rondo_fn fn, void *arg, int64_t fixed_rate, int64_t initial_delay)
{
    rondo_job_options options = {
        .fn = fn, .arg = arg, .fixed_rate = fixed_rate, .initial_delay = initial_delay};
    must_rondo(rondo_schedule(runtime, NULL, &options));
}

/* The due times are our own, so that a drift in Rondo's would show as lateness. */
static int record_firing(void *arg)
{
    int64_t now = clock_now();
    int64_t *next_due = arg;
    int64_t due = *next_due + (int64_t)rondo_current_run()->missed * period;
    *next_due = due + period;
    int64_t start = window_start;
    if (due >= start && due - start < window_length)
        lateness_record(now - due);
    return 0;
}

static int64_t next_in_phase(int64_t phase, int64_t now)
{
    return phase > now ? phase : phase + ((now - phase) / period + 1) * period;
}

/* Returns the start of the first period in which every job is due. */
static int64_t schedule_all(const struct settings *settings, int64_t *due_times)
{
    int64_t phase = clock_now() + period / 2;
    for (int64_t i = 0; i < settings->jobs; i++) {
        int64_t offset = settings->spread ? i * period / settings->jobs : 0;
        int64_t now = clock_now();
        due_times[i] = next_in_phase(phase + offset, now);
        schedule(record_firing, &due_times[i], period, due_times[i] - now);
    }
    return next_in_phase(phase, clock_now() + settling_time);
}

static void measure_firing(const struct settings *settings)
{
    int64_t periods = (settings->duration + period - 1) / period;
    size_t expected = (size_t)(periods * settings->jobs);
    int64_t *due_times = must_calloc((size_t)settings->jobs, sizeof *due_times);
    window_length = periods * period;
    lateness_reset(expected);

    size_t heap_before = heap_allocated();
    must_rondo(rondo_open(&runtime, NULL));
    int64_t start = schedule_all(settings, due_times);
    window_start = start;
    /* CPU use is taken over whole periods that begin just ahead of a burst. */
    sleep_until(start - MILLISECOND);
    lateness_begin();
    lateness_await(start + window_length - MILLISECOND);
    size_t bytes = heap_allocated() - heap_before;
    must_rondo(rondo_shutdown(runtime, 10 * SECOND));
    free(due_times);

    printf("{\"lost\": %zu, \"bytes_each\": %g, ", expected - lateness_count(),
           (double)bytes / (double)settings->jobs);
    size_t early = lateness_print();
    puts("}");
    if (early > 0)
        errx(EXIT_FAILURE, "%zu runs started early", early);
}

static long context_switches(int who)
{
    struct rusage usage;
    if (getrusage(who, &usage) < 0)
        err(EXIT_FAILURE, "getrusage");
    return usage.ru_nvcsw + usage.ru_nivcsw;
}

/* Reads again if this thread was switched out between the two readings. */
static long other_threads_switches(void)
{
    for (;;) {
        long own = context_switches(RUSAGE_THREAD);
        long all = context_switches(RUSAGE_SELF);
        if (context_switches(RUSAGE_THREAD) == own)
            return all - own;
    }
}

static int count_run(void *unused)
{
    (void)unused;
    lateness_record(0);
    return 0;
}

/* Each job runs once beforehand, so that the threads exist and have had to go back to sleep. */
static void measure_idle(const struct settings *settings)
{
    lateness_reset((size_t)settings->jobs);
    must_rondo(rondo_open(&runtime, NULL));
    for (int64_t i = 0; i < settings->jobs; i++)
        schedule(count_run, NULL, idle_period, 0);
    if (!lateness_await(clock_now()))
        errx(EXIT_FAILURE, "only %zu jobs had their first run", lateness_count());
    sleep_until(clock_now() + settling_time);

    long before = other_threads_switches();
    sleep_until(clock_now() + settings->duration);
    double wake_ups = (double)(other_threads_switches() - before);
    printf("{\"wake_ups_per_s\": %g}\n", wake_ups * SECOND / (double)settings->duration);
}

int main(int argc, char **argv)
{
    const char *measure = "firing";
    const char *variant = "default";
    struct settings settings = {.jobs = 100000, .duration = 3 * SECOND};
    const struct flag flags[] = {
        {"measure", "firing or idle", .text = &measure},
        {"variant", "There is only one", .text = &variant},
        {"jobs", "How many are scheduled", .count = &settings.jobs, .positive = true},
        {"duration", "Firing rounds it up to whole seconds", .duration = &settings.duration,
         .positive = true},
        {"spread", "Firing: evenly over the second, and not all at once", .on = &settings.spread},
        {0},
    };
    flags_parse(argc, argv, "Measures Rondo's scheduled jobs once, and prints JSON.", flags);
    if (strcmp(variant, "default") != 0)
        errx(EXIT_FAILURE, "there is no variant '%s'", variant);

    if (strcmp(measure, "firing") == 0)
        measure_firing(&settings);
    else if (strcmp(measure, "idle") == 0)
        measure_idle(&settings);
    else
        errx(EXIT_FAILURE, "no measurement is called '%s': see --help", measure);
    rondo_close(runtime);
    return EXIT_SUCCESS;
}
