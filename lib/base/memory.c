#include "base/memory.h"

#include "base/compiler.h"
#include "base/error.h"

#include <pthread.h>
#include <rondo/stats.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* Weak, because a library that links jemalloc cannot be loaded with dlopen (its static TLS is too
 * large). They are there when the program has linked it. */
extern void *mallocx(size_t size, int flags) __attribute__((weak));
extern void sdallocx(void *memory, size_t size, int flags) __attribute__((weak));
extern int mallctl(const char *name, void *old, size_t *old_size, void *value, size_t value_size)
    __attribute__((weak));

/* From <jemalloc/jemalloc.h>, which the build should not need. The flags' low six bits are the
 * logarithm of the alignment. A thread's cache would mix the arena's memory with the program's. */
#define MALLOCX_TCACHE_NONE (1 << 8)
#define MALLOCX_ARENA(index) (((int)(index) + 1) << 20)

static pthread_once_t arena_once = PTHREAD_ONCE_INIT;
static int arena_flags; /* 0 without jemalloc */
static atomic_size_t bytes_used;

static void create_arena(void)
{
    unsigned index;
    size_t size = sizeof index;
    if (mallctl && mallocx && sdallocx && mallctl("arenas.create", &index, &size, NULL, 0) == 0)
        arena_flags = MALLOCX_ARENA(index) | MALLOCX_TCACHE_NONE;
}

/* A struct's size is a multiple of its alignment. */
static int log_alignment(size_t size)
{
    return __builtin_ctzl(size | 2UL * RONDO__CACHE_LINE);
}

static void *take(size_t size)
{
    pthread_once(&arena_once, create_arena);
    if (arena_flags)
        return mallocx(size, arena_flags | log_alignment(size));
    return aligned_alloc(1UL << log_alignment(size), size);
}

void *rondo__alloc(size_t size)
{
    void *memory = take(size);
    if (!memory) {
        rondo_fail(-ENOMEM, "out of memory: %zu bytes were refused", size);
        return NULL;
    }
    atomic_fetch_add_explicit(&bytes_used, size, memory_order_relaxed);
    return memset(memory, 0, size);
}

void rondo__free(void *memory, size_t size)
{
    if (!memory)
        return;
    atomic_fetch_sub_explicit(&bytes_used, size, memory_order_release);
    if (arena_flags)
        sdallocx(memory, size, arena_flags | log_alignment(size));
    else
        free(memory);
}

void *rondo__grow(void *array, size_t *capacity, size_t needed, size_t element_size)
{
    if (needed <= *capacity)
        return array;
    void *larger = rondo__alloc(2 * needed * element_size);
    if (!larger)
        return NULL;
    if (array)
        memcpy(larger, array, *capacity * element_size);
    rondo__free(array, *capacity * element_size);
    *capacity = 2 * needed;
    return larger;
}

char *rondo__copy_text(const char *text)
{
    size_t size = strlen(text) + 1;
    char *copy = rondo__alloc(size);
    return copy ? memcpy(copy, text, size) : NULL;
}

void rondo__free_text(char *text)
{
    if (text)
        rondo__free(text, strlen(text) + 1);
}

size_t rondo_memory_used(void)
{
    return atomic_load_explicit(&bytes_used, memory_order_acquire);
}
