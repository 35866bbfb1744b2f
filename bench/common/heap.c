#include "common/heap.h"

#include "common/must.h"

#include <err.h>
#include <jemalloc/jemalloc.h>
#include <stdbool.h>
#include <stdlib.h>

/* The statistics are a snapshot, which writing the epoch renews. */
static void renew_statistics(void)
{
    uint64_t epoch = 1;
    must(mallctl("epoch", NULL, NULL, &epoch, sizeof epoch), "jemalloc's epoch");
}

static void read_value(const char *name, void *value, size_t size)
{
    must(mallctl(name, value, &size, NULL, 0), name);
}

size_t heap_allocated(void)
{
    size_t allocated;
    renew_statistics();
    read_value("stats.allocated", &allocated, sizeof allocated);
    return allocated;
}

uint64_t heap_requests(void)
{
    bool cached;
    read_value("opt.tcache", &cached, sizeof cached);
    if (cached)
        errx(EXIT_FAILURE, "allocations cannot be counted while jemalloc's thread caches are on");

    _Static_assert(MALLCTL_ARENAS_ALL == 4096, "the names below stand for all arenas");
    uint64_t small;
    uint64_t large;
    renew_statistics();
    read_value("stats.arenas.4096.small.nrequests", &small, sizeof small);
    read_value("stats.arenas.4096.large.nrequests", &large, sizeof large);
    return small + large;
}
