#include "metrics/monitor.h"

#include "pool/worker.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#define LOOK_INTERVAL RONDO_MS(100)
#define JOB_SCAN_INTERVAL RONDO_S(1) /* there may be 100,000 */
#define CALM_AFTER RONDO_S(1)        /* so that a train of bursts is one alert */
#define FILLING_PERCENT 80
#define DRAINED_PERCENT 60

RONDO__PRINTF(5, 6)
static void alert(struct rondo__monitor *monitor, rondo_alert_kind kind, bool begins,
                  const char *subject, const char *format, ...)
{
    char message[2 * RONDO__ERROR_SIZE];
    int length = snprintf(message, sizeof message, "%s \"%s\" ",
                          kind == RONDO_LATE_JOB ? "job" : "pool", subject);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message + length, sizeof message - (size_t)length, format, arguments);
    va_end(arguments);

    atomic_fetch_add(&monitor->open_alerts[kind], begins ? 1 : -1);
    rondo__host_alert(monitor->host, &(rondo_alert){kind, begins, subject, message});
}

static int64_t in_ms(int64_t time)
{
    return time / RONDO_MS(1);
}

/* A queue that was found full between two looks has been over the mark too. */
static void check_queue(struct rondo__monitor *monitor, rondo_pool *pool,
                        const rondo_pool_stats *stats, int64_t now)
{
    struct rondo__pool_alerts *alerts = &pool->alerts;
    uint64_t found_full = 0;
    for (size_t i = 0; i < RONDO__COUNT(stats->found_full); i++)
        found_full += stats->found_full[i];
    if (found_full != alerts->found_full)
        alerts->full_until = now + CALM_AFTER;
    int64_t capacity = stats->queue_capacity;
    int64_t waiting = stats->queued; /* but for those that have a virtual thread coming */
    if (pool->is_virtual)
        waiting -= rondo__max(atomic_load(&pool->max_size) - atomic_load(&pool->slots_taken), 0);
    int64_t mark = alerts->is_filling ? DRAINED_PERCENT : FILLING_PERCENT;
    bool is_filling = capacity > 0 && capacity != RONDO__NO_BOUND &&
                      (100 * waiting > mark * capacity || now < alerts->full_until);
    alerts->found_full = found_full;
    if (is_filling != alerts->is_filling)
        alert(monitor, RONDO_QUEUE_FILLING, is_filling, pool->name,
              "%s: its queue now holds %" PRId64 " of %" PRId64,
              is_filling ? "has been over 80% full" : "has room again", rondo__max(waiting, 0),
              capacity);
    alerts->is_filling = is_filling;
}

static void check_drops(struct rondo__monitor *monitor, rondo_pool *pool,
                        const rondo_pool_stats *stats, int64_t now)
{
    struct rondo__pool_alerts *alerts = &pool->alerts;
    uint64_t drops = stats->discarded + stats->expired + stats->found_full[RONDO_REJECT];
    bool began = drops != alerts->drops && !alerts->is_dropping;
    if (began)
        alerts->drops_before = alerts->drops;
    if (drops != alerts->drops)
        alerts->last_drop = now;
    alerts->drops = drops;
    if (began || (alerts->is_dropping && now - alerts->last_drop >= CALM_AFTER)) {
        alerts->is_dropping = began;
        alert(monitor, RONDO_DROPPING_TASKS, began, pool->name,
              "%s losing tasks: %" PRIu64 " turned away or let expire",
              began ? "is" : "has stopped", drops - alerts->drops_before);
    }
}

/* A task is known by how many its worker had ended or suspended before it, so tasks pay nothing for
 * this. */
static void check_worker(struct rondo__monitor *monitor, struct rondo__worker *worker, int64_t now)
{
    rondo_pool *pool = worker->pool;
    struct rondo__sighting *sighting = &worker->sighting;
    uint64_t number = rondo__worker_tasks_ended(worker) + atomic_load(&worker->suspensions);
    char task[RONDO__ERROR_SIZE];
    bool is_running = rondo__worker_describe(worker, task, sizeof task);
    if (!is_running || number != sighting->number || sighting->since == 0) {
        if (sighting->is_slow)
            alert(monitor, RONDO_SLOW_TASK, false, pool->name,
                  "has %s its slow task on thread %d, after about %" PRId64 " ms",
                  pool->is_virtual ? "got past" : "ended", (int)worker->thread_id,
                  in_ms(now - sighting->since));
        *sighting = (struct rondo__sighting){.number = number, .since = is_running ? now : 0};
    } else if (!sighting->is_slow && now - sighting->since >= pool->slow_after) {
        sighting->is_slow = true;
        alert(monitor, RONDO_SLOW_TASK, true, pool->name,
              "has been running %s for over %" PRId64 " ms%s, on thread %d", task,
              in_ms(pool->slow_after), pool->is_virtual ? " without yielding" : "",
              (int)worker->thread_id);
    }
}

