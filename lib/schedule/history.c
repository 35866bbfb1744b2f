/* What a job has done. */
#include "schedule/scheduler.h"

#include "base/memory.h"

#include <stdio.h>

static void add_up(struct rondo_job_totals *totals, const rondo_job_run *run)
{
    int64_t time = rondo__max(run->end - run->start, 0);
    totals->count++;
    totals->time = rondo__after(totals->time, time);
    totals->longest = rondo__max(totals->longest, time);
}

void rondo__history_add(struct rondo__job_history *history, const rondo_job_run *run)
{
    bool locked_out = run->outcome == RONDO_DISCARDED;
    if (!locked_out)
        add_up(run->outcome == RONDO_COMPLETED ? &history->completed : &history->failed, run);
    history->over_time_limit += run->over_time_limit;
    history->locked_elsewhere += locked_out && run->code == -EBUSY;
    history->lock_errors += locked_out && run->code != -EBUSY;
    if (run->outcome == RONDO_COMPLETED)
        history->last_success = run->end;

    struct rondo__past_run *past = &history->last[history->runs++ % RONDO_RUNS_KEPT];
    rondo__free_text(past->message);
    *past = (struct rondo__past_run){
        .due = run->due,
        .start = run->start,
        .end = run->end,
        .missed = run->missed,
        .fence = run->fence,
        .message = *run->message ? rondo__copy_text(run->message) : NULL,
        .code = run->code,
        .attempt = run->attempt,
        .outcome = (uint8_t)run->outcome,
        .manual = run->manual,
        .over_time_limit = run->over_time_limit,
    };
}

void rondo__history_destroy(struct rondo__job_history *history)
{
    for (size_t i = 0; i < RONDO_RUNS_KEPT; i++)
        rondo__free_text(history->last[i].message);
}

static void recall(const struct rondo__past_run *past, rondo_job_run *run)
{
    *run = (rondo_job_run){
        .due = past->due,
        .start = past->start,
        .end = past->end,
        .missed = past->missed,
        .fence = past->fence,
        .outcome = past->outcome,
        .code = past->code,
        .attempt = past->attempt,
        .manual = past->manual,
        .over_time_limit = past->over_time_limit,
    };
    if (past->code < 0)
        snprintf(run->message, sizeof run->message, "%s",
                 past->message ? past->message : rondo__code_in_words(past->code));
}

static int64_t next_due(const rondo_job *job)
{
    struct rondo__timers *timers = job->scheduler->timers;
    if (job->paused || !job->timer || atomic_load(&timers->triggers_stopped))
        return RONDO_FOREVER;
    if (job->attempts_made > 0 && !job->running)
        return rondo__clocks_to_wall(&timers->clocks, RONDO__MONOTONIC, job->retry_time);
    return rondo__job_to_wall(job, job->plan.due);
}

static void read_status(const rondo_job *job, rondo_job_status *status)
{
    const struct rondo__job_history *history = &job->history;
    *status = (rondo_job_status){
        .next_due = next_due(job),
        .last_success = history->last_success,
        .running = job->running,
        .paused = job->paused,
        .cancelled = !job->timer,
        .completed = history->completed.count,
        .failed = history->failed.count,
        .missed = history->missed + job->plan.missed,
        .found_pool_full = history->found_pool_full,
        .over_time_limit = history->over_time_limit,
        .locked_elsewhere = history->locked_elsewhere,
        .lock_errors = history->lock_errors,
        .leases_lost = history->leases_lost,
        .abandoned_runs = history->abandoned_runs,
        .run_count = history->runs < RONDO_RUNS_KEPT ? history->runs : RONDO_RUNS_KEPT,
    };
    for (size_t i = 0; i < status->run_count; i++)
        recall(&history->last[(history->runs - 1 - i) % RONDO_RUNS_KEPT], &status->runs[i]);
}

/* A job that is waiting to retry, or is paused, is not overdue. */
int64_t rondo__job_lateness(const rondo_job *job)
{
    if (job->paused || job->attempts_made > 0)
        return job->last_lateness;
    int64_t now = rondo__job_now(job);
    int64_t start = rondo__plan_start_time(&job->plan);
    return now > start ? rondo__max(now - start, job->last_lateness) : job->last_lateness;
}

void rondo__job_summarize(const rondo_job *job, rondo_job_summary *summary, rondo_job_run *last)
{
    const struct rondo__trigger *trigger = &job->plan.trigger;
    const struct rondo__job_history *history = &job->history;
    *summary = (rondo_job_summary){
        .name = job->name,
        .pool = job->timer->pool->name,
        .cron = trigger->expression,
        .fixed_rate = trigger->kind == RONDO__FIXED_RATE ? trigger->period : 0,
        .fixed_delay = trigger->kind == RONDO__FIXED_DELAY ? trigger->period : 0,
        .zone = trigger->zone_name ? trigger->zone_name : "",
        .initial_delay = trigger->initial_delay,
        .next_due = next_due(job),
        .last_success = history->last_success,
        .running = job->running,
        .paused = job->paused,
        .missed = history->missed + job->plan.missed,
        .completed = history->completed,
        .failed = history->failed,
        .lateness = rondo__job_lateness(job),
        .last = history->runs ? last : NULL,
    };
    if (history->runs)
        recall(rondo__history_last(history), last);
}

int rondo_job_get_status_sized(rondo_job *job, rondo_job_status *status, size_t status_size)
{
    if (!job || !status)
        return RONDO__FAIL_NULL(job ? "status" : "the job");
    if (rondo__job_is_inherited(job))
        return RONDO__FAIL_INHERITED("the job");
    rondo_job_status whole;
    pthread_mutex_lock(&job->lock);
    read_status(job, &whole);
    pthread_mutex_unlock(&job->lock);
    rondo__return_sized(status, status_size, &whole, sizeof whole);
    return 0;
}
