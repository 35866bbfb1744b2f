/* A lock in a store, for a job's run or for a caller. */
#include "store.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>
#include <time.h>

struct rondo_lock {
    struct rondo__lease lease; /* first, so that it leads here */
    rondo_store *store;
    rondo_job *job; /* or NULL */
    uint64_t fence;
    int64_t hold_until;
    int64_t occurrence;
    char name[RONDO_MAX_NAME + 1];
    char owner[160];
};

/* As ShedLock writes it in Redis. It is only ever compared, and read by people. */
static int make_up_owner(rondo_lock *lock)
{
    unsigned long long unique[2];
    if (getrandom(unique, sizeof unique, 0) != sizeof unique)
        return rondo_fail(-EIO, "the kernel gave no random bytes for the lock's owner");
    char when[32];
    strftime(when, sizeof when, "%FT%TZ", gmtime_r(&(time_t){time(NULL)}, &(struct tm){0}));
    snprintf(lock->owner, sizeof lock->owner, "ADDED:%s@%s:%016llx%016llx", when,
             lock->store->host_name, unique[0], unique[1]);
    return 0;
}

static struct rondo__lock_request request_for(const rondo_lock *lock)
{
    return (struct rondo__lock_request){.name = lock->name,
                                        .owner = lock->owner,
                                        .lease = rondo__to_us(lock->lease.duration),
                                        .is_run = lock->job != NULL};
}

static int renew(struct rondo__lease *lease)
{
    rondo_lock *lock = (rondo_lock *)lease;
    struct rondo__lock_request request = request_for(lock);
    int error = rondo__store_call(
        lock->store, RONDO__FOR_LEASES,
        &(struct rondo__call){RONDO__RENEW, &request, .timeout = lease->duration / 2});
    return error || request.answer.is_owner ? error : -ESTALE;
}

static int release(struct rondo__lease *lease, bool is_holder)
{
    rondo_lock *lock = (rondo_lock *)lease;
    struct rondo__lock_request request = request_for(lock);
    request.hold_until = lock->hold_until;
    request.occurrence = lock->occurrence;
    return rondo__store_call(
        lock->store, is_holder ? RONDO__FOR_CALLERS : RONDO__FOR_LEASES,
        &(struct rondo__call){RONDO__RELEASE, &request, .is_impatient = is_holder && lock->job});
}

static void tell_the_job(struct rondo__lease *lease)
{
    rondo_job_stop_at(((rondo_lock *)lease)->job, atomic_load(&lease->sure_until));
}

static void free_lock(struct rondo__lease *lease)
{
    free(lease);
}

static const struct rondo__lease_kind kind = {renew, release, tell_the_job, free_lock};

static int send_claim(rondo_lock *lock, rondo_claim *claim)
{
    struct rondo__lock_request request = request_for(lock);
    request.latest = rondo__to_us(claim->latest);
    request.not_before = rondo__to_us(claim->not_before);
    request.occurrence = rondo__to_us(claim->occurrence);
    int error = rondo__store_call(
        lock->store, RONDO__FOR_CALLERS,
        &(struct rondo__call){RONDO__CLAIM, &request,
                              .timeout = rondo__most(lock->lease.duration / 2, RONDO_S(1)),
                              .is_impatient = lock->job != NULL});
    if (error)
        return error;
    claim->now = RONDO_US(request.answer.now);
    claim->last = RONDO_US(request.answer.last);
    claim->running_until = RONDO_US(request.answer.running_until);
    claim->fence = lock->fence = (uint64_t)request.answer.fence;
    lock->hold_until =
        claim->at_least_for ? request.answer.now + rondo__to_us(claim->at_least_for) : 0;
    if (request.answer.is_owner)
        return 0;
    return rondo_fail(-EBUSY, "lock \"%s\" is held elsewhere%s", lock->name,
                      lock->job ? ", or this run has been made" : "");
}

static int take(rondo_store *store, const char *name, rondo_claim *claim)
{
    rondo_lock *lock = malloc(sizeof *lock);
    if (!lock)
        return rondo__fail_for_memory();
    *lock = (rondo_lock){.lease = {.kind = &kind, .duration = claim->at_most_for},
                         .store = store,
                         .job = claim->job};
    snprintf(lock->name, sizeof lock->name, "%s", name);
    int64_t sent = rondo_now();
    int error = make_up_owner(lock);
    if (error || (error = send_claim(lock, claim))) {
        free(lock);
        return error;
    }
    claim->lease = lock;
    rondo__lease_begin(&store->leases, &lock->lease, sent);
    return 0;
}

static int acquire_for_job(rondo_locker *locker, rondo_claim *claim)
{
    return take((rondo_store *)locker, rondo_job_name(claim->job), claim);
}

/* A claim that cannot be due. */
static int look_for_job(rondo_locker *locker, rondo_claim *claim)
{
    claim->latest = -RONDO_S(1);
    int error = acquire_for_job(locker, claim);
    return error == -EBUSY ? 0 : error;
}

static void release_for_job(rondo_locker *locker, const rondo_claim *claim)
{
    rondo_lock *lock = claim->lease;
    lock->hold_until = claim->at_least_for ? lock->hold_until : 0;
    lock->occurrence = rondo__to_us(claim->occurrence);
    if (rondo__lease_end(&lock->lease) < 0)
        rondo_log(((rondo_store *)locker)->rt, RONDO_LOG_WARNING,
                  "job \"%s\" could not release its lock, and will try again: %s",
                  rondo_job_name(claim->job), rondo_error());
}

const rondo_locker rondo__locker = {acquire_for_job, release_for_job, look_for_job};

int rondo_lock_acquire_sized(rondo_store *store, rondo_lock **lock,
                             const rondo_lock_options *options, size_t options_size)
{
    if (lock)
        *lock = NULL;
    if (!store || !lock)
        return rondo__fail_for_null(store ? "lock" : "the store");
    rondo_lock_options known;
    int error = rondo_copy_sized(&known, sizeof known, options, options_size);
    if (error || (error = rondo_lock_check(known.name, &known.at_most_for, &known.at_least_for)))
        return error;
    rondo_claim claim = {.at_most_for = known.at_most_for,
                         .at_least_for = known.at_least_for,
                         .latest = RONDO_FOREVER};
    error = take(store, known.name, &claim);
    *lock = claim.lease;
    if ((!error || error == -EBUSY) && claim.running_until && claim.running_until <= claim.now)
        rondo_log(store->rt, RONDO_LOG_WARNING,
                  "lock \"%s\" was left by a job's run that never ended", known.name);
    return error;
}

uint64_t rondo_lock_fence(const rondo_lock *lock)
{
    return lock ? lock->fence : 0;
}

int64_t rondo_lock_time_left(const rondo_lock *lock)
{
    if (!lock || rondo_runtime_check(lock->store->rt))
        return 0;
    return rondo__time_until(atomic_load(&lock->lease.sure_until));
}

int rondo_lock_release(rondo_lock *lock)
{
    int error = lock ? rondo_runtime_check(lock->store->rt) : 0;
    if (!lock || error)
        return error;
    bool was_lost = rondo_lock_time_left(lock) == 0;
    error = rondo__lease_end(&lock->lease);
    return was_lost
               ? rondo_fail(-ESTALE, "the lock had been lost: its lease was not renewed in time")
               : error;
}
