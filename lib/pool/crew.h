/* Starting and ending a pool's threads.
 *
 * A thread starts in two steps. Preparing it does everything that can fail, and runs no user code.
 * It is then launched or called off, so that a change which needs several gets all or none. */
#ifndef RONDO_POOL_CREW_H
#define RONDO_POOL_CREW_H

#include "pool/pool.h"

void rondo__crew_init(rondo_pool *pool);
void rondo__crew_destroy(rondo_pool *pool);

/* These two are called in turn, with the pool's lock held, on its creator or the keeper. If the
 * first fails, it has called off what it prepared. The second also brings the state word in line
 * with the limits and the number of threads. */
int rondo__crew_prepare(rondo_pool *pool, int count);
void rondo__crew_launch(rondo_pool *pool);

/* For a submitter: starts a thread if the pool has fewer than `below`, and its max_size allows.
 * `first_task`, unless NULL, is thereby accepted. Returns 1 if it did, 0 if not, or an error. */
int rondo__crew_add(rondo_pool *pool, int below, const struct rondo__item *first_task);

/* Whether the worker is to end; it is then no longer counted. */
bool rondo__crew_retire(struct rondo__worker *worker, bool timed_out);

bool rondo__crew_is_joined(rondo_pool *pool);

#endif
