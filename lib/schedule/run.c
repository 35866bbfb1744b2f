/* One firing of a job, on a worker of its pool. */
#include "schedule/scheduler.h"

#include "base/retry.h"
#include "pool/run.h"

#include <stdio.h>

#define WARNING_INTERVAL RONDO_S(1)
#define WARNING_BURST 20

struct execution {
    struct rondo__task task;
    rondo_job *job;
    rondo_job_run run;
    int64_t stop_time; /* monotonic: when its time limit is up */
    bool will_retry;
    rondo_trigger_fn custom; /* the trigger to ask afterwards, if any */
    unsigned reschedules;    /* the job's count as the run began */
};

static const struct rondo__clocks *clocks_of(const rondo_job *job)
{
    return &job->scheduler->timers->clocks;
}

static bool is_over_time(const struct execution *execution)
{
    return execution->stop_time != RONDO_FOREVER &&
           rondo__clocks_read(clocks_of(execution->job), RONDO__MONOTONIC) > execution->stop_time;
}

static bool cancel_requested(const struct rondo__task *task)
{
    const struct execution *execution = RONDO__CONTAINER(task, const struct execution, task);
    return atomic_load(&execution->job->cancelled) || is_over_time(execution);
}

static int64_t stop_time(const struct rondo__task *task)
{
    const struct execution *execution = RONDO__CONTAINER(task, const struct execution, task);
    return clocks_of(execution->job)->is_test ? RONDO_FOREVER : execution->stop_time;
}

static const struct rondo__task_kind kind = {.cancel_requested = cancel_requested,
                                             .stop_time = stop_time};

static struct execution *execution_of(const struct rondo__runner *runner)
{
    bool is_job = runner && runner->task && runner->task->kind == &kind;
    return is_job ? RONDO__CONTAINER(runner->task, struct execution, task) : NULL;
}

const rondo_job_run *rondo_current_run(void)
{
    const struct execution *execution = execution_of(rondo__this_thread()->runner);
    return execution ? &execution->run : NULL;
}

rondo_job *rondo_current_job(void)
{
    const struct execution *execution = execution_of(rondo__this_thread()->runner);
    return execution ? execution->job : NULL;
}

static const struct rondo__task_kind callback_kind;

void rondo__job_enter_callback(struct rondo__job_callback *callback, rondo_job *job)
{
    rondo__runner_enter(&callback->runner, NULL);
    callback->task = (struct rondo__task){.kind = &callback_kind, .arg = job};
    callback->runner.task = &callback->task;
}

bool rondo__job_is_caller(rondo_job *job)
{
    for (const struct rondo__runner *runner = rondo__this_thread()->runner; runner;
         runner = runner->outer) {
        const struct execution *execution = execution_of(runner);
        const struct rondo__task *task = runner->task;
        if (execution ? execution->job == job
                      : task && task->kind == &callback_kind && task->arg == job)
            return true;
    }
    return false;
}

static void note_lateness(rondo_job *job, int64_t lateness)
{
    job->last_lateness = lateness;
    job->worst_lateness = rondo__max(job->worst_lateness, lateness);
    if ((lateness > job->late_after) != job->is_late)
        rondo__scheduler_request_scan(job->scheduler);
}

/* A request for a run brings the retry forward. */
static bool is_time_to_retry(const rondo_job *job)
{
    return job->run_requested ||
           (!job->paused &&
            job->retry_time <= rondo__clocks_read(clocks_of(job), RONDO__MONOTONIC));
}

/* Under the lock. A requested run goes first, or a job that is always behind would starve it. */
static bool begin(struct execution *execution, const struct rondo__firing *firing)
{
    rondo_job *job = execution->job;
    struct rondo__plan *plan = &job->plan;
    enum rondo__clock clock = rondo__plan_clock(plan);
    int64_t now = rondo__clocks_read(clocks_of(job), clock);
    int64_t due = now;
    int64_t lateness = now - rondo__plan_start_time(plan); /* of the first firing that has passed */
    if (job->attempts_made > 0 && !is_time_to_retry(job))
        return false;
    if (job->attempts_made == 0 && !job->run_requested)
        due = job->paused
                  ? RONDO_FOREVER
                  : rondo__plan_take(plan, now, firing->clock == clock ? firing->time : now);
    if (due == RONDO_FOREVER)
        return false;

    rondo_job_run *run = &execution->run;
    run->due = rondo__clocks_to_wall(clocks_of(job), clock, due);
    run->start = rondo__clocks_to_wall(clocks_of(job), clock, now);
    run->manual = job->run_requested;
    run->attempt = job->attempts_made + 1;
    if (job->attempts_made > 0) {
        const struct rondo__past_run *last = rondo__history_last(&job->history);
        run->due = last->due;
        run->manual = last->manual;
    }
    if (!run->manual && run->attempt == 1)
        note_lateness(job, lateness);
    run->missed = plan->missed;
    execution->custom = run->manual ? NULL : plan->trigger.custom;
    execution->reschedules = job->reschedules;
    job->history.missed += plan->missed;
    job->history.found_pool_full += firing->found_pool_full;
    plan->missed = 0;
    job->run_requested = false;
    job->running = &execution->task;
    return true;
}