/* Returns whether the pool needs more looks even if it stays idle. */
static bool check_pool(struct rondo__monitor *monitor, rondo_pool *pool, int64_t now)
{
    rondo_pool_stats stats;
    rondo__pool_read_counts(pool, &stats);
    check_queue(monitor, pool, &stats, now);
    check_drops(monitor, pool, &stats, now);
    for (int i = 0; i < atomic_load(&pool->worker_count); i++)
        check_worker(monitor, rondo__pool_worker(pool, i), now);
    return pool->alerts.is_filling || pool->alerts.is_dropping;
}

static void check_job(struct rondo__monitor *monitor, rondo_job *job)
{
    pthread_mutex_lock(&job->lock);
    int64_t lateness = job->timer ? rondo__max(rondo__job_lateness(job), job->worst_lateness) : 0;
    bool is_late = lateness > job->late_after;
    bool changed = is_late != job->is_late;
    bool is_cancelled = !job->timer;
    const char *cure = is_cancelled  ? "has been cancelled"
                       : job->paused ? "has been paused"
                                     : "is on time again";
    job->is_late = is_late;
    if (is_late && rondo__job_lateness(job) <= job->late_after)
        atomic_store(&monitor->scheduler->needs_scan, true); /* it is already on time again */
    job->worst_lateness = 0;
    pthread_mutex_unlock(&job->lock);
    if (changed && is_late)
        alert(monitor, RONDO_LATE_JOB, true, job->name, "is %" PRId64 " ms late", in_ms(lateness));
    else if (changed)
        alert(monitor, RONDO_LATE_JOB, false, job->name, "%s", cure);
    if (changed && is_cancelled)
        rondo_job_release(job); /* the handle that the cancel left for this */
}

static void check_jobs(struct rondo__monitor *monitor)
{
    for (rondo_job *job = NULL; (job = rondo__scheduler_next(monitor->scheduler, job));)
        check_job(monitor, job);
}

static bool is_quiet(struct rondo__monitor *monitor)
{
    uint64_t ended = rondo__host_ended(monitor->host);
    bool unchanged = ended == monitor->ended_before;
    monitor->ended_before = ended;
    return unchanged && ended == rondo__host_accepted(monitor->host) &&
           !atomic_load(&monitor->scheduler->needs_scan);
}

/* A task that comes after the second check finds the flag set. If it was too early to be timed, its
 * worker does. */
static bool try_to_doze(struct rondo__monitor *monitor)
{
    if (!is_quiet(monitor))
        return false;
    atomic_store(&monitor->host->dozing, &monitor->look);
    RONDO__EACH_POOL (pool, monitor->host)
        atomic_store(&pool->sampler.next, 0);
    return is_quiet(monitor);
}

static int64_t look(struct rondo__errand *errand)
{
    struct rondo__monitor *monitor = RONDO__CONTAINER(errand, struct rondo__monitor, look);
    if (atomic_load(&monitor->host->timers->triggers_stopped))
        return RONDO_FOREVER; /* the shutdown tells its own story */
    int64_t now = rondo_now();
    bool is_watching = false;
    RONDO__EACH_POOL (pool, monitor->host)
        is_watching |= check_pool(monitor, pool, now);
    if (atomic_exchange(&monitor->scheduler->needs_scan, false) || now >= monitor->next_job_scan) {
        monitor->next_job_scan = now + JOB_SCAN_INTERVAL;
        check_jobs(monitor);
    }
    return !is_watching && try_to_doze(monitor) ? RONDO_FOREVER : rondo_now() + LOOK_INTERVAL;
}

static void log_line(rondo_pool *pool)
{
    rondo_pool_stats stats;
    rondo_pool_get_stats(pool, &stats);
    rondo__log(&pool->host->log, RONDO_LOG_INFO,
               "pool \"%s\": threads=%d active=%d queued=%" PRId64 " completed=%" PRIu64
               " failed=%" PRIu64 " dropped=%" PRIu64 " rejected=%" PRIu64 " caller_ran=%" PRIu64
               " wait_p99_us=%" PRId64,
               pool->name, stats.threads, stats.active, stats.queued, stats.completed, stats.failed,
               stats.discarded + stats.expired + stats.cancelled, stats.rejected, stats.caller_ran,
               rondo_histogram_quantile(&stats.queue_wait, 0.99) / RONDO_US(1));
}

static int64_t log_lines(struct rondo__errand *errand)
{
    struct rondo__monitor *monitor = RONDO__CONTAINER(errand, struct rondo__monitor, log_lines);
    if (atomic_load(&monitor->host->timers->triggers_stopped))
        return RONDO_FOREVER;
    RONDO__EACH_POOL (pool, monitor->host)
        log_line(pool);
    return rondo__after(rondo_now(), monitor->log_interval);
}

void rondo__monitor_start(struct rondo__monitor *monitor, struct rondo__host *host,
                          struct rondo__scheduler *scheduler, const rondo_options *options)
{
    monitor->host = host;
    monitor->scheduler = scheduler;
    monitor->look.run = look;
    monitor->log_lines.run = log_lines;
    monitor->log_interval = options->log_interval;
    atomic_store(&host->dozing, &monitor->look);
    if (options->log_interval > 0)
        rondo__keeper_post_at(&host->keeper, &monitor->log_lines,
                              rondo__after(rondo_now(), options->log_interval));
}
