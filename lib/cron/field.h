/* One field of a cron expression. */
#ifndef RONDO_CRON_FIELD_H
#define RONDO_CRON_FIELD_H

#include "cron/cron.h"
#include "cron/span.h"

enum rondo__field {
    RONDO__FIELD_SECOND,
    RONDO__FIELD_MINUTE,
    RONDO__FIELD_HOUR,
    RONDO__FIELD_DAY,
    RONDO__FIELD_MONTH,
    RONDO__FIELD_WEEKDAY,
    RONDO__FIELDS,
};

/* Fills that field's part of `cron`, which starts zeroed. */
int rondo__field_parse(struct rondo__cron *cron, enum rondo__field field, struct rondo__span text);

#endif
