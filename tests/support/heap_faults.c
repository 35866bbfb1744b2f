/* Makes the C library's allocations count as ALLOCATION, in a suite that has `heap_faults_dep`. */
#include "support/faults.h"

#include <stddef.h>

/* clang-format off */
WRAP(ALLOCATION, NULL, void *, calloc, (size_t count, size_t size), (count, size))
WRAP(ALLOCATION, NULL, void *, malloc, (size_t size), (size))
WRAP(ALLOCATION, NULL, void *, realloc, (void *memory, size_t size), (memory, size))
WRAP(ALLOCATION, NULL, char *, strdup, (const char *text), (text))
WRAP(ALLOCATION, NULL, char *, strndup, (const char *text, size_t most), (text, most))
/* clang-format on */
