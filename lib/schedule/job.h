/* A job: a timer whose function runs the user's, and then arms the timer again.
 *
 * So a job cannot overlap itself, and a full pool cannot lose it. Locks are taken in the order
 * scheduler, job, timer, and no user code runs under any. */
#ifndef RONDO_SCHEDULE_JOB_H
#define RONDO_SCHEDULE_JOB_H

#include "pool/run.h"
#include "pool/suspend.h"
#include "schedule/plan.h"
#include "timer/timer.h"

#include <rondo/metrics.h>

/* A rondo_job_run that has ended, without room for a message that most do not have. */
struct rondo__past_run {
    int64_t due;
    int64_t start;
    int64_t end;
    uint64_t missed;
    uint64_t fence;
    char *message;
    int code;
    int attempt;
    uint8_t outcome;
    bool manual;
    bool over_time_limit;
};

struct rondo__job_history {
    uint64_t runs;
    struct rondo_job_totals completed;
    struct rondo_job_totals failed;
    uint64_t missed; /* before the last run; the plan has the rest */
    uint64_t found_pool_full;
    uint64_t over_time_limit;
    uint64_t locked_elsewhere;
    uint64_t lock_errors;
    uint64_t leases_lost;
    uint64_t abandoned_runs;
    int64_t last_success;
    struct rondo__past_run last[RONDO_RUNS_KEPT]; /* run n is at n % RONDO_RUNS_KEPT */
};

struct rondo_job {
    /* Fixed at creation. */
    struct rondo__scheduler *scheduler;
    char *name;
    rondo_fn fn;
    void *arg;
    void (*cleanup)(void *arg);
    struct rondo__job_lock *cluster_lock; /* NULL without one */
    int64_t time_limit;
    int64_t late_after;
    rondo_retry retry;

    /* Guarded by the scheduler's lock. */
    rondo_job *next_in_bucket;
    rondo_job *next;
    rondo_job **link;
    int references; /* the handles, and one until the cleanup has run */

    pthread_mutex_t lock; /* guards this group */
    rondo_timer *timer;   /* gone once the job is cancelled */
    struct rondo__plan plan;
    int64_t shift;      /* what the plan's times are ahead of their clock by; see lock.h */
    int64_t not_before; /* monotonic: the end of the initial delay */
    int64_t retry_time; /* monotonic */
    int attempts_made;  /* by a run that is to be retried; else 0 */
    unsigned reschedules;
    const struct rondo__task *running; /* NULL between runs */
    bool paused;
    bool run_requested;
    bool is_late; /* as the monitor last said */
    int64_t last_lateness;
    int64_t worst_lateness; /* since the monitor last looked */
    struct rondo__job_history history;

    atomic_bool cancelled;
    atomic_int arg_users;       /* the timer, and each reschedule that is asking a trigger */
    _Atomic uint32_t has_ended; /* the cleanup has returned */
};

bool rondo__job_is_inherited(const rondo_job *job);

/* The role of a job's timer. */
int rondo__job_fire(void *arg, const struct rondo__firing *firing);

const struct rondo__clocks *rondo__job_clocks(const rondo_job *job);

/* Under the job's lock: the time by its plan, and such a time as users know it. A cron's is the
 * same on every node. */
int64_t rondo__job_now(const rondo_job *job);
int64_t rondo__job_to_wall(const rondo_job *job, int64_t time);

/* Under the job's lock: sets the timer to whatever the job's state now calls for. */
void rondo__job_arm(rondo_job *job);

/* Under the job's lock. A custom trigger has given `custom_due`. */
void rondo__job_adopt(rondo_job *job, const struct rondo__trigger *trigger, int64_t custom_due);

/* With no lock held. The last of the job's `arg_users` runs its cleanup. */
void rondo__job_leave_arg(void *arg);

/* Marks this thread as inside a callback of the job, other than in a run. */
struct rondo__job_callback {
    struct rondo__runner runner;
    struct rondo__task task;
};

void rondo__job_enter_callback(struct rondo__job_callback *callback, rondo_job *job);

/* Whether this thread is inside a run or a callback of the job. */
bool rondo__job_is_caller(rondo_job *job);

static inline const struct rondo__past_run *
rondo__history_last(const struct rondo__job_history *history)
{
    return &history->last[(history->runs - 1) % RONDO_RUNS_KEPT];
}

/* Under the lock of a live job. The summary points into the job, and to `last`. */
int64_t rondo__job_lateness(const rondo_job *job);
void rondo__job_summarize(const rondo_job *job, rondo_job_summary *summary, rondo_job_run *last);

void rondo__history_add(struct rondo__job_history *history, const rondo_job_run *run);
void rondo__history_destroy(struct rondo__job_history *history);

#endif
