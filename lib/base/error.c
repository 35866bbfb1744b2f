#include "base/error.h"

#include "base/local.h"

#include <rondo/pool.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

_Thread_local struct rondo__local rondo__local;

const char *rondo_error(void)
{
    return rondo__this_thread()->error.text;
}

int rondo__fail_with(int code, const char *text)
{
    struct rondo__error *error = &rondo__this_thread()->error;
    size_t length = strnlen(text, sizeof error->text - 1);
    memmove(error->text, text, length);
    error->text[length] = '\0';
    error->code = code;
    return code;
}

int rondo_fail(int code, const char *format, ...)
{
    char text[RONDO__ERROR_SIZE] = ""; /* apart, as rondo_error() may be among the arguments */
    va_list arguments;
    va_start(arguments, format);
    if (format)
        vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return rondo__fail_with(code, text);
}

int rondo__fail_system(int code, const char *format, ...)
{
    char text[RONDO__ERROR_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return rondo_fail(code, "%s: %s", text, rondo__code_in_words(code));
}

const char *rondo__code_in_words(int code)
{
    const char *words = code > INT32_MIN ? strerrordesc_np(-code) : NULL;
    return words ? words : "Unknown error";
}

/* glibc's decoder follows the program's locale, so it cannot be asked. */
static bool is_utf8(const unsigned char *text)
{
    static const uint32_t least_of_length[] = {0, 0, 0x80, 0x800, 0x10000};
    while (*text) {
        int length = __builtin_clz(~((unsigned)*text << 24));
        uint32_t point = *text++ & 0x7fU >> length;
        if (length == 1 || length > 4)
            return false;
        for (int i = 1; i < length; i++, text++) {
            if (*text >> 6 != 2)
                return false;
            point = point << 6 | (*text & 0x3fU);
        }
        if (point < least_of_length[length] || point > 0x10ffff || point >> 11 == 0xd800 >> 11)
            return false;
    }
    return true;
}

int rondo_name_check(const char *name)
{
    if (!name || !*name)
        return RONDO__FAIL(-EINVAL, "name is missing: give one");
    if (strnlen(name, RONDO_MAX_NAME + 1) > RONDO_MAX_NAME)
        return RONDO__FAIL(-EINVAL, "name \"%.20s...\" is too long: use at most %d bytes", name,
                           RONDO_MAX_NAME);
    if (!is_utf8((const unsigned char *)name))
        return RONDO__FAIL(-EINVAL, "name is not UTF-8, which metrics need: convert it");
    return 0;
}

static void copy_and_pad(void *to, size_t to_size, const void *from, size_t from_size)
{
    memset(to, 0, to_size);
    if (from)
        memcpy(to, from, from_size < to_size ? from_size : to_size);
}

int rondo_copy_sized(void *known, size_t known_size, const void *given, size_t given_size)
{
    copy_and_pad(known, known_size, given, given_size);
    for (size_t i = known_size; given && i < given_size; i++)
        if (((const char *)given)[i])
            return RONDO__FAIL(-EINVAL, "a field is set that Rondo %s does not have: upgrade it",
                               RONDO__VERSION);
    return 0;
}

void rondo__return_sized(void *given, size_t given_size, const void *known, size_t known_size)
{
    copy_and_pad(given, given_size, known, known_size);
}
