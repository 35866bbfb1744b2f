/* The size of the heap, from jemalloc's statistics. */
#ifndef BENCH_HEAP_H
#define BENCH_HEAP_H

#include <stddef.h>

/* Bytes allocated and not yet freed, in all arenas. What threads keep in their caches counts as
 * allocated. It takes tens of microseconds. */
size_t heap_allocated(void);

#endif
