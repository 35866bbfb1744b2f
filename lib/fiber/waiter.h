/* A fiber or a thread that waits in a line for a signal.
 *
 * Whoever takes a waiter out of its line owes it the signal, and sends that without the line's
 * lock. So a waiter that gives up, and finds itself gone from the line, stays until it has come. */
#ifndef RONDO_FIBER_WAITER_H
#define RONDO_FIBER_WAITER_H

#include "base/brief_lock.h"
#include "fiber/fibers.h"

struct rondo__waiter {
    struct rondo__waiter *next;     /* in its line's circle, and then in an inbox */
    struct rondo__waiter *previous; /* NULL outside a line */
    struct rondo__fiber *fiber;     /* NULL for a thread */
    const void *key;
    _Atomic uint32_t is_signalled;
};

/* Zero is an empty line. */
struct rondo__line {
    struct rondo__brief_lock lock;
    struct rondo__waiter *first;
};

/* Under the line's lock. */
void rondo__line_append(struct rondo__line *line, struct rondo__waiter *waiter);
void rondo__line_remove(struct rondo__line *line, struct rondo__waiter *waiter);

/* From any thread. The waiter may be gone before this returns. */
void rondo__waiter_signal(struct rondo__waiter *waiter);

/* Delivers the signals that other threads have sent. */
void rondo__waiters_take_inbox(struct rondo__fibers *fibers);

/* What futexes are to threads: lines for every address, in a table of fixed size. Join, then check
 * the condition, then wait. The address is never read. */
struct rondo__line *rondo__lot_join(struct rondo__waiter *waiter);
void rondo__lot_leave(const struct rondo__waiter *waiter); /* once it is out of that line */
void rondo__lot_signal(const void *key, int count);

#endif
