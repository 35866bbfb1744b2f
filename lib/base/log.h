/* The library's only output. */
#ifndef RONDO_BASE_LOG_H
#define RONDO_BASE_LOG_H

#include "base/compiler.h"

#include <rondo/runtime.h>
#include <stdarg.h>
#include <stdatomic.h>

/* Lets events through at a steady rate, after a burst. Zero is a valid start. */
struct rondo__throttle {
    _Atomic int64_t paid_until;
};

/* Whether this event keeps to one an `interval`, with up to `burst` saved up. */
bool rondo__throttle_admit(struct rondo__throttle *throttle, int64_t now, int64_t interval,
                           int64_t burst);

struct rondo__log {
    rondo_log_fn write; /* NULL for stderr, which alone is throttled */
    void *user;
    struct rondo__throttle throttles[RONDO_LOG_ERROR + 1]; /* so that no level drowns another */
    _Atomic uint64_t suppressed;
};

void rondo__log(struct rondo__log *log, rondo_log_level level, const char *format, ...)
    RONDO__PRINTF(3, 4);

void rondo__log_list(struct rondo__log *log, rondo_log_level level, const char *format,
                     va_list arguments) RONDO__PRINTF(3, 0);

/* Says how many lines the throttle has held back, if any. */
void rondo__log_flush(struct rondo__log *log);

#endif
