#include "sizing.h"

#include <math.h>
#include <rondo/pool.h>

#define SECOND 1e9
#define LONGEST_QUEUE (1 << 20)

static double task_time(const struct load *load)
{
    return (double)(load->compute + load->wait);
}

double busy_threads(const struct load *load)
{
    return load->rate * task_time(load) / SECOND;
}

double busy_cores(const struct load *load)
{
    return load->rate * (double)load->compute / SECOND;
}

double useful_threads(const struct load *load)
{
    return load->compute ? ceil(load->cores * task_time(load) / (double)load->compute) : INFINITY;
}

double drain_rate(const struct load *load, int threads)
{
    double by_cores = load->compute ? load->cores * SECOND / (double)load->compute : INFINITY;
    return fmin(threads * SECOND / task_time(load), by_cores);
}

/* It drains in half of the time that a task can spare. The rest is for tasks that run long. */
static double timely_queue(const struct load *load, int threads)
{
    double spare = (double)load->delay - task_time(load);
    return fmin(floor(drain_rate(load, threads) * spare / SECOND / 2), LONGEST_QUEUE);
}

/* Erlang's C formula, by way of the recurrence for his B formula, which cannot overflow. */
static double chance_of_waiting(int threads, double use)
{
    double offered = threads * use;
    double blocked = 1;
    for (int i = 1; i <= threads; i++)
        blocked = offered * blocked / (i + offered * blocked);
    return blocked / (1 - use * (1 - blocked));
}

/* A pool grows only once its queue is full, so it is the core threads that must drain it in time.
 */
static struct sizes sizes_around(const struct load *load, int core, int most)
{
    double queue = timely_queue(load, core);
    double use = load->rate / drain_rate(load, core);
    return (struct sizes){
        .core = core,
        .max = (int)fmin(2 * core, most),
        .queue = (int64_t)fmax(queue, 1),
        .overflow = chance_of_waiting(core, use) * pow(use, queue),
    };
}

struct sizes suggest_sizes(const struct load *load)
{
    int most = (int)fmin(useful_threads(load), RONDO_MAX_THREADS);
    int least = (int)fmin(ceil(busy_threads(load) / COMFORTABLE_USE), most);
    struct sizes sizes = sizes_around(load, least, most);
    while (sizes.overflow > TOLERABLE_OVERFLOW && sizes.core < most)
        sizes = sizes_around(load, sizes.core + 1, most);
    return sizes;
}
