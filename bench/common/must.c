#include "common/must.h"

#include "common/cpu.h"

#include <err.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void must(int code, const char *what)
{
    if (code != 0)
        errx(EXIT_FAILURE, "%s: %s", what, strerror(abs(code)));
}

void *must_calloc(size_t count, size_t size)
{
    size_t bytes;
    void *memory;
    if (__builtin_mul_overflow(count, size, &bytes) || posix_memalign(&memory, CACHE_LINE, bytes))
        errx(EXIT_FAILURE, "allocating: %s", strerror(ENOMEM));
    /* Writing the zeros also takes the page faults now, and not during a measurement. */
    return memset(memory, 0, bytes);
}

char *must_format(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    must(length < 0 ? ENOMEM : 0, "formatting");
    return text;
}
