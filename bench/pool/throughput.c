/* Empty tasks a second: submitters go flat out for a time, and the clock stops when the last task
 * has run. */
#include "common/clock.h"
#include "common/cpu.h"
#include "common/must.h"
#include "pool/measure.h"
#include "pool/tally.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

/* The same threads submit in the warm-up and in the measured round, since peers keep state for
 * each thread. */
enum {
    WARM_UP,
    MEASURED,
    ROUNDS
};

static struct {
    _Alignas(CACHE_LINE) atomic_bool stop;
    _Alignas(CACHE_LINE) pthread_barrier_t barrier;
} control;

struct submitter {
    _Alignas(CACHE_LINE) pthread_t thread;
    uint64_t next_number;
    struct tally sent;
};

static void submit_until_stopped(struct submitter *self)
{
    struct tally sent = {0};
    uint64_t number = self->next_number;
    while (!atomic_load_explicit(&control.stop, memory_order_relaxed)) {
        submit_number(number);
        tally_add(&sent, 1, number++);
    }
    self->next_number = number;
    self->sent = sent;
}

static void *run_submitter(void *self)
{
    for (int round = 0; round < ROUNDS; round++) {
        pthread_barrier_wait(&control.barrier);
        submit_until_stopped(self);
        pthread_barrier_wait(&control.barrier);
    }
    /* Exiting now would take CPU time from the workers, which are still being timed. */
    pthread_barrier_wait(&control.barrier);
    return NULL;
}

static struct submitter *start_submitters(size_t count)
{
    must(pthread_barrier_init(&control.barrier, NULL, (unsigned)count + 1), "making a barrier");
    struct submitter *submitters = must_calloc(count, sizeof *submitters);
    for (size_t i = 0; i < count; i++) {
        submitters[i].next_number = (i << 40) + 1;
        must(pthread_create(&submitters[i].thread, NULL, run_submitter, &submitters[i]),
             "starting a submitter");
    }
    return submitters;
}

static void join_submitters(struct submitter *submitters, size_t count)
{
    pthread_barrier_wait(&control.barrier);
    for (size_t i = 0; i < count; i++)
        must(pthread_join(submitters[i].thread, NULL), "joining a submitter");
    free(submitters);
}

/* Returns how many tasks ran. */
static uint64_t run_round(const struct submitter *submitters, size_t count, int64_t duration)
{
    int64_t end = clock_now() + duration;
    control.stop = false;
    pthread_barrier_wait(&control.barrier);
    sleep_until(end);
    control.stop = true;
    pthread_barrier_wait(&control.barrier);

    struct tally sent = {0};
    for (size_t i = 0; i < count; i++)
        tally_add(&sent, submitters[i].sent.tasks, submitters[i].sent.sum);
    tally_await(sent);
    return sent.tasks;
}

void measure_throughput(const struct settings *settings)
{
    size_t count = (size_t)settings->submitters;
    start_contender(settings, tally_task);
    struct submitter *submitters = start_submitters(count);
    run_round(submitters, count, settings->duration / 2);

    uint64_t by_callers = caller_ran();
    int64_t start = clock_now();
    uint64_t tasks = run_round(submitters, count, settings->duration);
    int64_t elapsed = clock_now() - start;
    by_callers = caller_ran() - by_callers;
    join_submitters(submitters, count);

    printf("{\"million_per_s\": %g", (double)tasks * MICROSECOND / (double)elapsed);
    print_callers_share(by_callers, tasks);
}
