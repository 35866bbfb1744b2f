#include "overload/scenario.h"

#include "common/clock.h"
#include "common/cpu.h"
#include "common/units.h"
#include "overload/quantity.h"

#include <err.h>
#include <inttypes.h>
#include <math.h>
#include <rondo/rondo.h>
#include <sys/param.h>
#include <sysexits.h>
#include <unistd.h>

enum {
    /* The pool, and with it the default load, grows with the CPUs only so far: one thread has to
     * send that load, and for one contender it has to start a thread for each task. */
    THREADS_PER_CPU = 8,
    MOST_DEFAULT_THREADS = 32,

    LEAST_PAYLOAD = 64,
    MOST_QUEUED = 1 << 20,
    MOST_TASKS_A_SECOND = 5000000,
};

static const int64_t shortest_duration = 100 * MILLISECOND;
static const int64_t longest_time = SECOND * 24 * 3600;
static const int64_t longest_burst = 10 * MILLISECOND;

/* A bad setting ends the program as a bad flag does. */
#define require(condition, ...) ((condition) ? (void)0 : errx(EX_USAGE, __VA_ARGS__))

static int64_t half_of_memory(void)
{
    return sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / 2 / MEGABYTE;
}

struct scenario scenario_defaults(void)
{
    return (struct scenario){
        .compute = 20 * MICROSECOND,
        .wait = 2 * MILLISECOND,
        .payload = 4096,
        .deadline = 100 * MILLISECOND,
        .duration = 4 * SECOND,
        .thread_cap = 2000,
        .memory_limit = MIN(1000, half_of_memory()),
    };
}

static void require_range(const char *flag, int64_t value, int64_t least, int64_t most)
{
    require(value >= least && value <= most,
            "--%s must be from %" PRId64 " to %" PRId64 ", not %" PRId64, flag, least, most, value);
}

static void check_task(const struct scenario *s)
{
    int64_t cost = s->compute + s->wait;
    require(cost >= MICROSECOND, "--compute and --wait must add up to at least 1us");
    require(s->deadline > cost, "--deadline must be longer than --compute plus --wait (%s)",
            duration_label((double)cost).text);
    require(s->deadline <= longest_time, "--deadline must be at most a day");
    require_range("memory-limit", s->memory_limit, 1, half_of_memory());
    require(s->payload >= LEAST_PAYLOAD && s->payload <= s->memory_limit * MEGABYTE / 2,
            "--payload must be from %d bytes to half of --memory-limit", LEAST_PAYLOAD);
}

static double per_second(int64_t servers, int64_t time_each)
{
    return time_each ? (double)servers * SECOND / (double)time_each : INFINITY;
}

/* The narrowest of three bottlenecks: threads, connections and CPUs. */
static double capacity_of(const struct scenario *s)
{
    return fmin(per_second(s->max_threads, s->compute + s->wait),
                fmin(per_second(s->connections, s->wait), per_second(cpu_count(), s->compute)));
}

/* A queue of this length is served in half the deadline. */
static int64_t timely_queue(const struct scenario *s)
{
    return llround(fmin(fmax(s->capacity * (double)s->deadline / SECOND / 2, 1), MOST_QUEUED));
}

static void complete_service(struct scenario *s)
{
    int64_t most_threads = s->max_threads ?: RONDO_MAX_THREADS;
    s->threads =
        s->threads ?: MIN(MIN(cpu_count() * THREADS_PER_CPU, MOST_DEFAULT_THREADS), most_threads);
    s->max_threads = s->max_threads ?: s->threads;
    s->connections = s->connections ?: s->max_threads;
    require_range("threads", s->threads, 1, RONDO_MAX_THREADS);
    require_range("max", s->max_threads, s->threads, RONDO_MAX_THREADS);
    require_range("connections", s->connections, 1, RONDO_MAX_THREADS);
    require_range("thread-cap", s->thread_cap, 1, RONDO_MAX_THREADS);

    s->capacity = capacity_of(s);
    s->queue = s->queue ?: timely_queue(s);
    require_range("queue", s->queue, 1, MOST_QUEUED);
}

