/* The heap of one run. Nothing is used twice, so a step on freed memory is always seen. A plain
 * read finds a pattern that makes no valid pointer. */
#include "internal.h"

#include <string.h>

#define GRAIN 128
#define GRAINS 32768
#define WORD 8
#define POISON 0xdd

enum {
    UNUSED,
    LIVE,
    FREED
};

static _Alignas(GRAIN) char memory[GRAINS][GRAIN];
static unsigned char states[GRAINS];
static bool spare_words[sizeof memory / WORD];
static size_t used;
static int live_blocks;

static size_t grain_of(const volatile void *address)
{
    return ((uintptr_t)address - (uintptr_t)memory) / GRAIN;
}

static bool *spare_at(const volatile void *address)
{
    return &spare_words[((uintptr_t)address - (uintptr_t)memory) / WORD];
}

void model_mark_spare(const void *start, size_t size, bool is_spare)
{
    memset(spare_at(start), is_spare, size / WORD);
}

void heap_reset(void)
{
    model_mark_spare(memory, used * GRAIN, false);
    memset(states, UNUSED, used);
    used = 0;
    live_blocks = 0;
}

bool heap_is_freed(const volatile void *address)
{
    return grain_of(address) < used && (states[grain_of(address)] == FREED || *spare_at(address));
}

int heap_live_blocks(void)
{
    return live_blocks;
}

/* An unused grain marks the end of each block. */
void *__wrap_aligned_alloc(size_t alignment, size_t size)
{
    size_t first = used;
    size_t grains = (size + GRAIN - 1) / GRAIN;
    MODEL_REQUIRE(alignment <= GRAIN && first + grains < GRAINS, "the model's heap is too small");
    memset(&states[first], LIVE, grains);
    used += grains + 1;
    live_blocks++;
    return memory[first];
}

void __wrap_free(void *block)
{
    size_t grain = grain_of(block);
    MODEL_REQUIRE(grain < used && states[grain] == LIVE, "a block is freed that is not in use");
    for (; states[grain] == LIVE; grain++) {
        states[grain] = FREED;
        memset(memory[grain], POISON, GRAIN);
    }
    live_blocks--;
}
