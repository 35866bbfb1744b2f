/* Concurrency Kit's ck_ring, in its form for many producers and many consumers. */
#include "common/cpu.h"
#include "common/must.h"
#include "queue/bare_queue.h"

#include <ck_ring.h>

static _Alignas(CACHE_LINE) ck_ring_t ring;
static _Alignas(CACHE_LINE) ck_ring_buffer_t *slots;

/* The size must be a power of two, and one slot stays empty. */
bool queue_create(int64_t capacity)
{
    if (capacity < 4 || capacity > INT32_MAX || (capacity & (capacity - 1)) != 0)
        return false;
    slots = must_calloc((size_t)capacity, sizeof *slots);
    ck_ring_init(&ring, (unsigned)capacity);
    return true;
}

bool queue_try_push(void *item)
{
    return ck_ring_enqueue_mpmc(&ring, slots, item);
}

void *queue_try_pop(void)
{
    void *item;
    return ck_ring_dequeue_mpmc(&ring, slots, &item) ? item : NULL;
}
