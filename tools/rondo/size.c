/* rondo size: a pool's sizes for a load. */
#include "command.h"
#include "sizing.h"

#include "base/cpus.h"
#include "cron/span.h"
#include "settings/duration.h"

#include <inttypes.h>
#include <math.h>
#include <rondo/pool.h>
#include <stdio.h>

#define USAGE "rondo size --rate N --compute TIME [--wait TIME] --delay TIME [--cores N]"
#define NOT_GIVEN (-1)
#define CANNOT_SERVE "this load cannot be served: "

/* Within these, tools/bench can try any answer. */
#define LEAST_RATE 0.001
#define MOST_RATE 5e6
#define SHORTEST_TASK RONDO_US(1)
#define LONGEST_TIME RONDO_S(86400)
#define MOST_CORES 8192

static const char help[] =
    "Usage: " USAGE "\n\n"
    "Suggests a pool's core size, max size and queue capacity, as YAML, with a tools/bench\n"
    "command that tries them. It exits with 1 if the load cannot be served.\n\n"
    "  --rate N         tasks that arrive in a second, at the busiest time\n"
    "  --compute TIME   CPU time that a task uses\n"
    "  --wait TIME      time that it is blocked, as on a database (default: 0)\n"
    "  --delay TIME     the longest tolerable time from a submit to the end of its task\n"
    "  --cores N        CPUs that the pool can have (default: those that this process may use)\n\n"
    "A TIME is written as in the settings: 250us, 20ms, 2s or PT0.5S.\n\n"
    "Example: rondo size --rate 500 --compute 1ms --wait 40ms --delay 250ms\n";

struct time_text {
    char text[32];
};

/* Both the settings and tools/bench read it, and the latter has no unit above seconds. */
static struct time_text show(int64_t time)
{
    struct time_text shown;
    if (time % RONDO_S(1) == 0)
        snprintf(shown.text, sizeof shown.text, "%" PRId64 "s", time / RONDO_S(1));
    else
        rondo__format_duration(shown.text, sizeof shown.text, time);
    return shown;
}

static int read_time(const char *option, const char *text, int64_t *time)
{
    if (rondo__parse_duration(text, time) && *time <= LONGEST_TIME)
        return 0;
    return complain(EXIT_BAD_INPUT,
                    "%s is \"%s\": use a whole number and a unit, as in 1500us, 20ms or 2s, up to "
                    "a day",
                    option, text);
}

static int read_rate(const char *text, double *rate)
{
    char *end;
    *rate = strtod(text, &end);
    if (*rate >= LEAST_RATE && *rate <= MOST_RATE && (!*end || strcmp(end, "/s") == 0))
        return 0;
    return complain(EXIT_BAD_INPUT, "--rate is \"%s\": use tasks a second, from %g to %.0f", text,
                    LEAST_RATE, MOST_RATE);
}

static int read_cores(const char *text, int *cores)
{
    *cores = rondo__span_number(rondo__span_of(text));
    if (*cores >= 1 && *cores <= MOST_CORES)
        return 0;
    return complain(EXIT_BAD_INPUT, "--cores is \"%s\": use 1 to %d", text, MOST_CORES);
}

static int add_argument(struct load *load, int kind, const char *text)
{
    switch (kind) {
    case 'r':
        return read_rate(text, &load->rate);
    case 'c':
        return read_time("--compute", text, &load->compute);
    case 'w':
        return read_time("--wait", text, &load->wait);
    case 'd':
        return read_time("--delay", text, &load->delay);
    case 'n':
        return read_cores(text, &load->cores);
    case OPERAND:
        return complain(EXIT_BAD_INPUT, "\"%s\" belongs to no option: use " USAGE, text);
    default:
        return EXIT_BAD_INPUT;
    }
}

static int check_complete(const struct load *load)
{
    const char *missing = load->rate == NOT_GIVEN      ? "--rate"
                          : load->compute == NOT_GIVEN ? "--compute"
                          : load->delay == NOT_GIVEN   ? "--delay"
                                                       : NULL;
    if (missing)
        return complain(EXIT_BAD_INPUT, "%s is missing: use " USAGE, missing);
    if (load->compute + load->wait < SHORTEST_TASK)
        return complain(EXIT_BAD_INPUT, "--compute and --wait must add up to at least 1us");
    return 0;
}

