/* What it costs to find the next firing of a cron expression. */
#include "common/clock.h"
#include "common/flags.h"
#include "common/must.h"
#include "common/summary.h"
#include "common/table.h"
#include "cron/cron.h"

#include <stdlib.h>

#define NEW_YORK "America/New_York"
#define YEAR (INT64_C(365) * 86400)
#define IN_2027 INT64_C(1798761600)
#define BEFORE_A_GAP INT64_C(1805007599)        /* 2027-03-14T01:59:59-05:00 */
#define AFTER_A_LEAP_MONDAY INT64_C(3224102400) /* 2072-03-02; the next is in 2112 */
#define BATCH 64
#define STARTS 4096

/* Nearly every L-n and nW, none of which can fall on the weekdays that go with them below. */
#define MANY_DAYS                                                                                  \
    "1W,2W,3W,4W,5W,6W,7W,8W,9W,10W,11W,12W,13W,14W,15W,16W,17W,18W,19W,20W,21W,22W,23W,24W,25W,"  \
    "26W,27W,28W,29W,30W,31W,LW,L-7,L-8,L-9,L-10,L-11,L-12,L-13,L-14,L-15,L-16,L-17,L-18,L-19,"    \
    "L-20,L-21,L-22,L-23,L-24,L-25,L-26,L-27,L-28,L-29,L-30,L-31"

static const struct scenario {
    const char *name;
    const char *expression;
    const char *tz;
    int64_t from, spread; /* searches start at scattered times in this stretch */
} scenarios[] = {
    {"Every 5 seconds, UTC", "*/5 * * * * *", "UTC", IN_2027, YEAR},
    {"Every 15 minutes", "0 */15 * * * *", NEW_YORK, IN_2027, YEAR},
    {"09:30 on weekdays", "0 30 9 * * MON-FRI", NEW_YORK, IN_2027, YEAR},
    {"The same, from the zone's rule", "0 30 9 * * MON-FRI", NEW_YORK, IN_2027 + 20 * YEAR, YEAR},
    {"The last working day", "0 0 18 LW * *", NEW_YORK, IN_2027, YEAR},
    {"Friday the 13th", "0 0 0 13 * FRI", NEW_YORK, IN_2027, YEAR},
    {"Every second of a gap", "* * 2 * * *", NEW_YORK, BEFORE_A_GAP, 1},
    {"40 years apart", "0 0 * 29 2 MON", NEW_YORK, AFTER_A_LEAP_MONDAY, 1},
    {"Never: 30 February", "0 0 0 30 2 *", NEW_YORK, IN_2027, YEAR},
    {"Never: 57 kinds of day", "0 0 * " MANY_DAYS " * SUNL", NEW_YORK, IN_2027, YEAR},
    {"Never: a made-up zone skips the day", "0 0 * 10 4 *", "AAA12BBB-12,J100/0,J200/0", IN_2027,
     1},
};

static double time_per_search(const struct scenario *scenario, const struct rondo__cron *cron,
                              const struct rondo__zone *zone, int64_t duration)
{
    int64_t starts[STARTS];
    for (int64_t i = 0; i < STARTS; i++)
        starts[i] = scenario->from + i * i * 2654435761 % scenario->spread;

    int64_t began = clock_now();
    int64_t searches = 0;
    int64_t elapsed;
    do {
        for (int i = 0; i < BATCH; i++) {
            int64_t next = rondo__cron_next(cron, zone, starts[searches++ % STARTS]);
            __asm__ volatile("" : : "r"(next));
        }
        elapsed = clock_now() - began;
    } while (elapsed < duration);
    return (double)elapsed / (double)searches;
}

static struct summary measure(const struct scenario *scenario, size_t repeats, int64_t duration)
{
    struct rondo__cron cron;
    struct rondo__zone *zone;
    setenv("TZ", scenario->tz, true); /* the only way to name a zone by its rule */
    must(rondo__cron_parse(&cron, scenario->expression), scenario->name);
    must(rondo__zone_load(&zone, NULL), scenario->tz);
    double *samples = must_calloc(repeats, sizeof *samples);
    for (size_t i = 0; i < repeats; i++)
        samples[i] = time_per_search(scenario, &cron, zone, duration);
    struct summary summary = summarize(samples, repeats);
    free(samples);
    rondo__zone_free(zone);
    return summary;
}

int main(int argc, char **argv)
{
    int64_t repeats = 9;
    int64_t duration = 20 * MILLISECOND;
    const struct flag flags[] = {
        {"repeats", "Runs of each expression", .count = &repeats, .positive = true},
        {"duration", "The length of a run", .duration = &duration, .positive = true},
        {0},
    };
    flags_parse(argc, argv, "Times the search for a cron expression's next firing.", flags);

    struct table table = {.columns = 3};
    table_add(&table, label_of("Expression"));
    table_add(&table, label_of("Median"));
    table_add(&table, label_of("Spread"));
    for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; i++) {
        struct summary time = measure(&scenarios[i], (size_t)repeats, duration);
        table_add(&table, label_of("%s", scenarios[i].name));
        table_add(&table, duration_label(time.median));
        table_add(&table, label_of("%s to %s", duration_label(time.min).text,
                                   duration_label(time.max).text));
    }
    table_finish(&table, stdout);
    return 0;
}
