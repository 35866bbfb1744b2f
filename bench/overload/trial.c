#include "overload/trial.h"

#include "common/clock.h"
#include "common/heap.h"
#include "common/must.h"

#include <err.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/prctl.h>

static const int64_t sample_interval = 5 * MILLISECOND;

/* After the cut-off requests end without working, so this is ample. */
static const int64_t time_to_abandon = 30 * SECOND;

struct trial {
    const struct executor *executor;
    struct service service;
    unsigned short seed[3];
    atomic_bool over;
};

static void *sample_until_over(void *arg)
{
    struct trial *trial = arg;
    struct record *record = trial->service.record;
    int64_t interval = MIN(sample_interval, record->scenario->duration / SLOTS / 2);
    while (!trial->over) {
        int64_t time = service_time(&trial->service);
        struct gauges gauges = trial->executor->read_gauges();
        record_sample(record, DEPTH, time, gauges.depth);
        record_sample(record, THREADS, time, gauges.threads);
        record_sample(record, HEAP, time, (int64_t)heap_allocated());
        sleep_until(clock_now() + interval);
    }
    return NULL;
}

static void send_one(struct trial *trial, int64_t intended)
{
    struct service *service = &trial->service;
    struct record *record = service->record;
    if (service_time(service) < intended)
        sleep_until(service->start + intended);

    int64_t number = record->sent++;
    int64_t time = service_time(service);
    record_sample(record, LAG, intended, time - intended);
    if (time >= scenario_cut_off(service->scenario)) {
        record->hit_cut_off = true;
        record_dropped(record, intended);
        return;
    }

    struct request *request = request_create(service, number, intended);
    if (!request)
        record_rejected(record, intended);
    else if (!trial->executor->submit(request))
        request_reject(request);
}

/* Poisson arrivals, as from many independent clients. */
static double next_gap(struct trial *trial, const struct phase *phase)
{
    return -log1p(-erand48(trial->seed)) * SECOND / phase->rate;
}

/* The loop is open: the times come from the seed alone. A sender that is held up falls behind them,
 * skips nothing, and its lag counts towards the delay of each task. */
static void send_phase(struct trial *trial, const struct phase *phase)
{
    double intended = (double)phase->begin + next_gap(trial, phase);
    while (intended < (double)phase->end) {
        send_one(trial, (int64_t)intended);
        intended += next_gap(trial, phase);
    }
}

static void await_last_request(const struct service *service)
{
    sleep_until(service->start + service->scenario->duration);
    while (service->requests > 0) {
        if (service_time(service) > scenario_cut_off(service->scenario) + time_to_abandon)
            errx(EXIT_FAILURE, "%" PRId64 " accepted tasks never ended",
                 (int64_t)service->requests);
        sleep_until(clock_now() + sample_interval);
    }
}

void trial_run(const struct contender *contender, struct record *record)
{
    /* Sleeps would otherwise overshoot by 50 us, and lower the capacity. Threads inherit this. */
    prctl(PR_SET_TIMERSLACK, 1UL);

    struct trial trial = {.executor = contender->executor, .seed = {0x330e, 0xabcd, 0x1234}};
    service_init(&trial.service, record);
    trial.executor->open(contender, &trial.service);
    trial.service.start = clock_now();

    pthread_t sampler;
    must(pthread_create(&sampler, NULL, sample_until_over, &trial), "starting the sampler");
    for (enum phase_id id = 0; id < PHASES; id++)
        send_phase(&trial, &record->scenario->phases[id]);
    await_last_request(&trial.service);
    trial.over = true;
    must(pthread_join(sampler, NULL), "joining the sampler");

    trial.executor->close();
    service_destroy(&trial.service);
}
