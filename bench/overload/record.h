/* What one trial measures. A record has a fixed size and lies outside the heap, so that a long
 * trial does not measure its own notes. Any thread may write to it. Times count from the start of
 * the trial. */
#ifndef OVERLOAD_RECORD_H
#define OVERLOAD_RECORD_H

#include "overload/scenario.h"

#include <rondo/rondo.h>
#include <stdatomic.h>
#include <stdbool.h>

enum {
    SLOTS = 160,          /* equal parts of the duration */
    DELAY_BUCKETS = 6600, /* each half a percent wide, up to two days */
    NO_SAMPLE = -1,
};

enum series {
    GOODPUT, /* tasks finished on time in a slot; the others are its highest sample */
    DELAY,   /* by the time at which the task was due to be sent */
    LAG,     /* of the sender behind its schedule; likewise */
    DEPTH,
    HEAP,
    THREADS,
    SERIES
};

struct record {
    const struct scenario *scenario;
    rondo_backend backend; /* 0 if the contender has no pool */

    /* The sender counts the first. Each task then ends in one of the other three. */
    _Atomic int64_t sent;
    _Atomic int64_t finished;
    _Atomic int64_t dropped;
    _Atomic int64_t rejected;

    _Atomic int64_t on_time;
    _Atomic int64_t finished_in_overload;
    _Atomic int64_t last_miss; /* when the last task that was late or lost was due to be sent */
    _Atomic int64_t last_hit;  /* the same for the last task that was on time */
    _Atomic int64_t delays[DELAY_BUCKETS];
    _Atomic int64_t timeline[SERIES][SLOTS];
    _Atomic int64_t peak[SERIES];
    int64_t peak_resident;

    /* The safety bounds that shaped the result. */
    atomic_bool hit_memory_limit;
    atomic_bool hit_thread_cap;
    atomic_bool hit_cut_off;
};

/* It is shared with the processes that the caller forks, and lasts until exit. */
struct record *record_create(const struct scenario *scenario);

void record_sample(struct record *record, enum series series, int64_t time, int64_t value);
void record_finished(struct record *record, int64_t intended, int64_t time);
void record_dropped(struct record *record, int64_t intended);
void record_rejected(struct record *record, int64_t intended);

/* As a share of all that were sent. */
double record_share(const struct record *record, int64_t tasks);

/* Of the finished tasks. NaN if there are none. */
double record_delay_quantile(const struct record *record, double share);

/* NaN where nothing was sampled. GOODPUT is in tasks a second. */
double record_point(const struct record *record, enum series series, int slot);

/* The highest point in the slots that lie from `begin` to `end`. NaN if there is none. */
double record_highest(const struct record *record, enum series series, int64_t begin, int64_t end);

#endif
