/* Waiting for other threads, without guessing how long they take. */
#ifndef TESTS_SUPPORT_WAIT_H
#define TESTS_SUPPORT_WAIT_H

#include <pthread.h>
#include <rondo/base.h>
#include <semaphore.h>
#include <stdatomic.h>

/* Far more than anything takes on a loaded machine: only a failing test waits this long. */
#define PATIENCE RONDO_S(20)

/* Polls until the condition holds, and fails the test if it never does. */
#define eventually(condition)                                                                      \
    for (int64_t waiting_since = rondo_now(); !(condition);)                                       \
    keep_waiting(waiting_since, #condition, __FILE__, __LINE__)

void keep_waiting(int64_t since, const char *condition, const char *file, int line);

/* Gives what must not happen a chance to. Too short a wait can hide a bug, but never fail a test.
 */
void give_it_a_moment(void);

/* Holds up the threads that come to it. */
struct gate {
    sem_t passes;
    atomic_bool open;
    atomic_int arrivals;
};

/* A closed gate. The fixture opens and frees it. */
struct gate *new_gate(void);

/* Waits at the gate: as a task, and as a hook or cleanup. */
int gate_wait(void *gate);
void gate_wait_in_hook(void *gate);

void gate_let_one_through(struct gate *gate);
void gate_open(struct gate *gate);

/* A call made on a thread of its own. */
struct background {
    pthread_t thread;
    rondo_fn fn;
    void *arg;
    int result;
    atomic_bool returned;
    bool joined;
};

struct background *in_background(rondo_fn fn, void *arg);

/* Waits for the call, and returns its result. */
int result_of(struct background *call);

#endif
