/* One firing of a job, on a worker of its pool. */
#include "schedule/scheduler.h"

#include "base/retry.h"
#include "pool/run.h"
#include "schedule/bid.h"

#include <stdio.h>

#define WARNING_INTERVAL RONDO_S(1)
#define WARNING_BURST 20
#define TEST_CLOCK_POLL RONDO_MS(1)

struct execution {
    struct rondo__task task;
    rondo_job *job;
    rondo_job_run run;
    int64_t stop_time; /* monotonic: when its time limit is up */
    bool will_retry;
    rondo_trigger_fn custom; /* the trigger to ask afterwards, if any */
    unsigned reschedules;    /* the job's count as the run began */
    struct rondo__bid bid;   /* if the job has a lock */
    bool lost_lease;
    /* On a virtual thread a cancel would cut the call short, and leave a claim without its run. */
    bool is_at_the_store;
};

static bool is_over_time(const struct execution *execution)
{
    return execution->stop_time != RONDO_FOREVER &&
           rondo__clocks_read(rondo__job_clocks(execution->job), RONDO__MONOTONIC) >
               execution->stop_time;
}

static int64_t lease_end(const rondo_job *job)
{
    return job->cluster_lock ? atomic_load(&job->cluster_lock->stop_time) : RONDO_FOREVER;
}

static bool has_lost_lease(const rondo_job *job)
{
    return job->cluster_lock && rondo_now() >= lease_end(job);
}

static bool cancel_requested(const struct rondo__task *task)
{
    const struct execution *execution = RONDO__CONTAINER(task, const struct execution, task);
    return !execution->is_at_the_store &&
           (atomic_load(&execution->job->cancelled) || is_over_time(execution) ||
            has_lost_lease(execution->job));
}

static int64_t stop_time(const struct rondo__task *task)
{
    const struct execution *execution = RONDO__CONTAINER(task, const struct execution, task);
    int64_t limit = execution->stop_time;
    if (limit != RONDO_FOREVER && rondo__job_clocks(execution->job)->is_test)
        limit = rondo_now() + TEST_CLOCK_POLL;
    return execution->is_at_the_store ? RONDO_FOREVER
                                      : rondo__min(limit, lease_end(execution->job));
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
            job->retry_time <= rondo__clocks_read(rondo__job_clocks(job), RONDO__MONOTONIC));
}

static int64_t take_firing(rondo_job *job, int64_t now, const struct rondo__firing *firing)
{
    if (job->paused || (rondo__job_is_shared(job) && now < job->cluster_lock->claim_time))
        return RONDO_FOREVER;
    bool is_on_its_clock = firing->clock == rondo__plan_clock(&job->plan);
    int64_t due =
        rondo__plan_take(&job->plan, now, is_on_its_clock ? firing->time + job->shift : now);
    /* A start or a resume moves a custom time up to the present, which no other node shares. */
    bool goes_by_name = job->cluster_lock && job->plan.trigger.custom && job->plan.named > 0;
    return goes_by_name && due != RONDO_FOREVER ? job->plan.named : due;
}

/* Under the lock. A requested run goes first, or a job that is always behind would starve it. */
static bool begin_run(struct execution *execution, const struct rondo__firing *firing)
{
    rondo_job *job = execution->job;
    struct rondo__plan *plan = &job->plan;
    int64_t now = rondo__job_now(job);
    int64_t lateness = now - rondo__plan_start_time(plan); /* of the first firing that has passed */
    if (job->attempts_made > 0 && !is_time_to_retry(job))
        return false;
    int64_t due =
        job->attempts_made > 0 || job->run_requested ? now : take_firing(job, now, firing);
    if (rondo__job_is_shared(job)) /* only the store knows what others have run */
        plan->missed = 0;
    if (due == RONDO_FOREVER)
        return false;

    rondo_job_run *run = &execution->run;
    run->due = rondo__job_to_wall(job, due);
    run->start =
        rondo__clocks_to_wall(rondo__job_clocks(job), rondo__plan_clock(plan), now - job->shift);
    run->manual = job->run_requested;
    run->attempt = job->attempts_made + 1;
    if (job->attempts_made > 0) {
        const struct rondo__past_run *last = rondo__history_last(&job->history);
        run->due = last->due;
        run->manual = last->manual;
    }
    if (!run->manual && run->attempt == 1)
        note_lateness(job, lateness);
    if (job->cluster_lock)
        rondo__bid_for_run(&execution->bid, job, run, due);
    run->missed = plan->missed;
    execution->custom = run->manual ? NULL : plan->trigger.custom;
    job->history.missed += plan->missed;
    job->history.found_pool_full += firing->found_pool_full;
    plan->missed = 0;
    job->run_requested = false;
    return true;
}

