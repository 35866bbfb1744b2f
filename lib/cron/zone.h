/* Time zones, read from the system's TZif files. Times here are seconds since 1970. */
#ifndef RONDO_CRON_ZONE_H
#define RONDO_CRON_ZONE_H

#include <rondo/base.h>

/* Never changed once it is loaded, so threads may share it. */
struct rondo__zone;

/* A NULL or empty `name` is the system's zone. -EINVAL for an unknown one. */
int rondo__zone_load(struct rondo__zone **zone, const char *name);
void rondo__zone_free(struct rondo__zone *zone);

#endif
