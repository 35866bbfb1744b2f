/* The overload comparison: one open-loop load, sent to each contender in turn. */
#include "common/flags.h"
#include "common/must.h"
#include "overload/child.h"
#include "overload/output.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sysexits.h>
#include <unistd.h>

static const char about[] =
    "Sends the same open-loop load (steady, a burst, overload, recovery) to an unbounded queue, a "
    "bounded one under each policy, and a thread per task.\v"
    "A TIME has a unit: 500us, 1.5ms, 2s. Capacity follows from --max, --connections, --compute, "
    "--wait and the CPUs.";

struct settings {
    struct scenario scenario;
    const char *only;
    const char *output;
};

static void parse_settings(struct settings *settings, int argc, char **argv)
{
    struct scenario *s = &settings->scenario;
    const struct flag flags[] = {
        {"compute", "CPU time that a task uses", .duration = &s->compute},
        {"wait", "Time that a task waits for a dependency", .duration = &s->wait},
        {"payload", "Bytes of heap that a task owns", .count = &s->payload},
        {"deadline", "The longest delay that is on time", .duration = &s->deadline},
        {"threads", "Core size of a pool (default 8 a CPU, at most 32)", .count = &s->threads,
         .positive = true},
        {"max", "Max size of a bounded pool (default --threads)", .count = &s->max_threads,
         .positive = true},
        {"queue", "Capacity of a bounded queue (default what is served in half the deadline)",
         .count = &s->queue, .positive = true},
        {"connections", "Calls that the dependency serves at once (default --max)",
         .count = &s->connections, .positive = true},
        {"rate", "Tasks a second in the steady phases (default half of capacity)",
         .number = &s->rate, .positive = true},
        {"peak-rate", "Tasks a second in the overload (default twice capacity)",
         .number = &s->peak_rate, .positive = true},
        {"burst", "Extra tasks in the burst (default 3/4 of the queue, or of its default if less)",
         .count = &s->burst, .positive = true},
        {"duration", "Length of the load for each contender", .duration = &s->duration},
        {"overload", "Length of the overload (default a quarter of --duration)",
         .duration = &s->overload, .positive = true},
        {"thread-cap", "The most threads for thread-per-task", .count = &s->thread_cap},
        {"memory-limit", "Megabytes of tasks beyond which new ones are rejected",
         .count = &s->memory_limit},
        {"only", "Contenders to run, with commas between them", .text = &settings->only},
        {"output", "Directory for the JSON, the report and the plot", .text = &settings->output},
        {0},
    };
    flags_parse(argc, argv, about, flags);
    scenario_complete(s);
}

static int find_contender(const char *name)
{
    for (int i = 0; i < CONTENDERS; i++)
        if (strcmp(name, contenders[i].name) == 0)
            return i;
    warnx("--only: there is no contender '%s'. There are:", name);
    for (int i = 0; i < CONTENDERS; i++)
        fprintf(stderr, "  %-16s %s\n", contenders[i].name, contenders[i].about);
    exit(EX_USAGE);
}

static struct results enter_contenders(const struct scenario *scenario, const char *only)
{
    bool named[CONTENDERS] = {false};
    char *names = only ? must_format("%s", only) : NULL;
    for (char *rest = names; rest;)
        named[find_contender(strsep(&rest, ","))] = true;
    free(names);

    struct results results = {.scenario = scenario};
    for (int i = 0; i < CONTENDERS; i++)
        if (!only || named[i])
            results.each[results.count++] =
                (struct result){&contenders[i], record_create(scenario)};
    return results;
}

/* Before the trials, so that a slip does not waste them. */
static void prepare_directory(const char *directory)
{
    char *inside = must_format("%s/.", directory);
    if ((mkdir(directory, 0777) < 0 && errno != EEXIST) || access(inside, W_OK) < 0)
        err(EX_CANTCREAT, "--output: cannot write to '%s'", directory);
    free(inside);
}

static void run_trials(const struct results *results)
{
    for (int i = 0; i < results->count; i++) {
        const struct result *result = &results->each[i];
        struct label heading =
            label_of("%d/%d %-15s", i + 1, results->count, result->contender->name);
        child_run(result->contender, result->record, heading.text);
    }
    fputc('\n', stderr);
}

static void save(const struct results *results, const char *directory, const char *name,
                 void (*write_to)(const struct results *, FILE *))
{
    char *path = must_format("%s/%s", directory, name);
    FILE *file = fopen(path, "we");
    if (!file)
        err(EX_CANTCREAT, "%s", path);
    write_to(results, file);
    bool failed = ferror(file);
    if (fclose(file) != 0 || failed)
        err(EX_IOERR, "%s", path);
    printf("Wrote %s\n", path);
    free(path);
}

int main(int argc, char **argv)
{
    struct settings settings = {.scenario = scenario_defaults(), .output = "build/overload"};
    parse_settings(&settings, argc, argv);
    struct results results = enter_contenders(&settings.scenario, settings.only);
    prepare_directory(settings.output);

    scenario_describe(&settings.scenario, stdout);
    putchar('\n');
    run_trials(&results);
    write_table(&results, stdout);
    putchar('\n');
    save(&results, settings.output, "overload.json", write_json);
    save(&results, settings.output, "overload.svg", write_overview);
    save(&results, settings.output, "overload.html", write_html);
    return EXIT_SUCCESS;
}
