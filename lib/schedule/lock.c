#include "schedule/lock.h"

#include "base/memory.h"
#include "schedule/scheduler.h"

#include <inttypes.h>

#define DEFAULT_LEASE RONDO_S(30)
#define SHORTEST_LEASE RONDO_MS(100)
#define LONGEST_LEASE RONDO_S(INT64_C(366) * 86400)
#define LONGEST_NAME 64 /* characters, in ShedLock's table */

static int check_name(const char *name)
{
    int error = rondo_name_check(name);
    size_t characters = 0;
    for (; !error && *name; name++)
        characters += (*name & 0xc0) != 0x80;
    if (characters > LONGEST_NAME)
        return RONDO__FAIL(-EINVAL, "name is too long for a lock: use at most %d characters",
                           LONGEST_NAME);
    return error;
}

int rondo_lease_check(const char *field, int64_t *lease)
{
    if (!field || !lease)
        return RONDO__FAIL_NULL(field ? "the lease" : "field");
    *lease = *lease ? *lease : DEFAULT_LEASE;
    if (*lease >= SHORTEST_LEASE && *lease <= LONGEST_LEASE)
        return 0;
    return RONDO__FAIL(-EINVAL,
                       "%s is %" PRId64 " nanoseconds: use 100 ms to a year, such as RONDO_S(30)",
                       field, *lease);
}

int rondo_lock_check(const char *name, int64_t *at_most_for, int64_t *at_least_for)
{
    if (!at_most_for || !at_least_for)
        return RONDO__FAIL_NULL(at_most_for ? "at_least_for" : "at_most_for");
    const char *hint = *at_most_for ? "" : ", which is 30 s by default";
    int error = rondo_lease_check("at_most_for", at_most_for);
    if (error || (error = rondo__check_duration("at_least_for", *at_least_for)))
        return error;
    if (*at_least_for > *at_most_for)
        return RONDO__FAIL(-EINVAL, "at_least_for is longer than at_most_for%s: raise that", hint);
    *at_least_for = rondo__max(*at_least_for, 0);
    return check_name(name);
}

int rondo__lock_create(rondo_job *job, const rondo_job_options *options)
{
    int64_t at_most_for = options->at_most_for;
    int64_t at_least_for = options->at_least_for;
    if (!options->lock && (at_most_for || at_least_for))
        return RONDO__FAIL(-EINVAL, "%s is set, but lock is not: set it to rondo_store_locker()",
                           at_most_for ? "at_most_for" : "at_least_for");
    if (!options->lock)
        return 0;
    if (!options->name)
        return RONDO__FAIL(-EINVAL, "lock is set, and is held under the job's name: set one");
    if (!options->lock->acquire || !options->lock->release)
        return RONDO__FAIL(-EINVAL, "lock has no store, or lacks acquire or release");
    int error = rondo_lock_check(options->name, &at_most_for, &at_least_for);
    if (error)
        return error;
    job->cluster_lock = rondo__alloc(sizeof *job->cluster_lock);
    if (!job->cluster_lock)
        return -ENOMEM;
    *job->cluster_lock = (struct rondo__job_lock){.locker = options->lock,
                                                  .at_most_for = at_most_for,
                                                  .at_least_for = at_least_for,
                                                  .stop_time = RONDO_FOREVER};
    return 0;
}

void rondo__lock_destroy(struct rondo__job_lock *lock)
{
    rondo__free(lock, sizeof *lock);
}

void rondo_job_stop_at(rondo_job *job, int64_t time)
{
    if (!job || !job->cluster_lock || rondo__job_is_inherited(job))
        return;
    atomic_store(&job->cluster_lock->stop_time, time);
    pthread_mutex_lock(&job->lock);
    if (job->running)
        rondo__task_rouse(job->running);
    pthread_mutex_unlock(&job->lock);
}

/* A custom trigger's times cannot be worked out from the last. */
bool rondo__job_is_shared(const rondo_job *job)
{
    return job->cluster_lock && job->cluster_lock->locker->look &&
           job->plan.trigger.kind != RONDO__CUSTOM;
}

int64_t rondo__job_wake_time(const rondo_job *job)
{
    int64_t start = rondo__plan_start_time(&job->plan);
    if (!rondo__job_is_shared(job))
        return start;
    return rondo__min(rondo__max(start, job->cluster_lock->claim_time),
                      job->cluster_lock->look_time);
}

int64_t rondo__job_time_at(const rondo_job *job, int64_t monotonic)
{
    return rondo__after(rondo__job_now(job),
                        monotonic - rondo__clocks_read(rondo__job_clocks(job), RONDO__MONOTONIC));
}

void rondo__job_lose_track(rondo_job *job)
{
    if (!rondo__job_is_shared(job))
        return;
    job->cluster_lock->claim_time = RONDO_FOREVER;
    job->cluster_lock->look_time = rondo__job_time_at(job, job->not_before);
}
