/* Claims that lapse unless they are renewed, and the thread that renews them.
 *
 * A lease is counted from before its request was sent, and less a tenth. So its holder knows that
 * it is over before the store does, without having to hear from anyone. */
#ifndef RONDO_CLUSTER_LEASE_H
#define RONDO_CLUSTER_LEASE_H

#include "thread.h"

#include <stdatomic.h>

struct rondo__lease;

struct rondo__lease_kind {
    /* Each makes one call. A renewal gives -ESTALE if the lease is another's by now. */
    int (*renew)(struct rondo__lease *lease);
    int (*release)(struct rondo__lease *lease, bool is_holder); /* or NULL */
    void (*end_moved)(
        struct rondo__lease *lease); /* or NULL; not called once the lease has ended */
    void (*free)(struct rondo__lease *lease);
};

struct rondo__lease {
    const struct rondo__lease_kind *kind;
    struct rondo__leases *leases;
    int64_t duration;
    _Atomic int64_t sure_until; /* once that has passed, it stays */

    /* Under the lock of the leases. */
    struct rondo__lease *earlier;
    struct rondo__lease *later;
    int64_t turn;  /* when the thread next sees to it */
    int64_t lapse; /* when the store lets go of it, at the latest */
    bool is_listed;
    bool has_ended;
    int users; /* its holder, and the thread's list */
};

struct rondo__leases {
    struct rondo__helper helper;
    pthread_mutex_t lock;
    struct rondo__lease list; /* the two ends of a circle, in order of their turns */
    int64_t wake_time;
    bool is_stopping;
};

int rondo__leases_start(struct rondo__leases *leases);

/* Releases and frees those that are left. */
void rondo__leases_stop(struct rondo__leases *leases);

/* For one that the store has granted to a request sent at `sent`. Set `kind` and `duration` first.
 */
void rondo__lease_begin(struct rondo__leases *leases, struct rondo__lease *lease, int64_t sent);

/* Stops renewing, releases it, and frees it now or later. A release that fails is left to the
 * thread. */
int rondo__lease_end(struct rondo__lease *lease);

#endif
