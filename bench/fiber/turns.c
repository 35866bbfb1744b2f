/* The time to start and finish a task, and to switch between two. */
#include "common/clock.h"
#include "fiber/measure.h"

#include <stdio.h>

#define TURNS INT64_C(10000)

static rondo_semaphore *turn_of[2];

static void do_nothing(int64_t index)
{
    (void)index;
}

static void yield_once(int64_t index)
{
    (void)index;
    must_rondo(rondo_yield());
}

static void keep_yielding(int64_t index)
{
    for (int i = 0; i < TURNS; i++)
        yield_once(index);
}

static void keep_handing_over(int64_t index)
{
    for (int i = 0; i < TURNS; i++) {
        must_rondo(rondo_semaphore_acquire(turn_of[index], RONDO_FOREVER));
        must_rondo(rondo_semaphore_release(turn_of[1 - index]));
    }
}

static double time_per_task(rondo_pool *pool, int64_t duration, int64_t count,
                            void (*task)(int64_t index))
{
    int64_t start = clock_now();
    int64_t tasks = 0;
    do {
        run_group(pool, count, task);
        tasks += count;
    } while (clock_now() - start < duration);
    return (double)(clock_now() - start) / (double)tasks;
}

static void time_steps(const struct settings *settings, int64_t count, void (*task)(int64_t index),
                       int64_t steps)
{
    time_per_task(settings->pool, settings->duration / 2, count, task);
    printf("{\"each_ns\": %g}\n",
           time_per_task(settings->pool, settings->duration, count, task) / (double)steps);
}

void measure_start(const struct settings *settings)
{
    time_steps(settings, settings->tasks, do_nothing, 1);
}

void measure_start_and_yield(const struct settings *settings)
{
    time_steps(settings, settings->tasks, yield_once, 1);
}

void measure_yield(const struct settings *settings)
{
    time_steps(settings, 2, keep_yielding, TURNS);
}

void measure_hand_over(const struct settings *settings)
{
    must_rondo(rondo_semaphore_create(&turn_of[0], 1));
    must_rondo(rondo_semaphore_create(&turn_of[1], 0));
    time_steps(settings, 2, keep_handing_over, TURNS);
}
