#include "fiber/stacks.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/system_file.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

/* Wide, so that a large frame does not jump over it. */
#define GUARD_SIZE ((size_t)64 << 10)
#define LARGEST_BLOCK ((size_t)32 << 20)
#define MOST_IN_BLOCK 64

/* Newer than the oldest headers that we build with. */
#define ADVICE_POPULATE_READ 22
#define ADVICE_POPULATE_WRITE 23
#define ADVICE_GUARD_INSTALL 102 /* Linux 6.13 */
#define OWN_PIDFD (-10000)       /* Linux 6.15 */

#define USUAL_MAP_LIMIT 65530

struct rondo__stack_block {
    struct rondo__stack_block *next;
    char *start;
    /* A bit for each stack. */
    uint64_t free;
    uint64_t guarded;
    uint64_t dirty; /* free, but still holding pages */
    int splits;     /* guards that are mappings of their own */
};

static atomic_int splits_in_process;

static size_t stride(const struct rondo__stacks *stacks)
{
    return GUARD_SIZE + stacks->size;
}

static size_t per_block(const struct rondo__stacks *stacks)
{
    return (size_t)rondo__max(rondo__min((int64_t)(LARGEST_BLOCK / stride(stacks)), MOST_IN_BLOCK),
                              1);
}

static size_t block_size(const struct rondo__stacks *stacks)
{
    return per_block(stacks) * stride(stacks);
}

static uint64_t all_bits(const struct rondo__stacks *stacks)
{
    return UINT64_MAX >> (MOST_IN_BLOCK - per_block(stacks));
}

void rondo__stacks_init(struct rondo__stacks *stacks, size_t size)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    *stacks = (struct rondo__stacks){.size = (size + page - 1) / page * page};
}

/* The same part of every stack of a block, in one call. */
static bool advise_each(const struct rondo__stacks *stacks, void *first, size_t size, int advice)
{
    struct iovec parts[MOST_IN_BLOCK];
    size_t count = per_block(stacks);
    for (size_t i = 0; i < count; i++)
        parts[i] = (struct iovec){(char *)first + i * stride(stacks), size};
    return syscall(SYS_process_madvise, OWN_PIDFD, parts, count, advice, 0) == (long)(count * size);
}

/* Saves a system call and a page fault for each stack. A thread's first block is left alone, as it
 * may never need more than a few. */
static void prepare_block(const struct rondo__stacks *stacks, struct rondo__stack_block *block)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    if (!stacks->marks_work || !advise_each(stacks, block->start, GUARD_SIZE, ADVICE_GUARD_INSTALL))
        return;
    block->guarded = block->dirty = block->free;
    advise_each(stacks, block->start + stride(stacks) - page, page, ADVICE_POPULATE_WRITE);
}

