#include "cron/field.h"

#include "base/error.h"

#include <stdio.h>

#define SUNDAY 7

static const char *const month_names[] = {
    "JANUARY", "FEBRUARY", "MARCH",     "APRIL",   "MAY",      "JUNE",
    "JULY",    "AUGUST",   "SEPTEMBER", "OCTOBER", "NOVEMBER", "DECEMBER",
};
static const char *const weekday_names[] = {
    "MONDAY", "TUESDAY", "WEDNESDAY", "THURSDAY", "FRIDAY", "SATURDAY", "SUNDAY",
};

static const struct domain {
    const char *name;
    const char *values;
    int least, first, last;   /* `*` starts at `first`, which is not the least day of week */
    const char *const *names; /* of 1 to `last` */
} domains[RONDO__FIELDS] = {
    {"second", "0-59", 0, 0, 59, NULL},
    {"minute", "0-59", 0, 0, 59, NULL},
    {"hour", "0-23", 0, 0, 23, NULL},
    {"day of month", "1-31, L, L-n, LW or nW", 1, 1, 31, NULL},
    {"month", "1-12 or JAN-DEC", 1, 1, 12, month_names},
    {"day of week", "0-7 or MON-SUN", 0, 1, SUNDAY, weekday_names},
};

/* What is between a field's commas. */
struct item {
    const struct domain *domain;
    struct rondo__span text;
};

struct range {
    int from, to, step;
};

/* Every message starts with the field and the item. */
#define REFUSE(item, ...)                                                                          \
    (rondo_fail(-EINVAL, __VA_ARGS__),                                                             \
     RONDO__FAIL(-EINVAL, "cron %s \"%.*s\": %s", (item)->domain->name, RONDO__SHOW((item)->text), \
                 rondo_error()))

static bool is_in(const struct item *item, enum rondo__field field)
{
    return item->domain == &domains[field];
}

static bool drop_last_letter(struct rondo__span *text, char letter)
{
    bool found = text->length > 0 && rondo__upper(text->text[text->length - 1]) == letter;
    text->length -= found;
    return found;
}

static int number_of_name(const struct domain *domain, struct rondo__span text)
{
    for (int i = 0; domain->names && i < domain->last; i++)
        if (text.length == 3 ? rondo__span_begins(text, domain->names[i])
                             : rondo__span_is(text, domain->names[i]))
            return i + 1;
    return -1;
}

static int parse_value(const struct item *item, struct rondo__span text, int *value)
{
    const struct domain *domain = item->domain;
    *value = rondo__is_letter(rondo__span_peek(text)) ? number_of_name(domain, text)
                                                      : rondo__span_number(text);
    if (text.length == 0)
        return REFUSE(item, "a value is missing: use %s", domain->values);
    if (*value < 0)
        return REFUSE(item, "%.*s is not a %s: use %s", RONDO__SHOW(text),
                      domain->names ? "number or a name" : "number", domain->values);
    if (*value < domain->least || *value > domain->last)
        return REFUSE(item, "%.*s is out of range: use %s", RONDO__SHOW(text), domain->values);
    return 0;
}

/* A list to suggest, written with names if the item was. */
struct advice {
    const char *const *names;
    int length;
    char text[200]; /* 60 values and their commas */
};

static void advise_value(struct advice *advice, const char *before, int value)
{
    char *end = advice->text + advice->length;
    size_t room = sizeof advice->text - (size_t)advice->length;
    advice->length += advice->names
                          ? snprintf(end, room, "%s%.3s", before, advice->names[value - 1])
                          : snprintf(end, room, "%s%d", before, value);
}

static void advise_range(struct advice *advice, int from, int to)
{
    if (from <= to)
        advise_value(advice, advice->length ? "," : "", from);
    if (from < to)
        advise_value(advice, "-", to);
}

static int refuse_wrapping(const struct item *item, struct range range)
{
    const struct domain *domain = item->domain;
    bool is_named = rondo__is_letter(rondo__span_peek(item->text));
    struct advice advice = {.names = is_named ? domain->names : NULL};
    int cycle = domain->last - domain->first + 1;
    if (range.step == 1) {
        advise_range(&advice, range.from, domain->last);
        advise_range(&advice, domain->first, range.to);
    } else {
        for (int at = range.from; at <= range.to + cycle; at += range.step) {
            int value = at > domain->last ? at - cycle : at;
            advise_range(&advice, value, value);
        }
    }
    return REFUSE(item, "a range cannot wrap around: write %s", advice.text);
}

static int parse_step(const struct item *item, struct rondo__span text, int *step)
{
    int number = rondo__span_number(text);
    if (rondo__span_has(text, '/'))
        return REFUSE(item, "there can be only one step");
    if (number < 1)
        return REFUSE(item, "the step after / must be a number, 1 or more");
    if (number == INT_MAX)
        return REFUSE(item, "the step is too large");
    *step = number < 64 ? number : 64; /* past the end of every field */
    return 0;
}

static int parse_ends(const struct item *item, struct rondo__span from, struct rondo__span to,
                      struct range *range)
{
    if (rondo__span_has(to, '-'))
        return REFUSE(item, "a range has only two ends");
    int error = parse_value(item, from, &range->from);
    if (!error)
        error = parse_value(item, to, &range->to);
    if (error)
        return error;
    if (is_in(item, RONDO__FIELD_WEEKDAY) && range->from == SUNDAY && range->to != SUNDAY)
        range->from = 0;
    return range->from > range->to ? refuse_wrapping(item, *range) : 0;
}

