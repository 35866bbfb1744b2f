/* Rondo's queue, without the pool around it. */
#include "queue/bare_queue.h"
#include "queue/queue.h"

static struct rondo__queue queue;

bool queue_create(int64_t capacity)
{
    return rondo__queue_init(&queue, capacity, 0) == 0;
}

bool queue_try_push(void *item)
{
    struct rondo__item entry = {.payload = item};
    uint64_t position;
    return rondo__queue_push(&queue, entry, 0, &position) == RONDO__PUSHED;
}

void *queue_try_pop(void)
{
    struct rondo__item entry;
    return rondo__queue_pop(&queue, &entry) ? entry.payload : NULL;
}
