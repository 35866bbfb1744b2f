/* The bounded queue, on one thread. */
#include "numbers.h"

TEST(a_queue_holds_exactly_its_capacity_on_every_lap)
{
    static const uintptr_t capacities[] = {0, 1, 2, 3, 62, 63, 64, 65, 127, 128, 200, 1024};
    for (int i = 0; i < COUNT(capacities); i++) {
        uintptr_t capacity = capacities[i];
        open_queue((int64_t)capacity, 0);
        for (uintptr_t lap = 0; lap < 70; lap++) {
            push_range(lap, lap + capacity);
            assert_int_equal(push(lap), RONDO__FULL);
            assert_int_equal(rondo__queue_length(&queue), capacity);
            pop_range(lap, lap + capacity);
            assert_empty();
        }
    }
}

TEST(positions_cross_the_wrap_of_their_bits)
{
    for (uint64_t origin = WRAP - 130; origin <= WRAP + 1; origin++) {
        open_queue(63, origin);
        for (int lap = 0; lap < 3; lap++) {
            push_range(0, 63);
            assert_int_equal(push(0), RONDO__FULL);
            pop_range(0, 63);
        }
        assert_int_equal(rondo__queue_tail(&queue), origin + 189);
    }
}

TEST(a_full_queue_grows_and_keeps_its_order)
{
    open_queue(63, WRAP - 63);
    push_range(0, 63);
    assert_ok(set_capacity(200));
    assert_ok(set_capacity(1000)); /* which seals a ring that holds nothing */
    push_range(63, 1000);
    assert_int_equal(push(0), RONDO__FULL);
    pop_range(0, 1000);
    assert_empty();
}

TEST(shrinking_evicts_nothing_and_admits_nothing_until_there_is_room)
{
    open_queue(10, 0);
    push_range(0, 10);
    assert_ok(set_capacity(3));
    pop_range(0, 7);
    assert_int_equal(push(0), RONDO__FULL);
    pop_range(7, 8);
    push_range(10, 11);
    pop_range(8, 11);
}

TEST(a_push_may_pass_the_capacity_but_not_the_ring)
{
    open_queue(0, 0);
    uint64_t position;
    assert_int_equal(rondo__queue_push(&queue, item_for(0), 1, &position), RONDO__PUSHED);
    assert_int_equal(rondo__queue_push(&queue, item_for(1), 1, &position), RONDO__FULL);
    uintptr_t count = 1;
    while (rondo__queue_push(&queue, item_for(count), RONDO__NO_BOUND, &position) == RONDO__PUSHED)
        assert_int_equal(position, count++);
    assert_int_equal(count, queue.oldest_ring->mask);
    pop_range(0, count);
}

TEST(a_closed_queue_refuses_pushes_and_still_drains)
{
    open_queue(63, 0);
    push_range(0, 63);
    rondo__queue_close(&queue);
    rondo__queue_close(&queue);
    assert_ok(set_capacity(500));
    assert_int_equal(push(0), RONDO__CLOSED);
    pop_range(0, 63);
    assert_int_equal(push(1), RONDO__CLOSED);
    assert_empty();
    assert_int_equal(rondo__queue_tail(&queue), 63);
}

TEST(a_stamp_travels_with_its_item_alone)
{
    open_queue(1, 0);
    for (uint64_t i = 1; i < 300; i++) {
        bool stamped = i % 3 == 0;
        struct rondo__item item = {.tag = stamped ? RONDO__TAG_STAMPED : 0, .stamp = i};
        uint64_t position;
        assert_int_equal(rondo__queue_push(&queue, item, 0, &position), RONDO__PUSHED);
        assert_true(rondo__queue_pop(&queue, &item));
        assert_int_equal(item.stamp, stamped ? i : 0);
    }
}

/* As after a producer that stalled between its push and its store of the hint. */
TEST(hints_that_are_far_behind_change_no_answer)
{
    open_queue(40, 0);
    for (uintptr_t first = 0; first < 400; first += 40) {
        push_range(first, first + 39);
        queue.tail_hint = queue.head_hint = 0;
        push_range(first + 39, first + 40);
        assert_int_equal(push(0), RONDO__FULL);
        assert_ok(rondo__queue_reserve(&queue, (int64_t)first));
        pop_range(first, first + 40);
    }
}

static void compare_with_two_counters(struct random random)
{
    int64_t capacity = random_between(&random, 0, 70);
    open_queue(capacity, WRAP - (uint64_t)random_between(&random, 0, 500));
    uintptr_t pushed = 0;
    uintptr_t popped = 0;
    int push_percent = 50;
    for (int step = 0; step < 3000; step++) {
        if (random_one_in(&random, 200)) {
            capacity = random_between(&random, 0, 70 + step / 4);
            assert_ok(set_capacity(capacity));
            push_percent = random_between(&random, 20, 90);
        }
        if (random_between(&random, 1, 100) <= push_percent) {
            bool fits = (int64_t)(pushed - popped) < capacity;
            assert_int_equal(push(pushed), fits ? RONDO__PUSHED : RONDO__FULL);
            pushed += fits;
        } else if (popped < pushed) {
            pop_range(popped, popped + 1);
            popped++;
        } else {
            assert_empty();
        }
        assert_int_equal(rondo__queue_length(&queue), pushed - popped);
    }
}

TEST(random_calls_agree_with_two_counters)
{
    for (int stream = 0; stream < 50; stream++)
        compare_with_two_counters(random_stream(stream));
}
