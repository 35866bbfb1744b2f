#include "schedule/bid.h"

#include "base/retry.h"
#include "schedule/scheduler.h"

#include <stdio.h>

#define STORE_RESOLUTION RONDO_US(1)

static const rondo_retry back_off = {
    .first_delay = RONDO_MS(250), .max_delay = RONDO_S(10), .multiplier = 2, .jitter = 0.5};

static void begin_bid(struct rondo__bid *bid, rondo_job *job, const rondo_job_run *run)
{
    bid->claim = (rondo_claim){.job = job,
                               .run = run,
                               .at_most_for = job->cluster_lock->at_most_for,
                               .at_least_for = job->cluster_lock->at_least_for,
                               .latest = RONDO_FOREVER};
}

/* A test clock has nothing to do with the store's. */
void rondo__bid_for_run(struct rondo__bid *bid, rondo_job *job, const rondo_job_run *run,
                        int64_t due)
{
    const struct rondo__trigger *trigger = &job->plan.trigger;
    rondo_claim *claim = &bid->claim;
    begin_bid(bid, job, run);
    if (run->manual)
        return;
    if (run->attempt > 1) {
        claim->latest = job->cluster_lock->last;
        return;
    }
    claim->occurrence = trigger->kind == RONDO__FIXED_DELAY ? rondo__job_now(job) : due;
    claim->latest =
        rondo__max(claim->occurrence - rondo__max(trigger->period, STORE_RESOLUTION), 0);
    if (rondo__job_is_shared(job) && !rondo__job_clocks(job)->is_test)
        claim->not_before = due;
    bid->is_kept = trigger->custom && trigger->kept_firings > 0;
}

bool rondo__bid_for_look(struct rondo__bid *bid, rondo_job *job, const rondo_job_run *run)
{
    bid->is_look = rondo__job_is_shared(job) && !job->paused && job->attempts_made == 0 &&
                   rondo__job_now(job) >= job->cluster_lock->look_time;
    if (bid->is_look)
        begin_bid(bid, job, run);
    return bid->is_look;
}

static bool is_answered(const struct rondo__bid *bid)
{
    return bid->code >= 0 || bid->code == -EBUSY;
}

static bool found_abandoned(const struct rondo__bid *bid)
{
    return is_answered(bid) && bid->claim.running_until &&
           bid->claim.running_until <= bid->claim.now;
}

static bool was_early(const struct rondo__bid *bid)
{
    return bid->code == -EBUSY && bid->claim.now < bid->claim.not_before;
}

/* Whether its occurrence went on record, as it does even where the lock is held elsewhere. */
static bool was_due(const struct rondo__bid *bid)
{
    const rondo_claim *claim = &bid->claim;
    if (bid->is_look || bid->code != -EBUSY)
        return !bid->is_look && bid->code >= 0;
    return claim->last <= claim->latest && !was_early(bid) && claim->running_until <= claim->now;
}

bool rondo__bid_is_owed(const struct rondo__bid *bid)
{
    return !is_answered(bid) && (bid->claim.run->attempt > 1 || bid->is_kept);
}

bool rondo__bid_was_idle(const struct rondo__bid *bid)
{
    return bid->is_look ? is_answered(bid) : was_early(bid) && bid->claim.last <= bid->claim.latest;
}

void rondo__bid_send(struct rondo__bid *bid)
{
    rondo_job *job = bid->claim.job;
    rondo_locker *locker = job->cluster_lock->locker;
    rondo__this_thread()->error.code = 0;
    bid->sent = rondo_now();
    bid->code = (bid->is_look ? locker->look : locker->acquire)(locker, &bid->claim);
    bid->answered = rondo_now();
    if (!found_abandoned(bid))
        return;
    char message[RONDO__ERROR_SIZE];
    snprintf(message, sizeof message,
             "job \"%s\" has a run whose lease ran out before it ended: its node died or lost the "
             "store, and the run is not repeated",
             job->name);
    rondo__host_alert(job->scheduler->timers->host,
                      &(rondo_alert){RONDO_ABANDONED_RUN, true, job->name, message});
}

/* The store read its clock at some moment of the call. The shift changes only as far as that
 * demands, so that a slow answer does no harm, and clocks that agree are left alone. */
static void set_shift(rondo_job *job, const struct rondo__bid *bid)
{
    const struct rondo__clocks *clocks = rondo__job_clocks(job);
    enum rondo__clock clock = rondo__plan_clock(&job->plan);
    if (clocks->is_test) {
        job->shift = rondo__clocks_to_wall(clocks, clock, 0);
        return;
    }
    int64_t lead = clock == RONDO__WALL ? rondo__clocks_read_wall(clocks) - rondo_now() : 0;
    int64_t least = bid->claim.now - (bid->answered + lead);
    int64_t most = bid->claim.now + STORE_RESOLUTION - (bid->sent + lead);
    if (job->shift < least || job->shift > most || was_early(bid))
        job->shift = least;
}

