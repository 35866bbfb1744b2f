/* What scrapes of the metrics take, and what they cost the pools. */
#include "common/clock.h"
#include "common/cpu.h"
#include "common/flags.h"
#include "ops/measure.h"

#include <err.h>
#include <string.h>
#include <sysexits.h>

static const char about[] =
    "Times a scrape of the metrics at several sizes, and measures the share of a flooded pool's "
    "throughput that scrapes cost. Both are done in process and over HTTP on loopback.";

static bool wanted(const char *only, const char *name)
{
    return !only || strcmp(only, name) == 0;
}

int main(int argc, char **argv)
{
    struct size timed = {.pools = 100, .jobs = 10000};
    struct trial trial = {
        .size = {.pools = 10, .jobs = 100},
        .workers = cpu_count(),
        .period = 100 * MILLISECOND,
        .rounds = 120,
    };
    int64_t repeats = 31;
    const char *only = NULL;
    const struct flag flags[] = {
        {"only", "One of the measurements: time or cost", .text = &only},
        {"pools", "Time: the pools at the middle size", .count = &timed.pools},
        {"jobs", "Time: the jobs at the middle size", .count = &timed.jobs},
        {"repeats", "Time: scrapes at each size", .count = &repeats, .positive = true},
        {"flood-pools", "Cost: pools beside the flooded one", .count = &trial.size.pools},
        {"flood-jobs", "Cost: jobs beside the flooded pool", .count = &trial.size.jobs},
        {"workers", "Cost: threads of the flooded pool", .count = &trial.workers, .positive = true},
        {"task", "Cost: the time that a task computes (default none)",
         .duration = &trial.task_time},
        {"rounds", "Cost: rounds of four periods", .count = &trial.rounds},
        {"period", "Cost: the time from one scrape to the next", .duration = &trial.period,
         .positive = true},
        {0},
    };
    flags_parse(argc, argv, about, flags);
    if (!wanted(only, "time") && !wanted(only, "cost"))
        errx(EX_USAGE, "--only must be time or cost, not '%s'", only);
    if (trial.workers > RONDO_MAX_THREADS)
        errx(EX_USAGE, "--workers must be at most %d", RONDO_MAX_THREADS);
    if (trial.rounds < 2)
        errx(EX_USAGE, "--rounds must be at least 2");

    if (wanted(only, "time"))
        measure_time(timed, (size_t)repeats);
    if (!only)
        putchar('\n');
    if (wanted(only, "cost"))
        measure_cost(&trial);
    return 0;
}
