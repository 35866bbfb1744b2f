/* Random expressions against brute force: a walk through the calendar, and a simulated clock. */
#include "model.h"
#include "support.h"

#define YEAR (365 * DAY)
#define ANY_DATE (1U << DAYS | 1U << MONTHS | 1U << WEEKDAYS)

/* The simulation covers two days on each side of a clock change, in minutes. */
#define SPAN 5760

static struct tm fields_of(int64_t time)
{
    struct tm fields;
    gmtime_r(&(time_t){time}, &fields);
    return fields;
}

static void assert_next(const struct model *model, const struct rondo__zone *zone, int64_t after,
                        int64_t expected)
{
    struct rondo__cron cron = cron_of(model->text);
    int64_t next = rondo__cron_next(&cron, zone, after);
    if (next != expected)
        fail_msg("\"%s\" in %s after @%lld gave @%lld, not @%lld", model->text, getenv("TZ"),
                 (long long)after, (long long)next, (long long)expected);
}

/* It looks further than the library does. */
static int64_t walk_to_next(const struct model *model, int64_t after)
{
    int64_t end = after + quick_or_slow(60, 401) * YEAR;
    for (int64_t day = after - (after % DAY + DAY) % DAY; day < end; day += DAY) {
        struct tm date = fields_of(day);
        if (!matches_date(model, &date))
            continue;
        for (int second = 0; second < DAY; second++)
            if (day + second > after && model->has[HOURS][second / 3600] &&
                model->has[MINUTES][second / 60 % 60] && model->has[SECONDS][second % 60])
                return day + second;
    }
    return RONDO_FOREVER;
}

TEST(the_search_agrees_with_a_walk_through_the_calendar)
{
    struct random random = random_stream(0);
    set_variable("TZ", "UTC");
    const struct rondo__zone *utc = zone_named(NULL);
    for (int round = quick_or_slow(500, 5000); round > 0; round--) {
        struct model model = random_model(&random, 0);
        int64_t time = (int64_t)(random_bits(&random) % (600 * YEAR)) - 100 * YEAR;
        for (int i = 0; i < 3 && time != RONDO_FOREVER; i++) {
            int64_t next = walk_to_next(&model, time);
            assert_next(&model, utc, time, next);
            time = next;
        }
    }
}

struct simulation {
    const struct model *model;
    int64_t start;
    bool matches[SPAN];  /* the minute fires at each of the model's seconds */
    bool makes_up[SPAN]; /* it fires as it begins */
};

static bool matches_minute(const struct model *model, int64_t local)
{
    struct tm fields = fields_of(local);
    return model->has[HOURS][fields.tm_hour] && model->has[MINUTES][fields.tm_min] &&
           matches_date(model, &fields);
}

/* The rule as the manual words it, a minute at a time. */
static void simulate(struct simulation *simulation)
{
    const struct model *model = simulation->model;
    bool follows_elapsed_time = !memchr(model->has[HOURS], false, 24);
    bool shown[3 * SPAN] = {0};
    int64_t previous = simulation->start + libc_offset(simulation->start);
    for (int minute = 0; minute < SPAN; minute++) {
        int64_t time = simulation->start + minute * INT64_C(60);
        int64_t local = time + libc_offset(time);
        bool *was_shown = &shown[SPAN + (local - simulation->start) / 60];
        simulation->matches[minute] =
            (follows_elapsed_time || !*was_shown) && matches_minute(model, local);
        for (int64_t lost = previous + 60; !follows_elapsed_time && lost < local; lost += 60)
            simulation->makes_up[minute] |= matches_minute(model, lost);
        *was_shown = true;
        previous = local;
    }
}

static bool fires(const struct simulation *simulation, int second)
{
    return (simulation->matches[second / 60] && simulation->model->has[SECONDS][second % 60]) ||
           (simulation->makes_up[second / 60] && second % 60 == 0);
}

/* Backwards, so that the next firing is always known. Probes are densest near the change. */
static void compare(const struct simulation *simulation, const struct rondo__zone *zone,
                    struct random *random)
{
    const int middle = SPAN * 30;
    int64_t next = RONDO_FOREVER;
    for (int second = SPAN * 60 - 1, probe = second; second > 0; second--) {
        if (second == probe) {
            if (next != RONDO_FOREVER)
                assert_next(simulation->model, zone, simulation->start + second, next);
            probe -= random_between(random, 1, 1 + abs(second - middle) / 4);
        }
        if (fires(simulation, second))
            next = simulation->start + second;
    }
}

/* The first change within two years, to the minute, or else some other time. */
static int64_t change_after(int64_t time)
{
    int offset = libc_offset(time);
    for (int64_t step = 60 << 14; step >= 60; step /= 2)
        for (int i = 0; i < 64 && libc_offset(time + step) == offset; i++)
            time += step;
    return time + 60;
}

TEST(the_search_agrees_with_a_simulated_clock_at_changes)
{
    static const struct {
        const char *zone;
        int first_year, last_year;
    } places[] = {
        {"America/New_York", 1970, 2100},    {"Europe/Dublin", 1970, 2100},
        {"Australia/Lord_Howe", 1981, 2100}, {"America/Santiago", 1970, 2100},
        {"Africa/Cairo", 2023, 2100},        {"Africa/Casablanca", 2019, 2080},
        {"America/Nuuk", 2020, 2100},        {"Antarctica/Troll", 2005, 2100},
        {"America/St_Johns", 1987, 2011},    {"Pacific/Kwajalein", 1969, 1969},
        {"Pacific/Kwajalein", 1993, 1993},   {"Pacific/Kiritimati", 1994, 1994},
    };
    struct random random = random_stream(1);
    for (int round = quick_or_slow(240, 6000); round > 0; round--) {
        int place = round % COUNT(places);
        set_variable("TZ", places[place].zone);
        int year = random_between(&random, places[place].first_year, places[place].last_year);
        int64_t time = (year - 1970) * YEAR + random_between(&random, 0, 200) * DAY;
        struct model model = random_model(&random, random_one_in(&random, 4) ? 0 : ANY_DATE);
        struct simulation simulation = {.model = &model, .start = change_after(time) - 2 * DAY};
        simulate(&simulation);
        compare(&simulation, zone_named(NULL), &random);
    }
}
