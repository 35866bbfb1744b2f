/* Timers and jobs against the timer thread and a worker. timer_scenario.h explains the letters. */
#include "checks.h"
#include "timer_scenario.h"

/* clang-format off */
#define SCENARIO(...) &(const struct timer_scenario){.before = __VA_ARGS__}
#define TIMER(...) timer_scenario_run, SCENARIO(__VA_ARGS__)
#define JOB(...) job_scenario_run, SCENARIO(__VA_ARGS__)

#define SMALL .quick = {1, 100}, .deep = {2, 2000}
#define LARGE .quick = {1, 100}, .deep = {1, 4000}

const struct model_check timer_checks[] = {
    {"timer/arm/thread-awake", TIMER("", {"d"}, .never_moved = true), SMALL},
    {"timer/arm/thread-looking", TIMER(".", {"L", "d"}, .never_moved = true), LARGE},
    {"timer/arm/precise", TIMER(".", {"d"}, .flags = RONDO_PRECISE, .never_moved = true), LARGE},
    {"timer/arm/itself", TIMER(".", {"a"}, "ad", .workers = 2, .never_moved = true), LARGE},
    {"timer/move/later", TIMER(".a", {"d"}), LARGE},
    {"timer/move/sooner", TIMER("d.", {"a", "W"}), LARGE},
    {"timer/move/while-running", TIMER(".a", {"aa"}, .workers = 2), LARGE},

    {"timer/cancel/firing", TIMER(".a", {"c"}, .never_moved = true), .quick = {2, 100}, .deep = {2, 2000}},
    {"timer/cancel/and-arm", TIMER(".a", {"cd"}, .never_moved = true), LARGE},
    {"timer/cancel/self-arming", TIMER(".a", {"c"}, "aa", .never_moved = true), .quick = {2, 100}, .deep = {2, 2000}},
    {"timer/cancel/by-two", TIMER(".a", {"c", "zc"}, "a"), LARGE},
    {"timer/cancel/itself", TIMER(".a", {"a"}, "c"), LARGE},
    {"timer/release/firing", TIMER(".a", {"r"}, "a"), SMALL},
    {"timer/release/itself", TIMER(".", {"a", "L"}, "r"), LARGE},
    {"timer/shutdown", TIMER(".a", {"X"}, "a"), .quick = {1, 25000}, .deep = {1, 100000}},

    {"timer/step/there-and-back", TIMER("W.", {">", "t<"}), SMALL},
    {"timer/step/past-time", TIMER(">Ww.", {"P", "<"}), SMALL},

    {"timer/job/cancel", JOB("sh.t", {"c"}), SMALL},
    {"timer/job/cancel-itself", JOB("sh.t", {"c"}, "c"), LARGE},
    {"timer/job/pause", JOB("s.t", {"p"}), SMALL},
    {"timer/job/resume", JOB("s.t", {"pu"}), LARGE},
    {"timer/job/run-now", JOB("s.t", {"n", "n"}, .workers = 2), LARGE},
    {"timer/job/run-now-and-step", JOB("S.", {"n", "<"}), SMALL},
    {"timer/job/reschedule", JOB("s.t", {"R"}), LARGE},
    {"timer/job/reschedule-and-cancel", JOB("s.", {"R", "c"}), SMALL},
    {"timer/job/shutdown", JOB("s.t", {"X"}), LARGE},
    {"timer/job/shutdown-at-once", JOB("sh.t", {"Z", "c"}), LARGE},
    {"timer/job/schedule-in-shutdown", JOB(".", {"s", "X"}), LARGE},
    {0},
};
/* clang-format on */