void rondo__bid_release(struct rondo__bid *bid, bool will_retry)
{
    rondo_job *job = bid->claim.job;
    pthread_mutex_lock(&job->lock);
    if (job->plan.trigger.kind == RONDO__FIXED_DELAY && rondo__job_is_shared(job)) {
        set_shift(job, bid);
        bid->claim.occurrence = rondo__job_now(job);
    }
    pthread_mutex_unlock(&job->lock);
    if (will_retry)
        bid->claim.at_least_for = 0;
    job->cluster_lock->locker->release(job->cluster_lock->locker, &bid->claim);
    atomic_store(&job->cluster_lock->stop_time, RONDO_FOREVER);
}

uint64_t rondo__bid_missed(const struct rondo__bid *bid)
{
    const rondo_claim *claim = &bid->claim;
    if (!rondo__job_is_shared(claim->job) || !was_due(bid) || !claim->occurrence)
        return 0;
    int64_t floor = claim->job->cluster_lock->floor;
    return rondo__plan_count_between(&claim->job->plan, claim->last,
                                     floor ? rondo__job_time_at(claim->job, floor) : 0,
                                     claim->latest);
}

/* A job that skips does not go back to a firing that it has taken, unless that was too early. */
static void follow_the_record(rondo_job *job, const struct rondo__bid *bid)
{
    const struct rondo__job_lock *lock = job->cluster_lock;
    int64_t from = lock->floor ? rondo__job_time_at(job, lock->floor) : 0;
    if (!rondo__plan_follows_from(&job->plan, lock->last))
        from = rondo__max(from, rondo__job_time_at(job, job->not_before));
    int64_t untaken = was_early(bid) ? bid->claim.not_before : job->plan.due;
    if (job->plan.trigger.kept_firings == 0)
        from = rondo__max(from, rondo__min(untaken, rondo__job_now(job)));
    rondo__plan_follow(&job->plan, lock->last, from);
}

/* A manual run brings an answer, or none, even during the initial delay. */
static void claim_no_sooner(rondo_job *job, int64_t time)
{
    job->cluster_lock->claim_time = rondo__max(time, rondo__job_time_at(job, job->not_before));
}

static int64_t learn_from_silence(rondo_job *job, const struct rondo__bid *bid)
{
    struct rondo__job_lock *lock = job->cluster_lock;
    int64_t wait = rondo__retry_delay(&back_off, ++lock->errors_in_a_row, &job->plan.random);
    if (!rondo__job_is_shared(job))
        return wait;
    int64_t now = rondo__job_now(job);
    int64_t again = rondo__min(now + wait, rondo__plan_next_after(&job->plan, now));
    if (bid->is_look || lock->look_time != RONDO_FOREVER)
        lock->look_time = again;
    if (lock->claim_time != RONDO_FOREVER && !bid->is_look) {
        claim_no_sooner(job, again);
        follow_the_record(job, bid);
    }
    return wait;
}

/* While another node runs it, this one looks again as that lease would end, to notice a death. */
static void mind_the_other_run(rondo_job *job, int64_t lease_left)
{
    struct rondo__job_lock *lock = job->cluster_lock;
    int64_t now = rondo__job_now(job);
    lock->look_time = lease_left > 0 ? now + lease_left : RONDO_FOREVER;
    bool is_held_up = lease_left > 0 && job->plan.due <= now;
    claim_no_sooner(
        job, is_held_up ? rondo__min(lock->look_time, rondo__plan_next_after(&job->plan, now)) : 0);
}

int64_t rondo__bid_learn(const struct rondo__bid *bid)
{
    const rondo_claim *claim = &bid->claim;
    rondo_job *job = claim->job;
    struct rondo__job_lock *lock = job->cluster_lock;
    if (!is_answered(bid))
        return learn_from_silence(job, bid);
    bool is_won = bid->code >= 0 && !bid->is_look;
    int64_t lease_left = is_won ? 0 : claim->running_until - claim->now;
    lock->errors_in_a_row = 0;
    lock->last = rondo__max(lock->last, was_due(bid) ? rondo__max(claim->last, claim->occurrence)
                                                     : claim->last);
    job->history.abandoned_runs += found_abandoned(bid);
    if (rondo__job_is_shared(job)) {
        set_shift(job, bid);
        follow_the_record(job, bid);
        mind_the_other_run(job, lease_left);
    }
    return 0;
}
