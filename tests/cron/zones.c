/* Finding zones, and files that are unusual or wrong. */
#include "support.h"

#include "cron/tzif.h"
#include "support/faults.h"

#include <limits.h>
#include <sys/stat.h>

#define HOUR 3600
#define WINTER "2027-01-15T00:00:00Z"
#define SUMMER "2027-07-15T00:00:00Z"

static int offset_at(const char *name, const char *time)
{
    return rondo__zone_period(zone_named(name), time_of(time)).offset;
}

static int offset_with_tz(const char *tz, const char *time)
{
    set_variable("TZ", tz);
    return offset_at(NULL, time);
}

static void assert_refused(const char *name, const char *words)
{
    struct rondo__zone *zone;
    assert_fails(rondo__zone_load(&zone, name), -EINVAL, words);
}

TEST(the_system_zone_is_found_as_libc_finds_it)
{
    set_variable("TZDIR", ZONES "pinned-slim");
    assert_int_equal(offset_with_tz("Europe/Berlin", SUMMER), 2 * HOUR);
    assert_int_equal(offset_with_tz(":Europe/Berlin", WINTER), HOUR);
    assert_int_equal(offset_with_tz(":" ZONES "pinned-fat/Asia/Shanghai", WINTER), 8 * HOUR);
    assert_int_equal(offset_with_tz("AAA5BBB", SUMMER), -4 * HOUR);
    assert_int_equal(offset_with_tz("", SUMMER), 0);
    assert_int_equal(offset_with_tz(":", SUMMER), 0);
    set_variable("TZ", NULL);
    assert_int_equal(offset_at("", SUMMER), libc_offset(time_of(SUMMER)));
}

TEST(nonsense_in_tz_is_not_taken_for_utc)
{
    const char *values[] = {"Berlin",
                            "AA5",
                            "AAA25",
                            "<AAA5",
                            "AAA5BBB,M3.2.0",
                            "AAA5BBB,J0,J9",
                            "AAA5BBB,M13.1.0,1",
                            "AAA5BBB,1/168,9",
                            "AAA5BBB,1,9x"};
    for (int i = 0; i < COUNT(values); i++) {
        set_variable("TZ", values[i]);
        assert_refused(NULL, "the time zone in TZ");
    }
}

TEST(daylight_time_may_last_all_year)
{
    const char *rules[] = {"EST5EDT,0/0,J365/25", "XXX3EDT4,0/0,J365/23"};
    for (int i = 0; i < COUNT(rules); i++) {
        set_variable("TZ", rules[i]);
        const struct rondo__zone *zone = zone_named(NULL);
        for (int64_t time = -DAY; time < DAY * 5 * 366; time += HOUR)
            assert_int_equal(rondo__zone_period(zone, time).offset, -4 * HOUR);
    }
}

TEST(utc_needs_no_tzdata)
{
    set_variable("TZDIR", ZONES "missing");
    assert_int_equal(offset_at("UTC", SUMMER), 0);
    assert_refused("Europe/Berlin", "tzdata is installed");
}

TEST(a_name_stays_inside_the_directory)
{
    set_variable("TZDIR", ZONES "pinned-slim");
    assert_refused("../pinned-fat/Europe/Berlin", "not a path");
    assert_refused("Europe/../../pinned-fat/Europe/Berlin", "not a path");
    assert_refused(ZONES "pinned-slim/Europe/Berlin", "not a path");
}

TEST(what_is_not_a_zone_is_explained)
{
    char long_name[PATH_MAX];
    snprintf(long_name, sizeof long_name, "%0*d", PATH_MAX - 1, 0);
    assert_refused(long_name, "longer than 255");
    assert_refused("Mars/Olympus", "\"Mars/Olympus\" is unknown");
    assert_refused("Europe/Berlin/Mitte", "is unknown");
    assert_refused("AAA5", "is unknown");
    assert_refused("Europe", "directory");
    set_variable("TZDIR", ROWS);
    assert_refused("README.md", "not a TZif file");
    assert_refused("next.tsv", "too large");
}

TEST(a_fifo_is_refused_without_waiting)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, ZONES "fifo-%d", getpid());
    assert_int_equal(mkfifo(path, 0600), 0);
    set_variable("TZDIR", ZONES);
    assert_refused(path + strlen(ZONES), "not a regular file");
    unlink(path);
}

