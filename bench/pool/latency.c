/* The time from just before a submit to the first instruction of its task, at a steady pace. */
#include "common/clock.h"
#include "common/cpu.h"
#include "common/must.h"
#include "common/summary.h"
#include "pool/measure.h"
#include "pool/tally.h"

#include <stdatomic.h>
#include <stdio.h>

static const int64_t warm_up = 10 * MILLISECOND;
static const int64_t warm_up_gap = 5 * MICROSECOND;

enum {
    TASKS_PER_SLEEPER = 16
};

/* Only tasks touch this during a round, and only after they have read the clock. */
static struct {
    _Alignas(CACHE_LINE) double *samples;
    atomic_size_t count;
    int64_t blocking;
} delays;

struct round {
    int64_t elapsed;
    int64_t pool_cpu_time;
};

static int record_delay(void *sent_at)
{
    int64_t delay = clock_now() - (intptr_t)sent_at;
    size_t index = atomic_fetch_add_explicit(&delays.count, 1, memory_order_relaxed);
    delays.samples[index] = (double)delay;
    if (delays.blocking > 0 && index % TASKS_PER_SLEEPER == 0)
        sleep_until(clock_now() + delays.blocking);
    return tally_task(sent_at);
}

static int64_t other_threads_cpu_time(void)
{
    return clock_read(CLOCK_PROCESS_CPUTIME_ID) - clock_read(CLOCK_THREAD_CPUTIME_ID);
}

/* A submitter that falls behind does not catch up: a burst would measure queueing instead. */
static struct round run_round(int64_t duration, int64_t gap, int64_t burst)
{
    /* A thread's CPU clock leaves out preemption, but takes a system call to read. */
    clockid_t submit_clock = gap >= 100 * MICROSECOND ? CLOCK_THREAD_CPUTIME_ID : CLOCK_MONOTONIC;
    struct tally sent = {0};
    delays.count = 0;

    int64_t cpu_time = -other_threads_cpu_time();
    int64_t start = clock_now();
    for (int64_t now = start; now < start + duration; now = spin_until(now + gap)) {
        int64_t before = clock_read(submit_clock);
        int64_t sent_at = clock_now();
        for (int64_t i = 0; i < burst; i++)
            submit_number((uint64_t)sent_at);
        cpu_time += clock_read(submit_clock) - before;
        tally_add(&sent, (uint64_t)burst, (uint64_t)burst * (uint64_t)sent_at);
    }
    struct round round = {.elapsed = clock_now() - start,
                          .pool_cpu_time = cpu_time + other_threads_cpu_time()};
    tally_await(sent);
    return round;
}

void measure_latency(const struct settings *settings)
{
    int64_t most_tasks =
        (settings->duration / settings->gap + 1) * settings->burst + warm_up / warm_up_gap;
    delays.samples = must_calloc((size_t)most_tasks, sizeof *delays.samples);
    start_contender(settings, record_delay);

    /* Pinning comes after a first round, in which the pools that start threads lazily do so. */
    run_round(warm_up, warm_up_gap, 1);
    delays.blocking = settings->blocking;
    if (settings->pinned)
        reserve_a_cpu();
    run_round(settings->duration / 8, settings->gap, settings->burst);
    struct round round = run_round(settings->duration, settings->gap, settings->burst);

    size_t count = delays.count;
    sort_samples(delays.samples, count);
    printf("{\"p50_ns\": %g, \"p99_ns\": %g, \"cpu_percent\": %g, \"pace_percent\": %g}\n",
           quantile(delays.samples, count, 0.5), quantile(delays.samples, count, 0.99),
           100.0 * (double)round.pool_cpu_time / (double)round.elapsed,
           100.0 * (double)count * (double)settings->gap /
               (double)(round.elapsed * settings->burst));
}
