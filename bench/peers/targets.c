#include "peers/catalog.h"

#include <stddef.h>

#define HEAP_TIMERS "libuv-timer,asio-timer,jdk-timer"

const struct target targets[] = {
    {"throughput-*", "rondo,rondo-block", &task_rate, AT_LEAST, 3, .rivals = "native"},
    {"throughput-*", "rondo", &task_rate, AT_LEAST, 2, .rivals = "jdk,jdk-caller-runs"},
    {"throughput-*", "rondo-block", &task_rate, AT_LEAST, 2, .rivals = "jdk"},
    {"small-*", "rondo,rondo-block", &task_rate, AT_LEAST, 1.5, .rivals = NULL},

    {"5us-*", "rondo", &delay_p50, AT_MOST, 1.0 / 3, .rivals = "pool"},
    {"5us-*", "rondo", &delay_p50, AT_MOST, 1, .rivals = "moodycamel"},
    {"5us-*", "rondo", &delay_p50, AT_MOST, 1.5, .rivals = "cache-line"},
    {"5us-*", "rondo", &delay_p99, AT_MOST, 1.5, .rivals = "native,jdk"},

    {"1ms-*", "rondo", &delay_p50, AT_MOST, 1.2, .rivals = "futex"},
    {"1ms-*", "rondo", &cpu_use, AT_MOST, 3, .rivals = NULL},
    {"1ms-pinned", "rondo-spin", &delay_p50, AT_MOST, 1, .rivals = "rondo",
     .rivals_scenario = "5us-pinned"},
    {"1ms-unpinned", "rondo-spin", &delay_p50, AT_MOST, 1, .rivals = "rondo",
     .rivals_scenario = "5us-unpinned"},
    {"1ms-*", "rondo-spin", &delay_p50, .relation = FOR_INFORMATION, .rivals = "cache-line"},

    {"memory", "rondo", &bytes_per_task, AT_MOST, 64, .rivals = NULL},
    {"memory", "rondo-fuller", &bytes_per_task, AT_MOST, 128, .rivals = NULL},

    {"queue-*", "rondo-queue", &task_rate, .relation = FOR_INFORMATION, .rivals = "ck-ring"},

    {"timers-rearm", "rondo-timer", &hot_pair, AT_MOST, 1.0 / 5, .rivals = HEAP_TIMERS},
    {"timers-rearm", "rondo-timer", &random_pair, AT_MOST, 1.0 / 5, .rivals = HEAP_TIMERS},
    {"timers-rearm", "rondo-timer", &hot_pair, FOR_INFORMATION, .rivals = "folly-timer"},
    {"timers-rearm", "rondo-timer", &random_pair, FOR_INFORMATION, .rivals = "folly-timer"},
    {"timers-rearm", "rondo-timer", &bytes_each, AT_MOST, 64, .rivals = NULL},

    {"timers-lateness", "rondo-timer", &delay_p50, AT_MOST, 1.0 / 2, .rivals = "jdk-timer"},
    {"timers-lateness", "rondo-timer", &delay_p50, FOR_INFORMATION, .rivals = "asio-timer"},
    {"timers-lateness", "rondo-timer", &cpu_use, FOR_INFORMATION, .rivals = "asio-timer"},
    {"timers-lateness", "rondo-precise", &delay_p50, AT_MOST, 1.0 / 4, .rivals = "asio-timer"},
    {"timers-lateness", "rondo-*", &fired_early, AT_MOST, 0, .rivals = NULL},

    {"jobs-in-phase,jobs-spread", "rondo-jobs", &lost_firings, AT_MOST, 0, .rivals = NULL},
    {"jobs-idle", "rondo-jobs", &wake_ups, AT_MOST, 0, .rivals = NULL},

    {"async-call", "rondo-future", &time_each, AT_MOST, 1.0 / 10, .rivals = "futures"},
    {"fan-out-1000", "rondo-future", &time_each, AT_MOST, 1.0 / 5, .rivals = "futures"},
    {"fan-out-million", "rondo-future", &time_each, AT_MOST, 1, .rivals = "rondo-future",
     .rivals_scenario = "fan-out-1000"},
    {"fan-out-million", "rondo-future", &time_each, FOR_INFORMATION, .rivals = "futures"},
    {"allocations-*", "rondo*-heap", &allocations_each, AT_MOST, 0, .rivals = NULL},
    {"context-*", "rondo-context", &task_rate, AT_LEAST, 1.0 / 3, .rivals = "rondo"},
    {"context-*", "rondo-trace-id", &task_rate, FOR_INFORMATION, .rivals = "rondo"},

    {"sleepers", "rondo-virtual", &cold_time, AT_MOST, 1, .rivals = "go"},
    {"sleepers", "rondo-virtual", &warm_time, AT_MOST, 1, .rivals = "go"},
    {"sleepers", "rondo-virtual", &warm_cpu, AT_MOST, 1.0 / 2, .rivals = "go"},
    {"sleepers", "rondo-virtual", &resident_each, AT_MOST, 5 * 1024, .rivals = NULL},
    {"start-one,start-all,switch-*", "rondo-virtual", &time_each, AT_MOST, 1.0 / 2,
     .rivals = "go*"},
    {"start-yield", "rondo-virtual", &time_each, FOR_INFORMATION, .rivals = "go"},
    {"echo", "rondo-virtual", &reply_rate, AT_LEAST, 1.2, .rivals = "go"},
    {"echo", "rondo-virtual", &delay_p99, AT_MOST, 1, .rivals = "go"},
    {0},
};
