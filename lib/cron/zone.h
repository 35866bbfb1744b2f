/* Time zones, read from the system's TZif files. Times here are seconds since 1970. */
#ifndef RONDO_CRON_ZONE_H
#define RONDO_CRON_ZONE_H

#include <rondo/base.h>

/* No zone is as far as this from UTC: 26 hours. */
#define RONDO__MAX_OFFSET INT64_C(93600)

/* Never changed once it is loaded, so threads may share it. */
struct rondo__zone;

/* A stretch of time with one offset. The next may have the same. */
struct rondo__period {
    int64_t start; /* INT64_MIN for the first */
    int64_t end;   /* the start of the next, or RONDO_FOREVER */
    int offset;    /* seconds east of UTC */
};

/* A NULL or empty `name` is the system's zone. -EINVAL for an unknown one. */
int rondo__zone_load(struct rondo__zone **zone, const char *name);
void rondo__zone_free(struct rondo__zone *zone);

/* The period that holds `time`, which is in or near the years of calendar.h. */
struct rondo__period rondo__zone_period(const struct rondo__zone *zone, int64_t time);

#endif
