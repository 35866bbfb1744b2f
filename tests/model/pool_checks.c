/* The pool's scenarios. pool_scenario.h explains the scripts. */
#include "checks.h"
#include "pool_scenario.h"

#define SCENARIO(...)                                                                              \
    pool_scenario_run, &(const struct pool_scenario)                                               \
    {                                                                                              \
        .options = __VA_ARGS__                                                                     \
    }

/* The quick and the deep effort, for scenarios of three sizes. */
#define SMALL {2, 500}, {2, 30000}, false
#define MEDIUM {1, 1000}, {2, 5000}, false
#define LARGE {1, 1000}, {1, 20000}, false
#define FROZEN {0, 0}, {1, 0}, false

#define SPIN .spin = RONDO_US(30)
#define SHORT_LIVED .keep_alive = RONDO_MS(1)
#define NO_CORE .core_size = RONDO_NO_CORE_THREADS
#define HAND_OFF .queue_capacity = RONDO_HAND_OFF
#define BLOCK .when_full = RONDO_BLOCK
#define VIRTUAL .virtual_threads = true
#define CLOSING .races_to_the_end = true

/* clang-format off */
const struct model_check pool_checks[] = {
    {"pool/wake/parking", SCENARIO({.core_size = 1}, "", {"ss"}, .ordered = true), SMALL},
    {"pool/wake/chain", SCENARIO({.core_size = 2}, ".", {"b", "b"}, .roomy = true), SMALL},
    {"pool/wake/leaving-sleeper", SCENARIO({.core_size = 2}, "", {"sb", "b"}), MEDIUM},
    {"pool/wake/timed", SCENARIO({.core_size = 3}, ".", {"btb", "b"}, .timed = true), MEDIUM},
    {"pool/wake/essential",
     SCENARIO({.core_size = 2, .queue_capacity = 1}, "", {"be", "ee"}), MEDIUM},
    {"pool/wake/unbounded",
     SCENARIO({.core_size = 2, .queue_capacity = RONDO_UNBOUNDED}, "", {"sssb", "scb"},
              .roomy = true), LARGE},
    {"pool/wake/crowd",
     SCENARIO({.core_size = 4, .queue_capacity = 10, .spin = RONDO_ADAPTIVE}, "",
              {"ssbs", "cb", "fsb"}, .roomy = true), LARGE},

    {"pool/spin/hand-over", SCENARIO({.core_size = 2, SPIN}, ".", {"bb"}), SMALL},
    {"pool/spin/giving-up", SCENARIO({.core_size = 1, SPIN}, ".", {"ts"}), SMALL},
    {"pool/spin/rivals", SCENARIO({.core_size = 3, SPIN}, "", {"sbb", "b"}), MEDIUM},
    {"pool/spin/shared-cpu", SCENARIO({.core_size = 2, SPIN}, "s.", {"sb", "sb"}), MEDIUM},
    {"pool/spin/for-ever",
     SCENARIO({.core_size = 2, .spin = RONDO_FOREVER, .queue_capacity = 1}, ".", {"be", "e"}),
     MEDIUM},

    {"pool/retire/last-thread",
     SCENARIO({NO_CORE, SHORT_LIVED}, "s.t", {"s"}, .roomy = true), SMALL},
    {"pool/retire/both-threads",
     SCENARIO({.core_size = 2, .core_times_out = true, SHORT_LIVED}, ".t", {"b", "b"}), MEDIUM},
    {"pool/retire/growing",
     SCENARIO({NO_CORE, .max_size = 3, .grow_first = true, SHORT_LIVED}, "", {"bb", "stb"}),
     MEDIUM},
    {"pool/retire/overflow",
     SCENARIO({.core_size = 1, .max_size = 2, .queue_capacity = 1, SHORT_LIVED}, "b.",
              {"ssts", "s"}), MEDIUM},

    {"pool/hand-off/offers", SCENARIO({.core_size = 2, HAND_OFF}, "", {"sb", "be"}), MEDIUM},
    {"pool/hand-off/retiring",
     SCENARIO({NO_CORE, HAND_OFF, BLOCK, SHORT_LIVED}, "s.t", {"s", "s"}), MEDIUM},
    {"pool/hand-off/idle-is-never-full",
     SCENARIO({.core_size = 1, .core_times_out = true, .keep_alive = RONDO_MS(1), HAND_OFF}, "", {"s"}, .roomy = true), SMALL},
    {"pool/hand-off/crowd",
     SCENARIO({.core_size = 1, .max_size = 3, HAND_OFF, BLOCK, SHORT_LIVED, SPIN}, "",
              {"ssb", "stsb", "cs"}), LARGE},

    {"pool/full/blocked",
     SCENARIO({.core_size = 1, .queue_capacity = 1, BLOCK}, "b.s", {"s", "o"}, .ordered = true),
     SMALL},
    {"pool/full/passing-on",
     SCENARIO({.core_size = 1, .queue_capacity = 2, BLOCK}, "b.sB", {"s", "s", "s", "o"}), LARGE},
    {"pool/full/timing-out",
     SCENARIO({.core_size = 1, .queue_capacity = 1, BLOCK, .block_timeout = RONDO_MS(3)}, "b.s",
              {"s", "ts", "to"}), LARGE},
    {"pool/full/discard-oldest",
     SCENARIO({.core_size = 1, .queue_capacity = 1, .when_full = RONDO_DISCARD_OLDEST}, ".",
              {"ecs", "cs"}), LARGE},

    {"pool/change/more-room",
     SCENARIO({.core_size = 1, .queue_capacity = 1, BLOCK}, "b.s", {"s", "s", "R"},
              {.queue_capacity = 100}), LARGE},
    {"pool/change/fewer-threads",
     SCENARIO({.core_size = 3}, ".", {"sb", "R"}, {.core_size = 1}, .roomy = true), MEDIUM},
    {"pool/change/more-threads",
     SCENARIO({.core_size = 1}, ".", {"bb", "R"}, {.core_size = 2}, .roomy = true), MEDIUM},
    {"pool/change/to-hand-off",
     SCENARIO({.core_size = 2, BLOCK, SPIN}, ".", {"ssb", "R"}, {HAND_OFF}), MEDIUM},
    {"pool/change/from-hand-off",
     SCENARIO({.core_size = 2, HAND_OFF, BLOCK}, ".", {"bsb", "R"},
              {.core_size = 1, .queue_capacity = 2}), LARGE},

    {"pool/shutdown/submit", SCENARIO({.core_size = 1}, ".", {"f", "X"}), MEDIUM},
    {"pool/shutdown/no-threads", SCENARIO({NO_CORE, SHORT_LIVED}, "s.t", {"c", "X"}, CLOSING), LARGE},
    {"pool/shutdown/caller-runs",
     SCENARIO({.core_size = 1, HAND_OFF, .when_full = RONDO_CALLER_RUNS}, ".", {"sf", "X"}, CLOSING),
     LARGE},
    {"pool/shutdown/late-refusal",
     SCENARIO({.core_size = 1, HAND_OFF, .when_full = RONDO_CALLER_RUNS}, ".", {"ss", "XwX"}),
     MEDIUM},
    {"pool/shutdown/deadline",
     SCENARIO({.core_size = 1, .queue_capacity = 1, BLOCK}, "b.c", {"c", "e", "Z", "o"}, CLOSING), LARGE},

    {"pool/virtual/inbox", SCENARIO({VIRTUAL, .core_size = 1}, "v.", {"u", "s"}), MEDIUM},
    {"pool/virtual/lighter-worker",
     SCENARIO({VIRTUAL, .core_size = 2, .max_size = 8}, "v.", {"vb", "v"}, .roomy = true), LARGE},
    {"pool/virtual/slot-returned",
     SCENARIO({VIRTUAL, .core_size = 2, .max_size = 2}, "vv.", {"bb", "u"}, .roomy = true), LARGE},
    {"pool/virtual/slot-before-a-blocker",
     SCENARIO({VIRTUAL, .core_size = 1, .max_size = 2}, "vV.R.", {"s", "u"}, {.core_size = 2}), LARGE},
    {"pool/virtual/spinner",
     SCENARIO({VIRTUAL, .core_size = 2, .max_size = 2, SPIN}, "s.", {"sb", "sv"}), LARGE},
    {"pool/virtual/blocked",
     SCENARIO({VIRTUAL, .core_size = 1, .max_size = 1, .queue_capacity = 1, BLOCK}, "v.b",
              {"s", "u"}), LARGE},
    {"pool/virtual/burst",
     SCENARIO({VIRTUAL, .core_size = 1, .max_size = 2, .queue_capacity = 1}, "", {"vv", "vv"}), LARGE},
    {"pool/virtual/discard-oldest",
     SCENARIO({VIRTUAL, .core_size = 1, .max_size = 3, .queue_capacity = 1,
               .when_full = RONDO_DISCARD_OLDEST}, "b.sss", {"s", "s"}), MEDIUM},
    {"pool/virtual/retiring",
     SCENARIO({VIRTUAL, NO_CORE, .max_size = 2, SHORT_LIVED}, "s.t", {"v", "us"}, .roomy = true), LARGE},
    {"pool/virtual/fewer-workers",
     SCENARIO({VIRTUAL, .core_size = 2, .max_size = 4}, "vv.", {"v", "R", "u"}, {.core_size = 1}), LARGE},
    {"pool/virtual/more-slots",
     SCENARIO({VIRTUAL, .core_size = 1, .max_size = 1, .queue_capacity = 1, BLOCK}, "v.v", {"v", "R"},
              {.max_size = 3}), LARGE},
    {"pool/virtual/deadline",
     SCENARIO({VIRTUAL, .core_size = 1, .max_size = 2}, "v.", {"vc", "Z", "u"}, CLOSING), LARGE},

    {"pool/frozen/waker",
     SCENARIO({.core_size = 1}, ".", {"ss"}, .timed = true, .freezing = FREEZE_SUBMITTER), FROZEN},
    {"pool/frozen/sleeper",
     SCENARIO({.core_size = 2}, "", {"sc"}, .timed = true, .freezing = FREEZE_ANYONE), FROZEN},
    {"pool/frozen/spinner",
     SCENARIO({.core_size = 2, .spin = RONDO_FOREVER}, "", {"s"}, .timed = true,
              .freezing = FREEZE_ANYONE), FROZEN},
    {"pool/frozen/fast-path",
     SCENARIO({.core_size = 2, .queue_capacity = 120, SPIN}, "", {"s"}, .freezing = FREEZE_ANYONE),
     FROZEN},
    {0},
};
/* clang-format on */
