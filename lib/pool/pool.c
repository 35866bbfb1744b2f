/* A pool's life: creation, reconfiguration and the steps of its shutdown. */
#include "pool/pool.h"

#include "base/memory.h"
#include "pool/admission.h"
#include "pool/crew.h"
#include "pool/record.h"
#include "pool/room.h"
#include "pool/wake.h"
#include "pool/worker.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define SMALLEST_STACK ((size_t)64 << 10)
#define LARGEST_STACK ((size_t)1 << 30)
#define VIRTUAL_STACK ((size_t)256 << 10)
#define SLOW_AFTER RONDO_S(60)
#define OFFER_WAIT RONDO_S(1)
#define MOST_TASKS_NAMED 32

/* Tasks for which a thread is free pass through the ring too: in a hand-off, and if it is virtual.
 * 0 if there is no bound. */
static int64_t most_in_ring(const struct rondo__limits *limits)
{
    if (limits->queue_capacity == RONDO__NO_BOUND)
        return 0;
    int64_t passing = limits->is_virtual || limits->queue_capacity == 0 ? limits->max_size : 0;
    return limits->queue_capacity + passing;
}

static int reserve_ring(rondo_pool *pool, const struct rondo__limits *limits)
{
    return most_in_ring(limits) ? rondo__queue_reserve(&pool->queue, most_in_ring(limits)) : 0;
}

static void publish_limits(rondo_pool *pool, const struct rondo__limits *limits)
{
    if (limits->is_virtual)
        atomic_fetch_add(&pool->room_offset, most_in_ring(limits) - most_in_ring(&pool->limits));
    pool->limits = *limits;
    atomic_store(&pool->max_size, limits->max_size);
    atomic_store(&pool->max_threads, rondo__limits_max_threads(limits));
    atomic_store(&pool->kept_threads, limits->core_times_out ? 0 : limits->core_size);
    atomic_store(&pool->when_full, limits->when_full);
    atomic_store(&pool->block_timeout, limits->block_timeout);
    atomic_store(&pool->keep_alive, limits->keep_alive);
    atomic_store(&pool->spin, limits->spin);
    atomic_store(&pool->sampler.frugal, limits->spin == RONDO_FOREVER);
    atomic_store(&pool->queue.capacity, limits->queue_capacity);
    rondo__pool_set_state(pool, RONDO__HAND_OFF,
                          limits->queue_capacity == 0 && !limits->is_virtual);
}

/* All that can fail comes before anything that shows. */
static int adopt_limits(rondo_pool *pool, const struct rondo__limits *limits)
{
    pthread_mutex_lock(&pool->lock);
    bool starts_core = !pool->starts_lazily && limits->core_size > pool->limits.core_size;
    int error = reserve_ring(pool, limits);
    if (!error && starts_core)
        error = rondo__crew_prepare(pool, limits->core_size - atomic_load(&pool->threads));
    if (!error) {
        publish_limits(pool, limits);
        rondo__crew_launch(pool);
    }
    pthread_mutex_unlock(&pool->lock);
    return error;
}

static int check_stack_size(size_t size)
{
    if (size == 0 || (size >= SMALLEST_STACK && size <= LARGEST_STACK))
        return 0;
    return RONDO__FAIL(-EINVAL, "stack_size is %zu: use 64 KiB to 1 GiB, in bytes", size);
}

static void copy_options(rondo_pool *pool, const rondo_pool_options *options)
{
    pool->is_virtual = options->virtual_threads;
    pool->stack_size =
        options->stack_size || !pool->is_virtual ? options->stack_size : VIRTUAL_STACK;
    pool->slow_after = options->slow_after ? rondo__max(options->slow_after, 0)
                       : pool->is_virtual  ? RONDO_VIRTUAL_SLOW_AFTER
                                           : SLOW_AFTER;
    pool->on_thread_start = options->on_thread_start;
    pool->on_thread_stop = options->on_thread_stop;
    pool->on_drop = options->on_drop;
    pool->on_full = options->on_full;
    pool->user = options->user;
    snprintf(pool->name, sizeof pool->name, "%s", options->name);
    snprintf(pool->full_message, sizeof pool->full_message, "pool \"%s\" is full", pool->name);
    if (options->thread_prefix)
        snprintf(pool->thread_prefix, sizeof pool->thread_prefix, "%s", options->thread_prefix);
    else
        snprintf(pool->thread_prefix, sizeof pool->thread_prefix, "%.12s-", pool->name);
}