static void complete_load(struct scenario *s)
{
    s->rate = s->rate > 0 ? s->rate : s->capacity / 2;
    s->peak_rate = s->peak_rate > 0 ? s->peak_rate : s->capacity * 2;
    s->burst = s->burst ?: MAX(MIN(s->queue, timely_queue(s)) * 3 / 4, 1);
    s->overload = s->overload ?: s->duration / 4;
    require(s->rate < s->capacity,
            "--rate must be below the capacity of %s tasks a second: lower it, or raise --threads",
            number_label(s->capacity).text);
    require(s->peak_rate >= s->rate, "--peak-rate must be at least --rate (%s)",
            number_label(s->rate).text);
    require(s->peak_rate <= MOST_TASKS_A_SECOND,
            "one thread cannot send %.0f tasks a second: set --peak-rate to at most %d",
            s->peak_rate, MOST_TASKS_A_SECOND);
    require_range("burst", s->burst, 1, MOST_QUEUED);
    require(s->duration >= shortest_duration && s->duration <= longest_time,
            "--duration must be from 100ms to a day");
    require(s->overload >= s->duration / 20 && s->overload <= s->duration * 19 / 20,
            "--overload must be from 5%% to 95%% of --duration (%s)",
            duration_label((double)s->duration).text);
}

static void add_phase(struct scenario *s, enum phase_id id, const char *name, int64_t end,
                      double rate)
{
    int64_t begin = id == STEADY ? 0 : s->phases[id - 1].end;
    s->phases[id] = (struct phase){.name = name, .begin = begin, .end = end, .rate = rate};
}

/* Recovery gets most of the calm time. By default it is a little over twice the overload, which is
 * what an unbounded queue needs to work off its backlog. */
static void lay_out_phases(struct scenario *s)
{
    int64_t lead_in = (s->duration - s->overload) / 4;
    int64_t burst_length = MIN(longest_burst, lead_in / 10);
    add_phase(s, STEADY, "steady", lead_in / 2, s->rate);
    add_phase(s, BURST, "burst", lead_in / 2 + burst_length,
              s->rate + per_second(s->burst, burst_length));
    add_phase(s, SETTLE, "steady", lead_in, s->rate);
    add_phase(s, OVERLOAD, "overload", lead_in + s->overload, s->peak_rate);
    add_phase(s, RECOVERY, "recovery", s->duration, s->rate);
}

void scenario_complete(struct scenario *s)
{
    check_task(s);
    complete_service(s);
    complete_load(s);
    lay_out_phases(s);
}

int64_t scenario_cut_off(const struct scenario *s)
{
    return 2 * s->duration;
}

void scenario_describe(const struct scenario *s, FILE *out)
{
    fprintf(out, "A task owns %" PRId64 " bytes", s->payload);
    if (s->compute)
        fprintf(out, ", computes for %s", round_label(TIME, (double)s->compute).text);
    if (s->wait)
        fprintf(out, ", waits %s on one of %" PRId64 " connections",
                round_label(TIME, (double)s->wait).text, s->connections);
    fprintf(out, ", and is due in %s.\n", round_label(TIME, (double)s->deadline).text);

    fprintf(out, "A pool has %" PRId64, s->threads);
    if (s->max_threads > s->threads)
        fprintf(out, " to %" PRId64, s->max_threads);
    fprintf(out,
            " threads, and a bounded queue holds %" PRId64 ". Capacity is %s tasks a second.\n",
            s->queue, number_label(s->capacity).text);

    fprintf(out, "For %s the load is %s a second, with a burst of %" PRId64 ", ",
            round_label(TIME, (double)s->duration).text, number_label(s->rate).text, s->burst);
    fprintf(out, "and then %s at %s (%.3g times capacity).\n",
            round_label(TIME, (double)s->overload).text, number_label(s->peak_rate).text,
            s->peak_rate / s->capacity);
}
