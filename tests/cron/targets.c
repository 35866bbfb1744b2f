#include "targets.h"

#include "cron/calendar.h"
#include "cron/cron.h"
#include "cron/history.h"
#include "cron/tzif.h"

#include <stdio.h>
#include <stdlib.h>

#define REQUIRE(condition) require(condition, #condition)

static void require(bool holds, const char *condition)
{
    if (holds)
        return;
    fprintf(stderr, "not true: %s\n", condition);
    abort();
}

static void check_refusal(int error)
{
    REQUIRE(error == -EINVAL);
    REQUIRE(rondo_error()[0] != '\0');
}

/* The next firing is later, and stays the next until it has come. */
static void check_next(const struct rondo__cron *cron, const struct rondo__zone *zone,
                       int64_t after)
{
    int64_t next = rondo__cron_next(cron, zone, after);
    if (next == RONDO_FOREVER)
        return;
    REQUIRE(next > after);
    REQUIRE(rondo__cron_next(cron, zone, next - 1) == next);
    int64_t halfway = (int64_t)(((__int128)after + next - 1) / 2);
    REQUIRE(rondo__cron_next(cron, zone, halfway) == next);
}

int fuzz_expression(const uint8_t *bytes, size_t size)
{
    static struct rondo__zone zone;
    REQUIRE(rondo__rule_parse(&zone.rule, rondo__span_of("EST5EDT,M3.2.0,M11.1.0")));

    char *expression = strndup((const char *)bytes, size);
    struct rondo__cron cron;
    int error = rondo__cron_parse(&cron, expression);
    free(expression);
    if (error) {
        check_refusal(error);
        return 0;
    }
    const int64_t times[] = {INT64_MIN, 0, 1805007599, RONDO__LAST_TIME, INT64_MAX};
    for (size_t i = 0; i < sizeof times / sizeof *times; i++)
        check_next(&cron, &zone, times[i]);
    return 0;
}

static void check_zone_at(const struct rondo__zone *zone, int64_t time)
{
    if (time <= RONDO__FIRST_TIME || time >= RONDO__LAST_TIME)
        return;
    struct rondo__period period = rondo__zone_period(zone, time);
    REQUIRE(period.start <= time && time < period.end);
    REQUIRE(abs(period.offset) < RONDO__MAX_OFFSET);

    const char *expressions[] = {"0 30 2 * * *", "0 */20 * * * *"};
    for (size_t i = 0; i < sizeof expressions / sizeof *expressions; i++) {
        struct rondo__cron cron;
        REQUIRE(rondo__cron_parse(&cron, expressions[i]) == 0);
        check_next(&cron, zone, time - 1);
    }
}

int fuzz_tzif(const uint8_t *bytes, size_t size)
{
    if (size > RONDO__TZIF_MAX_SIZE)
        return 0;
    struct rondo__zone *zone;
    int error = rondo__tzif_parse(&zone, bytes, size);
    if (error) {
        check_refusal(error);
        return 0;
    }
    for (size_t i = 0; i < zone->count; i += 1 + zone->count / 8)
        check_zone_at(zone, zone->transitions[i].time);
    check_zone_at(zone, RONDO__FIRST_TIME + 1);
    check_zone_at(zone, RONDO__LAST_TIME - 1);
    check_zone_at(zone, rondo__zone_period(zone, INT32_MAX * INT64_C(2)).end);
    rondo__zone_free(zone);
    return 0;
}