TEST(running_out_of_memory_is_not_an_unknown_zone)
{
    for (int skipped = 0; skipped < 2; skipped++) {
        struct rondo__zone *zone;
        fail_calls(ALLOCATION, skipped, 1, ENOMEM);
        assert_fails(rondo__zone_load(&zone, "Europe/Berlin"), -ENOMEM, "out of memory");
    }
}

/* A zone with two offsets and two transitions. Zero means a sound value. */
struct recipe {
    char version;
    int leap_seconds;
    int first_time, first_type, first_offset;
    const char *footer;
};

struct file {
    size_t size;
    uint8_t bytes[256];
};

static void put(struct file *file, int64_t number, int size)
{
    while (size-- > 0)
        file->bytes[file->size++] = (uint8_t)(size < 8 ? number >> 8 * size : 0);
}

static void put_text(struct file *file, const char *text)
{
    while (*text)
        put(file, *text++, 1);
}

static void put_block(struct file *file, struct recipe recipe, int time_size)
{
    put_text(file, "TZif");
    put(file, recipe.version, 1);
    put(file, 0, 15 + 4 + 4);
    put(file, recipe.leap_seconds, 4);
    put(file, 2, 4); /* transitions */
    put(file, 2, 4); /* types */
    put(file, 1, 4); /* characters */
    put(file, recipe.first_time - 100, time_size);
    put(file, 100, time_size);
    put(file, recipe.first_type, 1);
    put(file, 1, 1);
    put(file, (recipe.first_offset - HOUR) * INT64_C(0x10000), 6);
    put(file, HOUR * INT64_C(0x10000), 6);
    put(file, 0, 1 + recipe.leap_seconds * (time_size + 4));
}

#define file_of(...) file_with((struct recipe){__VA_ARGS__})
static struct file file_with(struct recipe recipe)
{
    struct file file = {0};
    put_block(&file, recipe, 4);
    if (recipe.version) {
        put_block(&file, recipe, 8);
        put_text(&file, recipe.footer ? recipe.footer : "\n\n");
    }
    return file;
}

static int offset_in(struct file file, int64_t time)
{
    struct rondo__zone *zone = NULL;
    assert_ok(rondo__tzif_parse(&zone, file.bytes, file.size));
    int offset = rondo__zone_period(zone, time).offset;
    rondo__zone_free(zone);
    return offset;
}

static void assert_file_refused(struct file file, const char *words)
{
    struct rondo__zone *zone;
    assert_fails(rondo__tzif_parse(&zone, file.bytes, file.size), -EINVAL, words);
}

TEST(every_version_is_read)
{
    const char versions[] = {0, '2', '3', '4'};
    for (int i = 0; i < COUNT(versions); i++) {
        struct file file = file_of(.version = versions[i], .first_type = 1);
        assert_int_equal(offset_in(file, -101), -HOUR);
        assert_int_equal(offset_in(file, -100), HOUR);
        assert_int_equal(offset_in(file, time_of(SUMMER)), HOUR);
    }
}

TEST(the_footer_rules_after_the_last_transition)
{
    struct file file = file_of(.version = '3', .footer = "\nCET-1CEST,M3.5.0,M10.5.0/3\nmore");
    assert_int_equal(offset_in(file, time_of("1969-07-01T00:00:00Z")), -HOUR);
    assert_int_equal(offset_in(file, time_of(SUMMER)), 2 * HOUR);
}

TEST(a_damaged_file_is_explained)
{
    assert_file_refused(file_of(.first_time = 200), "out of order");
    assert_file_refused(file_of(.first_type = 2), "type is missing");
    assert_file_refused(file_of(.first_offset = 27 * HOUR), "26 hours");
    assert_file_refused(file_of(.version = '2', .footer = "\nCET\n"), "not a POSIX rule");
    assert_file_refused(file_of(.version = '4', .leap_seconds = 1), "outside right/");
}

TEST(a_file_that_is_cut_anywhere_is_refused)
{
    struct file file = file_of(.version = '2', .footer = "\nCET-1\n");
    while (file.size-- > 0)
        assert_file_refused(file, "TZif file");
}
