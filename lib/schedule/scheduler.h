/* A runtime's jobs, by name. */
#ifndef RONDO_SCHEDULE_SCHEDULER_H
#define RONDO_SCHEDULE_SCHEDULER_H

#include "schedule/job.h"
#include "schedule/trigger.h"

struct rondo__scheduler {
    struct rondo__timers *timers;
    struct rondo__zones zones;
    struct rondo__throttle warnings;
    atomic_ulong unnamed;
    atomic_bool needs_scan; /* a job has become late, or stopped being so */

    pthread_mutex_t lock;
    rondo_job *jobs;     /* all, including the cancelled ones that still have handles */
    rondo_job **buckets; /* the live ones */
    size_t bucket_count;
    size_t live_count;
};

void rondo__scheduler_init(struct rondo__scheduler *scheduler, struct rondo__timers *timers);
void rondo__scheduler_destroy(struct rondo__scheduler *scheduler);

/* `job` may be NULL. */
int rondo__scheduler_add(struct rondo__scheduler *scheduler, rondo_job **job, rondo_pool *pool,
                         const rondo_job_options *options);

int rondo__scheduler_find(struct rondo__scheduler *scheduler, rondo_job **job, const char *name);

/* A handle to the next older job, or to the newest, in exchange for this one. Some may be
 * cancelled. */
rondo_job *rondo__scheduler_next(struct rondo__scheduler *scheduler, rondo_job *job);
size_t rondo__scheduler_count(struct rondo__scheduler *scheduler);

static inline void rondo__scheduler_request_scan(struct rondo__scheduler *scheduler)
{
    atomic_store(&scheduler->needs_scan, true);
    rondo__host_note_work(scheduler->timers->host);
}

/* Ends a job to which the caller holds a handle, without waiting. */
void rondo__scheduler_cancel(rondo_job *job);

/* Once the triggers have stopped. */
void rondo__scheduler_cancel_all(struct rondo__scheduler *scheduler);

static inline int rondo__scheduler_read_trigger(struct rondo__scheduler *scheduler,
                                                struct rondo__trigger *trigger,
                                                const rondo_job_options *options)
{
    return rondo__trigger_init(trigger, options, &scheduler->zones,
                               rondo__clocks_read_wall(&scheduler->timers->clocks));
}

static inline int rondo__fail_in_job(int code, const char *name)
{
    return name ? RONDO__FAIL(code, "job \"%.*s\": %s", RONDO_MAX_NAME, name, rondo_error()) : code;
}

static inline int rondo__scheduler_check_open(struct rondo__scheduler *scheduler)
{
    bool stopped = atomic_load(&scheduler->timers->triggers_stopped);
    return stopped ? RONDO__FAIL(-ESHUTDOWN, "the runtime is shutting down") : 0;
}

#endif
