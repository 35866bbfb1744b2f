/* A runtime's housekeeping thread: it starts and joins workers, looks for alerts, and drives the
 * shutdown.
 *
 * Workers start here because a thread inherits its creator's priority, and without privilege
 * cannot raise it again: one started by a submitter at nice 19 would stay there. */
#ifndef RONDO_BASE_KEEPER_H
#define RONDO_BASE_KEEPER_H

#include <pthread.h>
#include <rondo/base.h>
#include <stdatomic.h>

/* Work for the keeper. Only `run` needs setting. */
struct rondo__errand {
    /* Returns when to run again: a rondo_now() time, or RONDO_FOREVER. */
    int64_t (*run)(struct rondo__errand *errand);
    struct rondo__errand *next;
    int64_t due;
    bool listed;
};

struct rondo__keeper {
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct rondo__errand *errands;
    struct rondo__call *calls;
    bool stopping;
    void (*last_act)(void *arg);
    void *last_arg;
};

int rondo__keeper_start(struct rondo__keeper *keeper);
bool rondo__keeper_is_self(const struct rondo__keeper *keeper);

/* Has the errand run soon: once, however often it is posted before that. */
void rondo__keeper_post(struct rondo__keeper *keeper, struct rondo__errand *errand);
void rondo__keeper_post_at(struct rondo__keeper *keeper, struct rondo__errand *errand, int64_t due);

/* Runs fn(arg) on the keeper, and returns its result and its rondo_error(). The caller must hold
 * no lock that an errand takes. */
int rondo__keeper_call(struct rondo__keeper *keeper, rondo_fn fn, void *arg);

/* Ends the thread, dropping errands that have not run, and then calls last_act(arg), which may
 * free the keeper. From an errand, that happens on the keeper once the errand has returned. */
void rondo__keeper_stop(struct rondo__keeper *keeper, void (*last_act)(void *arg), void *arg);

#endif
