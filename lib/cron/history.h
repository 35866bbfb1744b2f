/* What a zone is made of: the offsets that it has had, and a rule for the time after them. */
#ifndef RONDO_CRON_HISTORY_H
#define RONDO_CRON_HISTORY_H

#include "cron/rule.h"

struct rondo__zone {
    struct rondo__rule rule;
    size_t count;
    struct rondo__transition {
        int64_t time; /* ascending */
        int offset_before;
    } transitions[];
};

/* With room for `count` transitions, and the rule of UTC. NULL after -ENOMEM. */
struct rondo__zone *rondo__zone_new(size_t count);

#endif
