#include "pool/admission.h"

#include "pool/carrier.h"
#include "pool/crew.h"
#include "pool/idle.h"
#include "pool/record.h"
#include "pool/wake.h"
#include "pool/worker.h"

#define OFF_THE_FAST_PATH (RONDO__CLOSING | RONDO__NO_THREADS | RONDO__HAND_OFF | RONDO__DECORATED)

RONDO__INLINE bool sample_is_due(rondo_pool *pool)
{
    uint64_t tail = atomic_load_explicit(&pool->queue.tail_hint, memory_order_relaxed);
    return rondo__sampler_is_due(&pool->sampler, tail);
}

RONDO__INLINE void wake_for_task(rondo_pool *pool, uint64_t position, bool is_timed)
{
    rondo__wake_for(pool, position, is_timed || position % RONDO__STALL_CHECK_STRIDE == 0);
}

/* It was full only if the end of the room stood still meanwhile. */
RONDO__SLOW_PATH static enum rondo__push push_for_a_slot(rondo_pool *pool, struct rondo__item item,
                                                         uint64_t *position)
{
    for (uint64_t end = rondo__carriers_room_end(pool);;) {
        uint64_t tried = end;
        enum rondo__push push = rondo__queue_push_before(&pool->queue, &item, end, position);
        if (push != RONDO__FULL || (end = rondo__carriers_room_end(pool)) == tried)
            return push;
    }
}

RONDO__INLINE enum rondo__push push_timed(rondo_pool *pool, struct rondo__item item,
                                          int64_t at_least)
{
    if (unlikely(sample_is_due(pool))) {
        item.tag |= RONDO__TAG_STAMPED;
        item.stamp = rondo__sampler_stamp(&pool->sampler);
    }
    uint64_t position = 0;
    enum rondo__push push = rondo__queue_push(&pool->queue, item, at_least, &position);
    if (unlikely(push == RONDO__FULL) && pool->is_virtual)
        push = push_for_a_slot(pool, item, &position);
    if (unlikely(push != RONDO__PUSHED))
        return push;
    wake_for_task(pool, position, item.stamp);
    if (unlikely(item.stamp)) {
        rondo__sampler_commit(&pool->sampler, position, item.stamp);
        rondo__host_note_work(pool->host);
    }
    return push;
}

static enum rondo__push hand_off(rondo_pool *pool, unsigned tag, void *payload)
{
    if (!rondo__pool_take_offer(pool))
        return RONDO__FULL;
    struct rondo__item item = {.tag = tag | RONDO__TAG_OFFERED, .payload = payload};
    enum rondo__push push = push_timed(pool, item, RONDO__NO_BOUND);
    if (push != RONDO__PUSHED)
        atomic_fetch_add(&pool->offers, 1);
    return push;
}

/* The item comes in its parts, which stay in registers. */
static enum rondo__push enqueue(rondo_pool *pool, unsigned tag, void *payload, int64_t at_least)
{
    struct rondo__item item = {.tag = tag, .payload = payload};
    for (;;) {
        unsigned mode = atomic_load(&pool->state) & RONDO__HAND_OFF;
        enum rondo__push push =
            unlikely(mode) ? hand_off(pool, tag, payload) : push_timed(pool, item, at_least);
        if (likely(push != RONDO__FULL) || (atomic_load(&pool->state) & RONDO__HAND_OFF) == mode)
            return push;
    }
}

/* A task that slipped in as the shutdown began may run after the seal, and its follow-ups are
 * owed the same welcome as any other's. */
static int admit_after_seal(const struct rondo__submission *submission)
{
    rondo_pool *pool = submission->pool;
    if (rondo__is_refusing(pool))
        return rondo__refuse_in_shutdown(pool);
    bool has_record = submission->item.tag & RONDO__TAG_RECORD;
    struct rondo__task *task =
        has_record ? submission->item.payload
                   : rondo__record_new(pool, submission->task, rondo__this_thread());
    if (!task)
        return -ENOMEM;
    if (rondo__deferred_add(pool, task, true))
        return 0;
    if (!has_record)
        rondo__record_free(pool, task);
    return rondo__refuse_in_shutdown(pool);
}