int rondo__pool_resolve(const rondo_pool_options *options,
                        const struct rondo__pool_defaults *defaults,
                        struct rondo__placement *placement, struct rondo__limits *limits)
{
    int error = check_stack_size(options->stack_size);
    if (!error)
        error = rondo__check_duration("slow_after", options->slow_after);
    if (!error)
        error = rondo__placement_init(placement, options);
    if (error)
        return error;
    int64_t cpus = rondo__cpus_usable(&placement->cpus, "");
    int64_t core_size = options->virtual_threads ? cpus
                                                 : rondo__max(cpus * defaults->threads_per_cpu,
                                                              defaults->fewest_threads);
    return rondo__limits_init(limits, options, (int)core_size);
}

static int set_up(rondo_pool *pool, const rondo_pool_options *options,
                  const struct rondo__pool_defaults *defaults)
{
    struct rondo__limits limits = {0};
    int error = rondo__pool_resolve(options, defaults, &pool->placement, &limits);
    if (!error)
        error = rondo__queue_init(&pool->queue, limits.queue_capacity, 0);
    return error ? error : adopt_limits(pool, &limits);
}

int rondo__pool_new(struct rondo__host *host, rondo_pool **pool, const rondo_pool_options *options,
                    const struct rondo__pool_defaults *defaults)
{
    rondo_pool *fresh = rondo__alloc(sizeof *fresh);
    if (!fresh)
        return rondo__fail_in_pool(-ENOMEM, options->name);
    fresh->host = host;
    fresh->starts_lazily = defaults->starts_lazily;
    atomic_init(&fresh->watched, RONDO__NO_POSITION);
    atomic_init(&fresh->stalled_head, RONDO__NO_POSITION);
    pthread_mutex_init(&fresh->lock, NULL);
    pthread_mutex_init(&fresh->deferred.lock, NULL);
    rondo__slab_init(&fresh->records, rondo__record_size(host));
    rondo__pool_set_state(fresh, RONDO__DECORATED, host->decorator.is_set);
    rondo__crew_init(fresh);
    copy_options(fresh, options);

    int error = set_up(fresh, options, defaults);
    if (error) {
        rondo__pool_free(fresh);
        return rondo__fail_in_pool(error, options->name);
    }
    *pool = fresh;
    return 0;
}

void rondo__pool_free(rondo_pool *pool)
{
    rondo__crew_destroy(pool);
    rondo__queue_destroy(&pool->queue);
    rondo__slab_destroy(&pool->records);
    pthread_mutex_destroy(&pool->deferred.lock);
    pthread_mutex_destroy(&pool->lock);
    rondo__free(pool, sizeof *pool);
}

const char *rondo_pool_name(const rondo_pool *pool)
{
    return pool ? pool->name : NULL;
}

struct reconfiguration {
    rondo_pool *pool;
    rondo_pool_limits changes;
};

static int reconfigure_on_keeper(void *arg)
{
    const struct reconfiguration *reconfiguration = arg;
    rondo_pool *pool = reconfiguration->pool;
    if (atomic_load(&pool->state) & RONDO__CLOSING)
        return rondo__refuse_in_shutdown(pool);
    struct rondo__limits limits = pool->limits; /* which only the keeper changes */
    int error = rondo__limits_change(&limits, &reconfiguration->changes);
    if (!error)
        error = adopt_limits(pool, &limits);
    if (error)
        return rondo__fail_in_pool(error, pool->name);
    rondo__wake_all(pool);
    rondo__room_tell_all(pool);
    rondo__wake_for_the_rest(pool);
    return 0;
}

static bool owes_offer(struct rondo__worker *worker)
{
    return atomic_load(&worker->pool->state) & RONDO__HAND_OFF &&
           atomic_load(&worker->stage) == RONDO__WORKING && !atomic_load(&worker->runner.fn) &&
           !rondo__worker_is_offering(worker);
}

/* A new hand-off is full until its idle workers have woken and said that they are free. One that
 * is held up in a hook is not waited for long. */
