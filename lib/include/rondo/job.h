/* Scheduled jobs. A job never overlaps itself, and neither a failure nor a full pool ends it.
 * Every point in time here is a rondo_wall_time(), and RONDO_FOREVER is "never". */
#ifndef RONDO_JOB_H
#define RONDO_JOB_H

#include <rondo/base.h>
#include <rondo/retry.h>
#include <rondo/task.h>

#ifdef __cplusplus
extern "C" {
#endif

#define RONDO_SHORTEST_PERIOD RONDO_US(100)
#define RONDO_MAX_CATCH_UP 1000
#define RONDO_RUNS_KEPT 8

typedef struct rondo_job rondo_job;

/* What becomes of firings whose time passed during the last run, or while the process was
 * stopped. */
typedef enum rondo_when_missed {
    RONDO_RUN_ONCE = 1, /* one run, at once, for the latest of them */
    RONDO_SKIP,         /* none: the job waits for its next time */
    RONDO_CATCH_UP,     /* a run for each of the latest .catch_up_limit, oldest first */
} rondo_when_missed;

typedef struct rondo_job_run {
    int64_t due;
    int64_t start;
    int64_t end;     /* 0 while it runs */
    uint64_t missed; /* firings just before it that got no run */
    uint64_t fence;  /* under a lock: more than that of any earlier holder, on any node */
    /* RONDO_COMPLETED or RONDO_FAILED. RONDO_DISCARDED if its lock was not to be had. */
    rondo_outcome outcome;
    int code;
    int attempt; /* from 1; a retry has the due time of the run that it repeats */
    bool manual; /* by rondo_job_run_now() */
    bool over_time_limit;
    char message[200]; /* "" if it completed */
} rondo_job_run;

/* Returns the next due time. It is called with NULL by the thread that sets it, and then by a
 * worker after each run that it caused. A time that has passed is due at once. */
typedef int64_t (*rondo_trigger_fn)(const rondo_job_run *last, void *arg);

/* Keeps a job to one of several replicas; see rondo_store_locker(). */
typedef struct rondo_locker rondo_locker;

typedef struct rondo_job_options {
    const char *name; /* unique among the runtime's live jobs; default "job-N" */
    rondo_fn fn;
    void *arg;
    const char *pool; /* default "scheduling", which grows as needed to 64 threads */

    /* When it runs: exactly one of these four. */
    const char *cron;    /* Spring's six fields; "-" never fires */
    int64_t fixed_rate;  /* from one due time to the next */
    int64_t fixed_delay; /* from the end of a run to the next */
    rondo_trigger_fn trigger;

    const char *zone;              /* of .cron, such as "Europe/Berlin"; default: the system's */
    int64_t initial_delay;         /* nothing is due sooner; an interval's first run is due then */
    int64_t jitter;                /* each run starts a random time, up to this, after it is due */
    rondo_when_missed when_missed; /* default RONDO_RUN_ONCE */
    int catch_up_limit;            /* default 10 */

    int64_t time_limit; /* after this long, a run finds rondo_cancel_requested() true */
    int64_t late_after; /* a run that starts this late raises an alert; default 1 s */
    bool precise;       /* as RONDO_PRECISE */
    bool paused;        /* from the start */
    /* Each attempt is a run, and firings that pass meanwhile count as missed ones. */
    rondo_retry retry;
    rondo_locker *lock;   /* not copied; needs a .name, of at most 64 characters */
    int64_t at_most_for;  /* the lock's lease, which is renewed while the job runs; default 30 s */
    int64_t at_least_for; /* from its start, a run keeps the lock for this long */
    /* Called once, when the job is cancelled or shut down and no run is under way. */
    void (*cleanup)(void *arg);
} rondo_job_options;

typedef struct rondo_job_status {
    int64_t next_due; /* without jitter; "never" while paused, and until a run's end decides it */
    int64_t last_success; /* the end of the last completed run, or 0 */
    bool running;
    bool paused;
    bool cancelled;
    uint64_t completed;
    uint64_t failed;
    uint64_t missed;
    uint64_t found_pool_full; /* runs that had to wait outside the pool's queue */
    uint64_t over_time_limit;
    uint64_t locked_elsewhere;
    uint64_t lock_errors;    /* the store was down or slow */
    uint64_t leases_lost;    /* by runs here */
    uint64_t abandoned_runs; /* of any node, that this one was first to notice */
    size_t run_count;
    rondo_job_run runs[RONDO_RUNS_KEPT]; /* the last that have ended, newest first */
} rondo_job_status;

RONDO_API int rondo_schedule_sized(rondo_runtime *rt, rondo_job **job,
                                   const rondo_job_options *options, size_t options_size);
RONDO_API int rondo_job_reschedule_sized(rondo_job *job, const rondo_job_options *options,
                                         size_t options_size);
RONDO_API int rondo_job_get_status_sized(rondo_job *job, rondo_job_status *status,
                                         size_t status_size);

/* `job` may be NULL. -EINVAL for bad options, an unknown zone or a cron expression that can never
 * fire; -ENOENT for an unknown pool; -EEXIST for a name in use; -ESHUTDOWN. */
static inline int rondo_schedule(rondo_runtime *rt, rondo_job **job,
                                 const rondo_job_options *options)
{
    return rondo_schedule_sized(rt, job, options, sizeof *options);
}

/* Gets a handle to a live job, or -ENOENT. */
RONDO_API int rondo_job_find(rondo_runtime *rt, rondo_job **job, const char *name);

/* A handle lasts until this call, or until rondo_close(). The job goes on, and a cancelled one's
 * memory is freed with its last handle. NULL is allowed. */
RONDO_API void rondo_job_release(rondo_job *job);

RONDO_API const char *rondo_job_name(const rondo_job *job);

/* Ends the job for good, frees its name, asks a run that is under way to stop, and waits up to
 * `timeout` for that. After 0 it is not running, and its cleanup has returned. It is cancelled all
 * the same after -ETIMEDOUT, and after -EDEADLK from the job itself. */
RONDO_API int rondo_job_cancel(rondo_job *job, int64_t timeout);

/* The next four give -ECANCELED for a job that has ended, and -ESHUTDOWN. None disturbs a run that
 * is under way. */

/* Times that pass in a pause are neither made up nor counted as missed. */
RONDO_API int rondo_job_pause(rondo_job *job);
RONDO_API int rondo_job_resume(rondo_job *job);

/* One extra run, even while paused, as soon as the job is not running. Requests that come before it
 * starts are one. */
RONDO_API int rondo_job_run_now(rondo_job *job);

/* Replaces the fields from .cron to .catch_up_limit, and ignores the others. After an error the old
 * schedule goes on. */
static inline int rondo_job_reschedule(rondo_job *job, const rondo_job_options *options)
{
    return rondo_job_reschedule_sized(job, options, sizeof *options);
}

static inline int rondo_job_get_status(rondo_job *job, rondo_job_status *status)
{
    return rondo_job_get_status_sized(job, status, sizeof *status);
}

/* Inside a job's function: its run, and the job, until the function returns. Elsewhere NULL. */
RONDO_API const rondo_job_run *rondo_current_run(void);
RONDO_API rondo_job *rondo_current_job(void);

#ifdef __cplusplus
}
#endif

#endif
