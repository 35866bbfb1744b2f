/* The time for each future, and the CPU that all threads use meanwhile. */
#include "common/clock.h"
#include "future/adapter.h"
#include "future/measure.h"

#include <stdio.h>

static uint64_t caller_ran(void)
{
    return futures_caller_ran ? futures_caller_ran() : 0;
}

void measure(const struct settings *settings)
{
    uint64_t by_caller = caller_ran();
    int64_t cpu_start = clock_read(CLOCK_PROCESS_CPUTIME_ID);
    int64_t start = clock_now();
    double futures = (double)run_round(settings, settings->duration);
    double elapsed = (double)(clock_now() - start);
    double cpu_time = (double)(clock_read(CLOCK_PROCESS_CPUTIME_ID) - cpu_start);

    printf("{\"each_ns\": %g, \"cpu_percent\": %g", elapsed / futures, 100 * cpu_time / elapsed);
    if (futures_caller_ran)
        printf(", \"caller_ran_percent\": %g", 100 * (double)(caller_ran() - by_caller) / futures);
    puts("}");
}
