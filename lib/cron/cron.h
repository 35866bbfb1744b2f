/* Cron expressions: Spring's six fields. Times here are seconds since 1970. */
#ifndef RONDO_CRON_CRON_H
#define RONDO_CRON_CRON_H

#include "cron/zone.h"

#define RONDO__CRON_MAX_LENGTH 1024

/* A plain value: it may be copied, and needs no freeing. In each set, bit n stands for n. */
struct rondo__cron {
    uint64_t seconds;
    uint64_t minutes;
    uint32_t hours;

    /* The day of month matches if one of these four does. */
    uint32_t days;
    uint32_t days_before_last; /* L-n, and L as 0 */
    uint32_t days_near;        /* nW */
    bool last_working_day;     /* LW */

    /* The day of week matches if one of these does. Sunday is 0. */
    uint8_t nth_weekdays[5]; /* d#n at n - 1; a plain d is in all five */
    uint8_t last_weekdays;   /* dL */

    bool is_off; /* "-" */
    uint16_t months;
};

/* -EINVAL, with the field and the cause in rondo_error(). */
int rondo__cron_parse(struct rondo__cron *cron, const char *expression);

/* The first firing strictly after `after`, or RONDO_FOREVER if there is none before the year
 * 10000. It takes no lock and no memory. */
int64_t rondo__cron_next(const struct rondo__cron *cron, const struct rondo__zone *zone,
                         int64_t after);

#endif
