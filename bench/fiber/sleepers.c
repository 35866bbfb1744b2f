/* Many tasks that each sleep once: first on new stacks, and then on the same ones again. */
#include "common/clock.h"
#include "fiber/measure.h"

#include <stdio.h>
#include <string.h>

#define NAP (800 * MILLISECOND)

struct cost {
    double wall;
    double cpu;
};

static double status_bytes(const char *key)
{
    FILE *status = fopen("/proc/self/status", "re");
    if (!status)
        err(EXIT_FAILURE, "/proc/self/status");
    char line[256];
    double bytes = 0;
    while (fgets(line, sizeof line, status))
        if (strncmp(line, key, strlen(key)) == 0)
            bytes = 1024 * strtod(line + strlen(key), NULL);
    fclose(status);
    return bytes;
}

static void nap(int64_t index)
{
    (void)index;
    must_rondo(rondo_sleep(NAP));
}

static struct cost run_sleepers(const struct settings *settings)
{
    int64_t cpu_start = clock_read(CLOCK_PROCESS_CPUTIME_ID);
    int64_t start = clock_now();
    run_group(settings->pool, settings->tasks, nap);
    return (struct cost){(double)(clock_now() - start),
                         (double)(clock_read(CLOCK_PROCESS_CPUTIME_ID) - cpu_start)};
}

void measure_sleepers(const struct settings *settings)
{
    double resident = status_bytes("VmRSS:");
    double tables = status_bytes("VmPTE:");
    struct cost cold = run_sleepers(settings);
    resident = status_bytes("VmHWM:") - resident;
    tables = status_bytes("VmPTE:") - tables;
    struct cost warm = run_sleepers(settings);
    printf("{\"cold_ns\": %g, \"cold_cpu_ns\": %g, \"warm_ns\": %g, \"warm_cpu_ns\": %g, "
           "\"resident_bytes\": %g, \"page_table_bytes\": %g}\n",
           cold.wall, cold.cpu, warm.wall, warm.cpu, resident / (double)settings->tasks,
           tables / (double)settings->tasks);
}
