#include "peers/catalog.h"

#include <stddef.h>

#define FIGURES(...) ((const struct figure *const[]){__VA_ARGS__, NULL})

static struct label percent_label(double percent)
{
    return label_of("%.1f%%", percent);
}

static struct label count_label(double count)
{
    return label_of("%.0f", count);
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

static const struct figure hot_pair_cpu = {.key = "hot_cpu_ns", .format = duration_label};
static const struct figure random_pair_cpu = {.key = "random_cpu_ns", .format = duration_label};

const struct figure hot_pair = {
    .key = "hot_ns", .heading = "hot timer", .format = duration_label, .aside = &hot_pair_cpu};
const struct figure random_pair = {.key = "random_ns",
                                   .heading = "random timer",
                                   .format = duration_label,
                                   .aside = &random_pair_cpu};
const struct figure bytes_each = {
    .key = "bytes_each", .heading = "bytes", .format = number_label, .median_only = true};
const struct figure fired_early = {
    .key = "early_percent", .heading = "early", .format = percent_label};
const struct figure lost_firings = {.key = "lost", .heading = "lost", .format = count_label};
const struct figure wake_ups = {
    .key = "wake_ups_per_s", .heading = "wake-ups", .format = count_label};

const struct figure time_each = {
    .key = "each_ns", .heading = "time", .format = duration_label, .aside = &caller_ran};
const struct figure allocations_each = {
    .key = "allocations_each", .heading = "allocations", .format = number_label};

static const struct figure cold_cpu = {
    .key = "cold_cpu_ns", .heading = "CPU cold", .format = duration_label};
static const struct figure page_tables_each = {.key = "page_table_bytes", .format = count_label};

const struct figure cold_time = {.key = "cold_ns", .heading = "cold", .format = duration_label};
const struct figure warm_time = {.key = "warm_ns", .heading = "warm", .format = duration_label};
const struct figure warm_cpu = {
    .key = "warm_cpu_ns", .heading = "CPU warm", .format = duration_label};
const struct figure resident_each = {.key = "resident_bytes",
                                     .heading = "bytes",
                                     .format = count_label,
                                     .median_only = true,
                                     .aside = &page_tables_each};
const struct figure reply_rate = {
    .key = "thousand_per_s", .heading = "k/s", .format = number_label, .higher_is_better = true};

static const struct race throughput = {
    .title = "Million empty tasks a second, submitters x workers [share run by submitters]",
    .tags = "throughput",
    .flags = "--measure=throughput",
    .duration_factor = 1,
    .figures = FIGURES(&task_rate),
    .entrants = "rondo,rondo-block,native,jdk,jdk-caller-runs",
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

static const struct race rearming = {
    .title = "Cancel and arm among a million pending timers [CPU time of all threads]",
    .tags = "timers",
    .flags = "--measure=rearm",
    .duration_factor = 1,
    .figures = FIGURES(&hot_pair, &random_pair, &bytes_each),
    .entrants = "*-timer",
};

static const struct race one_shots = {
    .title = "Lateness of one-shot timers that are 1 to 2 ms apart",
    .tags = "timers",
    .flags = "--measure=one-shots",
    .duration_factor = 5,
    .figures = FIGURES(&delay_p50, &delay_p99, &cpu_use, &fired_early),
    .entrants = "rondo-timer,rondo-precise,uring-timeout,asio-timer,libuv-timer,jdk-timer",
};

static const struct race firing_jobs = {
    .title = "100,000 jobs at one second each: firings lost, lateness, and heap for each job",
    .tags = "timers",
    .flags = "--measure=firing --jobs=100000",
    .duration_factor = 30,
    .figures = FIGURES(&lost_firings, &delay_p99, &cpu_use, &bytes_each),
    .entrants = "rondo-jobs",
};

static const struct race idle_jobs = {
    .title = "Wake-ups a second among 100,000 jobs of which none is due",
    .tags = "timers",
    .flags = "--measure=idle",
    .duration_factor = 10,
    .figures = FIGURES(&wake_ups),
    .entrants = "rondo-jobs",
};

#define FUTURES_RACE(TITLE, ENTRANTS, ...)                                                         \
    {                                                                                              \
        .title = (TITLE), .tags = "futures", .flags = "", .duration_factor = 1,                    \
        .figures = FIGURES(__VA_ARGS__), .entrants = (ENTRANTS),                                   \
    }

static const struct race async_call =
    FUTURES_RACE("An async call and its wait [share run by the caller]", "rondo-future,futures",
                 &time_each, &cpu_use);
static const struct race fan_out =
    FUTURES_RACE("Fan out, join, read and release, for each future [share run by the caller]",
                 "rondo-future,futures", &time_each, &cpu_use);
static const struct race allocations = FUTURES_RACE(
    "Heap allocations for each future in steady state", "rondo*-heap", &allocations_each);
static const struct race with_context = FUTURES_RACE(
    "Million tasks a second with a context, submitters x workers [share run by submitters]",
    "rondo,rondo-context,rondo-trace-id", &task_rate);

#define VIRTUAL_RACE(TITLE, DURATION_FACTOR, ENTRANTS, ...)                                        \
    {                                                                                              \
        .title = "Virtual threads: " TITLE, .tags = "virtual", .flags = "",                        \
        .duration_factor = (DURATION_FACTOR), .figures = FIGURES(__VA_ARGS__),                     \
        .entrants = (ENTRANTS),                                                                    \
    }

static const struct race sleepers =
    VIRTUAL_RACE("tasks that each sleep 800 ms [bytes of page tables]", 1, "virtual", &cold_time,
                 &warm_time, &cold_cpu, &warm_cpu, &resident_each);
static const struct race starting =
    VIRTUAL_RACE("start and finish a task", 1, "virtual", &time_each);
static const struct race switching =
    VIRTUAL_RACE("a switch between two, on one worker", 1, "virtual,go-buffered", &time_each);
static const struct race echo = VIRTUAL_RACE("request and reply over loopback TCP", 5, "virtual",
                                             &reply_rate, &delay_p50, &delay_p99);

#define SHAPE_ENTRANTS "rondo,rondo-epoll,rondo-static,moodycamel,tbb,folly,taskflow,asio"

#define SHAPE_RACE(TITLE, ENTRANTS, ...)                                                           \
    {                                                                                              \
        .title = (TITLE), .tags = "shapes", .flags = "", .duration_factor = 1,                     \
        .figures = FIGURES(__VA_ARGS__), .entrants = (ENTRANTS), .on_request = true,               \
    }

static const struct race working = SHAPE_RACE(
    "Tasks that compute: time for each [share run by the submitter]", SHAPE_ENTRANTS, &time_each);
static const struct race nesting = SHAPE_RACE(
    "Tasks that submit tasks: time for each [share run by submitters]", SHAPE_ENTRANTS, &time_each);
static const struct race uneven = SHAPE_RACE("Submit to start, under uneven load", SHAPE_ENTRANTS,
                                             &delay_p50, &delay_p99, &cpu_use);
static const struct race crowds = SHAPE_RACE(
    "Million empty tasks a second, with few CPUs for the threads [share run by submitters]",
    SHAPE_ENTRANTS ",jdk-fork-join", &task_rate);
static const struct race one_cpu =
    SHAPE_RACE("Million empty tasks a second, all on one CPU", SHAPE_ENTRANTS, &task_rate);
static const struct race capacities =
    SHAPE_RACE("Million empty tasks a second, by the queue's capacity [share run by the submitter]",
               "rondo,rondo-block,folly-bounded", &task_rate);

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
    {"timers-rearm", &rearming, "A pair", "--pending=1000000"},
    {"timers-lateness", &one_shots, "Lateness", "--gap=1ms"},
    {"jobs-in-phase", &firing_jobs, "In phase", ""},
    {"jobs-spread", &firing_jobs, "Spread out", "--spread"},
    {"jobs-idle", &idle_jobs, "Idle", "--jobs=100000"},
    {"async-call", &async_call, "A call", ""},
    {"fan-out-1000", &fan_out, "1,000", "--fan-out=1000"},
    {"fan-out-million", &fan_out, "A million", "--fan-out=1000000"},
    {"allocations-call", &allocations, "A call", ""},
    {"allocations-1000", &allocations, "Fan out 1,000", "--fan-out=1000"},
    {"context-1x1", &with_context, "1 x 1", "--measure=throughput --submitters=1 --workers=1"},
    {"context-4x4", &with_context, "4 x 4", "--measure=throughput --submitters=4 --workers=4"},
    {"sleepers", &sleepers, "100,000", "--measure=sleepers --tasks=100000"},
    {"start-one", &starting, "Empty, one worker", "--measure=start --workers=1"},
    {"start-all", &starting, "Empty, a worker a CPU", "--measure=start"},
    {"start-yield", &starting, "Yields once, a worker a CPU", "--measure=start-and-yield"},
    {"switch-yield", &switching, "Yield", "--measure=yield --workers=1"},
    {"switch-hand-over", &switching, "Hand-over", "--measure=hand-over --workers=1"},
    {"echo", &echo, "1,000 connections", "--measure=echo --tasks=1000"},
    {"work-100ns", &working, "100 ns", "--measure=work --task=100ns"},
    {"work-1us", &working, "1 us", "--measure=work --task=1us"},
    {"work-100us", &working, "100 us", "--measure=work --task=100us"},
    {"work-10ms", &working, "10 ms", "--measure=work --task=10ms"},
    {"work-100-pools", &working, "1 us, 100 pools", "--measure=work --task=1us --pools=100"},
    {"nested-tree", &nesting, "A tree", "--measure=tree"},
    {"nested-chain", &nesting, "A chain", "--measure=chain"},
    {"uneven-mix", &uneven, "Some block",
     "--measure=latency --gap=50us --blocking=2ms --workers=8"},
    {"uneven-bursts", &uneven, "Bursts", "--measure=latency --gap=1ms --burst=200"},
    {"crowd-1x8", &crowds, "1 x 8", "--workers=8"},
    {"crowd-1x256", &crowds, "1 x 256", "--workers=256"},
    {"crowd-256x1", &crowds, "256 x 1", "--submitters=256 --workers=1"},
    {"one-cpu", &one_cpu, "1 x 1", "--workers=1 --one-cpu"},
    {"capacity-1", &capacities, "1", "--capacity=1"},
    {"capacity-million", &capacities, "A million", "--capacity=1000000"},
    {0},
};
