/* Matching an expression against the calendar, with no regard to zones. */
#ifndef RONDO_CRON_MATCH_H
#define RONDO_CRON_MATCH_H

#include "cron/cron.h"

/* The first matching local time at or after `from`, or RONDO_FOREVER. A local time is what a wall
 * clock shows, in seconds since it showed 1970. */
int64_t rondo__cron_match(const struct rondo__cron *cron, int64_t from);

#endif
