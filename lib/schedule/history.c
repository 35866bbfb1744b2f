/* What a job has done. */
#include "schedule/scheduler.h"

#include "base/memory.h"

#include <stdio.h>

void rondo__history_add(struct rondo__job_history *history, const rondo_job_run *run)
{
    bool locked_out = run->outcome == RONDO_DISCARDED;
    history->completed += run->outcome == RONDO_COMPLETED;
    history->failed += run->outcome == RONDO_FAILED;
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
    return rondo__clocks_to_wall(&timers->clocks, rondo__plan_clock(&job->plan), job->plan.due);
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
        .completed = history->completed,
        .failed = history->failed,
        .missed = history->missed + job->plan.missed,
        .found_pool_full = history->found_pool_full,
        .over_time_limit = history->over_time_limit,
        .locked_elsewhere = history->locked_elsewhere,
        .lock_errors = history->lock_errors,
        .run_count = history->runs < RONDO_RUNS_KEPT ? history->runs : RONDO_RUNS_KEPT,
    };
    for (size_t i = 0; i < status->run_count; i++)
        recall(&history->last[(history->runs - 1 - i) % RONDO_RUNS_KEPT], &status->runs[i]);
}

int rondo_job_get_status_sized(rondo_job *job, rondo_job_status *status, size_t status_size)
{
    if (!job || !status)
        return RONDO__FAIL_NULL(job ? "status" : "the job");
    rondo_job_status whole;
    pthread_mutex_lock(&job->lock);
    read_status(job, &whole);
    pthread_mutex_unlock(&job->lock);
    rondo__return_sized(status, status_size, &whole, sizeof whole);
    return 0;
}
