#include "common/heap.h"

#include "common/must.h"

#include <jemalloc/jemalloc.h>
#include <stdint.h>

size_t heap_allocated(void)
{
    /* The statistics are a snapshot, which writing the epoch renews. */
    uint64_t epoch = 1;
    must(mallctl("epoch", NULL, NULL, &epoch, sizeof epoch), "jemalloc's epoch");

    size_t allocated;
    size_t size = sizeof allocated;
    must(mallctl("stats.allocated", &allocated, &size, NULL, 0), "jemalloc's statistics");
    return allocated;
}
