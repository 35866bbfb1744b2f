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
    const struct rondo__row *suspect;
    bool has_due[RONDO__GIVEN_UP];
    int64_t cursor;
    int64_t largest_take;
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

/* Does what is due, and brings `wake_time` forward to when more will be. */
int rondo__service_step(struct rondo__service *service, bool only_settles, int64_t *wake_time);

/* Takes a row that is held. In any case it comes back among the service's `ended`. */
void rondo__attempt_start(struct rondo__row *row);

#endif
