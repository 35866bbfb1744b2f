/* librondo-cluster: locks that replicas share, and durable tasks. Link with pkg-config
 * rondo-cluster.
 *
 * A call that reaches the store has a time limit, and may give
 *   -ECONNREFUSED  the store could not be reached
 *   -ETIMEDOUT     it did not answer in time
 *   -EACCES        it refused the password, the user or the database
 *   -EPROTO        its tables are of a later format, and have been left untouched
 *   -ENOSPC        its disk is full
 *   -EIO           anything else; rondo_error() has the store's own words */
#ifndef RONDO_CLUSTER_H
#define RONDO_CLUSTER_H

#include <rondo/durable.h>
#include <rondo/rondo.h>

#ifdef __cplusplus
extern "C" {
#endif

/* It belongs to its runtime, and lasts until rondo_close(). */
typedef struct rondo_store rondo_store;

typedef struct rondo_store_options {
    const char *url; /* sqlite:PATH, postgresql://..., redis://... or rediss://... */
    int64_t timeout; /* of each call; default 5 s */
    int connections; /* the most that callers share, on a server; default 8 */
} rondo_store_options;

RONDO_API int rondo_store_open_with_sized(rondo_runtime *rt, rondo_store **store,
                                          const rondo_store_options *options, size_t options_size);

/* Connects, and creates the tables that are missing. A server that is down is only logged, so that
 * a service can start without it. -EINVAL for a bad URL. */
RONDO_API int rondo_store_open(rondo_runtime *rt, rondo_store **store, const char *url);

static inline int rondo_store_open_with(rondo_runtime *rt, rondo_store **store,
                                        const rondo_store_options *options)
{
    return rondo_store_open_with_sized(rt, store, options, sizeof *options);
}

/* Checks the form of a URL, and connects to nothing. */
RONDO_API int rondo_store_check_url(const char *url);

/* The first that the runtime opened, such as that of its settings file; or NULL. */
RONDO_API rondo_store *rondo_store_find(rondo_runtime *rt);

/* The first of them that can hold durable tasks; or NULL. */
RONDO_API rondo_store *rondo_store_find_durable(rondo_runtime *rt);

/* For a job's .lock. That of a NULL store makes rondo_schedule() fail. */
RONDO_API rondo_locker *rondo_store_locker(rondo_store *store);

/* The lock that jobs take, for other work. */
typedef struct rondo_lock rondo_lock;

typedef struct rondo_lock_options {
    const char *name;     /* at most 64 characters */
    int64_t at_most_for;  /* the lease, which is renewed until the release; default 30 s */
    int64_t at_least_for; /* from now, it stays taken for this long, released or not */
} rondo_lock_options;

RONDO_API int rondo_lock_acquire_sized(rondo_store *store, rondo_lock **lock,
                                       const rondo_lock_options *options, size_t options_size);

/* -EBUSY, without waiting, if anyone holds it. */
static inline int rondo_lock_acquire(rondo_store *store, rondo_lock **lock,
                                     const rondo_lock_options *options)
{
    return rondo_lock_acquire_sized(store, lock, options, sizeof *options);
}

/* More than that of any earlier holder. */
RONDO_API uint64_t rondo_lock_fence(const rondo_lock *lock);

/* How long it is sure to be held without another renewal. Once it is lost, always 0. */
RONDO_API int64_t rondo_lock_time_left(const rondo_lock *lock);

/* Frees the handle in any case. -ESTALE if the lock had been lost. After another error, the release
 * is tried again until the lease is over. rondo_close() releases those that are left. NULL is
 * allowed. */
RONDO_API int rondo_lock_release(rondo_lock *lock);

#ifdef __cplusplus
}
#endif

#endif
