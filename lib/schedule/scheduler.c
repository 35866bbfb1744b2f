#include "schedule/scheduler.h"

#include "base/local.h"
#include "base/memory.h"
#include "base/random.h"
#include "base/retry.h"
#include "schedule/lock.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

#define FEWEST_BUCKETS 16
#define LATE_AFTER RONDO_S(1)

/* FNV-1a. */
static size_t hash(const char *name)
{
    uint64_t sum = UINT64_C(0xcbf29ce484222325);
    for (; *name; name++)
        sum = (sum ^ (unsigned char)*name) * UINT64_C(0x100000001b3);
    return sum ^ sum >> 32;
}

/* The link that holds the live job of that name or, if there is none, its bucket's end. */
static rondo_job **link_to(struct rondo__scheduler *scheduler, const char *name)
{
    rondo_job **link = &scheduler->buckets[hash(name) % scheduler->bucket_count];
    while (*link && strcmp((*link)->name, name) != 0)
        link = &(*link)->next_in_bucket;
    return link;
}

static int make_room(struct rondo__scheduler *scheduler)
{
    if (scheduler->live_count < scheduler->bucket_count)
        return 0;
    size_t count = scheduler->bucket_count ? 2 * scheduler->bucket_count : FEWEST_BUCKETS;
    rondo_job **buckets = rondo__alloc(count * sizeof(void *));
    if (!buckets)
        return -ENOMEM;
    rondo__free(scheduler->buckets, scheduler->bucket_count * sizeof(void *));
    scheduler->buckets = buckets;
    scheduler->bucket_count = count;
    for (rondo_job *job = scheduler->jobs; job; job = job->next) {
        job->next_in_bucket = NULL;
        if (!atomic_load(&job->cancelled))
            *link_to(scheduler, job->name) = job;
    }
    return 0;
}

static int enlist(struct rondo__scheduler *scheduler, rondo_job *job)
{
    int error = rondo__scheduler_check_open(scheduler);
    if (!error)
        error = make_room(scheduler);
    if (error)
        return error;
    rondo_job **end = link_to(scheduler, job->name);
    if (*end)
        return RONDO__FAIL(-EEXIST, "the name is taken: choose another, or cancel that job first");
    *end = job;
    scheduler->live_count++;
    job->link = &scheduler->jobs;
    job->next = scheduler->jobs;
    if (job->next)
        job->next->link = &job->next;
    scheduler->jobs = job;
    return 0;
}

static void free_job(rondo_job *job)
{
    rondo__lock_destroy(job->cluster_lock);
    rondo__history_destroy(&job->history);
    rondo__trigger_destroy(&job->plan.trigger);
    rondo__free_text(job->name);
    rondo__free(job, sizeof *job);
}

void rondo_job_release(rondo_job *job)
{
    if (!job || rondo__job_is_inherited(job))
        return;
    struct rondo__scheduler *scheduler = job->scheduler;
    pthread_mutex_lock(&scheduler->lock);
    bool last = --job->references == 0;
    if (last && job->link) {
        *job->link = job->next;
        if (job->next)
            job->next->link = job->link;
    }
    pthread_mutex_unlock(&scheduler->lock);
    if (last)
        free_job(job);
}

void rondo__job_leave_arg(void *arg)
{
    rondo_job *job = arg;
    if (atomic_fetch_sub(&job->arg_users, 1) > 1)
        return;
    struct rondo__job_callback callback;
    rondo__job_enter_callback(&callback, job);
    if (job->cleanup)
        job->cleanup(job->arg);
    rondo__runner_leave(&callback.runner);
    atomic_store(&job->has_ended, true);
    rondo__word_wake(&job->has_ended, INT_MAX);
    rondo_job_release(job);
}

static int check_options(const rondo_job_options *options)
{
    if (!options->fn)
        return RONDO__FAIL_NULL("fn");
    int error = options->name ? rondo_name_check(options->name) : 0;
    if (!error)
        error = rondo__check_duration("late_after", options->late_after);
    return error ? error : rondo__check_duration("time_limit", options->time_limit);
}

/* It passes over any "job-N" that the user has taken. */
static void make_up_name(struct rondo__scheduler *scheduler, char *name, size_t size)
{
    pthread_mutex_lock(&scheduler->lock);
    do
        snprintf(name, size, "job-%lu", atomic_fetch_add(&scheduler->unnamed, 1) + 1);
    while (scheduler->live_count && *link_to(scheduler, name));
    pthread_mutex_unlock(&scheduler->lock);
}

static rondo_job *new_job(struct rondo__scheduler *scheduler, const rondo_job_options *options)
{
    char numbered[32];
    if (!options->name)
        make_up_name(scheduler, numbered, sizeof numbered);
    rondo_job *job = rondo__alloc(sizeof *job);
    if (!job)
        return NULL;
    job->scheduler = scheduler;
    job->name = rondo__copy_text(options->name ? options->name : numbered);
    job->fn = options->fn;
    job->arg = options->arg;
    job->time_limit = options->time_limit > 0 ? options->time_limit : RONDO_FOREVER;
    job->late_after = options->late_after ? rondo__max(options->late_after, 0) : LATE_AFTER;
    job->paused = options->paused;
    job->references = 1;
    atomic_init(&job->arg_users, 1);
    job->plan.random = rondo__random_seed(job);
    job->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    if (job->name)
        return job;
    free_job(job);
    return NULL;
}

/* The handle is stored before the timer is armed, so the first run can use it. The plan is made
 * once the job is listed, or rewind_jobs() could miss one made just before a step. */
