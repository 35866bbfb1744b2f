/* A job with a lock. Its replicas share one schedule: after each answer from the store, a node
 * plans afresh from the last occurrence on record, and by the store's clock. So the job's own
 * policy for missed firings covers those that nobody claimed. */
#ifndef RONDO_SCHEDULE_LOCK_H
#define RONDO_SCHEDULE_LOCK_H

#include "schedule/job.h"

#include <rondo/locker.h>

struct rondo__job_lock {
    rondo_locker *locker;
    int64_t at_most_for;
    int64_t at_least_for;
    _Atomic int64_t stop_time; /* see rondo_job_stop_at() */

    /* Under the job's lock, and on its plan's clock. */
    int64_t last;       /* the latest occurrence known to have been claimed; 0 if none */
    int64_t claim_time; /* a claim before this would be in vain; RONDO_FOREVER until a look */
    int64_t look_time;
    int64_t floor; /* monotonic: what was due before a pause's end or a reschedule is not made up */
    int errors_in_a_row;
};

/* With no lock held. Leaves the job's `lock` NULL if the options have none. */
int rondo__lock_create(rondo_job *job, const rondo_job_options *options);
void rondo__lock_destroy(struct rondo__job_lock *lock);

/* The rest are called under the job's lock, and accept any job. */

/* Whether the store's record decides what is due. */
bool rondo__job_is_shared(const rondo_job *job);

/* A monotonic time, on the plan's clock. */
int64_t rondo__job_time_at(const rondo_job *job, int64_t monotonic);

/* When its timer should fire, on the plan's clock. */
int64_t rondo__job_wake_time(const rondo_job *job);

/* It must look before its next claim, as its trigger or its clock has changed. */
void rondo__job_lose_track(rondo_job *job);

#endif
