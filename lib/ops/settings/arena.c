#include "settings/arena.h"

#include <rondo/base.h>
#include <search.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct rondo__arena_block {
    struct rondo__arena_block *older;
    int64_t bytes[];
};

int rondo__out_of_memory(void)
{
    return rondo_fail(-ENOMEM, "out of memory while reading the settings");
}

void *rondo__arena_alloc(struct rondo__arena *arena, size_t size)
{
    struct rondo__arena_block *block = calloc(1, sizeof *block + size);
    if (!block) {
        rondo__out_of_memory();
        return NULL;
    }
    block->older = arena->newest;
    arena->newest = block;
    return block->bytes;
}

char *rondo__arena_print(struct rondo__arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *printed;
    int length = vasprintf(&printed, format, arguments);
    va_end(arguments);
    if (length < 0) {
        rondo__out_of_memory();
        return NULL;
    }
    char *text = rondo__arena_alloc(arena, (size_t)length + 1);
    if (text)
        memcpy(text, printed, (size_t)length + 1);
    free(printed);
    return text;
}

void rondo__arena_free(struct rondo__arena *arena)
{
    struct rondo__arena_block *block = arena->newest;
    arena->newest = NULL;
    for (struct rondo__arena_block *older; block; block = older) {
        older = block->older;
        free(block);
    }
}

int rondo__by_name(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

int rondo__index_put(void **index, void *item, rondo__order_fn order)
{
    void **slot = tsearch(item, index, order);
    if (!slot)
        return rondo__out_of_memory();
    *slot = item;
    return 0;
}

void *rondo__index_get(void *const *index, const char *name, rondo__order_fn order)
{
    void **slot = tfind(&name, index, order);
    return slot ? *slot : NULL;
}

static void keep_item(void *item)
{
    (void)item;
}

void rondo__index_clear(void **index)
{
    tdestroy(*index, keep_item);
    *index = NULL;
}