static int check_servable(const struct load *load)
{
    if (load->delay <= load->compute + load->wait)
        return complain(EXIT_FAILURE,
                        CANNOT_SERVE "a task takes %s without any queueing, and the delay is %s. "
                                     "Shorten the task, or allow a longer --delay",
                        show(load->compute + load->wait).text, show(load->delay).text);
    if (busy_cores(load) >= load->cores)
        return complain(EXIT_FAILURE,
                        CANNOT_SERVE "it keeps %.2f cores busy, of %d, so no number of threads "
                                     "helps. Use %.0f cores, or stay below %.10g tasks a second",
                        busy_cores(load), load->cores, ceil(busy_cores(load) / COMFORTABLE_USE),
                        drain_rate(load, INT32_MAX));
    if (busy_threads(load) >= RONDO_MAX_THREADS)
        return complain(EXIT_FAILURE,
                        CANNOT_SERVE "it keeps %.0f threads busy, and a pool has at most %d. "
                                     "Shorten the wait, or split the load",
                        busy_threads(load), RONDO_MAX_THREADS);
    return 0;
}

static void print_reasons(const struct load *load, const struct sizes *sizes)
{
    printf("# Threads busy on average, by Little's law: %.2f\n", busy_threads(load));
    printf("# Cores busy on average: %.2f of %d\n", busy_cores(load), load->cores);
    if (load->compute)
        printf("# Threads that would fill the cores, cores x (1 + wait / compute): %.0f\n",
               useful_threads(load));
    printf("# Tasks a second at which the queue drains: %.1f, or %.1f at the max size\n",
           drain_rate(load, sizes->core), drain_rate(load, sizes->max));
}

static void print_warnings(const struct load *load, const struct sizes *sizes)
{
    if (busy_cores(load) > load->cores * COMFORTABLE_USE)
        printf("# Warning: the cores will be %.0f%% busy, with little left for anything else.\n",
               100 * busy_cores(load) / load->cores);
    if (sizes->overflow > TOLERABLE_OVERFLOW)
        printf("# Warning: about %.1f%% of tasks will be late or find the pool full. Add cores, "
               "split the load or allow a longer delay.\n",
               100 * sizes->overflow);
}

static void print_settings(const struct sizes *sizes)
{
    printf("spring:\n"
           "  task:\n"
           "    execution:\n"
           "      pool:\n"
           "        core-size: %d\n"
           "        max-size: %d\n"
           "        queue-capacity: %" PRId64 "\n",
           sizes->core, sizes->max, sizes->queue);
}

/* The load itself throughout, with one burst, for long enough to see some tasks. */
static void print_trial(const struct load *load, const struct sizes *sizes)
{
    double task_seconds = (double)(load->compute + load->wait) / 1e9;
    double seconds = fmin(ceil(fmax(5, fmax(20 / load->rate, 10 * task_seconds))), 86400);
    double burst = fmax(floor(fmin((double)sizes->queue / 2, load->rate)), 1);
    printf("# To try it, where there are as many cores:\n"
           "# tools/bench overload --only reject --compute %s --wait %s --deadline %s"
           " --threads %d --max %d --queue %" PRId64
           " --rate %.10g --peak-rate %.10g --burst %.0f --payload 64 --duration %.0fs\n",
           show(load->compute).text, show(load->wait).text, show(load->delay).text, sizes->core,
           sizes->max, sizes->queue, load->rate, load->rate, burst, seconds);
}

static int answer(const struct load *load)
{
    int status = check_complete(load);
    if (!status)
        status = check_servable(load);
    if (status)
        return status;
    struct sizes sizes = suggest_sizes(load);
    print_reasons(load, &sizes);
    print_warnings(load, &sizes);
    print_settings(&sizes);
    print_trial(load, &sizes);
    return EXIT_SUCCESS;
}

static int usable_cores(void)
{
    struct rondo__cpus cpus;
    rondo__cpus_of_this_thread(&cpus);
    return rondo__cpus_usable(&cpus, "");
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {
        {"rate", required_argument, NULL, 'r'},
        {"compute", required_argument, NULL, 'c'},
        {"wait", required_argument, NULL, 'w'},
        {"delay", required_argument, NULL, 'd'},
        {"cores", required_argument, NULL, 'n'},
        {"help", no_argument, NULL, HELP},
        {0},
    };
    struct load load = {
        .rate = NOT_GIVEN, .compute = NOT_GIVEN, .delay = NOT_GIVEN, .cores = usable_cores()};
    for (int kind; (kind = next_argument(argc, argv, options)) != NO_MORE_ARGUMENTS;) {
        if (kind == HELP) {
            fputs(help, stdout);
            return EXIT_SUCCESS;
        }
        int status = add_argument(&load, kind, optarg);
        if (status)
            return status;
    }
    return answer(&load);
}

const struct command size_command = {"size", "Suggest a pool's sizes for a load", run};
