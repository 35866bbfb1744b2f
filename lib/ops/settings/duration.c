#include "settings/duration.h"

#include <inttypes.h>
#include <rondo/base.h>
#include <stdio.h>
#include <strings.h>

static const struct unit {
    const char *name;
    int64_t length;
} units[] = {
    {"d", RONDO_S(86400)}, {"h", RONDO_S(3600)}, {"m", RONDO_S(60)}, {"s", RONDO_S(1)},
    {"ms", RONDO_MS(1)},   {"us", RONDO_US(1)},  {"ns", 1},          {0},
};

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool take_letter(const char **text, const char *letter)
{
    bool found = strncasecmp(*text, letter, 1) == 0;
    *text += found;
    return found;
}

static bool take_number(const char **text, int64_t *number)
{
    const char *start = *text;
    for (*number = 0; is_digit(**text); ++*text)
        if (__builtin_mul_overflow(*number, 10, number) ||
            __builtin_add_overflow(*number, **text - '0', number))
            return false;
    return *text != start;
}

/* In nanoseconds; 0 if there is none. */
static int64_t take_fraction(const char **text)
{
    int64_t fraction = 0;
    if (take_letter(text, ".") || take_letter(text, ","))
        for (int64_t place = RONDO_MS(100); place && is_digit(**text); place /= 10, ++*text)
            fraction += (**text - '0') * place;
    return fraction;
}

static bool add_units(int64_t *total, int64_t count, int64_t length)
{
    return !__builtin_mul_overflow(count, length, &count) &&
           !__builtin_add_overflow(*total, count, total);
}

/* Takes a part such as "5M", if that is what comes next. */
static void take_part(const char **text, const struct unit *unit, int64_t *total)
{
    const char *rest = *text;
    int64_t count;
    if (!take_number(&rest, &count))
        return;
    int64_t fraction = unit->length == RONDO_S(1) ? take_fraction(&rest) : 0;
    if (take_letter(&rest, unit->name) && add_units(total, count, unit->length) &&
        add_units(total, fraction, 1))
        *text = rest;
}

/* What follows the P: days, then T with hours, minutes and seconds. */
static bool parse_iso(const char *text, int64_t *total)
{
    const char *start = text;
    take_part(&text, &units[0], total);
    if (take_letter(&text, "T")) {
        start = text;
        for (const struct unit *unit = &units[1]; unit->length >= RONDO_S(1); unit++)
            take_part(&text, unit, total);
    }
    return text != start && !*text;
}

bool rondo__parse_duration(const char *text, int64_t *nanoseconds)
{
    *nanoseconds = 0;
    take_letter(&text, "+");
    if (take_letter(&text, "P"))
        return parse_iso(text, nanoseconds);
    int64_t count;
    if (!take_number(&text, &count))
        return false;
    for (const struct unit *unit = units; unit->name; unit++)
        if (strcasecmp(*text ? text : "ms", unit->name) == 0)
            return add_units(nanoseconds, count, unit->length);
    return false;
}

void rondo__format_duration(char *text, size_t size, int64_t nanoseconds)
{
    const struct unit *unit = nanoseconds ? units : &units[3];
    while (nanoseconds % unit->length)
        unit++;
    snprintf(text, size, "%" PRId64 "%s", nanoseconds / unit->length, unit->name);
}
