#include "schedule/plan.h"

#include "base/random.h"

#include <string.h>

/* A firing that left for its pool later than this was slept through. */
#define LONGEST_GRACE RONDO_S(1)

/* Cron firings are counted one by one, and a clock may be stepped by years. */
#define MOST_COUNTED 100000

#define NO_SPAN (-1)

static void set_due(struct rondo__plan *plan, int64_t due)
{
    plan->due = due;
    plan->offset = rondo__random_below(&plan->random, plan->trigger.jitter);
}

static int64_t cron_after(const struct rondo__trigger *trigger, int64_t time)
{
    int64_t second = rondo__cron_next(&trigger->cron, trigger->zone, time / RONDO_S(1));
    return second < RONDO_FOREVER / RONDO_S(1) ? RONDO_S(second) : RONDO_FOREVER;
}

/* The first firing after `time`, for a cron or a fixed rate. */
static int64_t after(const struct rondo__plan *plan, int64_t time)
{
    int64_t period = plan->trigger.period;
    if (plan->trigger.kind == RONDO__FIXED_RATE)
        return time < plan->due ? plan->due
                                : rondo__after(time - (time - plan->due) % period, period);
    if (plan->trigger.cron.is_off)
        return RONDO_FOREVER;
    int64_t next = cron_after(&plan->trigger, time);
    for (int i = 0; i < plan->span_count; i++)
        if (next >= plan->spans[i].first && next <= plan->spans[i].last)
            next = cron_after(&plan->trigger, plan->spans[i].last);
    return next;
}

static bool has_grid(const struct rondo__plan *plan)
{
    return plan->trigger.kind == RONDO__CRON || plan->trigger.kind == RONDO__FIXED_RATE;
}

/* The firings after `from`, which is no earlier than just before `due`, up to `to`. It may stop
 * counting at `enough`. */
static int64_t count_firings(const struct rondo__plan *plan, int64_t from, int64_t to, int enough)
{
    int64_t time = after(plan, from);
    if (plan->trigger.kind == RONDO__FIXED_RATE)
        return time > to ? 0 : (to - time) / plan->trigger.period + 1;
    int count = 0;
    while (time <= to && ++count < enough)
        time = after(plan, time);
    return count;
}

/* The latest time that still has `kept` firings after it, up to `now`. */
static int64_t find_cut(const struct rondo__plan *plan, int64_t now, int kept)
{
    int64_t enough_after = kept ? plan->due : now;
    for (int64_t too_late = now; too_late - enough_after > 1;) {
        int64_t middle = enough_after + (too_late - enough_after) / 2;
        *(count_firings(plan, middle, now, kept) >= kept ? &enough_after : &too_late) = middle;
    }
    return enough_after;
}

/* Of the firings up to `now`, counts all but the latest `kept` as missed. */
static void keep_latest(struct rondo__plan *plan, int64_t now, int kept)
{
    if (plan->due > now || count_firings(plan, plan->due - 1, now, kept + 1) <= kept)
        return;
    int64_t cut = find_cut(plan, now, kept);
    plan->missed += (uint64_t)count_firings(plan, plan->due - 1, cut, MOST_COUNTED);
    plan->due = after(plan, cut);
    plan->open_span = NO_SPAN;
}

/* Joining two can only pass over more, so nothing ever repeats. */
static void join_closest_spans(struct rondo__plan *plan)
{
    struct rondo__span *spans = plan->spans;
    int closest = 0;
    for (int i = 1; i + 1 < plan->span_count; i++)
        if (spans[i + 1].first - spans[i].last < spans[closest + 1].first - spans[closest].last)
            closest = i;
    spans[closest + 1].first = spans[closest].first;
    plan->span_count--;
    memmove(&spans[closest], &spans[closest + 1],
            (size_t)(plan->span_count - closest) * sizeof *spans);
    plan->open_span -= plan->open_span > closest;
}

static void remember(struct rondo__plan *plan, int64_t due)
{
    int place = 0;
    while (place < plan->span_count && plan->spans[place].first < due)
        place++;
    if (plan->open_span != NO_SPAN) {
        plan->open_span = place - 1; /* a later one, if the firings before `due` had run before */
        plan->spans[plan->open_span].last = due;
        return;
    }
    memmove(&plan->spans[place + 1], &plan->spans[place],
            (size_t)(plan->span_count++ - place) * sizeof *plan->spans);
    plan->spans[place] = (struct rondo__span){due, due};
    plan->open_span = place;
    if (plan->span_count > RONDO__SPANS)
        join_closest_spans(plan);
}

