/* Locked cron jobs that are all due in the same second, with default settings. */
#include "cluster/measure.h"
#include "common/clock.h"
#include "common/must.h"
#include "common/must_rondo.h"
#include "common/summary.h"
#include "common/table.h"

#include <rondo/cluster.h>
#include <stdatomic.h>
#include <unistd.h>

#define PERIOD (2 * SECOND)
#define EACH_PERIOD "*/2 * * * * *"

struct burst {
    _Atomic int64_t started; /* within the second */
    _Atomic int64_t last_start;
};

struct series {
    _Atomic int64_t first_due;
    size_t count;
    struct burst *bursts;
};

static int note_start(void *arg)
{
    struct series *series = arg;
    int64_t due = rondo_current_run()->due;
    int64_t lateness = clock_read(CLOCK_REALTIME) - due;
    int64_t since_first = due + PERIOD / 2 - series->first_due;
    if (since_first < 0 || (size_t)(since_first / PERIOD) >= series->count)
        return 0;
    struct burst *burst = &series->bursts[since_first / PERIOD];
    burst->started += lateness < SECOND;
    for (int64_t last = burst->last_start;
         last < lateness && !atomic_compare_exchange_weak(&burst->last_start, &last, lateness);)
        continue;
    return 0;
}

/* Each burst nearly fills the pool's queue, as it is meant to. */
static void ignore_alert(const rondo_alert *alert, void *user)
{
    (void)alert, (void)user;
}

static void schedule_all(rondo_runtime *rt, const char *url, int64_t jobs, struct series *series)
{
    rondo_store *store;
    must_rondo(rondo_store_open(rt, &store, url));
    for (int64_t i = 0; i < jobs; i++) {
        struct label name = label_of("bench-%d-%lld", getpid(), (long long)i);
        must_rondo(rondo_schedule(rt, NULL,
                                  &(rondo_job_options){.name = name.text,
                                                       .fn = note_start,
                                                       .arg = series,
                                                       .cron = EACH_PERIOD,
                                                       .zone = "UTC",
                                                       .lock = rondo_store_locker(store)}));
    }
}

static void sleep_until_wall(int64_t moment)
{
    sleep_until(clock_now() + moment - clock_read(CLOCK_REALTIME));
}

static void report(const struct series *series, int64_t jobs, int64_t cpu)
{
    double *last_starts = must_calloc(series->count, sizeof *last_starts);
    int64_t started = 0;
    for (size_t i = 0; i < series->count; i++) {
        last_starts[i] = (double)series->bursts[i].last_start;
        started += series->bursts[i].started;
    }
    struct summary last = summarize(last_starts, series->count);
    const struct label cells[] = {
        label_of("Jobs"),
        label_of("Started within their second"),
        label_of("The last start"),
        label_of("CPU a burst"),
        label_of("%lld", (long long)jobs),
        label_of("%lld of %lld", (long long)started, (long long)jobs * (long long)series->count),
        label_of("%s (%s to %s)", duration_label(last.median).text, duration_label(last.min).text,
                 duration_label(last.max).text),
        duration_label((double)cpu / (double)series->count),
    };
    struct table table = {.columns = sizeof cells / sizeof *cells / 2};
    for (size_t i = 0; i < 2 * table.columns; i++)
        table_add(&table, cells[i]);
    table_finish(&table, stdout);
    putchar('\n');
    free(last_starts);
}

/* The first burst that counts is at least a second after the jobs were scheduled. */
void measure_bursts(const char *url, int64_t jobs, size_t bursts)
{
    struct series series = {RONDO_FOREVER, bursts, must_calloc(bursts, sizeof(struct burst))};
    rondo_runtime *rt;
    must_rondo(rondo_open(&rt, &(rondo_options){.on_alert = ignore_alert}));
    schedule_all(rt, url, jobs, &series);
    series.first_due = ((clock_read(CLOCK_REALTIME) + SECOND) / PERIOD + 1) * PERIOD;
    int64_t start = series.first_due - 100 * MILLISECOND;
    sleep_until_wall(start);
    int64_t cpu = clock_read(CLOCK_PROCESS_CPUTIME_ID);
    sleep_until_wall(start + (int64_t)bursts * PERIOD);
    cpu = clock_read(CLOCK_PROCESS_CPUTIME_ID) - cpu;
    rondo_close(rt);
    report(&series, jobs, cpu);
    free(series.bursts);
}
