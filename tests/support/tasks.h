/* Tasks to test with, and ways to bring a pool into a known state. */
#ifndef TESTS_SUPPORT_TASKS_H
#define TESTS_SUPPORT_TASKS_H

#include "support/wait.h"

#include <rondo/rondo.h>
#include <sys/types.h>

int do_nothing(void *arg);

/* Submits do_nothing(). */
int submit_nothing(void *pool);

/* Adds one to an atomic_int. */
int count_up(void *counter);
atomic_int *new_counter(void);

/* Records what happens to one task. The times come from one counter, and are 0 for "never". */
struct probe {
    int result; /* what the task returns */
    atomic_int runs;
    atomic_int drops;
    atomic_int cleanups;
    atomic_int ran_at;
    atomic_int reported_at; /* to the error handler, or the drop callback */
    atomic_int cleaned_at;
    _Atomic pid_t thread;
};

struct probe *new_probes(int count);
int probe_run(void *probe);
void probe_clean_up(void *probe);
void probe_note_report(const rondo_task_report *report);

/* The fuller form, with the cleanup. */
rondo_task probe_task(struct probe *probe);
int submit_probe(rondo_pool *pool, struct probe *probe);

/* Submits that many new probes, all of which must be accepted. */
struct probe *submit_probes(rondo_pool *pool, int count);

/* Each ran, or was dropped, exactly once, and was cleaned up after that. */
void assert_ran(const struct probe *probes, int count);
void assert_ran_in_order(const struct probe *probes, int count);
void assert_dropped(const struct probe *probes, int count);
void assert_untouched(const struct probe *probe);

/* Keeps that many more workers busy, until the gate opens. */
struct gate *occupy(rondo_pool *pool, int workers);

/* Queues empty tasks until the pool is full, and returns how many it took. */
int fill(rondo_pool *pool);

/* A pool whose one worker is held at the gate, and whose queue is full of probes. */
struct full_pool {
    rondo_pool *pool;
    struct gate *gate;
    struct probe *queued;
};

#define new_full_pool(...) new_full_pool_with((rondo_pool_options){__VA_ARGS__})
struct full_pool new_full_pool_with(rondo_pool_options options);

/* Opens the gate, and waits until the pool is idle. */
void drain(struct full_pool full);

/* Submits a probe from another thread, and returns once that is blocked. */
struct background *block_a_submitter(rondo_pool *pool, struct probe *probe);

/* Runs fn(arg) on the pool, waits for it, and returns its result. */
int call_on(rondo_pool *pool, rondo_fn fn, void *arg);

#endif
