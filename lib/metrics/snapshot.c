#include "metrics/snapshot.h"

#include "base/memory.h"
#include "metrics/meters.h"

#include <string.h>

#define LONGEST_LABELS 160

/* Small things that are all freed together. */
struct rondo__scraps {
    struct rondo__scraps *next;
    size_t used;
    char bytes[16384 - 16];
};

static void *keep(rondo_snapshot *snapshot, const void *thing, size_t size)
{
    size_t padded = (size + 7) & ~(size_t)7;
    struct rondo__scraps *scraps = snapshot->scraps;
    if (!scraps || scraps->used + padded > sizeof scraps->bytes) {
        scraps = rondo__alloc(sizeof *scraps);
        if (!scraps)
            return NULL;
        scraps->next = snapshot->scraps;
        snapshot->scraps = scraps;
    }
    scraps->used += padded;
    return memcpy(scraps->bytes + scraps->used - padded, thing, size);
}

/* Points `*text`, unless it is NULL, at a copy. */
static bool keep_text(rondo_snapshot *snapshot, const char **text)
{
    return !*text || (*text = keep(snapshot, *text, strlen(*text) + 1));
}

static struct rondo__added_meter *find_or_add(rondo_snapshot *snapshot, const rondo_meter *meter)
{
    struct rondo__added_meter **link = &snapshot->added;
    while (*link && (*link)->meter != meter)
        link = &(*link)->next;
    if (!*link)
        *link = keep(snapshot, &(struct rondo__added_meter){.meter = meter}, sizeof **link);
    return *link;
}

static bool make_room(struct rondo__added_meter *added)
{
    rondo_series *series =
        rondo__grow(added->series, &added->capacity, added->count + 1, sizeof *series);
    if (series)
        added->series = series;
    return series != NULL;
}

static bool fits_in_a_line(const rondo_meter *meter, const struct rondo_tag *first,
                           const struct rondo_tag *second)
{
    size_t short_parts = strlen(meter->name) + strlen(first->key) +
                         (meter->unit ? strlen(meter->unit) : 0) +
                         (second ? strlen(second->key) + strlen(second->value) : 0);
    return short_parts <= LONGEST_LABELS && strlen(meter->description) <= RONDO_MAX_NAME &&
           rondo_name_check(first->value) == 0;
}

int rondo_snapshot_add(rondo_snapshot *snapshot, const rondo_meter *meter,
                       const struct rondo_tag *first, const struct rondo_tag *second, double value)
{
    if (!snapshot || !meter || !first)
        return RONDO__FAIL_NULL(!snapshot ? "the snapshot"
                                : !meter  ? "the meter"
                                          : "the first tag");
    if (!fits_in_a_line(meter, first, second))
        return RONDO__FAIL(-EINVAL, "a series of meter \"%s\" has a bad name, or is too long",
                           meter->name);
    rondo_series series = {.tag_count = second ? 2 : 1,
                           .tags = {*first, second ? *second : (struct rondo_tag){0}},
                           .value = value};
    struct rondo__added_meter *added = find_or_add(snapshot, meter);
    if (!added || !make_room(added) || !keep_text(snapshot, &series.tags[0].value) ||
        !keep_text(snapshot, &series.tags[1].value))
        return -ENOMEM;
    added->series[added->count++] = series;
    return 0;
}

/* A pool or job that is created meanwhile is left for the next snapshot. */
static int take_pools(rondo_snapshot *snapshot, struct rondo__host *host)
{
    RONDO__EACH_POOL (pool, host)
        snapshot->pool_capacity++;
    snapshot->pools = rondo__alloc(snapshot->pool_capacity * sizeof *snapshot->pools);
    if (!snapshot->pools)
        return -ENOMEM;
    RONDO__EACH_POOL (pool, host) {
        if (snapshot->pool_count == snapshot->pool_capacity)
            break;
        rondo_pool_summary *summary = &snapshot->pools[snapshot->pool_count++];
        summary->name = pool->name;
        rondo_pool_get_stats(pool, &summary->stats);
        if (!keep_text(snapshot, &summary->name))
            return -ENOMEM;
    }
    return 0;
}

static bool take_job(rondo_snapshot *snapshot, rondo_job *job)
{
    rondo_job_summary *summary = &snapshot->jobs[snapshot->job_count];
    rondo_job_run last;
    bool kept = true;
    pthread_mutex_lock(&job->lock);
    if (job->timer) {
        snapshot->job_count++;
        rondo__job_summarize(job, summary, &last);
        kept = keep_text(snapshot, &summary->name) && keep_text(snapshot, &summary->pool) &&
               keep_text(snapshot, &summary->cron) && keep_text(snapshot, &summary->zone) &&
               (!summary->last || (summary->last = keep(snapshot, &last, sizeof last))) &&
               (!job->cluster_lock || rondo__meters_add_lock(snapshot, job));
    }
    pthread_mutex_unlock(&job->lock);
    return kept;
}

static int take_jobs(rondo_snapshot *snapshot, struct rondo__scheduler *scheduler)
{
    /* Those that are live at the first of these are among those that are live at the second. */
    rondo_job *job = rondo__scheduler_next(scheduler, NULL);
    snapshot->job_capacity = rondo__scheduler_count(scheduler) + 1;
    snapshot->jobs = rondo__alloc(snapshot->job_capacity * sizeof *snapshot->jobs);
    bool kept = snapshot->jobs != NULL;
    for (; kept && job && snapshot->job_count < snapshot->job_capacity;
         job = rondo__scheduler_next(scheduler, job))
        kept = take_job(snapshot, job);
    rondo_job_release(job);
    return kept ? 0 : -ENOMEM;
}

int rondo__snapshot_take(struct rondo__monitor *monitor, rondo_snapshot **snapshot)
{
    size_t memory = rondo_memory_used();
    rondo_snapshot *fresh = rondo__alloc(sizeof *fresh);
    if (!fresh)
        return -ENOMEM;
    fresh->backend = monitor->host->backend.kind;
    fresh->memory = memory;
    for (size_t kind = 0; kind < RONDO__ALERT_KINDS; kind++)
        fresh->open_alerts[kind] = atomic_load(&monitor->open_alerts[kind]);
    int error = take_pools(fresh, monitor->host);
    if (!error)
        error = take_jobs(fresh, monitor->scheduler);
    if (error)
        rondo_snapshot_free(fresh);
    else
        *snapshot = fresh;
    return error;
}

void rondo_snapshot_free(rondo_snapshot *snapshot)
{
    if (!snapshot)
        return;
    for (const struct rondo__added_meter *added = snapshot->added; added; added = added->next)
        rondo__free(added->series, added->capacity * sizeof *added->series);
    for (struct rondo__scraps *scraps = snapshot->scraps, *next; scraps; scraps = next) {
        next = scraps->next;
        rondo__free(scraps, sizeof *scraps);
    }
    rondo__free(snapshot->jobs, snapshot->job_capacity * sizeof *snapshot->jobs);
    rondo__free(snapshot->pools, snapshot->pool_capacity * sizeof *snapshot->pools);
    rondo__free(snapshot, sizeof *snapshot);
}

const rondo_pool_summary *rondo_snapshot_pool(const rondo_snapshot *snapshot, size_t index)
{
    return snapshot && index < snapshot->pool_count ? &snapshot->pools[index] : NULL;
}

/* The scheduler lists the newest first. */
const rondo_job_summary *rondo_snapshot_job(const rondo_snapshot *snapshot, size_t index)
{
    return snapshot && index < snapshot->job_count
               ? &snapshot->jobs[snapshot->job_count - 1 - index]
               : NULL;
}