static void await_offers(rondo_pool *pool)
{
    int64_t start = rondo_now();
    int64_t now = start;
    for (int i = 0; i < atomic_load(&pool->worker_count); i++)
        for (; owes_offer(rondo__pool_worker(pool, i)) && now - start < OFFER_WAIT;
             now = rondo_now())
            rondo__nap(rondo__poll_interval(start, now));
}

int rondo_pool_reconfigure_sized(rondo_pool *pool, const rondo_pool_limits *limits,
                                 size_t limits_size)
{
    if (!pool || !limits)
        return RONDO__FAIL_NULL(pool ? "limits" : "the pool");
    if (RONDO__IS_INHERITED(pool->host->generation))
        return RONDO__FAIL_INHERITED("the pool");
    struct reconfiguration reconfiguration = {.pool = pool};
    int error = rondo_copy_sized(&reconfiguration.changes, sizeof reconfiguration.changes, limits,
                                 limits_size);
    if (!error)
        error = rondo__keeper_call(&pool->host->keeper, reconfigure_on_keeper, &reconfiguration);
    if (!error)
        await_offers(pool);
    return error;
}

void rondo__pool_begin_closing(rondo_pool *pool)
{
    rondo__pool_set_state(pool, RONDO__CLOSING, true);
    rondo__room_tell_all(pool);
}

void rondo__pool_seal(rondo_pool *pool)
{
    rondo__queue_close(&pool->queue);
}

void rondo__pool_end(rondo_pool *pool)
{
    rondo__pool_seal(pool);
    rondo__pool_set_state(pool, RONDO__ENDED, true);
    rondo__room_tell_all(pool);
    rondo__wake_all(pool);
}

void rondo__pool_cancel_waiting(rondo_pool *pool)
{
    uint64_t cancelled = 0;
    for (struct rondo__item item; rondo__queue_pop(&pool->queue, &item);)
        cancelled += rondo__drop(pool, item, RONDO_CANCELLED);
    for (struct rondo__task *task; (task = rondo__deferred_take(pool));)
        cancelled += rondo__drop(pool, rondo__item_of(task), RONDO_CANCELLED);
    if (cancelled)
        rondo__log(&pool->host->log, RONDO_LOG_WARNING,
                   "pool \"%s\": shutdown cancelled %" PRIu64 " waiting tasks", pool->name,
                   cancelled);
}

static bool log_if_running(rondo_pool *pool, struct rondo__worker *worker)
{
    char which[RONDO__ERROR_SIZE];
    if (!rondo__worker_describe(worker, which, sizeof which))
        return false;
    rondo__log(&pool->host->log, RONDO_LOG_WARNING,
               "pool \"%s\": %s is still running, on thread %d", pool->name, which,
               (int)worker->thread_id);
    return true;
}

static int64_t count_unfinished(rondo_pool *pool)
{
    uint64_t ended = rondo__pool_ended(pool);
    return (int64_t)(rondo__pool_accepted(pool) - ended);
}

/* Once woken they end at once, and nothing else would say what the shutdown waited for. */
void rondo__pool_log_interruption(rondo_pool *pool)
{
    int64_t unfinished = pool->is_virtual ? count_unfinished(pool) : 0;
    if (unfinished > 0)
        rondo__log(&pool->host->log, RONDO_LOG_WARNING,
                   "pool \"%s\": shutdown's deadline came with %" PRId64
                   " tasks unfinished, and interrupts their waits",
                   pool->name, unfinished);
}

void rondo__pool_log_running(rondo_pool *pool)
{
    int64_t running = count_unfinished(pool);
    int named = 0;
    for (int i = 0; i < atomic_load(&pool->worker_count) && named < MOST_TASKS_NAMED; i++)
        named += log_if_running(pool, rondo__pool_worker(pool, i));
    if (running > named)
        rondo__log(&pool->host->log, RONDO_LOG_WARNING,
                   "pool \"%s\": %" PRId64 " %stasks are still running, on workers or submitters",
                   pool->name, running - named, named ? "more " : "");
}

bool rondo__pool_is_deserted(rondo_pool *pool)
{
    return rondo__crew_is_joined(pool) && atomic_load(&pool->guests) == 0;
}
