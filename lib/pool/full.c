/* The when-full policies. */
#include "pool/admission.h"

#include "pool/carrier.h"
#include "pool/room.h"
#include "pool/suspend.h"

static void count_policy(rondo_pool *pool, rondo_when_full policy)
{
    atomic_fetch_add(&rondo__pool_tally(pool)->found_full[policy], 1);
}

static int reject(rondo_pool *pool)
{
    count_policy(pool, RONDO_REJECT);
    return rondo__fail_with(-EAGAIN, pool->full_message);
}

/* Counts first and checks second, so that a shutdown either sees the task or is seen by it. */
RONDO__INLINE int accept_outside_queue(rondo_pool *pool, _Atomic uint64_t *counter,
                                       uint64_t *number)
{
    *number = atomic_fetch_add(counter, 1);
    if (!rondo__is_refusing(pool))
        return 0;
    atomic_fetch_sub(counter, 1);
    return rondo__refuse_in_shutdown(pool);
}

RONDO__INLINE int run_on_caller(rondo_pool *pool, struct rondo__item *item)
{
    struct rondo__tally *tally = rondo__pool_tally(pool);
    uint64_t number;
    int error = accept_outside_queue(pool, &tally->caller_ran, &number);
    if (error)
        return error;
    if (rondo__sampler_is_due(&tally->caller_sampler, number)) {
        item->stamp = rondo__sampler_stamp(&tally->caller_sampler);
        rondo__sampler_commit(&tally->caller_sampler, number, item->stamp);
    }
    struct rondo__runner runner;
    rondo__runner_enter(&runner, pool);
    rondo_outcome outcome = rondo__run(&runner, item);
    if (!(item->tag & RONDO__TAG_RECORD))
        rondo__runner_clear_context(&runner);
    rondo__runner_leave(&runner);
    atomic_fetch_add(&tally->ended[outcome], 1); /* from here on, the pool may be freed */
    return 0;
}

static int discard(rondo_pool *pool, struct rondo__item item)
{
    uint64_t number;
    int error = accept_outside_queue(pool, &rondo__pool_tally(pool)->bypassed, &number);
    if (!error)
        rondo__drop(pool, item, RONDO_DISCARDED);
    return error;
}

/* For an item that leaves the queue without a worker. */
static void return_room(rondo_pool *pool, unsigned tag)
{
    if (tag & RONDO__TAG_OFFERED)
        atomic_fetch_add(&pool->offers, 1);
    if (pool->is_virtual)
        atomic_fetch_add(&pool->room_offset, 1);
}

static void evict(rondo_pool *pool, struct rondo__item item)
{
    struct rondo__task *task = item.tag & RONDO__TAG_RECORD ? item.payload : NULL;
    if (!task || !task->kind->essential)
        rondo__drop(pool, item, RONDO_DISCARDED);
    else if (!rondo__deferred_add(pool, task, false))
        rondo__drop(pool, item, RONDO_CANCELLED);
}

void rondo__pool_sweep(rondo_pool *pool, bool (*is_spent)(const void *task))
{
    for (struct rondo__item item; rondo__queue_pop_if(&pool->queue, &item, is_spent);) {
        return_room(pool, item.tag);
        rondo__room_made(pool);
        rondo__drop(pool, item, RONDO_CANCELLED);
    }
}

/* A virtual pool's queue may be over its capacity in a burst, and its own bound then serves. */
static bool goes_by_room(rondo_pool *pool)
{
    return pool->is_virtual && rondo__queue_tail(&pool->queue) <= rondo__carriers_room_end(pool);
}

/* One out and one in, even when a queue that was shrunk is over its capacity. The evicted task's
 * callbacks come after the second step, or they could take the place themselves. */
static int discard_oldest(const struct rondo__submission *submission)
{
    rondo_pool *pool = submission->pool;
    int result = RONDO__NO_ROOM;
    while (result == RONDO__NO_ROOM) {
        if (atomic_load(&pool->queue.capacity) == 0)
            return reject(pool);
        int64_t length = rondo__queue_length(&pool->queue);
        struct rondo__item oldest;
        bool evicted =
            length >= atomic_load(&pool->queue.capacity) && rondo__queue_pop(&pool->queue, &oldest);
        if (evicted)
            return_room(pool, oldest.tag);
        result = rondo__admit(submission, goes_by_room(pool) ? 0 : length);
        if (evicted)
            evict(pool, oldest);
    }
    return result;
}

struct blocked {
    const struct rondo__submission *submission;
    rondo_when_full pool_policy; /* when it began to wait */
    int result;
};

static bool try_again(void *arg)
{
    struct blocked *blocked = arg;
    blocked->result = rondo__admit(blocked->submission, 0);
    return blocked->result != RONDO__NO_ROOM ||
           atomic_load(&blocked->submission->pool->when_full) != blocked->pool_policy;
}

/* RONDO__NO_ROOM if the pool's policy has changed meanwhile. */
static int block(struct rondo__submission *submission, rondo_when_full pool_policy)
{
    rondo_pool *pool = submission->pool;
    if (rondo__home_pool(rondo__this_thread()) == pool)
        return run_on_caller(pool, &submission->item);
    count_policy(pool, RONDO_BLOCK);
    atomic_fetch_add(&pool->guests, !submission->is_guest);
    submission->is_guest = true;
    struct blocked blocked = {submission, pool_policy, 0};
    int64_t deadline = RONDO_FOREVER;
    rondo__deadline(atomic_load(&pool->block_timeout), &deadline);
    int error = rondo__room_await(pool, try_again, &blocked, deadline);
    if (error == -ETIMEDOUT)
        return RONDO__FAIL(error, "pool \"%s\" stayed full for its block_timeout", pool->name);
    return error ? rondo__fail_cancelled() : blocked.result;
}

static int apply(struct rondo__submission *submission, rondo_when_full pool_policy)
{
    rondo_pool *pool = submission->pool;
    switch (pool_policy == RONDO_ASK ? pool->on_full(submission->task, pool->user) : pool_policy) {
    case RONDO_CALLER_RUNS:
        return run_on_caller(pool, &submission->item);
    case RONDO_BLOCK:
        return block(submission, pool_policy);
    case RONDO_DISCARD:
        count_policy(pool, RONDO_DISCARD);
        return discard(pool, submission->item);
    case RONDO_DISCARD_OLDEST:
        count_policy(pool, RONDO_DISCARD_OLDEST);
        return discard_oldest(submission);
    default:
        return reject(pool);
    }
}

int rondo__apply_policy(struct rondo__submission *submission)
{
    rondo_pool *pool = submission->pool;
    RONDO__PROBE(reject, pool->name, submission->task->fn,
                 submission->task->never_wait ? RONDO_REJECT : atomic_load(&pool->when_full));
    if (submission->task->never_wait)
        return reject(pool);
    int *nesting = &rondo__this_thread()->policy_nesting;
    if (*nesting == RONDO_MAX_NESTING)
        return RONDO__FAIL(-EAGAIN, "pool \"%s\" is full, and this thread is already %d tasks deep",
                           pool->name, *nesting);
    int result;
    ++*nesting;
    do
        result = apply(submission, atomic_load(&pool->when_full));
    while (result == RONDO__NO_ROOM);
    --*nesting;
    return result;
}
