/* Memory that is freed all at once. Whatever returns NULL here has set rondo_error(). */
#ifndef RONDO_OPS_SETTINGS_ARENA_H
#define RONDO_OPS_SETTINGS_ARENA_H

#include <stddef.h>

struct rondo__arena {
    struct rondo__arena_block *newest;
};

/* Zeroed. */
void *rondo__arena_alloc(struct rondo__arena *arena, size_t size);
char *rondo__arena_print(struct rondo__arena *arena, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void rondo__arena_free(struct rondo__arena *arena);

/* Sets rondo_error(), and returns -ENOMEM. */
int rondo__out_of_memory(void);

/* An index is a tsearch(3) tree of structs that start with their name, and does not own them. */
typedef int (*rondo__order_fn)(const void *left, const void *right);
int rondo__by_name(const void *left, const void *right);

/* It replaces an item of the same name. */
int rondo__index_put(void **index, void *item, rondo__order_fn order);
void *rondo__index_get(void *const *index, const char *name, rondo__order_fn order);
void rondo__index_clear(void **index);

#endif
