#include "base/slab.h"

#include "base/clock.h"
#include "base/memory.h"

#include <sanitizer/asan_interface.h>

#define BLOCK_SIZE 8192
#define PREFETCH_DISTANCE 8

struct rondo__block {
    struct rondo__block *next;
    _Alignas(RONDO__CACHE_LINE) char records[BLOCK_SIZE - RONDO__CACHE_LINE];
};

void rondo__slab_init(struct rondo__slab *slab, size_t record_size)
{
    *slab = (struct rondo__slab){.record_size = record_size};
}

void rondo__slab_destroy(struct rondo__slab *slab)
{
    for (struct rondo__block *block = atomic_load(&slab->blocks), *next; block; block = next) {
        next = block->next;
        ASAN_UNPOISON_MEMORY_REGION(block, sizeof *block);
        rondo__free(block, sizeof *block);
    }
}

/* The top of a slab that has been abandoned. */
static void *abandoned_mark(struct rondo__slab *slab)
{
    return slab;
}

static size_t records_per_block(const struct rondo__slab *slab)
{
    return sizeof((struct rondo__block *)NULL)->records / slab->record_size;
}

/* Records that come back before the count is known take it below zero. */
bool rondo__slab_abandon(struct rondo__slab *slab)
{
    struct rondo__free_record *top;
    uint64_t changes;
    do {
        changes = atomic_load(&slab->top.word);
        top = atomic_load(&slab->top.pointer);
    } while (!rondo__pair_swap(&slab->top, top, changes, abandoned_mark(slab), changes + 1));
    int64_t taken = 0;
    for (struct rondo__block *block = atomic_load(&slab->blocks); block; block = block->next)
        taken += (int64_t)records_per_block(slab);
    for (; top; top = atomic_load_explicit(&top->next, memory_order_relaxed))
        taken--;
    return atomic_fetch_add(&slab->still_taken, taken) + taken == 0;
}

/* True if they were the last that an abandoned slab was waiting for. */
static bool push(struct rondo__slab *slab, void *const records[], size_t count)
{
    struct rondo__free_record *record = NULL;
    for (size_t i = 0; i < count; i++) {
        void *ahead = records[i + PREFETCH_DISTANCE < count ? i + PREFETCH_DISTANCE : i];
        record = records[i];
        ASAN_POISON_MEMORY_REGION(record + 1, slab->record_size - sizeof *record);
        atomic_store_explicit(&record->ahead, ahead, memory_order_relaxed);
        if (i + 1 < count)
            atomic_store_explicit(&record->next, records[i + 1], memory_order_relaxed);
    }
    while (record) {
        uint64_t changes = atomic_load(&slab->top.word);
        void *top = atomic_load(&slab->top.pointer);
        if (unlikely(top == abandoned_mark(slab)))
            return atomic_fetch_sub(&slab->still_taken, (int64_t)count) == (int64_t)count;
        atomic_store_explicit(&record->next, top, memory_order_relaxed);
        if (rondo__pair_swap(&slab->top, top, changes, records[0], changes + 1))
            break;
    }
    return false;
}

void rondo__slab_flush(struct rondo__slab *slab, struct rondo__returns *returns)
{
    push(slab, returns->records, returns->count);
    returns->count = 0;
}

bool rondo__slab_give(struct rondo__slab *slab, struct rondo__returns *returns, void *record)
{
    if (!returns)
        return push(slab, &record, 1);
    returns->records[returns->count++] = record;
    if (returns->count == RONDO__RETURNS)
        rondo__slab_flush(slab, returns);
    return false;
}

RONDO__SLOW_PATH static void *take_from_new_block(struct rondo__slab *slab)
{
    struct rondo__block *block = rondo__alloc(sizeof *block);
    if (!block)
        return NULL;
    block->next = atomic_load(&slab->blocks);
    while (!atomic_compare_exchange_weak(&slab->blocks, &block->next, block))
        continue;

    struct rondo__returns returns = {0};
    for (size_t i = 1; i < records_per_block(slab); i++)
        rondo__slab_give(slab, &returns, block->records + i * slab->record_size);
    rondo__slab_flush(slab, &returns);
    return block->records;
}

/* Another thread may have taken the record and be writing it. The swap then fails, and what was
 * read here is thrown away. */
__attribute__((no_sanitize("thread"))) static struct rondo__free_record *
peek_next(struct rondo__free_record *record)
{
    struct rondo__free_record *const volatile *links = (void *)record;
    __builtin_prefetch(links[1], 1);
    return links[0];
}

void *rondo__slab_take(struct rondo__slab *slab)
{
    for (;;) {
        uint64_t changes = atomic_load(&slab->top.word);
        struct rondo__free_record *top = atomic_load(&slab->top.pointer);
        if (unlikely(!top))
            return take_from_new_block(slab);
        if (likely(rondo__pair_swap(&slab->top, top, changes, peek_next(top), changes + 1))) {
            ASAN_UNPOISON_MEMORY_REGION(top, slab->record_size);
            return top;
        }
        rondo__back_off();
    }
}