static int admit_on_new_thread(const struct rondo__submission *submission)
{
    rondo_pool *pool = submission->pool;
    if (pool->is_virtual || atomic_load(&pool->threads) >= atomic_load(&pool->max_threads))
        return RONDO__NO_ROOM;
    struct rondo__item item = submission->item;
    item.tag |= RONDO__TAG_STAMPED;
    item.stamp = (uint64_t)rondo__stamp_time((uint64_t)rondo_now());
    int added = rondo__crew_add(pool, RONDO_MAX_THREADS, &item);
    return added < 0 ? added : added ? 0 : RONDO__NO_ROOM;
}

/* The queue may be full only because the worker that was on its way has stalled. */
static void look_for_stall(rondo_pool *pool)
{
    if (atomic_load(&pool->reserves) != 0 &&
        rondo__this_thread()->full_queues++ % RONDO__STALL_CHECK_STRIDE == 0)
        rondo__wake_if_stalled(pool);
}

RONDO__INLINE int admit(const struct rondo__submission *submission, int64_t at_least)
{
    rondo_pool *pool = submission->pool;
    if (rondo__is_refusing(pool))
        return rondo__refuse_in_shutdown(pool);
    if (atomic_load(&pool->state) & RONDO__NO_THREADS) {
        int added = rondo__crew_add(pool, 1, NULL);
        if (added < 0)
            return added;
    }
    const struct rondo__item *item = &submission->item;
    enum rondo__push push = enqueue(pool, item->tag, item->payload, at_least);
    if (push == RONDO__FULL && !submission->task->never_wait && rondo__idle_take_turn(pool))
        push = enqueue(pool, item->tag, item->payload, at_least);
    switch (push) {
    case RONDO__PUSHED:
        return 0;
    case RONDO__CLOSED:
        return admit_after_seal(submission);
    case RONDO__NO_MEMORY:
        return -ENOMEM;
    default:
        look_for_stall(pool);
        return admit_on_new_thread(submission);
    }
}

int rondo__admit(const struct rondo__submission *submission, int64_t at_least)
{
    return admit(submission, at_least);
}

static int submit_item(rondo_pool *pool, const rondo_task *task, unsigned tag, void *payload,
                       bool is_own_record)
{
    struct rondo__submission submission = {
        .pool = pool, .task = task, .item = {.tag = tag, .payload = payload}};
    RONDO__PROBE(submit, pool->name, task->fn, task->arg);
    int result = admit(&submission, 0);
    if (result == RONDO__NO_ROOM)
        result = rondo__apply_policy(&submission);
    if (result < 0)
        atomic_fetch_add(&rondo__pool_tally(pool)->rejected, 1);
    if (result < 0 && is_own_record)
        rondo__record_free(pool, payload);
    if (submission.is_guest)
        atomic_fetch_sub(&pool->guests, 1);
    return result;
}

/* One attempt that calls nothing, for a pool in its usual state. */
RONDO__INLINE enum rondo__push try_quickly(rondo_pool *pool, struct rondo__item item,
                                           uint64_t *position)
{
    if (unlikely(pool->queue.unbounded || atomic_load(&pool->state) & OFF_THE_FAST_PATH ||
                 sample_is_due(pool)))
        return RONDO__UNSURE;
    return rondo__queue_try_push(&pool->queue, item, atomic_load(&pool->queue.capacity), position);
}

RONDO__INLINE int submit_with_record(rondo_pool *pool, const rondo_task *task,
                                     struct rondo__task *record, bool is_own_record)
{
    uint64_t position;
    enum rondo__push push = try_quickly(pool, rondo__item_of(record), &position);
    if (unlikely(push == RONDO__LOST_RACE))
        rondo__back_off();
    if (unlikely(push != RONDO__PUSHED))
        return submit_item(pool, task, RONDO__TAG_RECORD, record, is_own_record);
    RONDO__PROBE(submit, pool->name, task->fn, task->arg);
    wake_for_task(pool, position, false);
    return 0;
}

static int submit_record(rondo_pool *pool, const rondo_task *task, struct rondo__local *thread)
{
    struct rondo__task *record = rondo__record_new(pool, task, thread);
    if (likely(record))
        return submit_with_record(pool, task, record, true);
    atomic_fetch_add(&rondo__pool_tally(pool)->rejected, 1);
    return -ENOMEM;
}

