/* Deadlines in exact order, added and removed in constant time. Not thread-safe.
 *
 * Times are read as digits of six bits. A node's level is the highest digit in which its time
 * differs from `base`, and its slot is its own digit there. So the first slot in use holds the
 * earliest node. When that slot comes due, `base` moves up to it, and its nodes spread over the
 * lower levels. Nothing ticks: a node moves at most once a level, and one that is removed in time
 * never moves. */
#ifndef RONDO_BASE_WHEEL_H
#define RONDO_BASE_WHEEL_H

#include <rondo/base.h>

#define RONDO__WHEEL_LEVELS 11
#define RONDO__WHEEL_SLOTS 64

struct rondo__node {
    union {
        struct rondo__node *next;
        int64_t taken_at; /* for the owner, while the node is in no wheel */
    };
    struct rondo__node *previous;
    int64_t time; /* not negative */
};

struct rondo__slot {
    struct rondo__node *first; /* of a circle, in order of arrival */
    int64_t earliest;          /* too early, if that node has been removed */
};

/* Zero is an empty wheel. */
struct rondo__wheel {
    int64_t base; /* no node is earlier */
    uint64_t in_use[RONDO__WHEEL_LEVELS];
    struct rondo__slot slots[RONDO__WHEEL_LEVELS][RONDO__WHEEL_SLOTS];
};

void rondo__wheel_add(struct rondo__wheel *wheel, struct rondo__node *node);
void rondo__wheel_remove(struct rondo__wheel *wheel, struct rondo__node *node);

/* Takes the earliest node, if its time is at most `horizon`. Equal times leave as they came. */
struct rondo__node *rondo__wheel_take(struct rondo__wheel *wheel, int64_t horizon);

/* No node is earlier than this. RONDO_FOREVER if there is none. */
int64_t rondo__wheel_earliest(const struct rondo__wheel *wheel);

#endif
