/* What a worker does when it finds no task. */
#ifndef RONDO_POOL_IDLE_H
#define RONDO_POOL_IDLE_H

#include "pool/worker.h"

/* Polls the queue, if this worker may and that is likely to pay, and pops a task if one comes.
 * `run` is how many it has just found without waiting. */
bool rondo__idle_spin(struct rondo__worker *worker, int64_t idle_since, uint64_t run,
                      struct rondo__item *item);

/* Call it after every so many tasks of a run. */
#define RONDO__PACE_STRIDE 64
void rondo__idle_keep_distance(struct rondo__worker *worker);

/* For a submitter that finds the queue full: yields, if a worker may be waiting for its CPU. */
bool rondo__idle_take_turn(rondo_pool *pool);

/* Sleeps until there may be something to do, or the deadline. */
void rondo__idle_sleep(struct rondo__worker *worker, int64_t idle_since, int64_t deadline);

/* What comes before and after that sleep. In between, look for work once more. */
void rondo__idle_lie_down(struct rondo__worker *worker, int64_t idle_since);
void rondo__idle_get_up(struct rondo__worker *worker);

/* When a worker may time out; RONDO_FOREVER while the pool needs it. */
int64_t rondo__idle_retirement_time(rondo_pool *pool, int64_t idle_since);

#endif
