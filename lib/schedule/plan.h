/* When a job is due: the arithmetic of its trigger, with no locks, threads or clocks. */
#ifndef RONDO_SCHEDULE_PLAN_H
#define RONDO_SCHEDULE_PLAN_H

#include "cron/cron.h"
#include "timer/clocks.h"

#include <rondo/job.h>

enum rondo__trigger_kind {
    RONDO__CRON,
    RONDO__FIXED_RATE,
    RONDO__FIXED_DELAY,
    RONDO__CUSTOM,
};

/* What the options say. */
struct rondo__trigger {
    enum rondo__trigger_kind kind;
    int kept_firings; /* how many of those that have passed still get a run; 0 to skip */
    int64_t period;
    int64_t initial_delay;
    int64_t jitter;
    struct rondo__cron cron;
    char *expression; /* the cron as it was written; owned */
    const struct rondo__zone *zone;
    const char *zone_name;
    rondo_trigger_fn custom;
};

#define RONDO__SPANS 4

/* Times are on the trigger's own clock. */
struct rondo__plan {
    struct rondo__trigger trigger;
    int64_t due;     /* of the next firing, or RONDO_FOREVER */
    int64_t offset;  /* that firing's jitter */
    int64_t named;   /* the time that a custom trigger gave for it, which may have passed by then */
    uint64_t missed; /* since the last run */
    uint64_t random;

    /* The stretches of wall time in which every cron firing has had its run, in order. After a step
     * back these are passed over, and all else is due again. */
    int span_count;
    int open_span; /* the one that `due` would extend, or -1 */
    struct rondo__span {
        int64_t first;
        int64_t last;
    } spans[RONDO__SPANS + 1];
};

static inline enum rondo__clock rondo__plan_clock(const struct rondo__plan *plan)
{
    enum rondo__trigger_kind kind = plan->trigger.kind;
    return kind == RONDO__CRON || kind == RONDO__CUSTOM ? RONDO__WALL : RONDO__MONOTONIC;
}

/* When the timer should fire. */
static inline int64_t rondo__plan_start_time(const struct rondo__plan *plan)
{
    return rondo__after(plan->due, plan->offset);
}

/* Plans the first firing of `trigger`. A custom one has given `custom_due`. */
void rondo__plan_begin(struct rondo__plan *plan, int64_t now, int64_t custom_due);

/* For a timer that left for its pool at `fired`: the due time to run for now, or RONDO_FOREVER. */
int64_t rondo__plan_take(struct rondo__plan *plan, int64_t now, int64_t fired);

/* After any run. `custom_due` counts only if the run was a custom trigger's own. */
void rondo__plan_end_run(struct rondo__plan *plan, int64_t now, int64_t custom_due);

/* Undoes the taking of a custom trigger's firing, which is to be tried again at `time`. */
void rondo__plan_put_back(struct rondo__plan *plan, int64_t due, int64_t time);

/* Passes over what was due in a pause. */
void rondo__plan_resume(struct rondo__plan *plan, int64_t now);

/* After a step of the wall clock: goes back to the first cron firing from `from` that has not run.
 * True if that changed the plan. */
bool rondo__plan_rewind(struct rondo__plan *plan, int64_t from);

/* For a job whose replicas share a record of the `last` occurrence, which is 0 if there is none. */

/* Whether it is one of this trigger's. If not, nothing since is known to have been missed. */
bool rondo__plan_follows_from(const struct rondo__plan *plan, int64_t last);

/* Plans the first firing after it that is not before `from`. */
void rondo__plan_follow(struct rondo__plan *plan, int64_t last, int64_t from);

/* The firings after it, from `from` up to `to`. */
uint64_t rondo__plan_count_between(const struct rondo__plan *plan, int64_t last, int64_t from,
                                   int64_t to);

/* When it would next fire if all before `now` were done with. */
int64_t rondo__plan_next_after(const struct rondo__plan *plan, int64_t now);

#endif
