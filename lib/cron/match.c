/* The search takes a month at a time: its matching days are worked out together, as a set. */
#include "cron/match.h"

#include "base/clock.h"
#include "cron/calendar.h"

/* Which days match depends only on a month's number, length and first weekday. The rarest such
 * month is a leap February, which returns after 28 years, or 40 across a year like 2100. What has
 * not matched by then never will. */
#define LONGEST_WAIT_IN_YEARS 40

#define NONE 64
#define SUNDAY 0
#define SATURDAY 6

struct month {
    int length;
    int first_weekday;
};

/* The least member of `set` that is at least `least`, or NONE. */
static int first_from(uint64_t set, int least)
{
    set &= UINT64_MAX << least;
    return set ? __builtin_ctzll(set) : NONE;
}

static uint64_t only(int day)
{
    return UINT64_C(1) << day;
}

static uint64_t days_up_to(int day)
{
    return only(day + 1) - only(1);
}

static int nearest_working_day(struct month month, int day)
{
    switch ((month.first_weekday + day - 1) % 7) {
    case SATURDAY:
        return day == 1 ? day + 2 : day - 1;
    case SUNDAY:
        return day == month.length ? day - 2 : day + 1;
    default:
        return day;
    }
}

static uint64_t by_day_of_month(const struct rondo__cron *cron, struct month month)
{
    uint64_t days = cron->days;
    for (uint64_t set = cron->days_before_last; set; set &= set - 1)
        days |= only(month.length) >> __builtin_ctzll(set);
    for (uint64_t set = cron->days_near & days_up_to(month.length); set; set &= set - 1)
        days |= only(nearest_working_day(month, __builtin_ctzll(set)));
    if (cron->last_working_day)
        days |= only(nearest_working_day(month, month.length));
    return days;
}

/* Those of the seven days from `day` on that fall on one of `weekdays`. */
static uint64_t week_from(struct month month, int day, uint64_t weekdays)
{
    int weekday = (month.first_weekday + day - 1) % 7;
    return ((weekdays | weekdays << 7) >> weekday & 0x7f) << day;
}

static uint64_t by_day_of_week(const struct rondo__cron *cron, struct month month)
{
    uint64_t days = week_from(month, month.length - 6, cron->last_weekdays);
    for (int week = 0; week < (int)sizeof cron->nth_weekdays; week++)
        days |= week_from(month, 1, cron->nth_weekdays[week]) << 7 * week;
    return days;
}

static uint64_t matching_days(const struct rondo__cron *cron, int year, int number)
{
    struct month month = {
        .length = rondo__days_in_month(year, number),
        .first_weekday = rondo__weekday_of(rondo__day_number(year, number, 1)),
    };
    return by_day_of_month(cron, month) & by_day_of_week(cron, month) & days_up_to(month.length);
}

static bool find_day(const struct rondo__cron *cron, int from, int *found)
{
    struct rondo__date start = rondo__date_of(from);
    for (int year = start.year; year <= start.year + LONGEST_WAIT_IN_YEARS; year++) {
        int month = first_from(cron->months, year == start.year ? start.month : 1);
        for (; month != NONE; month = first_from(cron->months, month + 1)) {
            int least = year == start.year && month == start.month ? start.day : 1;
            int day = first_from(matching_days(cron, year, month), least);
            if (day != NONE) {
                *found = rondo__day_number(year, month, day);
                return true;
            }
        }
    }
    return false;
}

/* The first matching second of a day at or after `from`, or -1. Like an odometer: a field that
 * runs out carries into the one above, and one that moves resets those below. */
static int find_time_of_day(const struct rondo__cron *cron, int from)
{
    int from_hour = from / RONDO__HOUR;
    int from_minute = from / RONDO__MINUTE % 60;
    int second = first_from(cron->seconds, from % 60);
    int minute = first_from(cron->minutes, from_minute + (second == NONE));
    int hour = first_from(cron->hours, from_hour + (minute == NONE));
    if (hour == NONE)
        return -1;
    if (hour != from_hour)
        minute = first_from(cron->minutes, 0);
    if (hour != from_hour || minute != from_minute)
        second = first_from(cron->seconds, 0);
    return hour * RONDO__HOUR + minute * RONDO__MINUTE + second;
}

int64_t rondo__cron_match(const struct rondo__cron *cron, int64_t from)
{
    from = rondo__max(from, RONDO__FIRST_TIME);
    int today = rondo__day_of(from);
    int time = find_time_of_day(cron, (int)(from - today * RONDO__DAY));
    int day;
    if (!find_day(cron, today + (time < 0), &day))
        return RONDO_FOREVER;
    int64_t match = day * RONDO__DAY + (day == today ? time : find_time_of_day(cron, 0));
    return match <= RONDO__LAST_TIME ? match : RONDO_FOREVER;
}
