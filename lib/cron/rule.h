/* POSIX TZ rules, such as "EST5EDT,M3.2.0,M11.1.0", with the extensions of RFC 9636. */
#ifndef RONDO_CRON_RULE_H
#define RONDO_CRON_RULE_H

#include "cron/span.h"
#include "cron/zone.h"

/* When the clocks change each year. */
struct rondo__change {
    enum {
        RONDO__ON_WEEKDAY,     /* Mm.w.d */
        RONDO__ON_JULIAN_DAY,  /* Jn: from 1, and never counting 29 February */
        RONDO__ON_DAY_OF_YEAR, /* n: from 0 */
    } form;
    int month, week, day;
    int time; /* from that day's midnight in UTC; it may reach into other days */
};

/* All zero is UTC. */
struct rondo__rule {
    int standard_offset;
    int daylight_offset; /* the same if there is no daylight time, and it may be less */
    struct rondo__change to_daylight;
    struct rondo__change to_standard;
};

bool rondo__rule_parse(struct rondo__rule *rule, struct rondo__span text);
struct rondo__period rondo__rule_period(const struct rondo__rule *rule, int64_t time);

#endif
