/* An expression as a whole: its characters, its macros and the number of its fields. */
#include "cron/field.h"

#include "base/error.h"

static const struct {
    const char *name;
    const char *fields;
} macros[] = {
    {"@YEARLY", "0 0 0 1 1 *"}, {"@ANNUALLY", "0 0 0 1 1 *"}, {"@MONTHLY", "0 0 0 1 * *"},
    {"@WEEKLY", "0 0 0 * * 0"}, {"@DAILY", "0 0 0 * * *"},    {"@MIDNIGHT", "0 0 0 * * *"},
    {"@HOURLY", "0 0 * * * *"},
};

static bool is_blank(int c)
{
    return c == ' ' || c == '\t';
}

static bool is_padding(int c)
{
    return is_blank(c) || c == '\r' || c == '\n';
}

static bool is_visible(int c)
{
    return c > ' ' && c <= '~';
}

static struct rondo__span trimmed(struct rondo__span text)
{
    rondo__span_take_while(&text, is_padding);
    while (text.length > 0 && is_padding(text.text[text.length - 1]))
        text.length--;
    return text;
}

static struct rondo__span take_word(struct rondo__span *text)
{
    struct rondo__span word = rondo__span_take_while(text, is_visible);
    rondo__span_take_while(text, is_blank);
    return word;
}

/* Pasted text brings no-break spaces and dashes that look right, so say where they are. */
static int check_characters(const char *expression, struct rondo__span text)
{
    for (const char *c = text.text; c < text.text + text.length; c++) {
        if (*c == '"' || *c == '\'')
            return RONDO__FAIL(-EINVAL, "cron expression has a quotation mark: leave it out");
        if (!is_visible(*c) && !is_blank(*c))
            return RONDO__FAIL(-EINVAL,
                               "cron expression has byte 0x%02X at position %td: use printable "
                               "ASCII on one line",
                               (unsigned char)*c, c - expression + 1);
    }
    return 0;
}

static int expand_macro(struct rondo__span *text)
{
    struct rondo__span name = take_word(text);
    for (size_t i = 0; i < sizeof macros / sizeof *macros; i++) {
        if (!rondo__span_is(name, macros[i].name))
            continue;
        if (text->length > 0)
            return RONDO__FAIL(-EINVAL, "cron macro %.*s must stand alone: remove \"%.*s\"",
                               RONDO__SHOW(name), RONDO__SHOW(*text));
        *text = rondo__span_of(macros[i].fields);
        return 0;
    }
    return RONDO__FAIL(-EINVAL,
                       "cron macro %.*s is unknown: use @yearly, @annually, @monthly, @weekly, "
                       "@daily, @midnight or @hourly",
                       RONDO__SHOW(name));
}

static int check_field_count(struct rondo__span text)
{
    int count = 0;
    for (struct rondo__span rest = text; rest.length > 0; count++)
        take_word(&rest);
    if (count == RONDO__FIELDS)
        return 0;
    if (count == RONDO__FIELDS - 1)
        return RONDO__FAIL(-EINVAL,
                           "cron expression has 5 fields, but needs 6, seconds first: write "
                           "\"0 %.*s\" if it is a crontab line, or \"%.*s *\" if the day of week "
                           "is missing",
                           RONDO__SHOW(text), RONDO__SHOW(text));
    return RONDO__FAIL(-EINVAL,
                       "cron expression \"%.*s\" has %d field%s, but needs 6: second, minute, "
                       "hour, day of month, month and day of week%s",
                       RONDO__SHOW(text), count, count == 1 ? "" : "s",
                       count == RONDO__FIELDS + 1 ? "; Quartz's year is not supported" : "");
}

static int parse_fields(struct rondo__cron *cron, struct rondo__span text)
{
    int error = rondo__span_peek(text) == '@' ? expand_macro(&text) : check_field_count(text);
    for (enum rondo__field field = 0; !error && field < RONDO__FIELDS; field++)
        error = rondo__field_parse(cron, field, take_word(&text));
    return error;
}

int rondo__cron_parse(struct rondo__cron *cron, const char *expression)
{
    if (!expression)
        return RONDO__FAIL_NULL("cron expression");
    if (strnlen(expression, RONDO__CRON_MAX_LENGTH + 1) > RONDO__CRON_MAX_LENGTH)
        return RONDO__FAIL(-EINVAL, "cron expression is longer than %d bytes",
                           RONDO__CRON_MAX_LENGTH);

    struct rondo__span text = trimmed(rondo__span_of(expression));
    struct rondo__cron parsed = {.is_off = rondo__span_is(text, "-")};
    int error = check_characters(expression, text);
    if (!error && !parsed.is_off)
        error = parse_fields(&parsed, text);
    if (!error)
        *cron = parsed;
    return error;
}
