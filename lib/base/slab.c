#include "base/slab.h"

#include "base/clock.h"
#include "base/memory.h"

#include <sanitizer/asan_interface.h>

#ifndef RONDO__BLOCK_SIZE
#define RONDO__BLOCK_SIZE 8192
#endif

struct rondo__block {
    struct rondo__block *next;
    _Alignas(RONDO__CACHE_LINE) char records[RONDO__BLOCK_SIZE - RONDO__CACHE_LINE];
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

/* The links are relaxed: the swap that lists a record publishes them. */
static struct rondo__free_record *next_of(struct rondo__free_record *record)
{
    return atomic_load_explicit(&record->next, memory_order_relaxed);
}

static void set_next(struct rondo__free_record *record, struct rondo__free_record *next)
{
    atomic_store_explicit(&record->next, next, memory_order_relaxed);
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
    for (; top; top = next_of(top))
        taken--;
    for (top = atomic_load(&slab->returned); top; top = next_of(top))
        taken--;
    return atomic_fetch_add(&slab->still_taken, taken) + taken == 0;
}

RONDO__INLINE void mark_free(const struct rondo__slab *slab, struct rondo__recent *recent,
                             uint64_t turn, struct rondo__free_record *record)
{
    _Atomic(struct rondo__free_record *) *oldest =
        &recent->records[turn % RONDO__PREFETCH_DISTANCE];
    atomic_store_explicit(&record->ahead, atomic_load_explicit(oldest, memory_order_relaxed),
                          memory_order_relaxed);
    atomic_store_explicit(oldest, record, memory_order_relaxed);
    ASAN_POISON_MEMORY_REGION(record + 1, slab->record_size - sizeof *record);
    (void)slab;
}

/* False if the slab has been abandoned. */
RONDO__INLINE bool push(struct rondo__slab *slab, struct rondo__free_record *first,
                        struct rondo__free_record *last)
{
    for (;;) {
        uint64_t changes = atomic_load(&slab->top.word);
        void *top = atomic_load(&slab->top.pointer);
        if (unlikely(top == abandoned_mark(slab)))
            return false;
        set_next(last, top);
        if (likely(rondo__pair_swap(&slab->top, top, changes, first, changes + 1)))
            return true;
    }
}

void rondo__slab_flush(struct rondo__slab *slab, struct rondo__returns *returns)
{
    if (!returns->first)
        return;
    struct rondo__free_record *earlier = atomic_load(&slab->returned);
    do
        set_next(returns->last, earlier);
    while (!atomic_compare_exchange_weak(&slab->returned, &earlier, returns->first));
    returns->first = NULL;
}

bool rondo__slab_give(struct rondo__slab *slab, struct rondo__returns *returns, void *record)
{
    if (!returns) {
        mark_free(slab, &slab->recent, atomic_load(&slab->top.word), record);
        return !push(slab, record, record) && atomic_fetch_sub(&slab->still_taken, 1) == 1;
    }
    mark_free(slab, &returns->recent, returns->given, record);
    set_next(record, returns->first);
    returns->last = returns->first ? returns->last : record;
    returns->first = record;
    if (++returns->given % RONDO__RETURNS == 0)
        rondo__slab_flush(slab, returns);
    return false;
}

static void *take_from_new_block(struct rondo__slab *slab)
{
    struct rondo__block *block = rondo__alloc(sizeof *block);
    if (!block)
        return NULL;
    block->next = atomic_load(&slab->blocks);
    while (!atomic_compare_exchange_weak(&slab->blocks, &block->next, block))
        continue;

    struct rondo__returns returns = {0};
    for (size_t i = records_per_block(slab); --i > 0;)
        rondo__slab_give(slab, &returns, block->records + i * slab->record_size);
    rondo__slab_flush(slab, &returns);
    return block->records;
}

/* The end of the list is looked for only if the top is no longer empty. */
RONDO__SLOW_PATH static void *refill_and_take(struct rondo__slab *slab)
{
    struct rondo__free_record *taken = atomic_exchange(&slab->returned, NULL);
    if (!taken)
        return take_from_new_block(slab);
    struct rondo__free_record *rest = next_of(taken);
    uint64_t changes = atomic_load(&slab->top.word);
    if (rest && !rondo__pair_swap(&slab->top, NULL, changes, rest, changes + 1)) {
        struct rondo__free_record *last = rest;
        while (next_of(last))
            last = next_of(last);
        push(slab, rest, last);
    }
    ASAN_UNPOISON_MEMORY_REGION(taken, slab->record_size);
    return taken;
}

/* Another thread may have taken the record and be writing it. The swap then fails, and what was
 * read here is thrown away. */
__attribute__((no_sanitize("thread"))) static struct rondo__free_record *
peek_next(const struct rondo__slab *slab, struct rondo__free_record *record)
{
    struct rondo__free_record *const volatile *links = (void *)record;
    uintptr_t ahead = (uintptr_t)links[1];
    for (size_t offset = 0; ahead && offset < slab->record_size; offset += RONDO__CACHE_LINE)
        __builtin_prefetch((void *)(ahead + offset), 1);
    return links[0];
}

void *rondo__slab_take(struct rondo__slab *slab)
{
    for (;;) {
        uint64_t changes = atomic_load(&slab->top.word);
        struct rondo__free_record *top = atomic_load(&slab->top.pointer);
        if (unlikely(!top))
            return refill_and_take(slab);
        if (likely(rondo__pair_swap(&slab->top, top, changes, peek_next(slab, top), changes + 1))) {
            ASAN_UNPOISON_MEMORY_REGION(top, slab->record_size);
            return top;
        }
        rondo__back_off();
    }
}