/* One that fails is recorded as a run that did not get its lock. */
static bool begin_look(struct execution *execution)
{
    rondo_job_run *run = &execution->run;
    if (!rondo__bid_for_look(&execution->bid, execution->job, run))
        return false;
    run->due = run->start = rondo__clocks_read_wall(rondo__job_clocks(execution->job));
    run->attempt = 1;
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
        execution->stop_time = rondo__after(
            rondo__clocks_read(rondo__job_clocks(job), RONDO__MONOTONIC), job->time_limit);
    run->code = rondo__call(runner, job->fn, job->arg);
    run->outcome = run->code < 0 ? RONDO_FAILED : RONDO_COMPLETED;
    run->over_time_limit = is_over_time(execution);
    if (run->code < 0)
        note_failure(execution, runner, run->code);
    if (run->over_time_limit)
        warn(job, "ran past its time limit");
    execution->will_retry = rondo__retry_wanted(&job->retry, run->attempt, run->code, job->arg);
}

static void note_refusal(struct execution *execution, struct rondo__runner *runner, int code)
{
    execution->run.code = code;
    execution->run.outcome = RONDO_DISCARDED;
    note_failure(execution, runner, code);
}

static void note_answer(struct execution *execution)
{
    rondo_job *job = execution->job;
    pthread_mutex_lock(&job->lock);
    uint64_t missed = rondo__bid_missed(&execution->bid);
    execution->run.missed += missed;
    job->history.missed += missed;
    pthread_mutex_unlock(&job->lock);
}

static void call_under_lock(struct execution *execution, struct rondo__runner *runner)
{
    struct rondo__bid *bid = &execution->bid;
    execution->is_at_the_store = true;
    rondo__bid_send(bid);
    execution->is_at_the_store = false;
    note_answer(execution);
    if (bid->code < 0)
        note_refusal(execution, runner, bid->code);
    if (bid->code < 0 || bid->is_look)
        return;
    execution->run.fence = bid->claim.fence;
    if (has_lost_lease(execution->job))
        note_refusal(execution, runner,
                     rondo__fail_with(-ETIMEDOUT, "its lease ran out before it could start"));
    else
        call(execution, runner);
    execution->lost_lease = has_lost_lease(execution->job);
    if (execution->lost_lease)
        warn(execution->job, "lost its lease, and was asked to stop");
    execution->is_at_the_store = true;
    rondo__bid_release(bid, execution->will_retry);
    execution->is_at_the_store = false;
}

/* All of a run's user code. Returns the next due time of a custom trigger. */
static int64_t perform(struct execution *execution, const struct rondo__firing *firing)
{
    rondo_job *job = execution->job;
    struct rondo__runner *runner = rondo__this_thread()->runner;
    struct rondo__task *timers_task = rondo__runner_show(runner, &execution->task);
    if (firing->found_pool_full)
        warn(job, "found its pool full, and starts late");
    if (job->cluster_lock)
        call_under_lock(execution, runner);
    else
        call(execution, runner);
    execution->run.end = rondo__clocks_read_wall(rondo__job_clocks(job));
    bool is_over = !execution->will_retry && !rondo__bid_is_owed(&execution->bid);
    int64_t next =
        execution->custom && is_over ? execution->custom(&execution->run, job->arg) : RONDO_FOREVER;
    rondo__runner_show(runner, timers_task);
    return next;
}

/* Under the lock. A schedule that was replaced during the run has its own first firing. */
static void plan_next(struct execution *execution, int64_t custom_due, int64_t wait)
{
    rondo_job *job = execution->job;
    int64_t now = rondo__job_now(job);
    if (job->paused) /* so that what was due in the pause does not count as missed */
        rondo__plan_resume(&job->plan, now);
    bool follows_the_store = rondo__job_is_shared(job) &&
                             execution->run.outcome != RONDO_COMPLETED &&
                             execution->run.outcome != RONDO_FAILED;
    if (execution->reschedules != job->reschedules || follows_the_store)
        return;
    if (wait > 0 && execution->bid.is_kept)
        rondo__plan_put_back(&job->plan, execution->bid.claim.occurrence, now + wait);
    else
        rondo__plan_end_run(&job->plan, now, custom_due);
}

/* An attempt for which the store was down has not been made. */
static void end(struct execution *execution, int64_t custom_due)
{
    rondo_job *job = execution->job;
    if (!job->cluster_lock || !rondo__bid_was_idle(&execution->bid))
        rondo__history_add(&job->history, &execution->run);
    job->history.leases_lost += execution->lost_lease;
    int64_t wait = job->cluster_lock ? rondo__bid_learn(&execution->bid) : 0;
    plan_next(execution, custom_due, wait);
    if (wait == 0)
        job->attempts_made = execution->will_retry ? execution->run.attempt : 0;
    if (execution->will_retry)
        wait = rondo__retry_delay(&job->retry, job->attempts_made, &job->plan.random);
    if (job->attempts_made > 0)
        job->retry_time =
            rondo__after(rondo__clocks_read(rondo__job_clocks(job), RONDO__MONOTONIC), wait);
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
    if (job->timer && (begin_run(&execution, firing) || begin_look(&execution))) {
        execution.reschedules = job->reschedules;
        job->running = &execution.task;
        pthread_mutex_unlock(&job->lock);
        int64_t custom_due = perform(&execution, firing);
        pthread_mutex_lock(&job->lock);
        end(&execution, custom_due);
        job->running = NULL;
    }
    rondo__job_arm(job);
    pthread_mutex_unlock(&job->lock);
    return execution.run.outcome == RONDO_FAILED ? execution.run.code : 0;
}
