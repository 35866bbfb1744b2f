/* Controlling a job. Each call changes its state, and then arms the timer afresh from that. */
#include "schedule/lock.h"
#include "schedule/scheduler.h"

const struct rondo__clocks *rondo__job_clocks(const rondo_job *job)
{
    return &job->scheduler->timers->clocks;
}

bool rondo__job_is_inherited(const rondo_job *job)
{
    return RONDO__IS_INHERITED(job->scheduler->timers->host->generation);
}

int64_t rondo__job_now(const rondo_job *job)
{
    return rondo__clocks_read(rondo__job_clocks(job), rondo__plan_clock(&job->plan)) + job->shift;
}

static int64_t unshifted(const rondo_job *job, int64_t time)
{
    return time == RONDO_FOREVER ? time : rondo__after(time, -job->shift);
}

int64_t rondo__job_to_wall(const rondo_job *job, int64_t time)
{
    if (rondo__plan_clock(&job->plan) == RONDO__WALL)
        return time;
    return rondo__clocks_to_wall(rondo__job_clocks(job), RONDO__MONOTONIC, unshifted(job, time));
}

static int64_t monotonic_now(const rondo_job *job)
{
    return rondo__clocks_read(rondo__job_clocks(job), RONDO__MONOTONIC);
}

/* What was due before now is not made up, whatever a store's record says. */
static void raise_floor(rondo_job *job)
{
    if (job->cluster_lock)
        job->cluster_lock->floor = monotonic_now(job);
}

void rondo__job_arm(rondo_job *job)
{
    if (!job->timer || job->running)
        return;
    if (job->run_requested) /* at once, wherever the wall clock is set meanwhile */
        rondo__timer_set(job->timer, RONDO__MONOTONIC, monotonic_now(job));
    else if (job->attempts_made > 0)
        rondo__timer_set(job->timer, RONDO__MONOTONIC,
                         job->paused ? RONDO_FOREVER : job->retry_time);
    else
        rondo__timer_set(job->timer, rondo__plan_clock(&job->plan),
                         job->paused ? RONDO_FOREVER
                                     : rondo__max(unshifted(job, rondo__job_wake_time(job)), 0));
}

void rondo__job_adopt(rondo_job *job, const struct rondo__trigger *trigger, int64_t custom_due)
{
    job->not_before = rondo__after(monotonic_now(job), trigger->initial_delay);
    if (job->reschedules++ > 0)
        raise_floor(job);
    job->shift = 0;
    rondo__trigger_destroy(&job->plan.trigger);
    job->plan.trigger = *trigger;
    rondo__plan_begin(&job->plan, rondo__job_now(job), custom_due);
    rondo__job_lose_track(job);
}

/* Takes the lock, unless the job can no longer be changed. */
static int begin_change(rondo_job *job)
{
    if (!job)
        return RONDO__FAIL_NULL("the job");
    if (rondo__job_is_inherited(job))
        return RONDO__FAIL_INHERITED("the job");
    int error = rondo__scheduler_check_open(job->scheduler);
    if (error)
        return rondo__fail_in_job(error, job->name);
    pthread_mutex_lock(&job->lock);
    if (job->timer)
        return 0;
    pthread_mutex_unlock(&job->lock);
    return RONDO__FAIL(-ECANCELED, "job \"%s\" has been cancelled", job->name);
}

static int end_change(rondo_job *job, bool changed)
{
    if (changed)
        rondo__job_arm(job);
    if (changed && job->is_late)
        rondo__scheduler_request_scan(job->scheduler);
    pthread_mutex_unlock(&job->lock);
    return 0;
}

static int set_paused(rondo_job *job, bool paused)
{
    int error = begin_change(job);
    if (error)
        return error;
    bool changed = job->paused != paused;
    if (changed && !paused) {
        rondo__plan_resume(&job->plan, rondo__job_now(job));
        raise_floor(job);
    }
    if (paused)
        job->last_lateness = 0;
    job->paused = paused;
    return end_change(job, changed);
}

int rondo_job_pause(rondo_job *job)
{
    return set_paused(job, true);
}

int rondo_job_resume(rondo_job *job)
{
    return set_paused(job, false);
}

int rondo_job_run_now(rondo_job *job)
{
    int error = begin_change(job);
    if (error)
        return error;
    bool changed = !job->run_requested;
    job->run_requested = true;
    return end_change(job, changed);
}

/* A cancel may come meanwhile, and its cleanup must not free the argument under the trigger. */
static int ask_trigger(rondo_job *job, rondo_trigger_fn trigger, int64_t *due)
{
    int error = begin_change(job);
    if (error)
        return error;
    atomic_fetch_add(&job->arg_users, 1);
    end_change(job, false);
    struct rondo__job_callback callback;
    rondo__job_enter_callback(&callback, job);
    *due = trigger(NULL, job->arg);
    rondo__runner_leave(&callback.runner);
    rondo__job_leave_arg(job);
    return 0;
}

int rondo_job_reschedule_sized(rondo_job *job, const rondo_job_options *options,
                               size_t options_size)
{
    if (!job || !options)
        return RONDO__FAIL_NULL(job ? "options" : "the job");
    if (rondo__job_is_inherited(job))
        return RONDO__FAIL_INHERITED("the job");
    rondo_job_options known;
    struct rondo__trigger trigger;
    int error = rondo_copy_sized(&known, sizeof known, options, options_size);
    if (!error)
        error = rondo__scheduler_read_trigger(job->scheduler, &trigger, &known);
    if (error)
        return rondo__fail_in_job(error, job->name);
    int64_t custom_due = 0;
    error = trigger.custom ? ask_trigger(job, trigger.custom, &custom_due) : 0;
    if (!error)
        error = begin_change(job);
    if (error) {
        rondo__trigger_destroy(&trigger);
        return error;
    }
    rondo__job_adopt(job, &trigger, custom_due);
    return end_change(job, true);
}

int rondo_job_cancel(rondo_job *job, int64_t timeout)
{
    int64_t deadline;
    int error = job ? rondo__deadline(timeout, &deadline) : RONDO__FAIL_NULL("the job");
    if (error)
        return error;
    if (rondo__job_is_inherited(job))
        return RONDO__FAIL_INHERITED("the job");
    rondo__scheduler_cancel(job);
    if (rondo__job_is_caller(job))
        return RONDO__FAIL(-EDEADLK, "job \"%s\" is cancelled, but cannot wait for itself",
                           job->name);
    while (!error && !atomic_load(&job->has_ended))
        error = rondo__word_wait(&job->has_ended, false, deadline, RONDO__KEEP_WAITING);
    if (!atomic_load(&job->has_ended))
        return RONDO__FAIL(-ETIMEDOUT, "job \"%s\" is cancelled, but still running", job->name);
    return 0;
}

const char *rondo_job_name(const rondo_job *job)
{
    return job ? job->name : NULL;
}
