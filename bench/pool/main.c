/* One measurement of one native contender. */
#include "common/clock.h"
#include "common/cpu.h"
#include "common/flags.h"
#include "pool/measure.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MOST_THREADS = 1024
};

static const struct measurement {
    const char *name;
    void (*run)(const struct settings *settings);
} measurements[] = {
    {"throughput", measure_throughput},
    {"latency", measure_latency},
    {"memory", measure_memory},
};

static const struct measurement *find_measurement(const char *name)
{
    for (size_t i = 0; i < sizeof measurements / sizeof *measurements; i++)
        if (strcmp(measurements[i].name, name) == 0)
            return &measurements[i];
    errx(EXIT_FAILURE, "no measurement is called '%s': see --help", name);
}

void start_contender(const struct settings *settings, task_fn task)
{
    struct pool_setup setup = {.task = task,
                               .workers = (int)settings->workers,
                               .capacity = settings->capacity,
                               .variant = settings->variant};
    if (!pool_start(&setup))
        errx(EXIT_FAILURE, "this contender has no variant '%s'%s", setup.variant,
             setup.capacity ? " with that capacity" : "");
}

int main(int argc, char **argv)
{
    const char *measure = "throughput";
    struct settings settings = {.variant = "default",
                                .submitters = 1,
                                .workers = cpu_count(),
                                .duration = SECOND,
                                .gap = 5 * MICROSECOND};
    const struct flag flags[] = {
        {"measure", "throughput, latency or memory", .text = &measure},
        {"variant", "One of the contender's set-ups", .text = &settings.variant},
        {"workers", "Threads in the pool", .count = &settings.workers, .positive = true},
        {"capacity", "Of the queue (default: the contender's)", .count = &settings.capacity},
        {"duration", "Without the warm-up", .duration = &settings.duration, .positive = true},
        {"submitters", "Throughput: threads that submit", .count = &settings.submitters,
         .positive = true},
        {"gap", "Latency: time between tasks", .duration = &settings.gap, .positive = true},
        {"pinned", "Latency: give the submitter a CPU of its own", .on = &settings.pinned},
        {0},
    };
    flags_parse(argc, argv, "Measures one thread pool once, and prints JSON.", flags);
    if (settings.submitters > MOST_THREADS || settings.workers > MOST_THREADS)
        errx(EXIT_FAILURE, "--submitters and --workers go up to %d", MOST_THREADS);

    find_measurement(measure)->run(&settings);

    /* The workers are still alive, so the peers' static destructors must not run. */
    _Exit(fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
}
