/* Turns a bare queue into a pool whose threads never sleep, so that the pools' measuring loops
 * serve for queues too. */
#include "common/cpu.h"
#include "common/must.h"
#include "pool/adapter.h"
#include "queue/bare_queue.h"

#include <pthread.h>
#include <sched.h>

enum {
    DEFAULT_CAPACITY = 1024,
    PAUSES_PER_TRY = 32,
    TRIES_PER_YIELD = 8
};

static task_fn task;

/* The pauses keep a thread off the lines that the other side is writing, and the yield lets that
 * side run when there are more threads than CPUs. */
static void wait_before_retry(unsigned tries)
{
    for (int i = 0; i < PAUSES_PER_TRY; i++)
        cpu_relax();
    if (tries % TRIES_PER_YIELD == 0)
        sched_yield();
}

static void *run_consumer(void *item)
{
    for (;;) {
        for (unsigned tries = 1; !(item = queue_try_pop()); tries++)
            wait_before_retry(tries);
        task(item);
    }
    return NULL;
}

bool pool_start(const struct pool_setup *setup)
{
    int64_t capacity = setup->capacity ? setup->capacity : DEFAULT_CAPACITY;
    if (!variant_is(setup, "default") || !queue_create(capacity))
        return false;
    task = setup->task;
    for (int i = 0; i < setup->workers; i++) {
        pthread_t consumer;
        must(pthread_create(&consumer, NULL, run_consumer, NULL), "starting a consumer");
    }
    return true;
}

void pool_submit(void *arg)
{
    for (unsigned tries = 1; !queue_try_push(arg); tries++)
        wait_before_retry(tries);
}
