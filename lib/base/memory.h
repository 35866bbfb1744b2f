/* All of the library's heap memory comes from here. */
#ifndef RONDO_BASE_MEMORY_H
#define RONDO_BASE_MEMORY_H

#include <stddef.h>

/* Zeroed memory, aligned as any struct of that size needs, RONDO__OWN_LINE included. After NULL,
 * rondo_error() is set for -ENOMEM. */
void *rondo__alloc(size_t size);

/* `size` is the one that was allocated. NULL is allowed. */
void rondo__free(void *memory, size_t size);

char *rondo__copy_text(const char *text);
void rondo__free_text(char *text);

#endif