static int publish(rondo_job *job, rondo_job **handle, const struct rondo__trigger *trigger,
                   void (*cleanup)(void *arg))
{
    struct rondo__scheduler *scheduler = job->scheduler;
    int64_t custom_due = trigger->custom ? trigger->custom(NULL, job->arg) : 0;
    pthread_mutex_lock(&scheduler->lock);
    int error = enlist(scheduler, job);
    if (!error) {
        job->cleanup = cleanup;
        job->references += handle != NULL;
        if (handle)
            *handle = job;
        pthread_mutex_lock(&job->lock);
        rondo__job_adopt(job, trigger, custom_due);
        rondo__job_arm(job);
        pthread_mutex_unlock(&job->lock);
    }
    pthread_mutex_unlock(&scheduler->lock);
    if (error) {
        rondo__trigger_destroy(trigger);
        rondo_timer_release(job->timer); /* and with it the job */
    }
    return error;
}

int rondo__scheduler_add(struct rondo__scheduler *scheduler, rondo_job **job, rondo_pool *pool,
                         const rondo_job_options *options)
{
    static const struct rondo__timer_role role = {.run = rondo__job_fire,
                                                  .released = rondo__job_leave_arg};
    struct rondo__trigger trigger;
    rondo_retry retry = {0};
    int error = check_options(options);
    if (!error)
        error = rondo__retry_init(&retry, &options->retry);
    if (!error)
        error = rondo__scheduler_read_trigger(scheduler, &trigger, options);
    if (error)
        return error;
    rondo_job *fresh = new_job(scheduler, options);
    error = fresh ? rondo__lock_create(fresh, options) : -ENOMEM;
    if (fresh && !error)
        error = rondo__timer_create(pool, &fresh->timer, &role, fresh, options->precise);
    if (!fresh || error) {
        rondo__trigger_destroy(&trigger);
        if (fresh)
            free_job(fresh);
        return error;
    }
    fresh->retry = retry;
    return publish(fresh, job, &trigger, options->cleanup);
}

int rondo__scheduler_find(struct rondo__scheduler *scheduler, rondo_job **job, const char *name)
{
    pthread_mutex_lock(&scheduler->lock);
    *job = scheduler->live_count ? *link_to(scheduler, name) : NULL;
    if (*job)
        (*job)->references++;
    pthread_mutex_unlock(&scheduler->lock);
    return *job ? 0 : RONDO__FAIL(-ENOENT, "there is no job \"%.*s\"", RONDO_MAX_NAME, name);
}

void rondo__scheduler_cancel(rondo_job *job)
{
    struct rondo__scheduler *scheduler = job->scheduler;
    pthread_mutex_lock(&scheduler->lock);
    pthread_mutex_lock(&job->lock);
    rondo_timer *timer = job->timer;
    job->timer = NULL;
    atomic_store(&job->cancelled, true);
    if (job->running)
        rondo__task_rouse(job->running);
    bool ends_alert = timer && job->is_late;
    job->references += ends_alert; /* for the monitor, which must find it */
    pthread_mutex_unlock(&job->lock);
    if (timer) {
        *link_to(scheduler, job->name) = job->next_in_bucket;
        scheduler->live_count--;
    }
    pthread_mutex_unlock(&scheduler->lock);
    if (ends_alert)
        rondo__scheduler_request_scan(scheduler);
    rondo_timer_release(timer);
}

size_t rondo__scheduler_count(struct rondo__scheduler *scheduler)
{
    pthread_mutex_lock(&scheduler->lock);
    size_t count = scheduler->live_count;
    pthread_mutex_unlock(&scheduler->lock);
    return count;
}

rondo_job *rondo__scheduler_next(struct rondo__scheduler *scheduler, rondo_job *job)
{
    pthread_mutex_lock(&scheduler->lock);
    rondo_job *next = job ? job->next : scheduler->jobs;
    if (next)
        next->references++;
    pthread_mutex_unlock(&scheduler->lock);
    rondo_job_release(job);
    return next;
}

void rondo__scheduler_cancel_all(struct rondo__scheduler *scheduler)
{
    for (rondo_job *job = NULL; (job = rondo__scheduler_next(scheduler, job));)
        rondo__scheduler_cancel(job);
}

/* The timers of wall-clock jobs follow a step by themselves. But a step back can uncover cron
 * firings that are earlier than the one that was next. */
static void rewind_jobs(void *arg)
{
    struct rondo__scheduler *scheduler = arg;
    const struct rondo__clocks *clocks = &scheduler->timers->clocks;
    for (rondo_job *job = NULL; (job = rondo__scheduler_next(scheduler, job));) {
        pthread_mutex_lock(&job->lock);
        int64_t delay_left =
            rondo__max(job->not_before - rondo__clocks_read(clocks, RONDO__MONOTONIC), 0);
        rondo__job_lose_track(job);
        if (rondo__job_is_shared(job) ||
            rondo__plan_rewind(&job->plan,
                               rondo__after(rondo__clocks_read_wall(clocks), delay_left)))
            rondo__job_arm(job);
        pthread_mutex_unlock(&job->lock);
    }
}

void rondo__scheduler_init(struct rondo__scheduler *scheduler, struct rondo__timers *timers)
{
    scheduler->timers = timers;
    scheduler->lock = scheduler->zones.lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    timers->on_step = rewind_jobs;
    timers->on_step_arg = scheduler;
}

void rondo__scheduler_destroy(struct rondo__scheduler *scheduler)
{
    for (rondo_job *job = scheduler->jobs, *next; job; job = next) {
        next = job->next;
        free_job(job);
    }
    rondo__free(scheduler->buckets, scheduler->bucket_count * sizeof(void *));
    rondo__zones_destroy(&scheduler->zones);
}
