/* The zone reader against libc's. */
#include "support.h"

#include <ftw.h>
#include <limits.h>

static void compare_at(const struct rondo__zone *zone, int64_t time)
{
    int offset = rondo__zone_period(zone, time).offset;
    if (offset != libc_offset(time))
        fail_msg("%s at @%lld: %d, but libc has %d", getenv("TZ"), (long long)time, offset,
                 libc_offset(time));
}

/* On both sides of each change that the reader knows, and between them for any that it missed. */
static void compare(const char *tz, const char *from)
{
    set_variable("TZ", tz);
    const struct rondo__zone *zone = zone_named(NULL);
    int64_t start = time_of(from);
    int64_t end =
        time_of(quick_or_slow(false, true) ? "2500-01-01T00:00:00Z" : "2045-01-01T00:00:00Z");
    for (int64_t time = start; time < end; time = rondo__zone_period(zone, time).end) {
        compare_at(zone, time - 1);
        compare_at(zone, time);
    }
    int64_t stride = quick_or_slow(1000, 50) * DAY;
    for (int64_t time = start; time < end + 60 * (365 * DAY); time += stride)
        compare_at(zone, time);
}

static struct {
    int count;
    const char *paths[4096];
} found;

static int note_zone(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status;
    if (strcmp(path + place->base, "right") == 0)
        return FTW_SKIP_SUBTREE;
    if (kind == FTW_F && found.count < COUNT(found.paths)) {
        size_t size = strlen(path) + 1;
        found.paths[found.count++] = memcpy(test_memory(size), path, size);
    }
    return FTW_CONTINUE;
}

static void compare_directory(const char *directory)
{
    found.count = 0;
    assert_int_equal(nftw(directory, note_zone, 8, FTW_PHYS | FTW_ACTIONRETVAL), 0);
    assert_in_range(found.count, 300, COUNT(found.paths) - 1);
    for (int i = 0; i < found.count; i++)
        if (strncmp(contents_of(found.paths[i], NULL), "TZif", 4) == 0)
            compare(found.paths[i], "1800-01-01T00:00:00Z");
}

TEST(every_installed_zone_agrees)
{
    compare_directory("/usr/share/zoneinfo/");
}

TEST(every_zone_agrees_when_compiled_fat)
{
    compare_directory(ZONES "all-fat");
}

TEST(every_zone_agrees_when_compiled_slim)
{
    compare_directory(ZONES "all-slim");
}

TEST(every_form_of_rule_agrees)
{
    const char *rules[] = {
        "<+0545>-5:45",
        "AAA+3:02:01",
        "AAA5BBB,M3.2.0,M11.1.0",
        "AAA-10:30BBB-11,M10.1.0,M4.1.0",
        "IST-1GMT0,M10.5.0,M3.5.0/1",
        "<-02>2<-01>,M3.5.0/-1,M10.5.0/0",
        "AAA-2BBB,M2.5.4/167,M10.4.4/-167:30:15",
        "AAA3BBB,J59,J60/12",
        "AAA3BBB,59/0,300/24",
    };
    for (int i = 0; i < COUNT(rules); i++)
        compare(rules[i], "1971-01-01T00:00:00Z");
}
