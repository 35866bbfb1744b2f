/* Heap allocations for each future, on all threads. */
#include "common/heap.h"
#include "future/measure.h"

#include <jemalloc/jemalloc.h>
#include <stdio.h>

/* heap_requests() needs it. */
__attribute__((visibility("default"))) const char *malloc_conf = "tcache:false";

void measure(const struct settings *settings)
{
    uint64_t before = heap_requests();
    uint64_t futures = run_round(settings, settings->duration);
    uint64_t requests = heap_requests() - before;
    printf("{\"allocations_each\": %g}\n", (double)requests / (double)futures);
}
