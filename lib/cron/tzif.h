/* The Time Zone Information Format of RFC 9636, versions 1 to 4. */
#ifndef RONDO_CRON_TZIF_H
#define RONDO_CRON_TZIF_H

#include "cron/zone.h"

/* The largest files in tzdata have 4 KiB. */
#define RONDO__TZIF_MAX_SIZE 65536

/* Trusts nothing in `bytes`, of which there are at most RONDO__TZIF_MAX_SIZE. After -EINVAL,
 * rondo_error() has the cause, for the caller to put after the file's name. */
int rondo__tzif_parse(struct rondo__zone **zone, const void *bytes, size_t size);

#endif
