/* What a contender in the queue-only race provides: a bounded queue for many producers and many
 * consumers, whose calls never wait for room or for an item. */
#ifndef BENCH_QUEUE_BARE_QUEUE_H
#define BENCH_QUEUE_BARE_QUEUE_H

#include <stdbool.h>
#include <stdint.h>

/* False if the queue cannot have that capacity. */
bool queue_create(int64_t capacity);

bool queue_try_push(void *item);

/* NULL if the queue is empty. */
void *queue_try_pop(void);

#endif
