/* What scrapes cost a flooded pool. Its speed drifts by far more than that, so periods with a
 * scrape and without one are shuffled together, and compared within each round. */
#include "common/clock.h"
#include "common/cpu.h"
#include "common/must.h"
#include "common/must_rondo.h"
#include "common/table.h"
#include "ops/measure.h"

#include <inttypes.h>
#include <math.h>
#include <pthread.h>
#include <stdalign.h>
#include <stdatomic.h>

/* The kinds of period are the routes, and two without a scrape. One of those only keeps a CPU busy
 * for as long as a scrape does, which tells the cost of any interruption from that of reading the
 * pool's counters. */
enum {
    BUSY_LOOP = ROUTES,
    BASELINE,
    KINDS,
};

struct flood {
    alignas(CACHE_LINE) _Atomic uint64_t submitted;
    atomic_bool stopped;
    rondo_pool *pool;
    int64_t task_time;
    int64_t period;
    int64_t scrape_time; /* of the last one in process */
};

struct round {
    double rates[KINDS];
    double scrape_times[KINDS];
};

static int compute(void *time)
{
    spin_until(clock_now() + (intptr_t)time);
    return 0;
}

/* The queue is bounded, so tasks are run as fast as they are submitted. */
static void *submit_until_stopped(void *arg)
{
    struct flood *flood = arg;
    rondo_fn fn = flood->task_time ? compute : do_nothing;
    void *time = (void *)flood->task_time; // NOLINT(performance-no-int-to-ptr)
    for (uint64_t count = 1; !atomic_load_explicit(&flood->stopped, memory_order_relaxed);
         count++) {
        must_rondo(rondo_submit(flood->pool, fn, time));
        atomic_store_explicit(&flood->submitted, count, memory_order_relaxed);
    }
    return NULL;
}

static void run_period(struct service *service, struct flood *flood, unsigned kind,
                       struct round *round)
{
    uint64_t before = flood->submitted;
    int64_t began = clock_now();
    if (kind < ROUTES)
        service_scrape(service, kind);
    else if (kind == BUSY_LOOP)
        spin_until(began + flood->scrape_time);
    int64_t taken = clock_now() - began;
    if (kind == IN_PROCESS)
        flood->scrape_time = taken;
    round->scrape_times[kind] = (double)taken;
    sleep_until(began + flood->period);
    double tasks = (double)(flood->submitted - before);
    round->rates[kind] = tasks * SECOND / (double)(clock_now() - began);
}

static struct round run_round(struct service *service, struct flood *flood)
{
    static unsigned short seed[3];
    unsigned order[KINDS] = {0};
    for (unsigned i = 1; i < KINDS; i++) {
        unsigned other = (unsigned)nrand48(seed) % (i + 1);
        order[i] = order[other];
        order[other] = i;
    }
    struct round round;
    for (unsigned i = 0; i < KINDS; i++)
        run_period(service, flood, order[i], &round);
    return round;
}

static void run_rounds(struct service *service, struct round *rounds, const struct trial *trial)
{
    struct flood flood = {.task_time = trial->task_time, .period = trial->period};
    rondo_pool_options options = {.name = "flooded", .core_size = (int)trial->workers};
    must_rondo(rondo_pool_create(service->rt, &flood.pool, &options));
    pthread_t submitter;
    must(pthread_create(&submitter, NULL, submit_until_stopped, &flood), "starting the flood");
    run_round(service, &flood); /* a warm-up */
    for (size_t i = 0; i < (size_t)trial->rounds; i++)
        rounds[i] = run_round(service, &flood);
    flood.stopped = true;
    must(pthread_join(submitter, NULL), "ending the flood");
}

static struct round mean_of(const struct round *rounds, size_t count)
{
    struct round mean = {0};
    for (size_t i = 0; i < count; i++) {
        for (unsigned kind = 0; kind < KINDS; kind++) {
            mean.rates[kind] += rounds[i].rates[kind] / (double)count;
            mean.scrape_times[kind] += rounds[i].scrape_times[kind] / (double)count;
        }
    }
    return mean;
}

/* With two standard errors of the rounds' differences, which make an interval of about 95%. */
static struct label loss_label(const struct round *rounds, size_t count, unsigned kind)
{
    struct round mean = mean_of(rounds, count);
    double loss = mean.rates[BASELINE] - mean.rates[kind];
    double squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += pow(rounds[i].rates[BASELINE] - rounds[i].rates[kind] - loss, 2);
    double error = sqrt(squares / (double)(count - 1) / (double)count);
    double percent = 100 / mean.rates[BASELINE];
    return label_of("%.1f%% +- %.1f", loss * percent, 2 * error * percent);
}

static void print_losses(const struct round *rounds, size_t count)
{
    static const char *const headings[] = {"Scrapes", "Million tasks/s", "Loss", "Mean time"};
    struct table table = {.columns = sizeof headings / sizeof *headings};
    for (size_t i = 0; i < table.columns; i++)
        table_add(&table, label_of("%s", headings[i]));
    struct round mean = mean_of(rounds, count);
    for (unsigned kind = 0; kind < KINDS; kind++) {
        const char *without = kind == BUSY_LOOP ? "None, but a busy loop" : "None";
        table_add(&table, label_of("%s", kind < ROUTES ? route_names[kind] : without));
        table_add(&table, number_label(mean.rates[kind] / 1e6));
        table_add(&table, kind == BASELINE ? label_of("-") : loss_label(rounds, count, kind));
        table_add(&table,
                  kind != BASELINE ? duration_label(mean.scrape_times[kind]) : label_of("-"));
    }
    table_finish(&table, stdout);
}

void measure_cost(const struct trial *trial)
{
    size_t count = (size_t)trial->rounds;
    printf("A pool of %" PRId64 " flooded with tasks of %s, beside %" PRId64 " pools and %" PRId64
           " jobs, scraped every %s; %zu rounds.\n\n",
           trial->workers, duration_label((double)trial->task_time).text, trial->size.pools,
           trial->size.jobs, duration_label((double)trial->period).text, count);
    struct round *rounds = must_calloc(count, sizeof *rounds);
    struct service service = service_open(trial->size);
    run_rounds(&service, rounds, trial);
    service_close(&service);
    print_losses(rounds, count);
    free(rounds);
}
