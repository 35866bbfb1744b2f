#include "cluster/durable/trial.h"

#include "common/clock.h"
#include "common/must.h"
#include "common/must_rondo.h"

#include <pthread.h>
#include <rondo/cluster.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#define KIND "bench"
#define BATCH 10000
#define IDLE_GAP (2 * MILLISECOND)

struct run {
    const struct trial *trial;
    rondo_runtime *rt;
    rondo_store *store;
    int64_t start;
    double cpu_at_start;
    atomic_int threads;
    _Atomic int64_t done;
    _Atomic int64_t started_at;
    sem_t ended;
};

/* Its first line has user, nice, system, idle, iowait, irq and softirq time, in ticks. */
static double machine_cpu(void)
{
    char line[256];
    FILE *file = fopen("/proc/stat", "re");
    if (!file || !fgets(line, sizeof line, file))
        err(EXIT_FAILURE, "/proc/stat");
    fclose(file);
    char *rest = line + strlen("cpu");
    double ticks = 0;
    for (int field = 0; field < 7; field++)
        ticks += strtod(rest, &rest) * (field != 3 && field != 4);
    return ticks * SECOND / (double)sysconf(_SC_CLK_TCK);
}

static void start_clock(struct run *run)
{
    run->cpu_at_start = machine_cpu();
    run->start = clock_now();
}

static bool has_time(const struct run *run)
{
    return clock_now() - run->start < run->trial->duration;
}

static struct outcome stop_clock(const struct run *run)
{
    double done = (double)run->done;
    return (struct outcome){done * SECOND / (double)(clock_now() - run->start),
                            (machine_cpu() - run->cpu_at_start) / done};
}

static void open_node(struct run *run, const struct trial *trial)
{
    *run = (struct run){.trial = trial};
    sem_init(&run->ended, 0, 0);
    must_rondo(rondo_open(&run->rt, NULL));
    must_rondo(rondo_store_open(run->rt, &run->store, trial->url));
    must_rondo(rondo_pool_create(run->rt, NULL,
                                 &(rondo_pool_options){.name = KIND, .core_size = trial->threads}));
    trial->plain->reset(trial->connections[0], 0);
}

static void serve(struct run *run, int (*fn)(const void *payload, size_t size, void *arg))
{
    must_rondo(rondo_durable_serve(
        run->store, &(rondo_durable_options){.kind = KIND, .fn = fn, .arg = run, .pool = KIND}));
}

static void fill(rondo_store *store, int64_t count)
{
    rondo_durable_task *tasks = must_calloc(BATCH, sizeof *tasks);
    for (size_t i = 0; i < BATCH; i++)
        tasks[i] = (rondo_durable_task){.kind = KIND, .payload = PAYLOAD, .size = strlen(PAYLOAD)};
    for (; count > 0; count -= BATCH)
        must_rondo(rondo_durable_put_batch(store, tasks, (size_t)MIN(count, BATCH), NULL));
    free(tasks);
}

/* Whether that was the last. */
static bool do_task(struct run *run)
{
    if (run->trial->work)
        sleep_until(clock_now() + run->trial->work);
    return ++run->done == run->trial->backlog;
}

static int run_task(const void *payload, size_t size, void *arg)
{
    (void)payload, (void)size;
    struct run *run = arg;
    return do_task(run) || !has_time(run) ? sem_post(&run->ended) : 0;
}

/* The time includes the close, which commits the last results. */
struct outcome drain_by_rondo(const struct trial *trial)
{
    struct run run;
    open_node(&run, trial);
    fill(run.store, trial->backlog);
    start_clock(&run);
    serve(&run, run_task);
    sem_wait(&run.ended);
    rondo_close(run.rt);
    return stop_clock(&run);
}

static struct outcome on_threads(struct run *run, void *(*loop)(void *run))
{
    pthread_t threads[MOST_THREADS];
    int count = run->trial->threads;
    start_clock(run);
    for (int i = 0; i < count; i++)
        must(pthread_create(&threads[i], NULL, loop, run), "pthread_create");
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    return stop_clock(run);
}

static void *keep_claiming(void *arg)
{
    struct run *run = arg;
    void *connection = run->trial->connections[run->threads++];
    while (run->trial->plain->next(connection, !run->done || has_time(run)))
        do_task(run);
    return NULL;
}

struct outcome drain_plainly(const struct trial *trial)
{
    trial->plain->reset(trial->connections[0], trial->backlog);
    return on_threads(&(struct run){.trial = trial}, keep_claiming);
}

static void *keep_putting(void *arg)
{
    struct run *run = arg;
    void *connection = run->trial->connections[run->threads++];
    for (; !run->done || has_time(run); run->done++) {
        if (run->store)
            must_rondo(rondo_durable_put(run->store, KIND, PAYLOAD, strlen(PAYLOAD)));
        else
            run->trial->plain->put(connection);
    }
    return NULL;
}

struct outcome put_by_rondo(const struct trial *trial)
{
    struct run run;
    open_node(&run, trial);
    struct outcome outcome = on_threads(&run, keep_putting);
    rondo_close(run.rt);
    return outcome;
}

struct outcome put_plainly(const struct trial *trial)
{
    trial->plain->reset(trial->connections[0], 0);
    return on_threads(&(struct run){.trial = trial}, keep_putting);
}

static int note_start(const void *payload, size_t size, void *arg)
{
    (void)payload, (void)size;
    struct run *run = arg;
    run->started_at = clock_now();
    return sem_post(&run->ended);
}

static double time_start(rondo_store *store, struct run *consumer)
{
    sleep_until(clock_now() + IDLE_GAP);
    int64_t start = clock_now();
    must_rondo(rondo_durable_put(store, KIND, PAYLOAD, strlen(PAYLOAD)));
    sem_wait(&consumer->ended);
    return (double)(consumer->started_at - start);
}

size_t time_starts(const struct trial *trial, bool on_another_node, double *times, size_t most)
{
    struct run consumer;
    struct run other;
    open_node(&consumer, trial);
    open_node(&other, trial);
    serve(&consumer, note_start);
    rondo_store *store = on_another_node ? other.store : consumer.store;
    time_start(store, &consumer); /* makes the connections */
    start_clock(&consumer);
    size_t count = 0;
    while (count == 0 || (count < most && has_time(&consumer)))
        times[count++] = time_start(store, &consumer);
    rondo_close(other.rt);
    rondo_close(consumer.rt);
    return count;
}
