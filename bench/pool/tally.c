#include "pool/tally.h"

#include "common/clock.h"
#include "common/cpu.h"
#include "common/must.h"

#include <err.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>

static const int64_t poll_interval = 100 * MICROSECOND;
static const int64_t patience = 5 * SECOND;

/* Only its thread writes it. It outlives that thread. */
struct thread_tally {
    _Alignas(CACHE_LINE) _Atomic uint64_t tasks;
    _Atomic uint64_t sum;
    struct thread_tally *next;
};

static struct thread_tally *_Atomic all_threads;
static _Thread_local struct thread_tally *this_thread;
static struct tally already_awaited;

__attribute__((cold, noinline)) static struct thread_tally *enrol_this_thread(void)
{
    this_thread = must_calloc(1, sizeof *this_thread);
    while (!atomic_compare_exchange_weak(&all_threads, &this_thread->next, this_thread))
        continue;
    return this_thread;
}

int tally_task(void *arg)
{
    struct thread_tally *own = this_thread ? this_thread : enrol_this_thread();
    uint64_t sum = atomic_load_explicit(&own->sum, memory_order_relaxed);
    uint64_t tasks = atomic_load_explicit(&own->tasks, memory_order_relaxed);
    atomic_store_explicit(&own->sum, sum + (uintptr_t)arg, memory_order_relaxed);
    /* Pairs with tally_read(): whoever sees the count sees all that the task wrote. */
    atomic_store_explicit(&own->tasks, tasks + 1, memory_order_release);
    return 0;
}

struct tally tally_read(void)
{
    struct tally ran = {-already_awaited.tasks, -already_awaited.sum};
    for (struct thread_tally *thread = all_threads; thread; thread = thread->next) {
        uint64_t tasks = atomic_load_explicit(&thread->tasks, memory_order_acquire);
        tally_add(&ran, tasks, atomic_load_explicit(&thread->sum, memory_order_relaxed));
    }
    return ran;
}

void tally_await(struct tally submitted)
{
    struct tally ran = tally_read();
    int64_t last_progress = clock_now();
    while (ran.tasks < submitted.tasks && clock_now() - last_progress < patience) {
        uint64_t before = ran.tasks;
        sleep_until(clock_now() + poll_interval);
        ran = tally_read();
        if (ran.tasks > before)
            last_progress = clock_now();
    }
    if (ran.tasks != submitted.tasks)
        errx(EXIT_FAILURE, "%" PRIu64 " tasks ran, of %" PRIu64, ran.tasks, submitted.tasks);
    if (ran.sum != submitted.sum)
        errx(EXIT_FAILURE, "the tasks that ran are not those that were submitted");
    tally_add(&already_awaited, ran.tasks, ran.sum);
}
