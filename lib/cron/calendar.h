/* The proleptic Gregorian calendar. Days are counted from 1970-01-01, and may be negative. */
#ifndef RONDO_CRON_CALENDAR_H
#define RONDO_CRON_CALENDAR_H

#include <stdbool.h>
#include <stdint.h>

#define RONDO__MINUTE 60
#define RONDO__HOUR 3600
#define RONDO__DAY INT64_C(86400)

/* Dates and weekdays repeat after 400 years. */
#define RONDO__DAYS_IN_CYCLE 146097

/* The calendar covers the years that have four digits. The arithmetic has centuries to spare. */
#define RONDO__FIRST_TIME INT64_C(-62167219200)
#define RONDO__LAST_TIME INT64_C(253402300799)

/* The conversions count from 1 March of the year -400, so that nothing is negative and a leap day
 * ends its year. From March on, every five months have 153 days. */
#define RONDO__DAYS_BEFORE_1970 865565

struct rondo__date {
    int year;
    int month; /* from 1 */
    int day;   /* from 1 */
};

static inline int rondo__days_in_month(int year, int month)
{
    if (month == 2)
        return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0) ? 29 : 28;
    return 30 + (month + month / 8) % 2;
}

static inline int rondo__day_number(int year, int month, int day)
{
    int years = year + 400 - (month < 3);
    int months = (month + 9) % 12;
    int leap_days = years / 4 - years / 100 + years / 400;
    return years * 365 + leap_days + (153 * months + 2) / 5 + day - 1 - RONDO__DAYS_BEFORE_1970;
}

static inline struct rondo__date rondo__date_of(int day_number)
{
    int quarter_days = 4 * (day_number + RONDO__DAYS_BEFORE_1970) + 3;
    int centuries = quarter_days / RONDO__DAYS_IN_CYCLE;
    int in_century = quarter_days % RONDO__DAYS_IN_CYCLE | 3;
    int in_year = in_century % 1461 / 4;
    int months = (5 * in_year + 2) / 153;
    return (struct rondo__date){
        .year = 100 * centuries + in_century / 1461 - 400 + (months >= 10),
        .month = (months + 2) % 12 + 1,
        .day = in_year - (153 * months + 2) / 5 + 1,
    };
}

/* Sunday is 0. */
static inline int rondo__weekday_of(int day_number)
{
    return (day_number + RONDO__DAYS_BEFORE_1970 + 3) % 7;
}

/* Rounds down, before 1970 too. */
static inline int rondo__day_of(int64_t time)
{
    return (int)((time + RONDO__DAYS_BEFORE_1970 * RONDO__DAY) / RONDO__DAY) -
           RONDO__DAYS_BEFORE_1970;
}

#endif
