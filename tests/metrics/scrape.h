/* Snapshots and their Prometheus text, which last until the test ends. */
#ifndef TESTS_METRICS_SCRAPE_H
#define TESTS_METRICS_SCRAPE_H

#include "support/diary.h"

#include <rondo/metrics.h>

static inline void free_snapshot(void *snapshot)
{
    rondo_snapshot_free(snapshot);
}

static inline rondo_snapshot *new_snapshot(void)
{
    rondo_snapshot *snapshot;
    assert_ok(rondo_snapshot_take(runtime(), &snapshot));
    before_closing(free_snapshot, snapshot);
    return snapshot;
}

static inline const char *text_of(const rondo_snapshot *snapshot)
{
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    assert_ok(rondo_snapshot_print(snapshot, stream));
    fclose(stream);
    char *kept = strdup(text); /* gcc 12 takes `text` itself for a dangling pointer */
    free(text);
    before_closing(free, kept);
    return kept;
}

static inline const char *scrape(void)
{
    return text_of(new_snapshot());
}

/* The value on the line that starts with `series`. */
static inline double value_in(const char *text, const char *series)
{
    char start[1024];
    int length = snprintf(start, sizeof start, "\n%s ", series);
    assert_contains(text, start);
    return strtod(strstr(text, start) + length, NULL);
}

#define assert_sample(text, line) assert_contains(text, "\n" line "\n")

#endif
