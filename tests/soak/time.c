/* Timers and jobs: some that every actor controls at once, and some that one has to itself. */
#include "soak.h"

#include <limits.h>

static rondo_timer *timers[SHARED];
static rondo_job *jobs[SHARED];

static int64_t soon(const rondo_job_run *last, void *arg)
{
    (void)arg;
    return last ? last->end + RONDO_MS(1) : 1;
}

static rondo_job_options random_schedule(struct actor *actor)
{
    int trigger = between(actor, 0, 3);
    int64_t period = RONDO_US(500) + short_time(actor);
    return (rondo_job_options){
        .cron = trigger == 0 ? "* * * * * *" : NULL,
        .zone = trigger == 0 ? "UTC" : NULL,
        .fixed_rate = trigger == 1 ? period : 0,
        .fixed_delay = trigger == 2 ? period : 0,
        .trigger = trigger == 3 ? soon : NULL,
        .initial_delay = short_time(actor),
        .jitter = short_time(actor) / 4,
        .when_missed = trigger < 2 ? (rondo_when_missed)between(actor, 0, RONDO_CATCH_UP) : 0,
    };
}

/* Returns its ticket, or NULL. */
static struct ticket *start_job(struct actor *actor, rondo_job **job)
{
    struct ticket *ticket = new_ticket(actor, "job", 0, INT_MAX);
    rondo_job_options options = random_schedule(actor);
    ticket->has_cleanup = true;
    options.fn = run_ticket_without_context;
    options.arg = ticket;
    options.cleanup = clean_ticket;
    options.pool = one_in(actor, 4) ? NULL : rondo_pool_name(one_of(actor, world.pools));
    options.time_limit = short_time(actor);
    options.precise = one_in(actor, 8);
    options.paused = !world.is_ready || one_in(actor, 8);
    options.retry = random_retry(actor);
    int result = rondo_schedule(world.rt, job, &options);
    return note_accepted(ticket, succeeds(result, -ESHUTDOWN)) ? ticket : NULL;
}

void open_timers_and_jobs(struct actor *actor)
{
    for (int i = 0; i < SHARED; i++) {
        struct ticket *ticket = new_ticket(actor, "shared timer", 0, INT_MAX);
        note_accepted(ticket, true);
        require(rondo_timer_create(one_of(actor, world.pools), &timers[i],
                                   run_ticket_without_context, ticket,
                                   one_in(actor, 4) ? RONDO_PRECISE : 0) == 0);
        require(start_job(actor, &jobs[i]));
    }
}

static int cancel_timer(struct actor *actor, rondo_timer *timer)
{
    int result = rondo_timer_cancel(timer, short_time(actor));
    succeeds(result, -EALREADY, -ETIMEDOUT, -EDEADLK, -ECANCELED);
    return result;
}

void control_timer(struct actor *actor)
{
    rondo_timer *timer = one_of(actor, timers);
    int64_t delay = short_time(actor);
    if (one_in(actor, 3))
        cancel_timer(actor, timer);
    else if (one_in(actor, 3))
        succeeds(rondo_timer_arm_at(timer, rondo_wall_time(world.rt) + delay), -ESHUTDOWN);
    else
        succeeds(rondo_timer_arm(timer, delay), -ESHUTDOWN);
}

static int ring(void *arg)
{
    struct ticket *ticket = arg;
    require(rondo_now() >= ticket->not_before);
    require(ticket->cleanups == 0);
    add(&ticket->runs, 1);
    return 0;
}

void use_own_timer(struct actor *actor)
{
    rondo_timer *timer;
    struct ticket *ticket = new_ticket(actor, "timer", 0, 1);
    int result = rondo_timer_create(one_of(actor, world.pools), &timer, ring, ticket, 0);
    if (!note_accepted(ticket, succeeds(result, -ESHUTDOWN)))
        return;
    int64_t delay = short_time(actor);
    ticket->not_before = rondo_now() + delay;
    ticket->has_cleanup = true;
    succeeds(rondo_timer_arm(timer, delay), -ESHUTDOWN);
    pause_briefly(actor);
    bool prevented = one_in(actor, 2) && cancel_timer(actor, timer) == 0;
    rondo_timer_release(timer);
    require(!prevented || ticket->runs == 0);
    clean_ticket(ticket);
}

static int control(struct actor *actor, rondo_job *job)
{
    rondo_job_options schedule = random_schedule(actor);
    rondo_job_status status;
    switch (between(actor, 0, 5)) {
    case 0:
        return rondo_job_pause(job);
    case 1:
        return rondo_job_run_now(job);
    case 2:
        return rondo_job_reschedule(job, &schedule);
    case 3:
        return rondo_job_get_status(job, &status);
    default:
        return rondo_job_resume(job);
    }
}

static bool cancel_job(struct actor *actor, rondo_job *job)
{
    return succeeds(rondo_job_cancel(job, short_time(actor)), -ETIMEDOUT, -EDEADLK, -ECANCELED);
}

void control_job(struct actor *actor)
{
    rondo_job *job = rondo_current_job();
    job = job ? job : one_of(actor, jobs);
    if (one_in(actor, 100))
        cancel_job(actor, job);
    else
        succeeds(control(actor, job), -ECANCELED, -ESHUTDOWN);
}

void use_own_job(struct actor *actor)
{
    rondo_job *job;
    const struct ticket *ticket = start_job(actor, &job);
    if (!ticket)
        return;
    succeeds(control(actor, job), -ECANCELED, -ESHUTDOWN);
    pause_briefly(actor);
    if (cancel_job(actor, job))
        require(ticket->cleanups == 1);
    rondo_job_release(job);
}
