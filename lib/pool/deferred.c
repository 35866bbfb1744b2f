#include "pool/deferred.h"

#include "pool/wake.h"

static void append(rondo_pool *pool, struct rondo__task *task)
{
    struct rondo__deferred *deferred = &pool->deferred;
    if (task->kind->deferred)
        task->kind->deferred(task);
    task->next = NULL;
    if (deferred->first) {
        deferred->last->next = task;
    } else {
        deferred->first = task;
        atomic_store(&deferred->behind, rondo__queue_tail(&pool->queue));
        rondo__pool_set_state(pool, RONDO__DEFERRED, true);
    }
    deferred->last = task;
    atomic_fetch_add(&deferred->count, 1);
}

bool rondo__deferred_add(rondo_pool *pool, struct rondo__task *task, bool is_new)
{
    /* The end sets its bit and then empties the list, so under the lock none slips between. */
    pthread_mutex_lock(&pool->deferred.lock);
    bool open = !(atomic_load(&pool->state) & RONDO__ENDED);
    if (open) {
        atomic_fetch_add(&rondo__pool_tally(pool)->bypassed, is_new);
        append(pool, task);
    }
    pthread_mutex_unlock(&pool->deferred.lock);
    if (open) {
        rondo__wake_for(pool, RONDO__NO_POSITION, true);
        rondo__host_note_work(pool->host);
    }
    return open;
}

struct rondo__task *rondo__deferred_take(rondo_pool *pool)
{
    struct rondo__deferred *deferred = &pool->deferred;
    pthread_mutex_lock(&deferred->lock);
    struct rondo__task *task = deferred->first;
    if (task) {
        deferred->first = task->next;
        if (atomic_fetch_sub(&deferred->count, 1) == 1)
            rondo__pool_set_state(pool, RONDO__DEFERRED, false);
    }
    pthread_mutex_unlock(&deferred->lock);
    return task;
}
