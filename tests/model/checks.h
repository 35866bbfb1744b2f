/* Every list of checks. A new subject adds its own here. */
#ifndef MODEL_CHECKS_H
#define MODEL_CHECKS_H

#include "scheduler/model.h"

extern const struct model_check queue_checks[];
extern const struct model_check slab_checks[];
extern const struct model_check pool_checks[];
extern const struct model_check timer_checks[];
extern const struct model_check future_checks[];
extern const struct model_check waiter_checks[];

static const struct model_check *const all_checks[] = {
    queue_checks, slab_checks, pool_checks, timer_checks, future_checks, waiter_checks, NULL};

#endif
