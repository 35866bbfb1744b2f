/* The unbounded queue, on one thread. */
#include "numbers.h"

#define SEVERAL_RINGS (5 * (uintptr_t)RONDO__SEGMENT_SLOTS)

TEST(a_backlog_keeps_its_order_and_its_memory_comes_back)
{
    open_queue(RONDO__NO_BOUND, WRAP - RONDO__SEGMENT_SLOTS);
    size_t one_ring = rondo_memory_used();
    push_range(0, SEVERAL_RINGS);
    assert_int_equal(rondo__queue_length(&queue), SEVERAL_RINGS);
    size_t peak = rondo_memory_used();
    pop_range(0, SEVERAL_RINGS);
    assert_true(rondo_memory_used() < peak);
    assert_empty();
    rondo__unbounded_collect(&queue);
    assert_int_equal(rondo_memory_used(), one_ring);
}

TEST(a_short_backlog_goes_round_in_one_ring)
{
    open_queue(RONDO__NO_BOUND, 0);
    const struct rondo__ring *first = queue.tail_ring;
    for (int lap = 0; lap < 3; lap++) {
        push_range(1, RONDO__SEGMENT_SLOTS);
        pop_range(1, RONDO__SEGMENT_SLOTS);
        assert_ptr_equal(queue.tail_ring, first);
    }
}

TEST(a_stalled_visit_delays_only_the_freeing)
{
    open_queue(RONDO__NO_BOUND, 0);
    size_t one_ring = rondo_memory_used();
    rondo__visit visit = rondo__visit_begin(queue.unbounded);
    push_range(0, SEVERAL_RINGS);
    size_t peak = rondo_memory_used();
    pop_range(0, SEVERAL_RINGS);
    rondo__unbounded_collect(&queue);
    assert_int_equal(rondo_memory_used(), peak);

    rondo__visit_end(visit);
    rondo__unbounded_collect(&queue);
    assert_int_equal(rondo_memory_used(), one_ring);
}

/* The fixture checks that the rings left at the end are freed. */
TEST(it_closes_with_its_last_ring_full)
{
    uintptr_t two_rings = 2 * (uintptr_t)(RONDO__SEGMENT_SLOTS - 1);
    open_queue(RONDO__NO_BOUND, 0);
    push_range(0, two_rings);
    rondo__queue_close(&queue);
    assert_int_equal(push(0), RONDO__CLOSED);
    pop_range(0, 10);
    assert_int_equal(rondo__queue_length(&queue), two_rings - 10);
}
