/* A thread of a store's own, so that no user's pool can hold its work up. */
#ifndef RONDO_CLUSTER_THREAD_H
#define RONDO_CLUSTER_THREAD_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

/* Zero is one that has not started. */
struct rondo__helper {
    bool has_started;
    pthread_t thread;
    int bell;
    const char *name;
    void (*body)(void *arg);
    void *arg;
};

int rondo__helper_start(struct rondo__helper *helper, const char *name, void (*body)(void *arg),
                        void *arg);

/* Rings, and waits for the body to return. */
void rondo__helper_join(struct rondo__helper *helper);

void rondo__helper_ring(const struct rondo__helper *helper);

/* Until the deadline, a ring since the last wait, or input on `fd` unless that is -1. */
void rondo__helper_wait(const struct rondo__helper *helper, int64_t deadline, int fd);

#endif
