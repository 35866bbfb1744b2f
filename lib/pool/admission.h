/* Getting a task into a pool: the queue, then another thread, then the when-full policy. */
#ifndef RONDO_POOL_ADMISSION_H
#define RONDO_POOL_ADMISSION_H

#include "pool/run.h"

/* Beside 0 and the errors: the queue is full, and the pool has all its threads. */
#define RONDO__NO_ROOM 1

/* A task on its way in: as the user gave it, and as the queue holds it. */
struct rondo__submission {
    rondo_pool *pool;
    const rondo_task *task;
    struct rondo__item item;
    bool is_guest; /* counted in the pool's guests, until the submit returns */
};

/* The steps before the policy. The queue's bound counts as `at_least`, if that is more. */
int rondo__admit(const struct rondo__submission *submission, int64_t at_least);

int rondo__apply_policy(struct rondo__submission *submission);

/* The state bits under which this thread may not submit to the pool. */
static inline unsigned rondo__refusing_bits(const rondo_pool *pool)
{
    return rondo__inside_host(pool->host) ? RONDO__ENDED : RONDO__CLOSING;
}

static inline bool rondo__is_refusing(rondo_pool *pool)
{
    unsigned state = atomic_load(&pool->state);
    return unlikely(state & RONDO__CLOSING) && state & rondo__refusing_bits(pool);
}

/* For a NULL pool or function. */
static inline int rondo__refuse_null(const rondo_pool *pool)
{
    return pool ? RONDO__FAIL_NULL("the task's function")
                : RONDO__FAIL(-EINVAL, "the pool is NULL: did rondo_pool_find() fail?");
}

static inline int rondo__refuse_in_shutdown(const rondo_pool *pool)
{
    if (RONDO__IS_INHERITED(pool->host->generation))
        return RONDO__FAIL_INHERITED("the pool");
    return RONDO__FAIL(-ESHUTDOWN, "pool \"%s\" is shutting down", pool->name);
}

#endif
