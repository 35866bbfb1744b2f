/* A user's task that needs more than a slot: for a name, a cleanup, a deadline or a context. */
#ifndef RONDO_POOL_RECORD_H
#define RONDO_POOL_RECORD_H

#include "pool/pool.h"

/* One line, or two in a runtime with a decorator. */
size_t rondo__record_size(const struct rondo__host *host);

/* Captures this thread's context. NULL for want of memory. */
struct rondo__task *rondo__record_new(rondo_pool *pool, const rondo_task *task,
                                      struct rondo__local *thread);

/* For one that was not accepted. */
void rondo__record_free(rondo_pool *pool, struct rondo__task *task);

#endif