/* ("*" | v | v "-" v) ["/" step] */
static int parse_range(const struct item *item, struct range *range)
{
    struct rondo__span rest = item->text;
    struct rondo__span ends;
    struct rondo__span from;
    *range = (struct range){item->domain->first, item->domain->last, 1};
    bool has_step = rondo__span_split(&rest, '/', &ends);
    int error = has_step ? parse_step(item, rest, &range->step) : 0;
    if (error || rondo__span_is(ends, "*"))
        return error;
    if (rondo__span_split(&ends, '-', &from))
        return parse_ends(item, from, ends, range);
    error = parse_value(item, from, &range->from);
    if (!has_step)
        range->to = range->from;
    return error;
}

static int add_range(const struct item *item, uint64_t *values)
{
    struct range range;
    int error = parse_range(item, &range);
    for (int value = range.from; !error && value <= range.to; value += range.step)
        *values |= UINT64_C(1) << value;
    return error;
}

/* Refuses a range or a step where L, W or # needs one day. */
static int parse_one_day(const struct item *item, struct rondo__span text, char mark, int *day)
{
    if (text.length == 0 || rondo__span_has(text, '-') || rondo__span_has(text, '/'))
        return REFUSE(item, "%c needs a single day before it", mark);
    return parse_value(item, text, day);
}

/* `rest` is what follows the L. */
static int add_last_day(struct rondo__cron *cron, const struct item *item, struct rondo__span rest)
{
    if (rondo__span_is(rest, "W")) {
        cron->last_working_day = true;
        return 0;
    }
    int before = 0;
    if (rest.length > 0) {
        before = rondo__span_take(&rest, '-') ? rondo__span_number(rest) : -1;
        if (before < 1 || before > 31)
            return REFUSE(item, "L can be followed only by W, or by -1 to -31");
    }
    cron->days_before_last |= 1U << before;
    return 0;
}

static int add_day(struct rondo__cron *cron, const struct item *item, uint64_t *values)
{
    struct rondo__span text = item->text;
    if (rondo__span_take(&text, 'L') || rondo__span_take(&text, 'l'))
        return add_last_day(cron, item, text);
    if (!drop_last_letter(&text, 'W'))
        return add_range(item, values);
    int day = 0;
    int error = parse_one_day(item, text, 'W', &day);
    if (!error)
        cron->days_near |= 1U << day;
    return error;
}

static int add_one_weekday(const struct item *item, struct rondo__span text, char mark,
                           uint8_t *weekdays)
{
    int weekday = 0;
    int error = parse_one_day(item, text, mark, &weekday);
    if (!error)
        *weekdays |= (uint8_t)(1U << weekday % 7);
    return error;
}

static int add_weekday(struct rondo__cron *cron, const struct item *item, uint64_t *values)
{
    struct rondo__span rest = item->text;
    struct rondo__span day;
    if (rondo__span_split(&rest, '#', &day)) {
        int nth = rondo__span_number(rest);
        if (nth < 1 || nth > 5)
            return REFUSE(item, "# must be followed by 1 to 5");
        return add_one_weekday(item, day, '#', &cron->nth_weekdays[nth - 1]);
    }
    if (drop_last_letter(&day, 'L'))
        return add_one_weekday(item, day, 'L', &cron->last_weekdays);
    return add_range(item, values);
}

/* Plain values go to `values`, and the forms with L, W and # straight to `cron`. */
static int add_item(struct rondo__cron *cron, const struct item *item, uint64_t *values)
{
    if (rondo__span_has(item->text, '?'))
        return REFUSE(item, "? must stand alone, as the day of month or the day of week: use *");
    if (is_in(item, RONDO__FIELD_WEEKDAY))
        return add_weekday(cron, item, values);
    if (rondo__span_has(item->text, '#'))
        return REFUSE(item, "# is only for the day of week");
    if (is_in(item, RONDO__FIELD_DAY))
        return add_day(cron, item, values);
    return add_range(item, values);
}

static void store(struct rondo__cron *cron, enum rondo__field field, uint64_t values)
{
    switch (field) {
    case RONDO__FIELD_SECOND:
        cron->seconds = values;
        break;
    case RONDO__FIELD_MINUTE:
        cron->minutes = values;
        break;
    case RONDO__FIELD_HOUR:
        cron->hours = (uint32_t)values;
        break;
    case RONDO__FIELD_DAY:
        cron->days = (uint32_t)values;
        break;
    case RONDO__FIELD_MONTH:
        cron->months = (uint16_t)values;
        break;
    default:
        for (size_t i = 0; i < sizeof cron->nth_weekdays; i++)
            cron->nth_weekdays[i] |= (uint8_t)((values | values >> SUNDAY) & 0x7f);
    }
}

int rondo__field_parse(struct rondo__cron *cron, enum rondo__field field, struct rondo__span text)
{
    const struct item whole = {&domains[field], text};
    if (rondo__span_is(text, "?") && (field == RONDO__FIELD_DAY || field == RONDO__FIELD_WEEKDAY))
        text = rondo__span_of("*");

    uint64_t values = 0;
    for (bool more = true; more;) {
        struct item item = whole;
        more = rondo__span_split(&text, ',', &item.text);
        int error = item.text.length ? add_item(cron, &item, &values)
                                     : REFUSE(&whole, "a comma needs a value on each side");
        if (error)
            return error;
    }
    store(cron, field, values);
    return 0;
}
