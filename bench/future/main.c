/* One measurement of one native contender's futures. */
#include "common/clock.h"
#include "common/cpu.h"
#include "common/flags.h"
#include "future/measure.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MOST_WORKERS = 1024
};

int main(int argc, char **argv)
{
    struct settings settings = {.variant = "default", .workers = cpu_count(), .duration = SECOND};
    const struct flag flags[] = {
        {"fan-out", "Futures to join (default: one call at a time)", .count = &settings.fan_out},
        {"variant", "One of the contender's set-ups", .text = &settings.variant},
        {"workers", "Threads in the pool", .count = &settings.workers, .positive = true},
        {"duration", "Without the warm-up", .duration = &settings.duration, .positive = true},
        {0},
    };
    flags_parse(argc, argv, "Measures one library's futures once, and prints JSON.", flags);
    if (settings.workers > MOST_WORKERS)
        errx(EXIT_FAILURE, "--workers goes up to %d", MOST_WORKERS);

    start_contender(&settings);
    run_round(&settings, settings.duration / 2);
    measure(&settings);

    /* The workers are still alive, so the peers' static destructors must not run. */
    _Exit(fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
}
