#include "common/units.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct time_unit {
    const char *name;
    double nanoseconds;
} time_units[] = {{"s", 1e9}, {"ms", 1e6}, {"us", 1e3}, {"ns", 1}};

enum {
    TIME_UNITS = sizeof time_units / sizeof *time_units
};

/* Some 30 years, which leaves room to add a few of them to a clock reading. */
static const double longest_duration = 1e18;

struct label label_of(const char *format, ...)
{
    struct label label;
    va_list arguments;
    va_start(arguments, format);
    /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): a false alarm of clang 14 */
    vsnprintf(label.text, sizeof label.text, format, arguments);
    va_end(arguments);
    return label;
}

struct label number_label(double value)
{
    if (!isfinite(value))
        return label_of("-");
    double decimals = value == 0 ? 0 : 2 - floor(log10(fabs(value)));
    return label_of("%.*f", (int)fmax(decimals, 0), value);
}

struct label duration_label(double nanoseconds)
{
    if (!isfinite(nanoseconds))
        return label_of("-");
    const struct time_unit *unit = time_units;
    while (unit < &time_units[TIME_UNITS - 1] && fabs(nanoseconds) < unit->nanoseconds)
        unit++;
    return label_of("%s %s", number_label(nanoseconds / unit->nanoseconds).text, unit->name);
}

bool parse_duration(const char *text, int64_t *nanoseconds)
{
    char *suffix;
    double amount = strtod(text, &suffix);
    if (suffix == text)
        return false;
    suffix += strspn(suffix, " ");
    for (const struct time_unit *unit = time_units; unit < &time_units[TIME_UNITS]; unit++) {
        double scaled = amount * unit->nanoseconds;
        if (strcmp(suffix, unit->name) == 0 && scaled >= 0 && scaled <= longest_duration) {
            *nanoseconds = llround(scaled);
            return true;
        }
    }
    return false;
}
