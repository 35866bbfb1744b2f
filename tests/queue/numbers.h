/* A queue of numbers, which the fixture destroys. */
#ifndef TESTS_QUEUE_NUMBERS_H
#define TESTS_QUEUE_NUMBERS_H

#include "support/test.h"

#include "queue/queue.h"

/* The first position that a slot cannot tell from 0. */
#define WRAP (UINT64_C(1) << (64 - RONDO__TAG_BITS))

static struct rondo__queue queue;

static inline void destroy_queue(void *unused)
{
    (void)unused;
    rondo__queue_destroy(&queue);
}

/* It replaces any that the test has opened before. */
static inline void open_queue(int64_t capacity, uint64_t origin)
{
    if (queue.oldest_ring)
        rondo__queue_destroy(&queue);
    else
        before_closing(destroy_queue, NULL);
    assert_ok(rondo__queue_init(&queue, capacity, origin));
}

static inline int set_capacity(int64_t capacity)
{
    int error = rondo__queue_reserve(&queue, capacity);
    if (!error)
        atomic_store(&queue.capacity, capacity);
    return error;
}

/* The tag repeats part of the number, to show a slot that was read in two halves. */
static inline struct rondo__item item_for(uintptr_t number)
{
    return (struct rondo__item){.tag = number % RONDO__TAG_STAMPED, .payload = (void *)number};
}

static inline enum rondo__push push(uintptr_t number)
{
    uint64_t position;
    return rondo__queue_push(&queue, item_for(number), 0, &position);
}

/* Both ranges leave out `end`. */
static inline void push_range(uintptr_t first, uintptr_t end)
{
    for (uintptr_t number = first; number < end; number++)
        assert_int_equal(push(number), RONDO__PUSHED);
}

static inline void pop_range(uintptr_t first, uintptr_t end)
{
    for (uintptr_t number = first; number < end; number++) {
        struct rondo__item item = {0};
        assert_true(rondo__queue_pop(&queue, &item));
        assert_int_equal((uintptr_t)item.payload, number);
        assert_int_equal(item.tag, item_for(number).tag);
    }
}

static inline void assert_empty(void)
{
    struct rondo__item item;
    assert_true(rondo__queue_is_empty(&queue));
    assert_false(rondo__queue_pop(&queue, &item));
    assert_int_equal(rondo__queue_length(&queue), 0);
}

#endif
