/* Alerts: states that an operator should know of. Each is told once as it begins, and once as it
 * ends. The runtime looks ten times a second while it has work. */
#ifndef RONDO_ALERT_H
#define RONDO_ALERT_H

#include <rondo/base.h>

typedef enum rondo_alert_kind {
    RONDO_QUEUE_FILLING = 1, /* over 80% full; ends at 60%, a second after it was last full */
    RONDO_DROPPING_TASKS,    /* discarding, expiring or rejecting; ends after a second without */
    RONDO_SLOW_TASK,         /* one has run for the pool's .slow_after; ends with that task */
    RONDO_LATE_JOB,          /* by its .late_after; ends with a run in time, a pause or a cancel */
    RONDO_ABANDONED_RUN, /* a locked job's lease ran out in mid-run; an event, so it has no end */
} rondo_alert_kind;

/* The strings last until the callback returns. */
typedef struct rondo_alert {
    rondo_alert_kind kind;
    bool begins;
    const char *subject; /* the name of the pool, or of the job */
    const char *message; /* a whole sentence */
} rondo_alert;

/* Called on a thread that serves every pool, so it must not block. Only RONDO_ABANDONED_RUN comes
 * from a worker. */
typedef void (*rondo_alert_fn)(const rondo_alert *alert, void *user);

#endif
