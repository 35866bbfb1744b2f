/* The time for each task, in rounds of a fixed number: tasks that compute, and tasks that submit
 * tasks. A flood of those would fill an unbounded queue with hours of work. */
#include "common/clock.h"
#include "common/cpu.h"
#include "common/must.h"
#include "pool/measure.h"
#include "pool/tally.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    NESTED_TASKS = 65535,
    TRIAL_STEPS = 20000,
    TRIALS = 50,
};

/* The tasks of a round have the numbers from 1 to `tasks`. */
static struct {
    _Alignas(CACHE_LINE) uint64_t tasks;
    uint64_t steps;
    void **pools;
    size_t pool_count;
} shape;

/* Watching the clock instead would count the time in which a thread is preempted as work. */
__attribute__((noinline)) static void compute(uint64_t steps)
{
    for (uint64_t value = steps; steps > 0; steps--) {
        value *= value;
        __asm__ volatile("" : "+r"(value));
    }
}

static uint64_t steps_in(int64_t duration)
{
    double fastest = INFINITY;
    for (int i = 0; i < TRIALS; i++) {
        int64_t start = clock_now();
        compute(TRIAL_STEPS);
        fastest = fmin(fastest, (double)(clock_now() - start));
    }
    return (uint64_t)((double)duration * TRIAL_STEPS / fastest);
}

static int work(void *number)
{
    compute(shape.steps);
    return tally_task(number);
}

static int branch(void *number)
{
    uint64_t left = 2 * (uintptr_t)number;
    if (left < shape.tasks) {
        submit_number(left);
        submit_number(left + 1);
    }
    return tally_task(number);
}

static int pass_on(void *number)
{
    if ((uintptr_t)number < shape.tasks)
        submit_number((uintptr_t)number + 1);
    return tally_task(number);
}

static void submit_all(void)
{
    for (uint64_t number = 1; number <= shape.tasks; number++) {
        if (shape.pool_count > 1)
            current_pool = shape.pools[number % shape.pool_count];
        submit_number(number);
    }
}

static void submit_first(void)
{
    submit_number(1);
}

/* Returns how many tasks ran. */
static uint64_t run_rounds(void (*begin)(void), int64_t duration)
{
    uint64_t tasks = 0;
    for (int64_t end = clock_now() + duration; clock_now() < end; tasks += shape.tasks) {
        begin();
        tally_await((struct tally){shape.tasks, shape.tasks * (shape.tasks + 1) / 2});
    }
    return tasks;
}

static uint64_t callers_ran(void)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < shape.pool_count; i++) {
        current_pool = shape.pools[i];
        sum += caller_ran();
    }
    return sum;
}

static void measure(const struct settings *settings, task_fn task, void (*begin)(void))
{
    shape.pool_count = (size_t)settings->pools;
    shape.pools = must_calloc(shape.pool_count, sizeof *shape.pools);
    for (size_t i = 0; i < shape.pool_count; i++) {
        start_contender(settings, task);
        shape.pools[i] = current_pool;
    }
    run_rounds(begin, settings->duration / 8);

    uint64_t by_callers = callers_ran();
    int64_t start = clock_now();
    uint64_t tasks = run_rounds(begin, settings->duration / 2);
    printf("{\"each_ns\": %g", (double)(clock_now() - start) / (double)tasks);
    print_callers_share(callers_ran() - by_callers, tasks);
}

void measure_work(const struct settings *settings)
{
    shape.steps = steps_in(settings->task);
    int64_t each_cpu = settings->duration / 4 / (settings->task + MICROSECOND) + 1;
    shape.tasks = (uint64_t)(each_cpu * cpu_count());
    measure(settings, work, submit_all);
}

void measure_tree(const struct settings *settings)
{
    shape.tasks = NESTED_TASKS;
    measure(settings, branch, submit_first);
}

void measure_chain(const struct settings *settings)
{
    shape.tasks = NESTED_TASKS;
    measure(settings, pass_on, submit_first);
}
