/* Cron expressions: Spring's six fields. Times here are seconds since 1970. */
#ifndef RONDO_CRON_CRON_H
#define RONDO_CRON_CRON_H

#include "cron/zone.h"

/* A plain value: it may be copied, and needs no freeing. */
struct rondo__cron {
    bool is_off; /* "-" */
};

/* -EINVAL, with the field and the cause in rondo_error(). */
int rondo__cron_parse(struct rondo__cron *cron, const char *expression);

/* The first firing strictly after `after`, or RONDO_FOREVER if there is none. */
int64_t rondo__cron_next(const struct rondo__cron *cron, const struct rondo__zone *zone,
                         int64_t after);

#endif
