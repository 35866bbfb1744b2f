/* When to try failed work again. The one policy serves tasks, jobs and durable tasks. */
#ifndef RONDO_RETRY_H
#define RONDO_RETRY_H

#include <rondo/base.h>

/* The wait after attempt n is first_delay * multiplier^(n-1), at most max_delay, less a random
 * part. So it never passes max_delay. */
typedef struct rondo_retry {
    int attempts;        /* in all, the first included; default 1, or 20 for a durable task */
    int64_t first_delay; /* default 100 ms, or max_delay if that is less; RONDO_ZERO for none */
    int64_t max_delay;   /* default 30 s, or first_delay if that is more */
    double multiplier;   /* at least 1; default 2 */
    double jitter; /* the largest share taken off, up to 1; default 0.5; RONDO_ZERO for none */
    /* Gets the code and the task's argument. By default all is retried but -ECANCELED. */
    bool (*should_retry)(int code, void *arg);
    void *reserved[2]; /* it lies inside other structs, so it grows into these */
} rondo_retry;

#endif
