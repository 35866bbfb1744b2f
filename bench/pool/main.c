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

/* Submitters read it at every task, so nothing that changes may share its line. */
_Alignas(CACHE_LINE) void *current_pool;

static const struct measurement {
    const char *name;
    void (*run)(const struct settings *settings);
} measurements[] = {
    {"throughput", measure_throughput},
    {"latency", measure_latency},
    {"memory", measure_memory},
    {"work", measure_work},
    {"tree", measure_tree},
    {"chain", measure_chain},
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

void print_callers_share(uint64_t by_callers, uint64_t tasks)
{
    if (by_callers > 0)
        printf(", \"caller_ran_percent\": %g", 100.0 * (double)by_callers / (double)tasks);
    puts("}");
}

int main(int argc, char **argv)
{
    const char *measure = "throughput";
    struct settings settings = {.variant = "default",
                                .submitters = 1,
                                .workers = cpu_count(),
                                .duration = SECOND,
                                .gap = 5 * MICROSECOND,
                                .burst = 1,
                                .task = MICROSECOND,
                                .pools = 1};
    bool one_cpu = false;
    const struct flag flags[] = {
        {"measure", "throughput, latency, memory, work, tree or chain", .text = &measure},
        {"variant", "One of the contender's set-ups", .text = &settings.variant},
        {"workers", "Threads in the pool", .count = &settings.workers, .positive = true},
        {"capacity", "Of the queue (default: the contender's)", .count = &settings.capacity},
        {"duration", "Without the warm-up", .duration = &settings.duration, .positive = true},
        {"submitters", "Throughput: threads that submit", .count = &settings.submitters,
         .positive = true},
        {"gap", "Latency: time between tasks", .duration = &settings.gap, .positive = true},
        {"pinned", "Latency: give the submitter a CPU of its own", .on = &settings.pinned},
        {"burst", "Latency: tasks sent at a time", .count = &settings.burst, .positive = true},
        {"blocking", "Latency: one task in 16 then sleeps this long",
         .duration = &settings.blocking},
        {"task", "Work: the CPU time of each", .duration = &settings.task, .positive = true},
        {"pools", "Work: how many take turns", .count = &settings.pools, .positive = true},
        {"one-cpu", "Confine the whole process to one CPU", .on = &one_cpu},
        {0},
    };
    flags_parse(argc, argv, "Measures one thread pool once, and prints JSON.", flags);
    if (settings.submitters > MOST_THREADS || settings.workers > MOST_THREADS)
        errx(EXIT_FAILURE, "--submitters and --workers go up to %d", MOST_THREADS);

    if (one_cpu)
        pin_to_cpus(0, 1);
    find_measurement(measure)->run(&settings);

    /* The workers are still alive, so the peers' static destructors must not run. */
    _Exit(fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
}
