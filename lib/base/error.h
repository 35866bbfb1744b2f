/* The text behind rondo_error(). */
#ifndef RONDO_BASE_ERROR_H
#define RONDO_BASE_ERROR_H

#include "base/compiler.h"

#include <rondo/extend.h>

#define RONDO__ERROR_SIZE 512

struct rondo__error {
    int code; /* what the text explains */
    char text[RONDO__ERROR_SIZE];
};

/* rondo_fail() for the library's own use: compilers and analysers can see what it returns. */
#define RONDO__FAIL(code, ...) (rondo_fail((code), __VA_ARGS__), (code))

/* Refuses a NULL argument by name. */
#define RONDO__FAIL_NULL(argument) RONDO__FAIL(-EINVAL, "%s is NULL", argument)

/* Fails with text that is already formatted, for errors that come by the million. */
int rondo__fail_with(int code, const char *text);

/* Fails with the formatted text, a colon, and the code in words. */
int rondo__fail_system(int code, const char *format, ...) RONDO__PRINTF(2, 3);

const char *rondo__code_in_words(int code);

/* The reverse of rondo_copy_sized(): fills as much of a caller's struct as this version knows. */
void rondo__return_sized(void *given, size_t given_size, const void *known, size_t known_size);

#endif