void rondo__plan_begin(struct rondo__plan *plan, int64_t now, int64_t custom_due)
{
    int64_t first = rondo__after(now, plan->trigger.initial_delay);
    plan->open_span = NO_SPAN;
    plan->named = custom_due;
    if (plan->trigger.kind == RONDO__CRON)
        first = after(plan, first);
    else if (plan->trigger.kind == RONDO__CUSTOM)
        first = rondo__max(first, custom_due);
    set_due(plan, first);
}

/* Even a job that skips runs a firing which left on time, however long its pool then kept it. */
static int firings_to_keep(const struct rondo__plan *plan, int64_t fired)
{
    if (plan->trigger.kept_firings > 0)
        return plan->trigger.kept_firings;
    int64_t grace = rondo__min(after(plan, plan->due) - plan->due, LONGEST_GRACE);
    return fired - rondo__plan_start_time(plan) < grace;
}

int64_t rondo__plan_take(struct rondo__plan *plan, int64_t now, int64_t fired)
{
    if (rondo__plan_start_time(plan) > now)
        return RONDO_FOREVER;
    if (has_grid(plan))
        keep_latest(plan, now - plan->offset, firings_to_keep(plan, fired));
    if (rondo__plan_start_time(plan) > now)
        return RONDO_FOREVER;
    int64_t due = plan->due;
    if (plan->trigger.kind == RONDO__CRON)
        remember(plan, due);
    set_due(plan, has_grid(plan) ? after(plan, due) : RONDO_FOREVER);
    return due;
}

void rondo__plan_end_run(struct rondo__plan *plan, int64_t now, int64_t custom_due)
{
    /* A manual run must not cut the initial delay short. */
    int64_t planned = plan->due == RONDO_FOREVER ? 0 : plan->due;
    if (has_grid(plan) && plan->trigger.kept_firings == 0)
        keep_latest(plan, now - plan->offset - 1, 0);
    else if (plan->trigger.kind == RONDO__FIXED_DELAY)
        set_due(plan, rondo__max(planned, rondo__after(now, plan->trigger.period)));
    else if (plan->trigger.kind == RONDO__CUSTOM && plan->due == RONDO_FOREVER)
        set_due(plan, plan->named = rondo__max(custom_due, 0));
}

void rondo__plan_put_back(struct rondo__plan *plan, int64_t due, int64_t time)
{
    plan->due = due;
    plan->offset = rondo__max(time - due, 0);
}

void rondo__plan_resume(struct rondo__plan *plan, int64_t now)
{
    if (rondo__plan_start_time(plan) >= now)
        return;
    plan->open_span = NO_SPAN;
    set_due(plan, has_grid(plan) ? after(plan, now - 1) : now);
}

bool rondo__plan_rewind(struct rondo__plan *plan, int64_t from)
{
    int64_t due = plan->trigger.kind == RONDO__CRON ? after(plan, from) : RONDO_FOREVER;
    if (due >= plan->due)
        return false;
    plan->open_span = NO_SPAN;
    set_due(plan, due);
    return true;
}

bool rondo__plan_follows_from(const struct rondo__plan *plan, int64_t last)
{
    const struct rondo__trigger *trigger = &plan->trigger;
    return last > 0 && (trigger->kind != RONDO__CRON ||
                        (!trigger->cron.is_off && cron_after(trigger, last - 1) == last));
}

void rondo__plan_follow(struct rondo__plan *plan, int64_t last, int64_t from)
{
    plan->span_count = 0; /* the record does their job */
    plan->open_span = NO_SPAN;
    plan->missed = 0;
    if (plan->trigger.kind == RONDO__CRON)
        plan->due = after(plan, last);
    else
        plan->due = last ? rondo__after(last, plan->trigger.period) : from;
    if (plan->due < from)
        plan->due = has_grid(plan) ? after(plan, from - 1) : from;
    set_due(plan, plan->due);
}

uint64_t rondo__plan_count_between(const struct rondo__plan *plan, int64_t last, int64_t from,
                                   int64_t to)
{
    if (!has_grid(plan) || !rondo__plan_follows_from(plan, last))
        return 0;
    struct rondo__plan since = *plan;
    rondo__plan_follow(&since, last, from);
    return (uint64_t)count_firings(&since, since.due - 1, to, MOST_COUNTED);
}

int64_t rondo__plan_next_after(const struct rondo__plan *plan, int64_t now)
{
    return has_grid(plan) ? after(plan, now) : rondo__after(now, plan->trigger.period);
}
