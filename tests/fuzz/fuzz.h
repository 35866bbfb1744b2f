/* A target is a function fuzz_NAME. Most take their input as text, with "|" between its parts. */
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include <assert.h>
#include <rondo/rondo.h>
#include <stdlib.h>
#include <string.h>

#define FUZZ(name) int fuzz_##name(const uint8_t *bytes, size_t size)

#define FUZZ_TEXT(name)                                                                            \
    static void try_##name(char *text);                                                            \
    FUZZ(name)                                                                                     \
    {                                                                                              \
        char *text = strndup((const char *)bytes, size);                                           \
        try_##name(text);                                                                          \
        free(text);                                                                                \
        return 0;                                                                                  \
    }                                                                                              \
    static void try_##name(char *text)

/* "" past the last. */
static inline char *next_part(char **text)
{
    return *text ? strsep(text, "|") : "";
}

#endif