static bool map_blocks(struct rondo__stacks *stacks, size_t count)
{
    size_t size = count * block_size(stacks);
    char *start = mmap(NULL, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (start == MAP_FAILED)
        return false;
    madvise(start, size, MADV_NOHUGEPAGE); /* which MAP_STACK implies only from Linux 6.7 */
    stacks->unused = start;
    stacks->unused_blocks = count;
    return true;
}

/* Each mmap stops the other workers' page faults, so a growing supply maps further ahead. */
static bool map_ahead(struct rondo__stacks *stacks)
{
    size_t count = stacks->marks_work ? stacks->block_count / 4 : 0;
    return (count > 1 && map_blocks(stacks, count)) || map_blocks(stacks, 1);
}

static int add_block(struct rondo__stacks *stacks)
{
    struct rondo__stack_block *block = rondo__alloc(sizeof *block);
    if (!block)
        return -ENOMEM;
    if (stacks->unused_blocks == 0 && !map_ahead(stacks)) {
        rondo__free(block, sizeof *block);
        return RONDO__FAIL(-ENOMEM, "cannot map memory for stacks: see ulimit -v, "
                                    "vm.overcommit_memory and vm.max_map_count");
    }
    block->start = stacks->unused + --stacks->unused_blocks * block_size(stacks);
    stacks->block_count++;
    block->free = all_bits(stacks);
    prepare_block(stacks, block);
    stacks->open = block;
    return 0;
}

/* Older kernels and locked memory refuse the advice. qemu accepts it, and does nothing. */
static bool mark_guard(struct rondo__stacks *stacks, char *guard)
{
    if (stacks->marks_fail)
        return false;
    if (madvise(guard, GUARD_SIZE, ADVICE_GUARD_INSTALL) != 0) {
        stacks->marks_fail = errno == EINVAL;
        return false;
    }
    if (!stacks->marks_work)
        stacks->marks_work = madvise(guard, 1, ADVICE_POPULATE_READ) != 0 && errno == EFAULT;
    stacks->marks_fail = !stacks->marks_work;
    return stacks->marks_work;
}

static int64_t map_limit(bool afresh)
{
    static _Atomic int64_t known;
    if (afresh || atomic_load(&known) == 0) {
        int64_t limit = rondo__read_number("/proc/sys/vm", "max_map_count", 0);
        atomic_store(&known, limit > 0 ? limit : USUAL_MAP_LIMIT);
    }
    return atomic_load(&known);
}

/* Each guard makes two mappings. An eighth of the limit is left to the rest of the program. */
static bool is_within_map_limit(int splits, bool afresh)
{
    return splits <= map_limit(afresh) * 7 / 16;
}

static int protect_guard(struct rondo__stack_block *block, char *guard)
{
    int splits = atomic_fetch_add(&splits_in_process, 1) + 1;
    if ((is_within_map_limit(splits, false) || is_within_map_limit(splits, true)) &&
        mprotect(guard, GUARD_SIZE, PROT_NONE) == 0) {
        block->splits++;
        return 0;
    }
    atomic_fetch_sub(&splits_in_process, 1);
    return RONDO__FAIL(-ENOMEM,
                       "vm.max_map_count is %" PRId64
                       ", and before Linux 6.13 each stack takes two "
                       "mappings: raise it",
                       map_limit(false));
}

int rondo__stacks_take(struct rondo__stacks *stacks, struct rondo__fiber_stack *stack)
{
    if (!stacks->open && add_block(stacks) < 0)
        return -ENOMEM;
    struct rondo__stack_block *block = stacks->open;
    int index = __builtin_ctzll(block->free);
    uint64_t bit = UINT64_C(1) << index;
    char *guard = block->start + (size_t)index * stride(stacks);
    if (!(block->guarded & bit) && !mark_guard(stacks, guard) && protect_guard(block, guard) < 0)
        return -ENOMEM;
    block->guarded |= bit;
    block->free &= ~bit;
    block->dirty &= ~bit;
    if (!block->free)
        stacks->open = block->next;
    *stack = (struct rondo__fiber_stack){block, guard + GUARD_SIZE};
    return 0;
}

void rondo__stacks_give(struct rondo__stacks *stacks, struct rondo__fiber_stack stack)
{
    struct rondo__stack_block *block = stack.block;
    if (!block->free) {
        block->next = stacks->open;
        stacks->open = block;
    }
    uint64_t bit = UINT64_C(1) << (size_t)(stack.bottom - block->start) / stride(stacks);
    block->free |= bit;
    block->dirty |= bit;
}

/* A run of stacks at a time. Guards of either kind outlast it. */
static void drop_pages(const struct rondo__stacks *stacks, struct rondo__stack_block *block)
{
    while (block->dirty) {
        uint64_t rest = block->dirty & (block->dirty + (block->dirty & -block->dirty));
        madvise(block->start + (size_t)__builtin_ctzll(block->dirty) * stride(stacks),
                (size_t)__builtin_popcountll(block->dirty ^ rest) * stride(stacks), MADV_DONTNEED);
        block->dirty = rest;
    }
}

void rondo__stacks_sweep(struct rondo__stacks *stacks)
{
    if (stacks->unused_blocks > 0)
        munmap(stacks->unused, stacks->unused_blocks * block_size(stacks));
    stacks->unused_blocks = 0;
    for (struct rondo__stack_block **link = &stacks->open, *block; (block = *link);) {
        if (block->free == all_bits(stacks)) {
            *link = block->next;
            munmap(block->start, block_size(stacks));
            stacks->block_count--;
            atomic_fetch_sub(&splits_in_process, block->splits);
            rondo__free(block, sizeof *block);
        } else {
            drop_pages(stacks, block);
            link = &block->next;
        }
    }
}
