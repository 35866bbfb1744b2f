/* From matching local times to instants: the rule for clock changes. */
#include "cron/match.h"

#include "base/clock.h"
#include "cron/calendar.h"

#define EVERY_HOUR ((1U << 24) - 1)

/* Fires whenever the clock shows a match, so each period is searched at its own offset. */
static int64_t next_by_elapsed_time(const struct rondo__cron *cron, const struct rondo__zone *zone,
                                    int64_t after)
{
    /* A zone's rule could put every match in a gap, and would do the same in the next cycle. */
    int64_t horizon = after + (RONDO__DAYS_IN_CYCLE + 1) * RONDO__DAY;
    int64_t searched_from = RONDO_FOREVER;
    int64_t match = RONDO_FOREVER;
    for (int64_t time = after + 1; time < horizon;) {
        struct rondo__period period = rondo__zone_period(zone, time);
        int64_t local = time + period.offset;
        if (local < searched_from || local > match) {
            searched_from = local;
            match = rondo__cron_match(cron, local);
        }
        if (match != RONDO_FOREVER && match - period.offset < period.end)
            return match - period.offset;
        /* With no match ahead, only a clock that is about to go back can show one. */
        if (match == RONDO_FOREVER && period.end > time + 2 * RONDO__MAX_OFFSET)
            break;
        time = period.end;
    }
    return RONDO_FOREVER;
}

/* The latest local time that the clock has shown by `time`. After going back, it is ahead. */
static int64_t high_water_mark(const struct rondo__zone *zone, int64_t time)
{
    int64_t mark = INT64_MIN;
    for (;;) {
        struct rondo__period period = rondo__zone_period(zone, time);
        mark = rondo__max(mark, time + period.offset);
        if (period.start <= mark - RONDO__MAX_OFFSET)
            return mark;
        time = period.start - 1;
    }
}

/* The first instant at which the clock shows `local` or later. */
static int64_t first_reaching(const struct rondo__zone *zone, int64_t local)
{
    for (int64_t time = local - RONDO__MAX_OFFSET;;) {
        struct rondo__period period = rondo__zone_period(zone, time);
        if (local - period.offset < period.end)
            return rondo__max(time, local - period.offset);
        time = period.end;
    }
}

/* Fires when the clock first reaches or passes a match. That one rule gives a single firing at the
 * end of a gap, and none in the second pass of a repeated hour. */
static int64_t next_by_wall_clock(const struct rondo__cron *cron, const struct rondo__zone *zone,
                                  int64_t after)
{
    int64_t match = rondo__cron_match(cron, high_water_mark(zone, after) + 1);
    return match == RONDO_FOREVER ? RONDO_FOREVER : first_reaching(zone, match);
}

int64_t rondo__cron_next(const struct rondo__cron *cron, const struct rondo__zone *zone,
                         int64_t after)
{
    if (cron->is_off || after > RONDO__LAST_TIME + RONDO__MAX_OFFSET)
        return RONDO_FOREVER;
    after = rondo__max(after, RONDO__FIRST_TIME - RONDO__MAX_OFFSET);
    return cron->hours == EVERY_HOUR ? next_by_elapsed_time(cron, zone, after)
                                     : next_by_wall_clock(cron, zone, after);
}
