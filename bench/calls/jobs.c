/* Calls on one job among many, none of which is due. */
#include "calls/calls.h"

static rondo_job **jobs;

static rondo_job_options hourly(const char *name)
{
    return (rondo_job_options){.name = name,
                               .fn = do_nothing,
                               .fixed_rate = RONDO_S(3600),
                               .initial_delay = RONDO_S(3600)};
}

static void add_jobs(void)
{
    jobs = must_calloc((size_t)size, sizeof(rondo_job *));
    for (int64_t i = 0; i < size; i++) {
        struct label name = name_of(i);
        rondo_job_options options = hourly(name.text);
        must_rondo(rondo_schedule(runtime, &jobs[i], &options));
    }
}

static void schedule_and_cancel(rondo_job_options options)
{
    rondo_job *job;
    must_rondo(rondo_schedule(runtime, &job, &options));
    must_rondo(rondo_job_cancel(job, RONDO_FOREVER));
    rondo_job_release(job);
}

static void schedule(void)
{
    schedule_and_cancel(hourly(NULL));
}

static void schedule_cron(void)
{
    schedule_and_cancel(
        (rondo_job_options){.fn = do_nothing, .cron = "0 30 2 1 * *", .zone = "Europe/Berlin"});
}

static void find(void)
{
    rondo_job *job;
    must_rondo(rondo_job_find(runtime, &job, rondo_job_name(jobs[next_index()])));
    rondo_job_release(job);
}

static void pause_and_resume(void)
{
    rondo_job *job = jobs[next_index()];
    must_rondo(rondo_job_pause(job));
    must_rondo(rondo_job_resume(job));
}

static void reschedule(void)
{
    rondo_job_options options = hourly(NULL);
    must_rondo(rondo_job_reschedule(jobs[next_index()], &options));
}

static void run_now(void)
{
    must_rondo(rondo_job_run_now(jobs[next_index()]));
}

static void get_status(void)
{
    rondo_job_status status;
    must_rondo(rondo_job_get_status(jobs[next_index()], &status));
}

static void make_timer(void)
{
    rondo_timer *timer;
    must_rondo(rondo_timer_create(pool, &timer, do_nothing, NULL, 0));
    must_rondo(rondo_timer_arm_at(timer, rondo_wall_time(runtime) + RONDO_S(7200)));
    rondo_timer_release(timer);
}

#define AMONG_JOBS(NAME, ONCE)                                                                     \
    {                                                                                              \
        NAME ", N jobs", (ONCE), 10, 100000, .prepare = add_jobs                                   \
    }

const struct call job_calls[] = {
    AMONG_JOBS("schedule, job_cancel", schedule),
    AMONG_JOBS("the same, a cron with a zone", schedule_cron),
    AMONG_JOBS("job_find", find),
    AMONG_JOBS("job_pause, job_resume", pause_and_resume),
    AMONG_JOBS("job_reschedule", reschedule),
    AMONG_JOBS("job_run_now", run_now),
    AMONG_JOBS("job_get_status", get_status),
    AMONG_JOBS("timer_create, arm_at, release", make_timer),
    {0},
};
