/* What the cron suites share. Times and offsets here come from libc, not from the library. */
#ifndef TESTS_CRON_SUPPORT_H
#define TESTS_CRON_SUPPORT_H

#include "cron/cron.h"
#include "support/test.h"

#define DAY INT64_C(86400)

/* "2027-03-13T23:10:05-05:00", or "never". */
int64_t time_of(const char *text);

/* Sets, or with NULL removes, a variable. TZ and TZDIR are removed when the test ends. */
void set_variable(const char *name, const char *value);

/* In the zone that TZ names. */
int libc_offset(int64_t time);

/* Freed when the test ends. */
struct rondo__zone *zone_named(const char *name);
struct rondo__cron cron_of(const char *expression);

/* The file's bytes and a zero, in test_memory(). `size` may be NULL. */
char *contents_of(const char *path, size_t *size);

/* `expected` is the next times, with the zone's offsets, separated by spaces. */
void assert_firings(const char *expression, const char *zone, const char *from,
                    const char *expected);

#endif
