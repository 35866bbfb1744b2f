/* Heap bytes for each task in a full queue, with the making of the pool included. */
#include "common/clock.h"
#include "common/heap.h"
#include "pool/measure.h"
#include "pool/tally.h"

#include <err.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

static pthread_t submitter;
static atomic_bool gate_is_open;
static _Atomic int64_t held_workers;

static int wait_at_gate(void *arg)
{
    if (pthread_equal(pthread_self(), submitter))
        errx(EXIT_FAILURE, "the queue holds less than its capacity");
    held_workers++;
    while (!gate_is_open)
        sleep_until(clock_now() + MILLISECOND);
    return tally_task(arg);
}

static void submit_tasks(struct tally *sent, int64_t count)
{
    for (int64_t i = 0; i < count; i++) {
        uint64_t number = sent->tasks + 1;
        submit_number(number);
        tally_add(sent, 1, number);
    }
}

static void hold_every_worker(struct tally *sent, int64_t workers)
{
    for (int64_t held = 1; held <= workers; held++) {
        submit_tasks(sent, 1);
        while (held_workers < held)
            sleep_until(clock_now() + MILLISECOND);
    }
}

void measure_memory(const struct settings *settings)
{
    if (settings->capacity == 0)
        errx(EXIT_FAILURE, "measuring memory needs a --capacity to fill");
    submitter = pthread_self();
    struct tally sent = {0};

    size_t before = heap_allocated();
    start_contender(settings, wait_at_gate);
    hold_every_worker(&sent, settings->workers);
    submit_tasks(&sent, settings->capacity);
    size_t bytes = heap_allocated() - before;

    gate_is_open = true;
    tally_await(sent);
    printf("{\"bytes_per_task\": %g}\n", (double)bytes / (double)settings->capacity);
}
