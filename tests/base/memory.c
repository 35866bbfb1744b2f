/* The heap, and the slab of records on top of it. */
#include "support/test.h"

#include "base/memory.h"
#include "base/slab.h"

extern int mallctl(const char *name, void *old, size_t *old_size, void *value, size_t value_size)
    __attribute__((weak));

TEST(memory_is_zeroed_aligned_and_counted)
{
    static const size_t sizes[] = {1, 24, 64, 128, 384, 4096, 1 << 20};
    for (int i = 0; i < 2 * COUNT(sizes); i++) {
        size_t size = sizes[i / 2];
        size_t alignment = size % 128 == 0 ? 128 : size & -size;
        char *memory = rondo__alloc(size);
        assert_int_equal((uintptr_t)memory % alignment, 0);
        assert_memory_equal(memory, test_memory(size), size);
        assert_int_equal(rondo_memory_used(), size);
        memset(memory, 1, size);
        rondo__free(memory, size);
    }
}

static unsigned arena_of(void *memory)
{
    unsigned arena = 0;
    size_t size = sizeof arena;
    assert_int_equal(mallctl("arenas.lookup", &arena, &size, &memory, sizeof memory), 0);
    return arena;
}

TEST(with_jemalloc_the_library_has_an_arena_of_its_own)
{
    if (!mallctl) {
        skip();
        return;
    }
    unsigned automatic_arenas = 0;
    size_t size = sizeof automatic_arenas;
    assert_int_equal(mallctl("opt.narenas", &automatic_arenas, &size, NULL, 0), 0);
    unsigned arena = arena_of(runtime());
    assert_true(arena >= automatic_arenas);
    assert_int_equal(arena_of(new_pool(.core_size = 1)), arena);

    /* A thread's cache would hand what the library frees to the program, and the other way. */
    for (int i = 0; i < 10; i++) {
        void *ours = rondo__alloc(64);
        assert_int_equal(arena_of(ours), arena);
        rondo__free(ours, 64);
        void *theirs = malloc(64);
        assert_int_not_equal(arena_of(theirs), arena);
        free(theirs);
    }
}

struct record {
    struct rondo__free_record links;
    const void *owner;
};

/* Returns how many records were found in the hands of another thread. */
static int take_and_give(void *slab)
{
    static atomic_int streams;
    struct random random = random_stream(streams++);
    struct rondo__returns returns = {0};
    struct record *held[50];
    int stolen = 0;
    for (int round = 0; round < 500; round++) {
        int count = random_between(&random, 1, COUNT(held));
        for (int i = 0; i < count; i++) {
            held[i] = rondo__slab_take(slab);
            held[i]->owner = &held[i];
        }
        for (int i = 0; i < count; i++) {
            stolen += held[i]->owner != &held[i];
            rondo__slab_give(slab, round % 2 ? &returns : NULL, held[i]);
        }
    }
    rondo__slab_flush(slab, &returns);
    return stolen;
}

TEST(a_slab_gives_each_record_to_one_thread_at_a_time_and_reuses_them)
{
    static struct rondo__slab slab;
    rondo__slab_init(&slab, RONDO__CACHE_LINE);
    struct background *calls[4];
    for (int i = 0; i < COUNT(calls); i++)
        calls[i] = in_background(take_and_give, &slab);
    for (int i = 0; i < COUNT(calls); i++)
        assert_int_equal(result_of(calls[i]), 0);
    assert_in_range(rondo_memory_used(), 1, 128 << 10);
    rondo__slab_destroy(&slab);
}
