/* Reading a trigger out of a job's options. */
#ifndef RONDO_SCHEDULE_TRIGGER_H
#define RONDO_SCHEDULE_TRIGGER_H

#include "schedule/plan.h"

#include <pthread.h>

/* Each zone is read once, and kept until the runtime closes. */
struct rondo__zones {
    pthread_mutex_t lock;
    struct rondo__named_zone *first;
};

void rondo__zones_destroy(struct rondo__zones *zones);

/* Refuses one that is malformed, or that could never fire after `wall_time`. */
int rondo__trigger_init(struct rondo__trigger *trigger, const rondo_job_options *options,
                        struct rondo__zones *zones, int64_t wall_time);

/* Unless a job has adopted it. */
void rondo__trigger_destroy(const struct rondo__trigger *trigger);

#endif
