#include "peers/catalog.h"

#include <stddef.h>

#define FIGURES(...) ((const struct figure *const[]){__VA_ARGS__, NULL})

static struct label percent_label(double percent)
{
    return label_of("%.1f%%", percent);
}

static const struct figure caller_ran = {.key = "caller_ran_percent", .format = percent_label};
static const struct figure pace = {
    .key = "pace_percent", .heading = "pace", .format = percent_label, .median_only = true};

const struct figure task_rate = {.key = "million_per_s",
                                 .heading = "M/s",
                                 .format = number_label,
                                 .higher_is_better = true,
                                 .aside = &caller_ran};
const struct figure delay_p50 = {.key = "p50_ns", .heading = "p50", .format = duration_label};
const struct figure delay_p99 = {.key = "p99_ns", .heading = "p99", .format = duration_label};
const struct figure cpu_use = {
    .key = "cpu_percent", .heading = "CPU", .format = percent_label, .median_only = true};
const struct figure bytes_per_task = {
    .key = "bytes_per_task", .heading = "bytes", .format = number_label, .median_only = true};

static const struct race throughput = {
    .title = "Million empty tasks a second, submitters x workers [share run by submitters]",
    .tags = "throughput",
    .flags = "--measure=throughput",
    .duration_factor = 1,
    .figures = FIGURES(&task_rate),
    .entrants = "rondo,rondo-block,native,jdk*",
};

static const struct race small_queue = {
    .title = "Million empty tasks a second through a queue of 16 [share run by submitters]",
    .tags = "throughput",
    .flags = "--measure=throughput --capacity=16",
    .duration_factor = 1,
    .figures = FIGURES(&task_rate),
    .entrants = "rondo,rondo-block,bounded",
};

/* Of the JDK's bounded queues one is enough here: both park and wake through the same locks. */
#define BUSY_ENTRANTS "rondo,cache-line,native,jdk-array,jdk-fork-join"

#define LATENCY_RACE(TITLE, FLAGS, DURATION_FACTOR, ENTRANTS)                                      \
    {                                                                                              \
        .title = "Submit to start, a task every " TITLE, .tags = "latency",                        \
        .flags = "--measure=latency " FLAGS, .duration_factor = (DURATION_FACTOR),                 \
        .figures = FIGURES(&delay_p50, &delay_p99, &cpu_use, &pace), .entrants = (ENTRANTS),       \
    }

static const struct race busy_worker =
    LATENCY_RACE("5 us, one worker", "--gap=5us --workers=1", 1, BUSY_ENTRANTS);
static const struct race busy_pool =
    LATENCY_RACE("5 us, a worker a CPU", "--gap=5us", 1, BUSY_ENTRANTS);
static const struct race quiet_pool =
    LATENCY_RACE("1 ms, a worker a CPU", "--gap=1ms", 3, "rondo,rondo-spin,native,floor");

static const struct race memory = {
    .title = "Heap for each task in a full queue of a million",
    .tags = "",
    .flags = "--measure=memory",
    .duration_factor = 1,
    .figures = FIGURES(&bytes_per_task),
    .entrants = "rondo,rondo-fuller",
};

static const struct race bare_queue = {
    .title = "Million items a second through a bare queue of 1,024, producers x consumers",
    .tags = "queue",
    .flags = "--measure=throughput",
    .duration_factor = 1,
    .figures = FIGURES(&task_rate),
    .entrants = "bare",
};

/* Those of one race are next to each other. */
const struct scenario scenarios[] = {
    {"throughput-1x1", &throughput, "1 x 1", "--submitters=1 --workers=1"},
    {"throughput-1x2", &throughput, "1 x 2", "--submitters=1 --workers=2"},
    {"throughput-4x4", &throughput, "4 x 4", "--submitters=4 --workers=4"},
    {"throughput-64x64", &throughput, "64 x 64", "--submitters=64 --workers=64"},
    {"small-1x1", &small_queue, "1 x 1", "--submitters=1 --workers=1"},
    {"small-4x4", &small_queue, "4 x 4", "--submitters=4 --workers=4"},
    {"5us-one-pinned", &busy_worker, "Pinned", "--pinned"},
    {"5us-one-unpinned", &busy_worker, "Unpinned", ""},
    {"5us-pinned", &busy_pool, "Pinned", "--pinned"},
    {"5us-unpinned", &busy_pool, "Unpinned", ""},
    {"1ms-pinned", &quiet_pool, "Pinned", "--pinned"},
    {"1ms-unpinned", &quiet_pool, "Unpinned", ""},
    {"memory", &memory, "Heap", "--capacity=1000000"},
    {"queue-1x1", &bare_queue, "1 x 1", "--submitters=1 --workers=1"},
    {"queue-1x2", &bare_queue, "1 x 2", "--submitters=1 --workers=2"},
    {"queue-4x4", &bare_queue, "4 x 4", "--submitters=4 --workers=4"},
    {0},
};
