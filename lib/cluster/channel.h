/* Connections to a store, made when they are needed and again after a failure. */
#ifndef RONDO_CLUSTER_CHANNEL_H
#define RONDO_CLUSTER_CHANNEL_H

#include "driver.h"

#include <pthread.h>
#include <rondo/io.h>
#include <stdatomic.h>

#define RONDO__MOST_CONNECTIONS 64

struct rondo__address {
    const struct rondo__driver *driver;
    char *url;
    int64_t timeout;
};

struct rondo__call {
    enum rondo__operation operation;
    void *request;   /* NULL only to connect */
    int64_t timeout; /* if less than the store's; or 0 */
    bool only_reads;
    /* It can try again later, and so does not keep a worker waiting behind calls that hang. */
    bool is_impatient;
};

struct rondo__channel {
    const struct rondo__address *address;
    rondo_semaphore *turns; /* one for each connection that is not in use, made or not */
    _Atomic int64_t last_answer;

    pthread_mutex_t lock;
    int idle_count;
    void *idle[RONDO__MOST_CONNECTIONS];
    struct rondo__rider *riders; /* waiting for the next shared transaction, newest first */
};

int rondo__channel_init(struct rondo__channel *channel, const struct rondo__address *address,
                        int connections);
void rondo__channel_destroy(struct rondo__channel *channel);

/* The text of an error starts with the kind of store. */
int rondo__channel_call(struct rondo__channel *channel, const struct rondo__call *call);

#endif
