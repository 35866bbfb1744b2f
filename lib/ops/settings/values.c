#include "settings/values.h"

#include "settings/duration.h"
#include "settings/spelling.h"

#include <inttypes.h>
#include <locale.h>
#include <rondo/base.h>
#include <stdlib.h>
#include <string.h>

/* Decimal, with YAML's underscores. Spring would read a leading zero as octal, so it is refused. */
static bool take_integer(const char **text, int64_t *number)
{
    int sign = **text == '-' ? -1 : 1;
    *text += **text == '-' || **text == '+';
    size_t length = strspn(*text, "0123456789_");
    if (!length || **text == '_' || (**text == '0' && length > 1) || length > 15)
        return false;
    for (*number = 0; length--; ++*text)
        *number = **text == '_' ? *number : *number * 10 + (int64_t)sign * (**text - '0');
    return true;
}

/* Spring's DataSize, whose KB is 1,024 bytes. */
static bool parse_bytes(const char *text, int64_t *bytes)
{
    static const char *const units[][2] = {{"", "B"}, {"KB", "KiB"}, {"MB", "MiB"}, {"GB", "GiB"}};
    if (!take_integer(&text, bytes))
        return false;
    for (int i = 0; i < 4; i++)
        if (rondo__same_relaxed(text, units[i][0]) || rondo__same_relaxed(text, units[i][1]))
            return !__builtin_mul_overflow(*bytes, INT64_C(1) << 10 * i, bytes);
    return false;
}

static bool parse_number(const struct rondo__kind *kind, const char *text, int64_t *number)
{
    switch (kind->form) {
    case RONDO__INTEGER:
        return take_integer(&text, number) && !*text;
    case RONDO__DURATION:
        return rondo__parse_duration(text, number);
    case RONDO__BYTES:
        return parse_bytes(text, number);
    default:
        return false;
    }
}

static bool parse_name_or_number(const struct rondo__kind *kind, const char *text, int64_t *number)
{
    for (const struct rondo__named_value *each = kind->names; each && each->name; each++)
        if (*text != '-' && rondo__same_relaxed(text, each->name)) {
            *number = each->number;
            return true;
        }
    if (!parse_number(kind, text, number) || *number < kind->least || *number > kind->most)
        return false;
    *number = *number ? *number : RONDO_ZERO;
    return true;
}

/* With a point, whatever the program's locale. */
static bool parse_real(const struct rondo__kind *kind, const char *text, double *real)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    if (!plain)
        return false;
    char *end;
    *real = strtod_l(text, &end, plain);
    freelocale(plain);
    bool fits = end != text && !*end && *real >= (double)kind->least && *real <= (double)kind->most;
    *real = *real != 0 ? *real : RONDO_ZERO;
    return fits;
}

bool rondo__value_parse(const struct rondo__kind *kind, const char *text, union rondo__value *value)
{
    value->text = text;
    if (kind->form < RONDO__REAL)
        return !kind->accepts || kind->accepts(text);
    return kind->form == RONDO__REAL ? parse_real(kind, text, &value->real)
                                     : parse_name_or_number(kind, text, &value->number);
}

void rondo__value_store(const struct rondo__kind *kind, union rondo__value value, void *field,
                        size_t size)
{
    if (kind->form <= RONDO__REAL || size == sizeof(int64_t))
        memcpy(field, &value, size);
    else if (size == sizeof(int))
        *(int *)field = (int)value.number;
    else if (size == sizeof(bool))
        *(bool *)field = value.number != 0;
}

union rondo__value rondo__value_load(const struct rondo__kind *kind, const void *field, size_t size)
{
    union rondo__value value = {.number = 0};
    if (kind->form <= RONDO__REAL || size == sizeof(int64_t))
        memcpy(&value, field, size);
    else if (size == sizeof(int))
        value.number = *(const int *)field;
    else if (size == sizeof(bool))
        value.number = *(const bool *)field;
    return value;
}

static void print_text(const char *text, FILE *out)
{
    fputc('"', out);
    for (; *text; text++)
        if (*text == '"' || *text == '\\')
            fprintf(out, "\\%c", *text);
        else if (strncmp(text, "${", 2) == 0)
            fputs("\\\\$", out);
        else if ((unsigned char)*text < ' ' || *text == '\x7f')
            fprintf(out, "\\x%02x", (unsigned)*text);
        else
            fputc(*text, out);
    fputc('"', out);
}

static void print_number(const struct rondo__kind *kind, int64_t number, FILE *out)
{
    for (const struct rondo__named_value *each = kind->names; each && each->name; each++)
        if (each->number == number) {
            fputs(each->name, out);
            return;
        }
    char text[32];
    number = number == RONDO_ZERO ? 0 : number;
    if (kind->form == RONDO__DURATION)
        rondo__format_duration(text, sizeof text, number);
    else
        snprintf(text, sizeof text, "%" PRId64, number);
    fputs(text, out);
}

void rondo__value_print(const struct rondo__kind *kind, union rondo__value value, FILE *out)
{
    if (kind->form == RONDO__SECRET)
        print_text("(secret)", out);
    else if (kind->form < RONDO__REAL)
        print_text(value.text, out);
    else if (kind->form == RONDO__REAL)
        fprintf(out, "%.15g", value.real < 0 ? 0 : value.real);
    else
        print_number(kind, value.number, out);
}
