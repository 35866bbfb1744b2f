/* A fiber or a thread that waits in a line for a signal.
 *
 * A waiter is taken out of its line by whoever claims it first. A signaller then owes it the
 * signal, and sends that without the line's lock. A waiter that gives up too late for the claim
 * stays until the signal has come, and keeps off the line, which may have been freed. */
#ifndef RONDO_FIBER_WAITER_H
#define RONDO_FIBER_WAITER_H

#include "base/brief_lock.h"
#include "fiber/fibers.h"

struct rondo__waiter {
    struct rondo__waiter *next; /* in its line's circle, and then in an inbox */
    struct rondo__waiter *previous;
    struct rondo__fiber *fiber; /* NULL for a thread */
    const void *key;            /* NULL outside the lot */
    _Atomic uint32_t is_signalled;
    atomic_bool is_claimed;
    bool is_near; /* a fiber of its taker's thread */
};

/* Zero is an empty line. */
struct rondo__line {
    struct rondo__brief_lock lock;
    struct rondo__waiter *first;
};

/* Under the line's lock. A take gives the oldest that is not leaving, or NULL. */
void rondo__line_append(struct rondo__line *line, struct rondo__waiter *waiter);
struct rondo__waiter *rondo__line_take(struct rondo__line *line);

/* For the waiter itself. False if it has been taken. */
bool rondo__line_leave(struct rondo__line *line, struct rondo__waiter *waiter);

/* On the thread that took it. The waiter may be gone before this returns. */
void rondo__waiter_signal(struct rondo__waiter *waiter);

/* Delivers the signals that other threads have sent. */
void rondo__waiters_take_inbox(struct rondo__fibers *fibers);

/* What futexes are to threads: lines for every address, in a table of fixed size. Join, then check
 * the condition, then wait. The address is never read. */
struct rondo__line *rondo__lot_join(struct rondo__waiter *waiter);
void rondo__lot_leave(const struct rondo__waiter *waiter); /* once it is out of that line */
void rondo__lot_signal(const void *key, int count);

/* For the child of a fork(), in which no waiter is left. */
void rondo__lot_clear(void);

#endif
