/* The slab, which holds the tasks that do not fit in a slot. */
#include "support/test.h"

#include "base/slab.h"

#include <sanitizer/asan_interface.h>

#define SEVERAL_BLOCKS 500
#define THREADS 4

static struct rondo__slab slab;

static void destroy_slab(void *unused)
{
    (void)unused;
    rondo__slab_destroy(&slab);
}

static void open_slab(size_t record_size)
{
    rondo__slab_init(&slab, record_size);
    before_closing(destroy_slab, NULL);
}

/* Takes records, fills each with its own mark, and gives them back. Returns how many were missing,
 * out of line or overwritten. */
static int borrow(int count, uint64_t first_mark, struct rondo__returns *returns)
{
    size_t words = slab.record_size / sizeof(uint64_t);
    uint64_t *records[SEVERAL_BLOCKS];
    for (int i = 0; i < count; i++) {
        records[i] = rondo__slab_take(&slab);
        if (!records[i] || (uintptr_t)records[i] % RONDO__CACHE_LINE != 0)
            return count;
        for (size_t word = 0; word < words; word++)
            records[i][word] = first_mark + (uint64_t)i;
    }
    int faults = 0;
    for (int i = 0; i < count; i++) {
        for (size_t word = 0; word < words; word++)
            faults += records[i][word] != first_mark + (uint64_t)i;
        rondo__slab_give(&slab, returns, records[i]);
    }
    return faults;
}

TEST(records_of_every_size_are_aligned_and_apart)
{
    for (size_t size = RONDO__CACHE_LINE; size <= 256; size += RONDO__CACHE_LINE) {
        rondo__slab_init(&slab, size);
        int faults = borrow(SEVERAL_BLOCKS, 0, NULL);
        rondo__slab_destroy(&slab);
        assert_int_equal(faults, 0);
    }
}

TEST(records_that_came_back_are_used_before_more_memory)
{
    open_slab(RONDO__CACHE_LINE);
    assert_int_equal(borrow(SEVERAL_BLOCKS, 0, NULL), 0);
    size_t used = rondo_memory_used();
    struct rondo__returns returns = {0};
    for (int count = 0; count <= SEVERAL_BLOCKS; count++) {
        assert_int_equal(borrow(count, 0, &returns), 0);
        assert_int_equal(returns.first != NULL, count > 0 && returns.given % RONDO__RETURNS != 0);
        rondo__slab_flush(&slab, &returns);
    }
    assert_int_equal(rondo_memory_used(), used);
}

TEST(an_abandoned_slab_says_when_its_last_record_is_back)
{
    for (int count = 0; count <= SEVERAL_BLOCKS; count += SEVERAL_BLOCKS / 4) {
        rondo__slab_init(&slab, RONDO__CACHE_LINE);
        void *records[SEVERAL_BLOCKS];
        for (int i = 0; i < count; i++)
            records[i] = rondo__slab_take(&slab);
        assert_int_equal(borrow(10, 0, NULL), 0);
        assert_int_equal(rondo__slab_abandon(&slab), count == 0);
        for (int i = 0; i < count; i++)
            assert_int_equal(rondo__slab_give(&slab, NULL, records[i]), i == count - 1);
        rondo__slab_destroy(&slab);
    }
}

#ifdef __SANITIZE_ADDRESS__
TEST(the_sanitizer_is_told_which_records_are_free)
{
    open_slab(RONDO__CACHE_LINE);
    char *record = rondo__slab_take(&slab);
    assert_null(__asan_region_is_poisoned(record, RONDO__CACHE_LINE));
    rondo__slab_give(&slab, NULL, record);
    assert_true(__asan_address_is_poisoned(record + sizeof(struct rondo__free_record)));
}
#endif

static int borrow_at_random(void *arg)
{
    int thread = (int)(intptr_t)arg;
    struct random random = random_stream(thread);
    struct rondo__returns returns = {0};
    int faults = 0;
    for (int round = SANITIZED ? 3000 : 30000; round > 0; round--)
        faults += borrow(random_between(&random, 1, 10), random_bits(&random),
                         thread % 2 ? &returns : NULL);
    rondo__slab_flush(&slab, &returns);
    return faults;
}

TEST(threads_never_share_a_record)
{
    open_slab(RONDO__CACHE_LINE);
    struct background *threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        threads[i] = in_background(borrow_at_random, (void *)(intptr_t)i);
    int faults = 0;
    for (int i = 0; i < THREADS; i++)
        faults += result_of(threads[i]);
    assert_int_equal(faults, 0);
}
