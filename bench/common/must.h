/* Calls that a benchmark cannot go on without. Each exits with a message if it fails. */
#ifndef BENCH_MUST_H
#define BENCH_MUST_H

#include <stddef.h>

/* `code` is 0 or an errno of either sign, as pthreads and Rondo return. */
void must(int code, const char *what);

/* Zeroed, and on cache lines of its own. Release it with free(). */
void *must_calloc(size_t count, size_t size) __attribute__((returns_nonnull));

/* Release it with free(). */
char *must_format(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));

#endif
