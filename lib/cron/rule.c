#include "cron/rule.h"

#include "base/clock.h"
#include "cron/calendar.h"

#define MAX_OFFSET_HOURS 24
#define MAX_CHANGE_HOURS 167

/* POSIX leaves it open when a rule without dates changes. These are libc's: the United States'. */
#define DEFAULT_CHANGES ",M3.2.0,M11.1.0"

static bool is_quotable(int c)
{
    return rondo__is_letter(c) || rondo__is_digit(c) || c == '+' || c == '-';
}

/* "EST", or "<-03>". */
static bool skip_abbreviation(struct rondo__span *text)
{
    if (!rondo__span_take(text, '<'))
        return rondo__span_take_while(text, rondo__is_letter).length >= 3;
    return rondo__span_take_while(text, is_quotable).length >= 3 && rondo__span_take(text, '>');
}

static bool take_between(struct rondo__span *text, int least, int most, int *number)
{
    *number = rondo__span_take_number(text);
    return *number >= least && *number <= most;
}

/* [+|-]hh[:mm[:ss]] */
static bool take_time(struct rondo__span *text, int most_hours, int *time)
{
    bool is_negative = !rondo__span_take(text, '+') && rondo__span_take(text, '-');
    int hours;
    int minutes = 0;
    int seconds = 0;
    if (!take_between(text, 0, most_hours, &hours) ||
        (rondo__span_take(text, ':') && !take_between(text, 0, 59, &minutes)) ||
        (rondo__span_take(text, ':') && !take_between(text, 0, 59, &seconds)))
        return false;
    *time = (is_negative ? -1 : 1) * (hours * RONDO__HOUR + minutes * RONDO__MINUTE + seconds);
    return true;
}

/* POSIX counts westwards. */
static bool take_offset(struct rondo__span *text, int *offset)
{
    int west = 0;
    bool is_valid = take_time(text, MAX_OFFSET_HOURS, &west);
    *offset = -west;
    return is_valid;
}

static bool take_date(struct rondo__span *text, struct rondo__change *change)
{
    if (rondo__span_take(text, 'M')) {
        change->form = RONDO__ON_WEEKDAY;
        return take_between(text, 1, 12, &change->month) && rondo__span_take(text, '.') &&
               take_between(text, 1, 5, &change->week) && rondo__span_take(text, '.') &&
               take_between(text, 0, 6, &change->day);
    }
    bool is_julian = rondo__span_take(text, 'J');
    change->form = is_julian ? RONDO__ON_JULIAN_DAY : RONDO__ON_DAY_OF_YEAR;
    return take_between(text, is_julian ? 1 : 0, 365, &change->day);
}

/* ,date[/time] */
static bool take_change(struct rondo__span *text, int offset_before, struct rondo__change *change)
{
    int time = 2 * RONDO__HOUR;
    if (!rondo__span_take(text, ',') || !take_date(text, change) ||
        (rondo__span_take(text, '/') && !take_time(text, MAX_CHANGE_HOURS, &time)))
        return false;
    change->time = time - offset_before;
    return true;
}

static bool parse_daylight(struct rondo__rule *rule, struct rondo__span text)
{
    rule->daylight_offset = rule->standard_offset + RONDO__HOUR;
    if (!skip_abbreviation(&text))
        return false;
    bool has_offset = text.length > 0 && rondo__span_peek(text) != ',';
    if (has_offset && !take_offset(&text, &rule->daylight_offset))
        return false;
    if (text.length == 0)
        text = rondo__span_of(DEFAULT_CHANGES);
    return take_change(&text, rule->standard_offset, &rule->to_daylight) &&
           take_change(&text, rule->daylight_offset, &rule->to_standard) && text.length == 0;
}

bool rondo__rule_parse(struct rondo__rule *rule, struct rondo__span text)
{
    *rule = (struct rondo__rule){0};
    if (!skip_abbreviation(&text) || !take_offset(&text, &rule->standard_offset))
        return false;
    rule->daylight_offset = rule->standard_offset;
    return text.length == 0 || parse_daylight(rule, text);
}

static int day_of_change(const struct rondo__change *change, int year)
{
    if (change->form == RONDO__ON_DAY_OF_YEAR)
        return rondo__day_number(year, 1, 1) + change->day;
    if (change->form == RONDO__ON_JULIAN_DAY)
        return change->day < 60 ? rondo__day_number(year, 1, change->day)
                                : rondo__day_number(year, 3, change->day - 59);
    int first = rondo__day_number(year, change->month, 1);
    int days = (change->day - rondo__weekday_of(first) + 7) % 7 + 7 * (change->week - 1);
    return first + (days < rondo__days_in_month(year, change->month) ? days : days - 7);
}

static int64_t time_of_change(const struct rondo__change *change, int year)
{
    return day_of_change(change, year) * RONDO__DAY + change->time;
}

/* The two occurrences of a change that surround a time. */
struct around {
    int year; /* whose rule made `last` */
    int64_t last, next;
};

static struct around around(const struct rondo__change *change, int year, int64_t time)
{
    int64_t guess = time_of_change(change, year);
    struct around found = {guess > time ? year : year - 1, guess, guess};
    while (found.last > time) {
        found.next = found.last;
        found.last = time_of_change(change, --found.year);
    }
    while (found.next <= time) {
        found.last = found.next;
        found.next = time_of_change(change, ++found.year + 1);
    }
    return found;
}

struct rondo__period rondo__rule_period(const struct rondo__rule *rule, int64_t time)
{
    if (rule->daylight_offset == rule->standard_offset)
        return (struct rondo__period){INT64_MIN, RONDO_FOREVER, rule->standard_offset};

    int year = rondo__date_of(rondo__day_of(time)).year;
    struct around on = around(&rule->to_daylight, year, time);
    struct around off = around(&rule->to_standard, year, time);
    /* Years are compared first, since daylight time that lasts all year starts as it ends. */
    bool is_daylight = on.year != off.year ? on.year > off.year : on.last > off.last;
    return (struct rondo__period){
        .start = rondo__max(on.last, off.last),
        .end = rondo__min(on.next, off.next),
        .offset = is_daylight ? rule->daylight_offset : rule->standard_offset,
    };
}
