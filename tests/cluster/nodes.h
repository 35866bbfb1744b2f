/* Replicas in one process: each is a runtime with its own connections to the test's store, and a
 * diary. The fixture records what all of them report. Also the store's side of a lock. */
#ifndef TESTS_CLUSTER_NODES_H
#define TESTS_CLUSTER_NODES_H

#include "cluster/stores.h"
#include "support/diary.h"

#define JOB "report"
#define EACH_MINUTE "0 * * * * *"

/* new_node(.gate = gate), with a diary's fields. node_at() has a test clock that shows `time`. */
#define new_node(...) new_node_with((rondo_options){0}, &(struct diary){__VA_ARGS__})
#define node_at(time, ...) node_at_with(time, &(struct diary){__VA_ARGS__})
struct diary *new_node_with(rondo_options options, const struct diary *model);
struct diary *node_at_with(int64_t time, const struct diary *model);

/* The end of the test does this too. */
void close_node(struct diary *node);

/* Gives it the locked job, by default named JOB. On a test clock, it has then read the record. */
#define share(node, ...) share_with(node, (rondo_job_options){__VA_ARGS__})
struct diary *share_with(struct diary *node, rondo_job_options options);

#define advance_node(node, duration) assert_ok(rondo_test_clock_advance((node)->rt, duration))

#define acquire(store, lock, ...)                                                                  \
    rondo_lock_acquire(store, lock, &(rondo_lock_options){__VA_ARGS__})

/* Takes a lock that must be free. rondo_close() releases it, if the test does not. */
#define hold(store, ...) hold_with(store, (rondo_lock_options){__VA_ARGS__})
rondo_lock *hold_with(rondo_store *store, rondo_lock_options options);

/* Acquires and releases. */
int try_lock(rondo_store *store, const char *name);

/* When the store will let the lock go, in milliseconds since 1970. */
int64_t expiry_of(const char *name);

/* Leaves the store as if the lease had just run out. */
void expire(const char *name);

int64_t real_time(void);

#endif