static void warn(const rondo_job *job, const char *what)
{
    struct rondo__scheduler *scheduler = job->scheduler;
    if (rondo__throttle_admit(&scheduler->warnings, rondo_now(), WARNING_INTERVAL, WARNING_BURST))
        rondo__log(&scheduler->timers->host->log, RONDO_LOG_WARNING, "job \"%s\" %s", job->name,
                   what);
}

static void note_failure(struct execution *execution, struct rondo__runner *runner, int code)
{
    rondo_job_run *run = &execution->run;
    snprintf(run->message, sizeof run->message, "%.*s", (int)sizeof run->message - 1,
             rondo__failure_text(runner->thread, code));
    if (run->outcome == RONDO_FAILED || code != -EBUSY)
        rondo__report_failure(runner, &execution->task, code);
}

static void call(struct execution *execution, struct rondo__runner *runner)
{
    rondo_job *job = execution->job;
    rondo_job_run *run = &execution->run;
    if (job->time_limit != RONDO_FOREVER)
        execution->stop_time =
            rondo__after(rondo__clocks_read(clocks_of(job), RONDO__MONOTONIC), job->time_limit);
    run->code = rondo__call(runner, job->fn, job->arg);
    run->outcome = run->code < 0 ? RONDO_FAILED : RONDO_COMPLETED;
    run->over_time_limit = is_over_time(execution);
    if (run->code < 0)
        note_failure(execution, runner, run->code);
    if (run->over_time_limit)
        warn(job, "ran past its time limit");
}

static void call_under_lock(struct execution *execution, struct rondo__runner *runner)
{
    rondo_locker *locker = execution->job->locker;
    rondo_job_run *run = &execution->run;
    void *lease = NULL;
    int refusal = locker->acquire(locker, execution->job, run, &lease);
    if (refusal < 0) {
        run->code = refusal;
        run->outcome = RONDO_DISCARDED;
        note_failure(execution, runner, refusal);
        return;
    }
    call(execution, runner);
    locker->release(locker, lease);
}

/* All of a run's user code. Returns the next due time of a custom trigger. */
static int64_t perform(struct execution *execution, const struct rondo__firing *firing)
{
    rondo_job *job = execution->job;
    struct rondo__runner *runner = rondo__this_thread()->runner;
    struct rondo__task *timers_task = rondo__runner_show(runner, &execution->task);
    if (firing->found_pool_full)
        warn(job, "found its pool full, and starts late");
    if (job->locker)
        call_under_lock(execution, runner);
    else
        call(execution, runner);
    execution->run.end = rondo__clocks_read_wall(clocks_of(job));
    execution->will_retry =
        execution->run.outcome == RONDO_FAILED &&
        rondo__retry_wanted(&job->retry, execution->run.attempt, execution->run.code, job->arg);
    int64_t next = execution->custom && !execution->will_retry
                       ? execution->custom(&execution->run, job->arg)
                       : RONDO_FOREVER;
    rondo__runner_show(runner, timers_task);
    return next;
}

/* Under the lock. A schedule that was replaced during the run has its own first firing. */
static void end(struct execution *execution, int64_t custom_due)
{
    rondo_job *job = execution->job;
    rondo__history_add(&job->history, &execution->run);
    int64_t now = rondo__clocks_read(clocks_of(job), rondo__plan_clock(&job->plan));
    if (job->paused) /* so that what was due in the pause does not count as missed */
        rondo__plan_resume(&job->plan, now);
    if (execution->reschedules == job->reschedules)
        rondo__plan_end_run(&job->plan, now, custom_due);
    job->attempts_made = execution->will_retry ? execution->run.attempt : 0;
    if (execution->will_retry)
        job->retry_time =
            rondo__after(rondo__clocks_read(clocks_of(job), RONDO__MONOTONIC),
                         rondo__retry_delay(&job->retry, job->attempts_made, &job->plan.random));
    job->running = NULL;
}

int rondo__job_fire(void *arg, const struct rondo__firing *firing)
{
    rondo_job *job = arg;
    struct execution execution = {
        .task = {.kind = &kind, .fn = job->fn, .arg = job->arg, .name = job->name},
        .job = job,
        .stop_time = RONDO_FOREVER,
    };
    pthread_mutex_lock(&job->lock);
    if (job->timer && begin(&execution, firing)) {
        pthread_mutex_unlock(&job->lock);
        int64_t custom_due = perform(&execution, firing);
        pthread_mutex_lock(&job->lock);
        end(&execution, custom_due);
    }
    rondo__job_arm(job);
    pthread_mutex_unlock(&job->lock);
    return execution.run.outcome == RONDO_FAILED ? execution.run.code : 0;
}
