/* The text of a context: "key\0value\0" for each entry. It is here so that log lines can show it;
 * everything else about contexts is in lib/context. */
#ifndef RONDO_BASE_ENTRIES_H
#define RONDO_BASE_ENTRIES_H

#include <rondo/context.h>
#include <stdatomic.h>
#include <string.h>

struct rondo_context {
    _Atomic int64_t references;
    struct rondo_context *next; /* among those that its maker will use again */
    uint32_t capacity;
    uint32_t size;
    char text[];
};

/* Zero is the place before the first entry. */
struct rondo__entry {
    const char *key;
    const char *value;
    size_t end; /* where the next one starts */
};

static inline bool rondo__entry_next(const rondo_context *context, struct rondo__entry *entry)
{
    if (!context || entry->end >= context->size)
        return false;
    entry->key = context->text + entry->end;
    entry->value = entry->key + strlen(entry->key) + 1;
    entry->end = (size_t)(entry->value - context->text) + strlen(entry->value) + 1;
    return true;
}

#endif
