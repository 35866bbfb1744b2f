#include "cron/history.h"

#include "base/clock.h"
#include "base/memory.h"

static size_t size_with(size_t count)
{
    return sizeof(struct rondo__zone) + count * sizeof(struct rondo__transition);
}

struct rondo__zone *rondo__zone_new(size_t count)
{
    struct rondo__zone *zone = rondo__alloc(size_with(count));
    if (zone)
        zone->count = count;
    return zone;
}

void rondo__zone_free(struct rondo__zone *zone)
{
    if (zone)
        rondo__free(zone, size_with(zone->count));
}

static size_t transitions_by(const struct rondo__zone *zone, int64_t time)
{
    size_t low = 0;
    size_t high = zone->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (zone->transitions[middle].time <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct rondo__period rondo__zone_period(const struct rondo__zone *zone, int64_t time)
{
    size_t past = transitions_by(zone, time);
    int64_t start = past > 0 ? zone->transitions[past - 1].time : INT64_MIN;
    if (past < zone->count) {
        const struct rondo__transition *next = &zone->transitions[past];
        return (struct rondo__period){start, next->time, next->offset_before};
    }
    struct rondo__period period = rondo__rule_period(&zone->rule, time);
    period.start = rondo__max(period.start, start);
    return period;
}
