/* The memory that proof.c shares with the processes of node.c. It outlives their deaths. */
#ifndef TESTS_CLUSTER_DURABLE_LEDGER_H
#define TESTS_CLUSTER_DURABLE_LEDGER_H

#include <rondo/base.h>
#include <stdatomic.h>

#define KIND "order"
#define MOST_TASKS (1 << 20)

enum fate {
    UNKNOWN,     /* its commit was under way, or its put gave an error */
    UNCOMMITTED, /* it was rolled back, or its producer died before the commit */
    ACKNOWLEDGED,
};

/* A task's payload is its index in `tasks`. */
struct ledger {
    int64_t lease;
    atomic_int count; /* of the indexes that are taken */
    atomic_int limit; /* producers wait at it */
    atomic_int runs;
    struct {
        _Atomic enum fate fate;
        atomic_int runs;
        bool crashes;
    } tasks[MOST_TASKS];
};

#endif
