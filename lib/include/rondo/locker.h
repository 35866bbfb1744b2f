/* What a job's .lock is made of. librondo-cluster has lockers for three stores; this is for writing
 * another. */
#ifndef RONDO_LOCKER_H
#define RONDO_LOCKER_H

#include <rondo/job.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A request for one run. Times are by the store's clock, in nanoseconds since 1970. */
typedef struct rondo_claim {
    rondo_job *job;
    const rondo_job_run *run;
    int64_t at_most_for;
    int64_t at_least_for;

    /* The run is due unless a later occurrence than `latest` is on record, `not_before` has yet to
     * come, or another run is under way. `occurrence` then goes on record, if it is later, even
     * where someone else holds the lock. A release records it again. */
    int64_t latest;
    int64_t not_before;
    int64_t occurrence;

    /* The answer: the record as it was. A run whose lease is over is struck from it. */
    int64_t now;
    int64_t last;
    int64_t running_until; /* the end of the lease of a run that was not released; else 0 */
    uint64_t fence;
    void *lease;
} rondo_claim;

/* All are called on the worker that runs the job. */
struct rondo_locker {
    /* 0 if the run is due and the lock is now held, -EBUSY if not, or what went wrong. */
    int (*acquire)(rondo_locker *locker, rondo_claim *claim);
    void (*release)(rondo_locker *locker, const rondo_claim *claim);
    /* Only answers. NULL for a plain lock, which keeps no record and need not answer at all. */
    int (*look)(rondo_locker *locker, rondo_claim *claim);
};

/* From an acquire until its release: the run is asked to stop at this rondo_now() time. */
RONDO_API void rondo_job_stop_at(rondo_job *job, int64_t time);

/* Checks a lock's name and times, and replaces those that mean a default with plain numbers. */
RONDO_API int rondo_lock_check(const char *name, int64_t *at_most_for, int64_t *at_least_for);

/* The same for a lease alone, which the message calls `field`. */
RONDO_API int rondo_lease_check(const char *field, int64_t *lease);

#ifdef __cplusplus
}
#endif

#endif
