/* The work that every contender does: a request owns a payload, computes, and then waits for a
 * dependency with a limited number of connections, as a database has. That limit gives all of them
 * one capacity, however many threads they start. Times count from the start of the trial. */
#ifndef OVERLOAD_SERVICE_H
#define OVERLOAD_SERVICE_H

#include "overload/record.h"

#include <pthread.h>

struct service {
    const struct scenario *scenario;
    struct record *record;
    int64_t start; /* on CLOCK_MONOTONIC */

    _Atomic int64_t requests; /* that exist now */
    int64_t most_requests;    /* that fit in the memory limit */

    pthread_mutex_t lock; /* guards the rest */
    int64_t next_connection;
    int64_t *free_at; /* for each connection */
};

/* The head of a payload. */
struct request {
    struct service *service;
    int64_t number;
    int64_t intended; /* when the schedule wanted it sent */
    bool finished;
};

/* Set .start when the load begins. */
void service_init(struct service *service, struct record *record);
void service_destroy(struct service *service);

int64_t service_time(const struct service *service);

/* NULL at the memory limit. */
struct request *request_create(struct service *service, int64_t number, int64_t intended);

/* A task's function and its cleanup, for a request. One that ends unfinished counts as dropped. */
int request_run(void *arg);
void request_end(void *arg);

/* Ends a request that no contender accepted. */
void request_reject(struct request *request);

#endif
