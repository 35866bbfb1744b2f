/* The size and the use of the heap, from jemalloc's statistics. */
#ifndef BENCH_HEAP_H
#define BENCH_HEAP_H

#include <stddef.h>
#include <stdint.h>

/* Bytes allocated and not yet freed, in all arenas. What threads keep in their caches counts as
 * allocated. It takes tens of microseconds. */
size_t heap_allocated(void);

/* Allocations so far, on all threads. Thread caches report theirs late, so it exits unless the
 * program has turned them off. */
uint64_t heap_requests(void);

#endif