int rondo__pool_submit(rondo_pool *pool, const rondo_task *task, struct rondo__task *record)
{
    return submit_with_record(pool, task, record, false);
}

RONDO__SLOW_PATH static int submit_plain_slowly(rondo_pool *pool, rondo_fn fn, void *arg,
                                                bool never_wait, bool lost_race)
{
    if (!pool || !fn)
        return rondo__refuse_null(pool);
    if (lost_race)
        rondo__back_off();
    rondo_task task = {.fn = fn, .arg = arg, .never_wait = never_wait};
    unsigned number;
    return !pool->host->decorator.is_set && rondo__function_number(&pool->functions, fn, &number)
               ? submit_item(pool, &task, number, arg, false)
               : submit_record(pool, &task, rondo__this_thread());
}

/* With no call before its last step, this needs next to no stack frame. */
RONDO__INLINE int submit_without_context(rondo_pool *pool, rondo_fn fn, void *arg, bool never_wait)
{
    struct rondo__item item = {.tag = rondo__function_home(fn), .payload = arg};
    enum rondo__push push = RONDO__UNSURE;
    uint64_t position;
    if (likely(pool && fn && rondo__function_at(&pool->functions, item.tag) == fn))
        push = try_quickly(pool, item, &position);
    if (unlikely(push != RONDO__PUSHED))
        return submit_plain_slowly(pool, fn, arg, never_wait, push == RONDO__LOST_RACE);
    RONDO__PROBE(submit, pool->name, fn, arg);
    wake_for_task(pool, position, false);
    return 0;
}

RONDO__SLOW_PATH static int submit_minding_context(rondo_pool *pool, rondo_fn fn, void *arg,
                                                   bool never_wait)
{
    struct rondo__local *thread = rondo__this_thread();
    if (thread->context.context && pool && fn)
        return submit_record(pool, &(rondo_task){.fn = fn, .arg = arg, .never_wait = never_wait},
                             thread);
    return submit_without_context(pool, fn, arg, never_wait);
}

RONDO__INLINE int submit_plain(rondo_pool *pool, rondo_fn fn, void *arg, bool never_wait)
{
    if (atomic_load_explicit(&rondo__contexts_are_used, memory_order_relaxed))
        return submit_minding_context(pool, fn, arg, never_wait);
    return submit_without_context(pool, fn, arg, never_wait);
}

int rondo_submit(rondo_pool *pool, rondo_fn fn, void *arg)
{
    return submit_plain(pool, fn, arg, false);
}

int rondo_try_submit(rondo_pool *pool, rondo_fn fn, void *arg)
{
    return submit_plain(pool, fn, arg, true);
}

static int submit_task(rondo_pool *pool, const rondo_task *task, size_t size)
{
    rondo_task copy;
    if (unlikely(size != sizeof copy)) {
        int error = rondo_copy_sized(&copy, sizeof copy, task, size);
        if (error)
            return error;
        task = &copy;
    }
    if (task->fn && (task->name || task->cleanup || task->deadline))
        return submit_record(pool, task, rondo__this_thread());
    return submit_plain(pool, task->fn, task->arg, task->never_wait);
}

int rondo_submit_batch_sized(rondo_pool *pool, const rondo_task *tasks, size_t count,
                             size_t *accepted, size_t task_size)
{
    int error = !pool             ? rondo__refuse_null(pool)
                : !tasks && count ? RONDO__FAIL_NULL("the task")
                                  : 0;
    size_t taken = 0;
    while (!error && taken < count) {
        error =
            submit_task(pool, (const void *)((const char *)tasks + taken * task_size), task_size);
        taken += !error;
    }
    if (accepted)
        *accepted = taken;
    return error;
}

bool rondo__pool_post(rondo_pool *pool, struct rondo__task *task)
{
    RONDO__PROBE(submit, pool->name, task->fn, task->arg);
    /* Behind tasks that already wait outside, so that their order is kept. */
    if (!(atomic_load(&pool->state) & RONDO__DEFERRED) &&
        enqueue(pool, RONDO__TAG_RECORD, task, 0) == RONDO__PUSHED)
        return true;
    return rondo__deferred_add(pool, task, true);
}
