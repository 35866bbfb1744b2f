/* The rows of data/, and the limits of the search. */
#include "support.h"

/* What follows the headings. */
static char *rows_of(const char *path)
{
    char *rows = contents_of(path, NULL);
    strsep(&rows, "\n");
    return rows;
}

static void check_rows_with(const char *zones, const char *path, int expected_count)
{
    set_variable("TZDIR", zones);
    int count = 0;
    for (char *rows = rows_of(path); rows && *rows; count++) {
        const char *expression = strsep(&rows, "\t");
        const char *zone = strsep(&rows, "\t");
        const char *from = strsep(&rows, "\t");
        assert_firings(expression, zone, from, strsep(&rows, "\n"));
    }
    assert_int_equal(count, expected_count);
}

static void check_rows(const char *path, int count)
{
    check_rows_with(ZONES "pinned-fat", path, count);
    check_rows_with(ZONES "pinned-slim", path, count);
}

TEST(the_rows_that_spring_answered_pass)
{
    check_rows(ROWS "next.tsv", 1500);
}

TEST(the_rows_at_clock_changes_pass)
{
    check_rows(ROWS "dst.tsv", 201);
}

TEST(the_rows_that_spring_gets_wrong_pass)
{
    check_rows(ROWS "corners.tsv", 119);
}

TEST(the_invalid_rows_are_refused)
{
    int count = 0;
    for (char *rows = rows_of(ROWS "invalid.tsv"); rows && *rows; count++) {
        struct rondo__cron cron;
        assert_fails(rondo__cron_parse(&cron, strsep(&rows, "\t")), -EINVAL, "cron ");
        strsep(&rows, "\n");
    }
    assert_int_equal(count, 49);
}

TEST(firings_forty_years_apart_are_found)
{
    assert_firings("0 0 0 29 2 MON", "UTC", "2072-02-29T00:00:00Z", "2112-02-29T00:00:00Z");
    assert_firings("0 0 * 29 2 MON", "UTC", "2072-02-29T23:00:00Z", "2112-02-29T00:00:00Z");
}

TEST(the_calendar_has_the_years_0_to_9999)
{
    struct rondo__cron cron = cron_of("* * * * * *");
    const struct rondo__zone *utc = zone_named("UTC");
    assert_int_equal(rondo__cron_next(&cron, utc, INT64_MIN), time_of("0000-01-01T00:00:00Z"));
    assert_int_equal(rondo__cron_next(&cron, utc, INT64_MAX), RONDO_FOREVER);
    assert_firings("* * * * * *", "UTC", "9999-12-31T23:59:58Z", "9999-12-31T23:59:59Z never");
    assert_firings("* * * * * *", "UTC", "1969-12-31T23:59:58Z",
                   "1969-12-31T23:59:59Z 1970-01-01T00:00:00Z");
}

TEST(a_day_that_a_zone_skips_every_year_is_made_up_or_never_comes)
{
    set_variable("TZ", "AAA12BBB-12,J100/0,J200/0");
    assert_firings("0 0 12 10 4 *", NULL, "2027-01-01T00:00:00Z", "2027-04-11T00:00:00+12:00");
    assert_firings("0 0 * 10 4 *", NULL, "2027-01-01T00:00:00Z", "never");
}
