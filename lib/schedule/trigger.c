#include "schedule/trigger.h"

#include "base/error.h"
#include "base/memory.h"

#include <inttypes.h>
#include <string.h>

#define DEFAULT_CATCH_UP 10

struct rondo__named_zone {
    struct rondo__named_zone *next;
    char *name;
    struct rondo__zone *zone;
};

static void free_named_zone(struct rondo__named_zone *named)
{
    if (named->zone)
        rondo__zone_free(named->zone);
    rondo__free_text(named->name);
    rondo__free(named, sizeof *named);
}

void rondo__zones_destroy(struct rondo__zones *zones)
{
    for (struct rondo__named_zone *named = zones->first, *next; named; named = next) {
        next = named->next;
        free_named_zone(named);
    }
}

static int add_zone(struct rondo__named_zone **end, const char *name)
{
    struct rondo__named_zone *named = rondo__alloc(sizeof *named);
    if (!named)
        return -ENOMEM;
    named->name = rondo__copy_text(name);
    int error = named->name ? rondo__zone_load(&named->zone, name) : -ENOMEM;
    if (error)
        free_named_zone(named);
    else
        *end = named;
    return error;
}

static int find_zone(struct rondo__zones *zones, const char *name, struct rondo__trigger *trigger)
{
    pthread_mutex_lock(&zones->lock);
    struct rondo__named_zone **link = &zones->first;
    while (*link && strcmp((*link)->name, name) != 0)
        link = &(*link)->next;
    int error = *link ? 0 : add_zone(link, name);
    if (*link) {
        trigger->zone = (*link)->zone;
        trigger->zone_name = (*link)->name;
    }
    pthread_mutex_unlock(&zones->lock);
    return error;
}

static int read_cron(struct rondo__trigger *trigger, const rondo_job_options *options,
                     struct rondo__zones *zones, int64_t wall_time)
{
    trigger->kind = RONDO__CRON;
    int error = rondo__cron_parse(&trigger->cron, options->cron);
    if (!error)
        error = find_zone(zones, options->zone ? options->zone : "", trigger);
    if (error || trigger->cron.is_off ||
        rondo__cron_next(&trigger->cron, trigger->zone, wall_time / RONDO_S(1)) != RONDO_FOREVER)
        return error;
    return RONDO__FAIL(-EINVAL,
                       "cron \"%.200s\" can never fire: check its day and month, or write \"-\" to "
                       "turn the job off",
                       options->cron);
}

static int read_period(struct rondo__trigger *trigger, const rondo_job_options *options)
{
    const char *field = options->fixed_rate ? "fixed_rate" : "fixed_delay";
    int64_t period = options->fixed_rate ? options->fixed_rate : options->fixed_delay;
    trigger->kind = options->fixed_rate ? RONDO__FIXED_RATE : RONDO__FIXED_DELAY;
    trigger->period = period;
    if (period < RONDO_SHORTEST_PERIOD)
        return RONDO__FAIL(
            -EINVAL,
            "%s is %" PRId64
            " nanoseconds, and the least is 100 us: for milliseconds, write RONDO_MS(%" PRId64 ")",
            field, period, period > 0 ? period : 500);
    if (options->fixed_rate && options->jitter > period)
        return RONDO__FAIL(
            -EINVAL, "jitter is longer than fixed_rate, so firings would be missed: shorten it");
    return 0;
}

static int read_when_missed(struct rondo__trigger *trigger, const rondo_job_options *options)
{
    int limit = options->catch_up_limit;
    if ((unsigned)options->when_missed > RONDO_CATCH_UP)
        return RONDO__FAIL(-EINVAL, "when_missed is %d: use a policy, such as RONDO_SKIP",
                           (int)options->when_missed);
    if (limit < 0 || limit > RONDO_MAX_CATCH_UP)
        return RONDO__FAIL(-EINVAL, "catch_up_limit is %d: use 1 to %d", limit, RONDO_MAX_CATCH_UP);
    if (limit && options->when_missed != RONDO_CATCH_UP)
        return RONDO__FAIL(-EINVAL, "catch_up_limit is set: set when_missed to RONDO_CATCH_UP too");
    if (options->when_missed == RONDO_CATCH_UP)
        trigger->kept_firings = limit ? limit : DEFAULT_CATCH_UP;
    else
        trigger->kept_firings = options->when_missed != RONDO_SKIP;
    return 0;
}

static int check_fields(const rondo_job_options *options)
{
    int triggers = (options->cron != NULL) + (options->fixed_rate != 0) +
                   (options->fixed_delay != 0) + (options->trigger != NULL);
    if (triggers != 1)
        return RONDO__FAIL(-EINVAL,
                           "set exactly one of cron, fixed_rate, fixed_delay and trigger, not %d",
                           triggers);
    if (options->zone && *options->zone && !options->cron)
        return RONDO__FAIL(-EINVAL,
                           "zone is set, but only a cron expression has one: leave it out");
    int error = rondo__check_duration("initial_delay", options->initial_delay);
    return error ? error : rondo__check_duration("jitter", options->jitter);
}

int rondo__trigger_init(struct rondo__trigger *trigger, const rondo_job_options *options,
                        struct rondo__zones *zones, int64_t wall_time)
{
    *trigger = (struct rondo__trigger){
        .kind = RONDO__CUSTOM,
        .initial_delay = rondo__max(options->initial_delay, 0),
        .jitter = rondo__max(options->jitter, 0),
        .custom = options->trigger,
    };
    int error = check_fields(options);
    if (!error)
        error = read_when_missed(trigger, options);
    if (error || options->trigger)
        return error;
    if (!options->cron)
        return read_period(trigger, options);
    error = read_cron(trigger, options, zones, wall_time);
    return error || (trigger->expression = rondo__copy_text(options->cron)) ? error : -ENOMEM;
}

void rondo__trigger_destroy(const struct rondo__trigger *trigger)
{
    rondo__free_text(trigger->expression);
}
