/* Futures against workers, timers and shutdown. future_scenario.h explains the letters. */
#include "checks.h"
#include "future_scenario.h"

/* clang-format off */
#define FUTURES(...) future_scenario_run, &(const struct future_scenario){.before = __VA_ARGS__}
#define TIMED(...) FUTURES(__VA_ARGS__, .has_timers = true)
#define TWO_WORKERS .pool = {.core_size = 2}
#define VIRTUAL(workers, slots) .pool = {.virtual_threads = true, .core_size = (workers), .max_size = (slots)}
#define ONE_PLACE(policy) .pool = {.queue_capacity = 1, .when_full = (policy)}

#define SMALL .quick = {1, 50}, .deep = {2, 1000}
#define LARGE .quick = {1, 50}, .deep = {1, 1000}
#define RANDOM(runs) .quick = {1, runs}, .deep = {1, 4 * (runs)}

const struct model_check future_checks[] = {
    {"future/wait/by-two", FUTURES("a", {"W", "W"}), SMALL},
    {"future/release/failing", FUTURES("f", {"E"}), SMALL},
    {"future/cancel/starting", FUTURES("a", {"C", "CW"}), SMALL},
    {"future/cancel/posting", FUTURES("pn", {"K", "C"}), SMALL},
    {"future/cancel/chain-to-task", FUTURES("ph", {"K", "C"}), SMALL},
    {"future/cancel/chain-to-promise", FUTURES("aj", {"C"}), SMALL},
    {"future/cancel/sweeping", FUTURES("B.aa", {"U", "CF"}), SMALL},
    {"future/cancel/evicted", FUTURES("B.a", {"F", "aU"}, ONE_PLACE(RONDO_DISCARD_OLDEST)), SMALL},
    {"future/then/ending", FUTURES("a", {"niW"}), LARGE},
    {"future/then/full-pool", FUTURES("B.apn", {"K", "U", "C"}, ONE_PLACE(RONDO_REJECT)), LARGE},
    {"future/promise/cancel", FUTURES("pi", {"K", "F", "W"}), SMALL},
    {"future/all/ending", FUTURES("pa", {"lW", "K"}), SMALL},
    {"future/all/cancel", FUTURES("apl", {"K", "C"}), SMALL},
    {"future/any/ending", FUTURES("apy", {"K", "C"}), SMALL},
    {"future/time-out/ending", TIMED("pm.t", {"K"}), LARGE},
    {"future/time-out/arming", TIMED("a", {"mC"}), LARGE},
    {"future/retry/cancel-running", TIMED("r", {"C"}), LARGE},
    {"future/retry/cancel-firing", TIMED("r.t", {"C"}), LARGE},

    {"future/help/child", FUTURES("", {"H"}, "aW", TWO_WORKERS), SMALL},
    {"future/help/cancelled", FUTURES("B.Ha", {"U", "C"}, "W"), SMALL},
    {"future/help/posting", FUTURES("pnH", {"K"}, "W"), SMALL},
    {"future/help/chain", FUTURES("phH", {"K"}, "W"), LARGE},
    {"future/help/all", FUTURES("B.Hapl", {"U", "K"}, "W"), SMALL},
    {"future/help/any", FUTURES("", {"H"}, "aayW", .must_look_up = true), SMALL},
    {"future/help/retry-alone", TIMED("", {"H"}, "rW"), LARGE},
    {"future/help/retry-by-two", TIMED("", {"H"}, "arW", TWO_WORKERS), LARGE},

    {"future/virtual/child", FUTURES("", {"H"}, "aW", VIRTUAL(2, 4)), SMALL},
    {"future/virtual/no-slot", FUTURES("", {"H"}, "aW", VIRTUAL(1, 1)), SMALL},
    {"future/virtual/posting", FUTURES("pnH", {"K"}, "W", VIRTUAL(1, 1)), SMALL},
    {"future/virtual/cancelled", FUTURES("B.Ha", {"U", "C"}, "W", VIRTUAL(1, 2)), SMALL},
    {"future/virtual/all", FUTURES("B.Hapl", {"U", "K"}, "W", VIRTUAL(1, 1)), SMALL},
    {"future/virtual/retry", TIMED("", {"H"}, "rW", VIRTUAL(1, 2)), LARGE},

    {"future/shutdown/promise", FUTURES("pn", {"K", "X"}), LARGE},
    {"future/shutdown/new-promise", FUTURES("", {"pwK", "X"}), RANDOM(1000)},
    {"future/shutdown/new-delay", TIMED("", {"d", "X"}), RANDOM(1000)},
    {"future/shutdown/retry", TIMED("r.w.t", {"X"}), LARGE},
    {"future/deadline/promise", FUTURES("pno", {"K", "Z"}), LARGE},
    {"future/deadline/new-delay", TIMED("", {"d", "Z"}), RANDOM(5000)},
    {"future/deadline/retry", TIMED("r", {"Z"}), LARGE},
    {"future/deadline/time-out", TIMED("pm.t", {"Z"}), LARGE},
    {"future/deadline/helping", FUTURES("H", {"Z"}, "aW"), LARGE},
    {"future/close/release", FUTURES("f", {"E", "Q"}), LARGE},
    {"future/close/promise", FUTURES("pn", {"KWE", "Q"}), LARGE},
    {"future/close/cancel", FUTURES("B.a", {"UC", "Q"}), LARGE},
    {0},
};
/* clang-format on */
