#include "common/flags.h"

#include "common/must.h"
#include "common/units.h"

#include <argp.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* Keys above the printable characters have no short form. */
enum {
    FIRST_KEY = 256
};

struct flag_table {
    const struct flag *flags;
    int count;
};

static bool parse_count(const char *text, int64_t *count)
{
    char *end;
    errno = 0;
    *count = strtoll(text, &end, 10);
    return errno == 0 && end != text && *end == '\0' && *count >= 0;
}

static bool parse_number(const char *text, double *number)
{
    char *end;
    *number = strtod(text, &end);
    return end != text && *end == '\0' && isfinite(*number) && *number >= 0;
}

static bool store(const struct flag *flag, const char *text)
{
    if (flag->count)
        return parse_count(text, flag->count) && (*flag->count > 0 || !flag->positive);
    if (flag->number)
        return parse_number(text, flag->number) && (*flag->number > 0 || !flag->positive);
    if (flag->duration)
        return parse_duration(text, flag->duration) && (*flag->duration > 0 || !flag->positive);
    if (flag->text)
        *flag->text = text;
    else
        *flag->on = true;
    return true;
}

static const char *expectation(const struct flag *flag)
{
    if (flag->duration)
        return "a time with its unit (ns, us, ms or s)";
    return flag->count ? "a whole number" : "a number";
}

static error_t on_flag(int key, char *text, struct argp_state *state)
{
    const struct flag_table *table = state->input;
    if (key < FIRST_KEY || key >= FIRST_KEY + table->count)
        return ARGP_ERR_UNKNOWN;
    const struct flag *flag = &table->flags[key - FIRST_KEY];
    if (!store(flag, text))
        argp_error(state, "--%s takes %s, %s, not '%s'", flag->name, expectation(flag),
                   flag->positive ? "above 0" : "0 or more", text);
    return 0;
}

static const char *placeholder(const struct flag *flag)
{
    if (flag->on)
        return NULL;
    if (flag->text)
        return "TEXT";
    return flag->duration ? "TIME" : "N";
}

static char *help_with_default(const struct flag *flag)
{
    if (flag->count && *flag->count)
        return must_format("%s (default %" PRId64 ")", flag->help, *flag->count);
    if (flag->number && *flag->number > 0)
        return must_format("%s (default %g)", flag->help, *flag->number);
    if (flag->duration && *flag->duration)
        return must_format("%s (default %s)", flag->help,
                           duration_label((double)*flag->duration).text);
    if (flag->text && *flag->text)
        return must_format("%s (default %s)", flag->help, *flag->text);
    return must_format("%s", flag->help);
}

void flags_parse(int argc, char **argv, const char *about, const struct flag *flags)
{
    struct flag_table table = {.flags = flags};
    while (flags[table.count].name)
        table.count++;

    struct argp_option *options = must_calloc((size_t)table.count + 1, sizeof *options);
    char **helps = must_calloc((size_t)table.count + 1, sizeof *helps);
    for (int i = 0; i < table.count; i++) {
        helps[i] = help_with_default(&flags[i]);
        options[i] = (struct argp_option){.name = flags[i].name,
                                          .key = FIRST_KEY + i,
                                          .arg = placeholder(&flags[i]),
                                          .doc = helps[i]};
    }

    struct argp parser = {.options = options, .parser = on_flag, .doc = about};
    must(argp_parse(&parser, argc, argv, 0, NULL, &table), "argp_parse");

    for (int i = 0; i < table.count; i++)
        free(helps[i]);
    free(helps);
    free(options);
}
