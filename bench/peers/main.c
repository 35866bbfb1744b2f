/* Races Rondo against its peers, and reports. */
#include "common/clock.h"
#include "common/cpu.h"
#include "common/flags.h"
#include "peers/launch.h"
#include "peers/report.h"
#include "peers/results.h"

#include <err.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/utsname.h>

struct plan {
    const char *scenarios;
    const char *contenders;
    int64_t repeats;
    int64_t duration;
    const char *json_path;
};

static bool is_entered(const struct plan *plan, const struct scenario *scenario,
                       const struct contender *contender)
{
    return selects_scenario(plan->scenarios, scenario) &&
           selects_contender(plan->contenders, contender) &&
           selects_contender(scenario->race->entrants, contender) && is_built(contender);
}

/* Every contender runs before any runs again, so that a change in the machine meets them all.
 * Returns how many runs failed. */
static size_t run_repeat(const struct plan *plan, json_t *results)
{
    size_t failures = 0;
    for (const struct scenario *scenario = scenarios; scenario->name; scenario++) {
        for (const struct contender *contender = contenders; contender->name; contender++) {
            if (!is_entered(plan, scenario, contender))
                continue;
            results_add(results, scenario->name, contender->name,
                        launch(scenario, contender, plan->duration));
            failures +=
                count_errors(results_find(results, scenario->name, contender->name), "failed");
            fputc('.', stderr);
        }
    }
    return failures;
}

/* False if a run failed. */
static bool run_plan(const struct plan *plan, json_t *results)
{
    bool succeeded = true;
    for (int64_t repeat = 1; repeat <= plan->repeats; repeat++) {
        int64_t start = clock_now();
        fprintf(stderr, "Repeat %" PRId64 " of %" PRId64 " ", repeat, plan->repeats);
        if (run_repeat(plan, results) > 0)
            succeeded = false;
        fprintf(stderr, " %s\n", duration_label((double)(clock_now() - start)).text);
        if (json_object_size(results) == 0)
            errx(EXIT_FAILURE, "none of these contenders runs in these scenarios");
    }
    return succeeded;
}

static void report(const struct plan *plan, json_t *results)
{
    struct utsname system;
    uname(&system);
    printf("Linux %s, %d %s CPUs. Median (least to most) of %" PRId64 " runs, --duration=%gms.\n",
           system.release, cpu_count(), system.machine, plan->repeats,
           (double)plan->duration / MILLISECOND);
    report_races(results);

    json_t *all = json_pack("{ss si sI sO so}", "kernel", system.release, "cpus", cpu_count(),
                            "duration_ns", (json_int_t)plan->duration, "results", results,
                            "targets", report_verdicts(results));
    if (plan->json_path &&
        json_dump_file(all, plan->json_path, JSON_INDENT(2) | JSON_REAL_PRECISION(6)) < 0)
        err(EXIT_FAILURE, "writing %s", plan->json_path);
    json_decref(all);
}

static void name_missing_contenders(const struct plan *plan)
{
    for (const struct contender *contender = contenders; contender->name; contender++)
        if (selects_contender(plan->contenders, contender) && !is_built(contender))
            warnx("leaving out %s, which is not installed: see docs/benchmark-method.md",
                  contender->name);
}

int main(int argc, char **argv)
{
    struct plan plan = {
        .scenarios = "usual", .contenders = "*", .repeats = 3, .duration = 100 * MILLISECOND};
    bool list = false;
    const struct flag flags[] = {
        {"scenarios", "Names, tags or patterns, with commas between", .text = &plan.scenarios},
        {"contenders", "Names, tags or patterns, with commas between", .text = &plan.contenders},
        {"list", "Show the scenarios and contenders, and exit", .on = &list},
        {"repeats", "Runs of each measurement", .count = &plan.repeats, .positive = true},
        {"duration", "Of one run, without its warm-up", .duration = &plan.duration,
         .positive = true},
        {"json", "The file to write every run's figures to", .text = &plan.json_path},
        {0},
    };
    flags_parse(argc, argv, "Races Rondo against other thread pools.", flags);
    if (list) {
        print_catalog();
        return EXIT_SUCCESS;
    }
    check_selectors(plan.scenarios, plan.contenders);
    name_missing_contenders(&plan);

    json_t *results = json_object();
    bool succeeded = run_plan(&plan, results);
    report(&plan, results);
    json_decref(results);
    return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}
