/* One measurement of Rondo's virtual threads. */
#include "common/clock.h"
#include "common/cpu.h"
#include "common/flags.h"
#include "fiber/measure.h"

#include <stdio.h>
#include <string.h>

enum {
    MOST_TASKS = 1000000,
    MOST_WORKERS = 1024
};

static const struct measurement {
    const char *name;
    void (*run)(const struct settings *settings);
} measurements[] = {
    {"sleepers", measure_sleepers},
    {"start", measure_start},
    {"start-and-yield", measure_start_and_yield},
    {"yield", measure_yield},
    {"hand-over", measure_hand_over},
    {"echo", measure_echo},
};

static const struct measurement *chosen;

static const struct measurement *find_measurement(const char *name)
{
    for (size_t i = 0; i < sizeof measurements / sizeof *measurements; i++)
        if (strcmp(measurements[i].name, name) == 0)
            return &measurements[i];
    errx(EXIT_FAILURE, "there is no measurement '%s'", name);
}

static int measure(void *settings)
{
    chosen->run(settings);
    return 0;
}

/* A full pool fails the run, so no task is ever run by its submitter. */
static void measure_in_pool(struct settings *settings, int workers)
{
    rondo_runtime *runtime;
    rondo_pool_options options = {.name = "race",
                                  .virtual_threads = true,
                                  .core_size = workers,
                                  .max_size = 2 * (int)settings->tasks + MOST_WORKERS,
                                  .when_full = RONDO_REJECT};
    rondo_future *done;
    must_rondo(rondo_open(&runtime, NULL));
    must_rondo(rondo_pool_create(runtime, &settings->pool, &options));
    must_rondo(rondo_async(settings->pool, &done, measure, settings));
    must_rondo(rondo_future_wait(done, RONDO_FOREVER, NULL));
    rondo_future_release(done);
    rondo_close(runtime);
}

int main(int argc, char **argv)
{
    struct settings settings = {.tasks = 1000, .duration = SECOND};
    const char *name = "start";
    const char *variant = "default";
    int64_t workers = cpu_count();
    const struct flag flags[] = {
        {"measure", "sleepers, start, start-and-yield, yield, hand-over or echo", .text = &name},
        {"tasks", "At once; for echo, connections", .count = &settings.tasks, .positive = true},
        {"variant", "There is only one", .text = &variant},
        {"workers", "Threads in the pool", .count = &workers, .positive = true},
        {"duration", "Without the warm-up", .duration = &settings.duration, .positive = true},
        {0},
    };
    flags_parse(argc, argv, "Measures Rondo's virtual threads once, and prints JSON.", flags);
    if (workers > MOST_WORKERS || settings.tasks > MOST_TASKS)
        errx(EXIT_FAILURE, "--workers goes up to %d, and --tasks to %d", MOST_WORKERS, MOST_TASKS);
    if (strcmp(variant, "default") != 0)
        errx(EXIT_FAILURE, "there is no variant '%s'", variant);
    chosen = find_measurement(name);
    measure_in_pool(&settings, (int)workers);
    return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
