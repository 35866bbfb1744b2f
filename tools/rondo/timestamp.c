#include "timestamp.h"

#include "cron/calendar.h"
#include "cron/span.h"

#include <stdio.h>
#include <stdlib.h>

static bool take_digits(struct rondo__span *text, int count, int least, int most, int *number)
{
    *number = text->length >= count ? rondo__span_number(rondo__span_cut(text, count)) : -1;
    return *number >= least && *number <= most;
}

static bool take_one_of(struct rondo__span *text, const char *characters)
{
    for (; *characters; characters++)
        if (rondo__span_take(text, *characters))
            return true;
    return false;
}

static bool take_date(struct rondo__span *text, struct rondo__date *date)
{
    return take_digits(text, 4, 0, 9999, &date->year) && rondo__span_take(text, '-') &&
           take_digits(text, 2, 1, 12, &date->month) && rondo__span_take(text, '-') &&
           take_digits(text, 2, 1, rondo__days_in_month(date->year, date->month), &date->day);
}

/* hh:mm[:ss], or hhmm as `date +%z` writes it. */
static bool take_clock(struct rondo__span *text, int *time)
{
    int hour;
    int minute;
    int second = 0;
    if (!take_digits(text, 2, 0, 23, &hour))
        return false;
    rondo__span_take(text, ':');
    if (!take_digits(text, 2, 0, 59, &minute) ||
        (rondo__span_take(text, ':') && !take_digits(text, 2, 0, 59, &second)))
        return false;
    *time = hour * RONDO__HOUR + minute * RONDO__MINUTE + second;
    return true;
}

static bool skip_fraction(struct rondo__span *text)
{
    return !take_one_of(text, ".,") || rondo__span_take_number(text) >= 0;
}

static bool take_offset(struct rondo__span *text, int *offset)
{
    bool is_west = rondo__span_peek(*text) == '-';
    *offset = 0;
    bool is_valid = take_one_of(text, "+-") ? take_clock(text, offset) : take_one_of(text, "Zz");
    *offset = is_west ? -*offset : *offset;
    return is_valid;
}

bool parse_timestamp(const char *text, int64_t *time)
{
    struct rondo__span rest = rondo__span_of(text);
    struct rondo__date date;
    int clock;
    int offset;
    if (!take_date(&rest, &date) || !take_one_of(&rest, "Tt ") || !take_clock(&rest, &clock) ||
        !skip_fraction(&rest) || !take_offset(&rest, &offset) || rest.length > 0)
        return false;
    *time = rondo__day_number(date.year, date.month, date.day) * RONDO__DAY + clock - offset;
    return true;
}

static void print_clock(char before, int time, bool with_seconds)
{
    printf("%c%02d:%02d", before, time / RONDO__HOUR, time / RONDO__MINUTE % 60);
    if (with_seconds)
        printf(":%02d", time % 60);
}

void print_timestamp(int64_t time, int offset)
{
    int day = rondo__day_of(time + offset);
    struct rondo__date date = rondo__date_of(day);
    printf("%04d-%02d-%02d", date.year, date.month, date.day);
    print_clock('T', (int)(time + offset - day * RONDO__DAY), true);
    print_clock(offset < 0 ? '-' : '+', abs(offset), offset % 60 != 0);
    putchar('\n');
}
