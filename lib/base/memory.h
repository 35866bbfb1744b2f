/* All of the library's heap memory comes from here. */
#ifndef RONDO_BASE_MEMORY_H
#define RONDO_BASE_MEMORY_H

#include <stddef.h>

/* Zeroed memory, aligned as any struct of that size needs, RONDO__OWN_LINE included. After NULL,
 * rondo_error() is set for -ENOMEM. */
void *rondo__alloc(size_t size);

/* `size` is the one that was allocated. NULL is allowed. */
void rondo__free(void *memory, size_t size);

/* An array with room for `needed` elements, which is this one if it has that already. Otherwise
 * this is moved there, and `*capacity` rises. After NULL both are as they were. */
void *rondo__grow(void *array, size_t *capacity, size_t needed, size_t element_size);

char *rondo__copy_text(const char *text);
void rondo__free_text(char *text);

#endif
