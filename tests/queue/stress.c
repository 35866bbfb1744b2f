/* The queue under real threads, which is where the sanitizers and the hardware get their say. */
#include "numbers.h"

#define PRODUCERS 3
#define CONSUMERS 3

/* Plain fields, so that ThreadSanitizer checks that the queue orders them. */
struct parcel {
    int producer;
    int receipts;
};

static struct run {
    int parcels_each;
    struct parcel *parcels;
    atomic_int sent[PRODUCERS];
    atomic_bool closed;
} run;

static int produce(void *arg)
{
    int producer = (int)(intptr_t)arg;
    struct parcel *parcel = run.parcels + (ptrdiff_t)producer * run.parcels_each;
    for (int sent = 1; sent <= run.parcels_each; sent++, parcel++) {
        parcel->producer = producer;
        enum rondo__push result;
        while ((result = push((uintptr_t)parcel)) == RONDO__FULL)
            sched_yield();
        if (result != RONDO__PUSHED)
            return result == RONDO__CLOSED ? 0 : -ENOMEM;
        atomic_store_explicit(&run.sent[producer], sent, memory_order_relaxed);
    }
    return 0;
}

/* Returns how many parcels came torn or out of order. */
static int consume(void *unused)
{
    (void)unused;
    const struct parcel *latest[PRODUCERS] = {0};
    int faults = 0;
    for (bool last_pass = false; !last_pass; sched_yield()) {
        last_pass = atomic_load(&run.closed);
        for (struct rondo__item item; rondo__queue_pop(&queue, &item);) {
            struct parcel *parcel = item.payload;
            faults += item.tag != item_for((uintptr_t)parcel).tag;
            faults += (uintptr_t)parcel <= (uintptr_t)latest[parcel->producer];
            latest[parcel->producer] = parcel;
            parcel->receipts++;
        }
    }
    return faults;
}

static int sent_in_all(void)
{
    int sum = 0;
    for (int i = 0; i < PRODUCERS; i++)
        sum += atomic_load_explicit(&run.sent[i], memory_order_relaxed);
    return sum;
}

static void assert_each_arrived_once(void)
{
    for (int producer = 0; producer < PRODUCERS; producer++)
        for (int i = 0; i < run.parcels_each; i++)
            assert_int_equal(run.parcels[producer * run.parcels_each + i].receipts,
                             i < run.sent[producer]);
    assert_empty();
}

/* Calls meanwhile() with the percentage sent, until all are or it has closed the queue. */
static void stress(int64_t capacity, int parcels_each, void (*meanwhile)(int percent))
{
    int total = PRODUCERS * parcels_each;
    open_queue(capacity, WRAP - (uint64_t)parcels_each);
    run = (struct run){.parcels_each = parcels_each,
                       .parcels = test_memory((size_t)total * sizeof(struct parcel))};
    struct background *producers[PRODUCERS];
    struct background *consumers[CONSUMERS];
    for (int i = 0; i < PRODUCERS; i++)
        producers[i] = in_background(produce, (void *)(intptr_t)i);
    for (int i = 0; i < CONSUMERS; i++)
        consumers[i] = in_background(consume, NULL);

    int errors = 0;
    for (int i = 0; i < PRODUCERS; i++) {
        for (; meanwhile && !producers[i]->returned; rondo_sleep(RONDO_US(20)))
            meanwhile((int)(INT64_C(100) * sent_in_all() / total));
        errors += result_of(producers[i]) != 0;
    }
    atomic_store(&run.closed, true);
    for (int i = 0; i < CONSUMERS; i++)
        errors += result_of(consumers[i]);
    assert_int_equal(errors, 0);
    assert_each_arrived_once();
}

static int parcels(void)
{
    return quick_or_slow(30000, 300000) / (SANITIZED ? 3 : 1);
}

TEST(a_queue_of_one_loses_nothing)
{
    stress(1, parcels() / 300, NULL);
}

TEST(a_queue_that_fills_its_ring_loses_nothing)
{
    stress(255, parcels(), NULL);
}

TEST(an_unbounded_queue_loses_nothing)
{
    stress(RONDO__NO_BOUND, 3 * parcels(), NULL);
}

static void resize(int percent)
{
    set_capacity(percent % 2 ? 100 : 64 << percent / 10);
}

TEST(resizing_under_load_loses_nothing)
{
    stress(63, parcels(), resize);
}

static void close_half_way(int percent)
{
    if (percent >= 50)
        rondo__queue_close(&queue);
}

TEST(closing_under_load_delivers_exactly_what_was_accepted)
{
    stress(200, parcels(), close_half_way);
}

static int push_until_full(void *unused)
{
    (void)unused;
    int count = 0;
    while (push((uintptr_t)count) == RONDO__PUSHED)
        count++;
    return count;
}

TEST(racing_producers_fill_exactly_the_capacity)
{
    int capacity = 3 * parcels();
    open_queue(capacity, 0);
    struct background *rival = in_background(push_until_full, NULL);
    int mine = push_until_full(NULL);
    assert_int_equal(mine + result_of(rival), capacity);
}
