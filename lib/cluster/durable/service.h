/* One kind of task, as this node serves it.
 *
 *   service.c   its options, its lease and its meters      fetch.c  what the dispatcher does for it
 *   attempt.c   one task, on its pool */
#ifndef RONDO_CLUSTER_DURABLE_SERVICE_H
#define RONDO_CLUSTER_DURABLE_SERVICE_H

#include "durable/requests.h"
#include "store.h"

struct rondo__service {
    struct rondo__lease lease; /* of all that it holds; first, so that it leads here */

    /* Fixed at creation. */
    rondo_store *store;
    rondo_pool *pool;
    rondo_durable_options options;
    int64_t owner;
    struct rondo__service *older;
    char kind[RONDO_MAX_NAME + 1];

    /* From the claim to the settling. Only the dispatcher changes them. */
    pthread_mutex_t lock;
    struct rondo__row *held;
    atomic_int held_count;

    _Atomic(struct rondo__row *) ended;
    atomic_int ended_count;
    atomic_bool was_told;

    /* The dispatcher's own. */
    struct rondo__row *unsettled;
    size_t held_bytes;
    bool has_due[RONDO__GIVEN_UP];
    int64_t cursor;
    int64_t take_time; /* the earliest */
    int64_t settled_at;
    int64_t look_time;
    int64_t count_time;
    struct rondo__pace {
        int64_t since;
        int current;
        int before;
    } pace;

    /* For the meters. */
    _Atomic int64_t backlog;
    _Atomic int64_t failed;
    _Atomic int64_t oldest_age;
    _Atomic int64_t attempts[2]; /* completed, and failed */
};

int rondo__service_create(struct rondo__service **service, rondo_store *store,
                          const rondo_durable_options *options);
void rondo__service_free(struct rondo__service *service);
int rondo__service_describe(const struct rondo__service *service, rondo_snapshot *snapshot);

/* Each does what is due, and brings `wake_time` forward to when more will be. */
int rondo__service_settle(struct rondo__service *service, bool at_once, int64_t *wake_time);
int rondo__service_fetch(struct rondo__service *service, int64_t *wake_time);

/* Takes a row that is held. In any case it comes back among the service's `ended`. False if the
 * pool turned it away. */
bool rondo__attempt_start(struct rondo__row *row);

#endif
