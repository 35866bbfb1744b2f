#include "support.h"

#include <sys/stat.h>
#include <time.h>

static int64_t time_and_offset_of(const char *text, long *offset)
{
    struct tm fields = {0};
    *offset = 0;
    if (strncmp(text, "never", 5) == 0)
        return RONDO_FOREVER;
    assert_non_null(strptime(text, "%FT%T%z", &fields));
    *offset = fields.tm_gmtoff;
    return timegm(&fields) - *offset;
}

int64_t time_of(const char *text)
{
    long offset;
    return time_and_offset_of(text, &offset);
}

static void remove_variables(void *unused)
{
    (void)unused;
    unsetenv("TZ");
    unsetenv("TZDIR");
}

void set_variable(const char *name, const char *value)
{
    assert_int_equal(value ? setenv(name, value, true) : unsetenv(name), 0);
    tzset();
    before_closing(remove_variables, NULL);
}

int libc_offset(int64_t time)
{
    struct tm fields;
    localtime_r(&(time_t){time}, &fields);
    return (int)fields.tm_gmtoff;
}

static void free_zone(void *zone)
{
    rondo__zone_free(zone);
}

struct rondo__zone *zone_named(const char *name)
{
    struct rondo__zone *zone = NULL;
    assert_ok(rondo__zone_load(&zone, name));
    before_closing(free_zone, zone);
    return zone;
}

struct rondo__cron cron_of(const char *expression)
{
    struct rondo__cron cron;
    assert_ok(rondo__cron_parse(&cron, expression));
    return cron;
}

char *contents_of(const char *path, size_t *size)
{
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    char *contents = test_memory((size_t)status.st_size + 1);
    FILE *file = fopen(path, "re");
    assert_non_null(file);
    size_t length = fread(contents, 1, (size_t)status.st_size, file);
    fclose(file);
    if (size)
        *size = length;
    return contents;
}

void assert_firings(const char *expression, const char *zone, const char *from,
                    const char *expected)
{
    struct rondo__cron cron = cron_of(expression);
    const struct rondo__zone *loaded = zone_named(zone);
    int64_t time = time_of(from);
    for (const char *next = expected; next; next = strchr(next, ' ')) {
        long offset;
        next += *next == ' ';
        time = rondo__cron_next(&cron, loaded, time);
        if (time != time_and_offset_of(next, &offset) ||
            (time != RONDO_FOREVER && rondo__zone_period(loaded, time).offset != offset))
            fail_msg("\"%s\" from %s gave @%lld, not %.25s", expression, from, (long long)time,
                     next);
    }
}
