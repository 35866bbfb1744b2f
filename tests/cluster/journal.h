/* What the processes of node.c append to one file, for proof.c. Times are the machine's real ones.
 */
#ifndef TESTS_CLUSTER_JOURNAL_H
#define TESTS_CLUSTER_JOURNAL_H

#include <rondo/base.h>

#define LEASE RONDO_MS(300)
#define PERIOD RONDO_MS(40)

/* A job's name is its number. A long run takes three periods. */
enum {
    LONG_RATE,
    BRIEF_RATE,
    BRIEF_DELAY,
    FIRST_CRON,
    JOBS = FIRST_CRON + 16
};

struct entry {
    enum {
        STARTED,
        SURE_OF_THE_LOCK
    } event;
    int job;
    int64_t node;
    uint64_t fence;
    int64_t occurrence;
    int64_t time;
};

#endif
