/* One measurement of one native contender's timers. */
#include "common/clock.h"
#include "common/flags.h"
#include "timer/measure.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>

void create_timers(const struct settings *settings, fired_fn fired, void **timers, size_t count)
{
    struct timers_setup setup = {.fired = fired, .count = count, .variant = settings->variant};
    if (!timers_start(&setup))
        errx(EXIT_FAILURE, "this contender has no variant '%s'", setup.variant);
    for (size_t i = 0; i < count; i++)
        timers[i] = timers_create(i);
}

int main(int argc, char **argv)
{
    const char *measure = "rearm";
    struct settings settings = {
        .variant = "default", .pending = 1000000, .duration = SECOND, .gap = MILLISECOND};
    const struct flag flags[] = {
        {"measure", "rearm or one-shots", .text = &measure},
        {"variant", "One of the contender's set-ups", .text = &settings.variant},
        {"duration", "Without the warm-up", .duration = &settings.duration, .positive = true},
        {"pending", "Rearm: how many timers", .count = &settings.pending, .positive = true},
        {"pick", "Rearm: only hot, or only random", .text = &settings.pick},
        {"gap", "One-shots: they are one to two of these apart", .duration = &settings.gap,
         .positive = true},
        {0},
    };
    flags_parse(argc, argv, "Measures one library's timers once, and prints JSON.", flags);

    if (strcmp(measure, "rearm") == 0)
        measure_rearm(&settings);
    else if (strcmp(measure, "one-shots") == 0)
        measure_one_shots(&settings);
    else
        errx(EXIT_FAILURE, "no measurement is called '%s': see --help", measure);

    /* The peers' threads are still alive, so their static destructors must not run. */
    _Exit(fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
}
