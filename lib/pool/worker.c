#include "pool/worker.h"

#include "pool/crew.h"
#include "pool/idle.h"
#include "pool/room.h"
#include "pool/wake.h"

#define NOT_PLAIN (RONDO__TAG_RECORD | RONDO__TAG_STAMPED)
#define RETIREMENT_RETRY RONDO_MS(1)

void rondo__worker_offer(struct rondo__worker *worker)
{
    if (rondo__worker_is_offering(worker) || !(atomic_load(&worker->pool->state) & RONDO__HAND_OFF))
        return;
    atomic_fetch_add(&worker->pool->offers, 1);
    atomic_store_explicit(&worker->offering, true, memory_order_release); /* see await_offers() */
    rondo__room_made(worker->pool);
}

bool rondo__worker_describe(struct rondo__worker *worker, char *text, size_t size)
{
    rondo_fn fn = atomic_load(&worker->runner.fn);
    if (!fn)
        return false;
    char name[RONDO__SHOWN_NAME_SIZE] = "";
    for (size_t i = 0; i < sizeof name - 1; i++)
        name[i] = atomic_load(&worker->runner.name[i]);
    rondo__describe_task(text, size, name, fn, atomic_load(&worker->runner.arg));
    return true;
}

bool rondo__pool_take_offer(rondo_pool *pool)
{
    int offers = atomic_load(&pool->offers);
    while (offers > 0)
        if (atomic_compare_exchange_weak(&pool->offers, &offers, offers - 1))
            return true;
    return false;
}

/* Usually an offering worker takes a task that used an offer, and the count is already right. It
 * is not for deferred tasks, or while the pool changes to or from a hand-off. */
static void settle_offer(struct rondo__worker *worker, unsigned tag)
{
    int change = (tag & RONDO__TAG_OFFERED ? 1 : 0) - rondo__worker_is_offering(worker);
    atomic_store_explicit(&worker->offering, false, memory_order_relaxed);
    if (change != 0)
        atomic_fetch_add(&worker->pool->offers, change);
}

static bool take_deferred(struct rondo__worker *worker, struct rondo__item *item)
{
    *item = rondo__item_of(rondo__deferred_take(worker->pool));
    if (item->payload && worker->carrier)
        atomic_fetch_sub(&worker->pool->room_offset, 1);
    return item->payload != NULL;
}

RONDO__SLOW_PATH static enum rondo__search look_with_care(struct rondo__worker *worker,
                                                          unsigned state, struct rondo__item *item)
{
    if (state & (RONDO__ENDED | RONDO__SURPLUS) && rondo__crew_retire(worker, false))
        return RONDO__RETIRED;
    rondo_pool *pool = worker->pool;
    worker->deferred_turn = !worker->deferred_turn &&
                            atomic_load(&pool->queue.head) >= atomic_load(&pool->deferred.behind);
    bool found = (worker->deferred_turn && take_deferred(worker, item)) ||
                 rondo__queue_pop(&pool->queue, item) || take_deferred(worker, item);
    return found ? RONDO__FOUND : RONDO__NOT_FOUND;
}

RONDO__INLINE enum rondo__search look(struct rondo__worker *worker, struct rondo__item *item)
{
    unsigned state = atomic_load(&worker->pool->state);
    if (unlikely(state & RONDO__NEEDS_A_WORKER))
        return look_with_care(worker, state, item);
    return rondo__queue_pop(&worker->pool->queue, item) ? RONDO__FOUND : RONDO__NOT_FOUND;
}

enum rondo__search rondo__worker_look(struct rondo__worker *worker, struct rondo__item *item)
{
    return look(worker, item);
}

static enum rondo__search wait_for_task(struct rondo__worker *worker, uint64_t run,
                                        struct rondo__item *item)
{
    int64_t idle_since = rondo_now();
    int64_t not_before = 0;
    enum rondo__search search = RONDO__NOT_FOUND;
    for (; search == RONDO__NOT_FOUND; run = 0) {
        rondo__worker_offer(worker);
        if (rondo__idle_spin(worker, idle_since, run, item))
            return RONDO__FOUND;
        int64_t retirement =
            rondo__max(rondo__idle_retirement_time(worker->pool, idle_since), not_before);
        rondo__idle_sleep(worker, idle_since, retirement);
        search = look(worker, item);
        if (search != RONDO__NOT_FOUND || retirement == RONDO_FOREVER || rondo_now() < retirement)
            continue;
        if (rondo__crew_retire(worker, true))
            return RONDO__RETIRED;
        /* The submitter that took its offer may need this CPU to send the task. */
        not_before = rondo_now() + RETIREMENT_RETRY;
    }
    return search;
}

/* A task may block for seconds, so everything that others wait for is done first. */
RONDO__INLINE void run_task(struct rondo__worker *worker, struct rondo__item item)
{
    rondo_pool *pool = worker->pool;
    if (unlikely(rondo__worker_is_offering(worker) || item.tag & RONDO__TAG_OFFERED))
        settle_offer(worker, item.tag);
    rondo__room_made(pool);

    rondo_outcome outcome = unlikely(item.tag & NOT_PLAIN)
                                ? rondo__run(&worker->runner, &item)
                                : rondo__run_plain(&worker->runner, &item);
    rondo__runner_clear_context(&worker->runner);
    atomic_store_explicit(&worker->runner.fn, NULL, memory_order_relaxed);

    /* The offer comes before the count, so that a pool that is seen idle accepts a task. */
    if (unlikely(atomic_load(&pool->state) & RONDO__HAND_OFF))
        rondo__worker_offer(worker);
    if (unlikely(outcome != RONDO_COMPLETED)) {
        atomic_fetch_add_explicit(&worker->ended_otherwise, 1, memory_order_relaxed);
        rondo__pool_count(pool, outcome);
        return;
    }
    /* Release pairs with rondo__pool_ended(): whoever sees the count sees the task's work. */
    uint64_t completed = atomic_load_explicit(&worker->completed, memory_order_relaxed);
    atomic_store_explicit(&worker->completed, completed + 1, memory_order_release);
}

void rondo__worker_run(struct rondo__worker *worker, const struct rondo__item *item)
{
    run_task(worker, *item);
}

/* Runs a task and all that follow it without a wait, and counts them. */
static enum rondo__search run_tasks(struct rondo__worker *worker, struct rondo__item item,
                                    uint64_t *run)
{
    enum rondo__search search;
    uint64_t count = 0;
    do {
        run_task(worker, item);
        if (unlikely(++count % RONDO__PACE_STRIDE == 0))
            rondo__idle_keep_distance(worker);
    } while ((search = look(worker, &item)) == RONDO__FOUND);
    *run = count;
    return search;
}

void rondo__worker_work(struct rondo__worker *worker)
{
    struct rondo__item item = worker->first_task;
    enum rondo__search search = worker->has_first_task ? RONDO__FOUND : look(worker, &item);
    atomic_store(&worker->pool->growing, false);

    uint64_t run = 0;
    for (;;) {
        if (search == RONDO__NOT_FOUND)
            search = wait_for_task(worker, run, &item);
        rondo__wake_for_the_rest(worker->pool);
        if (search == RONDO__RETIRED)
            return;
        if (!(item.tag & RONDO__TAG_STAMPED)) /* it may have slipped in as the monitor dozed off */
            rondo__host_note_work(worker->pool->host);
        search = run_tasks(worker, item, &run);
    }
}
