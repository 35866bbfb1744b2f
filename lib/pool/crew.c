#include "pool/crew.h"

#include "base/memory.h"
#include "base/thread.h"
#include "pool/admission.h"
#include "pool/carrier.h"
#include "pool/room.h"
#include "pool/wake.h"
#include "pool/worker.h"

#include <unistd.h>

#define JOIN_RETRY RONDO_US(100)
#define GROWTH_RETRY RONDO_MS(10)
#define GROWTH_LINE_INTERVAL RONDO_S(10)

/* Up to this many, a task that has to wait is reason enough for another thread. */
static int eager_size(const struct rondo__limits *limits)
{
    return limits->grow_first ? rondo__limits_max_threads(limits)
                              : rondo__limits_least_threads(limits);
}

static void set_threads(rondo_pool *pool, int threads)
{
    atomic_store(&pool->threads, threads);
    pool->peak_threads = (int)rondo__max(pool->peak_threads, threads);
    rondo__pool_set_state(pool, RONDO__NO_THREADS, threads == 0);
    rondo__pool_set_state(pool, RONDO__SURPLUS, threads > rondo__limits_max_threads(&pool->limits));
    if (threads < eager_size(&pool->limits))
        atomic_fetch_or(&pool->reserves, RONDO__CAN_GROW);
    else
        atomic_fetch_and(&pool->reserves, ~(unsigned)RONDO__CAN_GROW);
}

static void work_between_hooks(struct rondo__worker *worker)
{
    rondo_pool *pool = worker->pool;
    rondo__backend_report(&pool->host->backend, &pool->host->log);
    rondo__runner_enter(&worker->runner, pool);
    worker->runner.returns = &worker->returns;
    if (pool->on_thread_start)
        pool->on_thread_start(pool->user);
    rondo__runner_clear_context(&worker->runner);
    if (worker->carrier)
        rondo__carrier_work(worker);
    else
        rondo__worker_work(worker);
    rondo__context_tidy(worker->runner.thread, true);
    rondo__slab_flush(&pool->records, &worker->returns);
    if (pool->on_thread_stop)
        pool->on_thread_stop(pool->user);
    rondo__runner_leave(&worker->runner);
}

static void *worker_thread(void *arg)
{
    struct rondo__worker *worker = arg;
    rondo_pool *pool = worker->pool;
    rondo__thread_name(pool->thread_prefix, (unsigned)worker->index + 1);
    worker->thread_id = gettid();
    int error = rondo__reactor_open_for_io(&worker->reactor, &pool->host->backend,
                                           worker->carrier ? rondo__fiber_ready : NULL);
    worker->start_error = rondo__this_thread()->error;
    worker->start_error.code = error;
    rondo__latch_raise(&worker->prepared);

    rondo__latch_wait(&worker->decided, RONDO_FOREVER);
    bool launched = atomic_load(&worker->stage) == RONDO__WORKING;
    if (launched)
        work_between_hooks(worker);
    if (!error)
        rondo__reactor_close(&worker->reactor);
    if (launched) {
        atomic_store(&worker->stage, RONDO__EXITED);
        rondo__keeper_post(&pool->host->keeper, &pool->reap);
    }
    return NULL;
}

static void free_worker(struct rondo__worker *worker)
{
    rondo__free(worker->carrier, sizeof *worker->carrier);
    rondo__free(worker, sizeof *worker);
}

static struct rondo__worker *new_worker(rondo_pool *pool)
{
    int index = atomic_load(&pool->worker_count);
    struct rondo__squad **squad = &pool->squads[index / RONDO__SQUAD_SIZE];
    if (!*squad && !(*squad = rondo__alloc(sizeof **squad)))
        return NULL;
    struct rondo__worker *worker = rondo__alloc(sizeof *worker);
    if (!worker)
        return NULL;
    if (pool->is_virtual && !(worker->carrier = rondo__alloc(sizeof *worker->carrier))) {
        free_worker(worker);
        return NULL;
    }
    worker->pool = pool;
    worker->index = index;
    (*squad)->workers[index % RONDO__SQUAD_SIZE] = worker;
    atomic_store(&pool->worker_count, index + 1);
    return worker;
}

/* The next worker at that stage, from `*index` on. */
static struct rondo__worker *next_at(rondo_pool *pool, enum rondo__worker_stage stage, int *index)
{
    while (*index < atomic_load(&pool->worker_count)) {
        struct rondo__worker *worker = rondo__pool_worker(pool, (*index)++);
        if (atomic_load(&worker->stage) == stage)
            return worker;
    }
    return NULL;
}

/* Placement comes last and from here: a thread put on a busy CPU might never get to answer. */
static int prepare(struct rondo__worker *worker)
{
    rondo_pool *pool = worker->pool;
    worker->prepared = worker->decided = (struct rondo__latch){0};
    worker->has_first_task = false;
    int error = rondo__thread_start(&worker->thread, pool->is_virtual ? 0 : pool->stack_size,
                                    worker_thread, worker);
    if (error)
        return error;
    atomic_store(&worker->stage, RONDO__PREPARED);
    rondo__latch_wait(&worker->prepared, RONDO_FOREVER);
    if (worker->start_error.code)
        return rondo__fail_with(worker->start_error.code, worker->start_error.text);
    return rondo__placement_apply(&pool->placement, worker->thread_id);
}

static int prepare_next(rondo_pool *pool, int *index, struct rondo__worker **worker)
{
    *worker = next_at(pool, RONDO__VACANT, index);
    if (!*worker && *index == RONDO_MAX_THREADS)
        return RONDO__FAIL(-EAGAIN, "cannot start a thread while so many are still ending");
    if (!*worker)
        *worker = new_worker(pool);
    return *worker ? prepare(*worker) : -ENOMEM;
}

static void call_off(rondo_pool *pool)
{
    struct rondo__worker *worker;
    for (int index = 0; (worker = next_at(pool, RONDO__PREPARED, &index));) {
        rondo__latch_raise(&worker->decided);
        pthread_join(worker->thread, NULL);
        atomic_store(&worker->stage, RONDO__VACANT);
    }
}

int rondo__crew_prepare(rondo_pool *pool, int count)
{
    int error = 0;
    struct rondo__worker *worker;
    for (int index = 0; count > 0 && !error; count--)
        error = prepare_next(pool, &index, &worker);
    if (error)
        call_off(pool);
    return error;
}

static void launch_with(rondo_pool *pool, const struct rondo__item *first_task)
{
    int threads = atomic_load(&pool->threads);
    struct rondo__worker *worker;
    for (int index = 0; next_at(pool, RONDO__PREPARED, &index);)
        threads++;
    set_threads(pool, threads);
    for (int index = 0; (worker = next_at(pool, RONDO__PREPARED, &index));) {
        atomic_store(&pool->growing, true); /* until it has looked for a task */
        worker->has_first_task = first_task != NULL;
        if (first_task)
            worker->first_task = *first_task;
        else
            rondo__worker_offer(worker);
        atomic_store(&worker->stage, RONDO__WORKING);
        rondo__latch_raise(&worker->decided);
    }
}

void rondo__crew_launch(rondo_pool *pool)
{
    launch_with(pool, NULL);
}

struct addition {
    rondo_pool *pool;
    int below;
    const struct rondo__item *first_task;
    unsigned refused_in; /* the state bits under which the submitter may not add work */
};

/* Shutdown's steps run on the keeper too, so none comes between this check and the count. */
static int add_on_keeper(void *arg)
{
    const struct addition *addition = arg;
    rondo_pool *pool = addition->pool;
    if (atomic_load(&pool->state) & addition->refused_in)
        return rondo__refuse_in_shutdown(pool);
    pthread_mutex_lock(&pool->lock);
    bool wanted = atomic_load(&pool->threads) <
                  rondo__min(addition->below, rondo__limits_max_threads(&pool->limits));
    int error = wanted ? rondo__crew_prepare(pool, 1) : 0;
    if (wanted && !error) {
        atomic_fetch_add(&rondo__pool_tally(pool)->bypassed, addition->first_task != NULL);
        launch_with(pool, addition->first_task);
        rondo__host_note_work(pool->host);
    }
    pthread_mutex_unlock(&pool->lock);
    return error ? rondo__fail_in_pool(error, pool->name) : wanted;
}

int rondo__crew_add(rondo_pool *pool, int below, const struct rondo__item *first_task)
{
    struct addition addition = {pool, below, first_task, rondo__refusing_bits(pool)};
    return rondo__keeper_call(&pool->host->keeper, add_on_keeper, &addition);
}

/* Nobody is there to hear of a failure, so it tries again for as long as tasks wait. The new worker
 * clears `growing`, once it has taken a task. */
static int64_t grow(struct rondo__errand *errand)
{
    rondo_pool *pool = RONDO__CONTAINER(errand, rondo_pool, grow);
    if (atomic_load(&pool->state) & RONDO__ENDED)
        return RONDO_FOREVER;
    struct addition addition = {pool, eager_size(&pool->limits), NULL, 0};
    int added = rondo__pool_has_work(pool) ? add_on_keeper(&addition) : 0;
    if (added == 0) {
        atomic_store(&pool->growing, false);
        rondo__wake_for_the_rest(pool);
    }
    if (added >= 0)
        return RONDO_FOREVER;
    int64_t now = rondo_now();
    if (rondo__throttle_admit(&pool->growth_lines, now, GROWTH_LINE_INTERVAL, 1))
        rondo__log(&pool->host->log, RONDO_LOG_WARNING, "%s; its tasks wait", rondo_error());
    return now + GROWTH_RETRY;
}

/* A thread-local destructor may hold a thread up, and the keeper must not wait for that. */
static int64_t reap(struct rondo__errand *errand)
{
    rondo_pool *pool = RONDO__CONTAINER(errand, rondo_pool, reap);
    int64_t again = RONDO_FOREVER;
    struct rondo__worker *worker;
    pthread_mutex_lock(&pool->lock);
    for (int index = 0; (worker = next_at(pool, RONDO__EXITED, &index));) {
        if (pthread_tryjoin_np(worker->thread, NULL) == 0)
            atomic_store(&worker->stage, RONDO__VACANT);
        else
            again = rondo_now() + JOIN_RETRY;
    }
    pthread_mutex_unlock(&pool->lock);
    return again;
}

/* A worker whose offer has been taken stays, for the task that is on its way. The count drops
 * first, so that a submitter who finds the offer gone finds room for a thread. */
static bool count_out(struct rondo__worker *worker, bool timed_out)
{
    rondo_pool *pool = worker->pool;
    bool ended = atomic_load(&pool->state) & RONDO__ENDED;
    int kept =
        timed_out ? atomic_load(&pool->kept_threads) : rondo__limits_max_threads(&pool->limits);
    if (!ended && atomic_load(&pool->threads) <= kept)
        return false;
    atomic_fetch_sub(&pool->threads, 1);
    if (ended || !rondo__worker_is_offering(worker) || rondo__pool_take_offer(pool))
        return true;
    atomic_fetch_add(&pool->threads, 1);
    return false;
}

bool rondo__crew_retire(struct rondo__worker *worker, bool timed_out)
{
    rondo_pool *pool = worker->pool;
    pthread_mutex_lock(&pool->lock);
    bool retires = count_out(worker, timed_out);
    if (retires) {
        atomic_store(&worker->offering, false);
        set_threads(pool, atomic_load(&pool->threads));
    }
    pthread_mutex_unlock(&pool->lock);
    if (retires)
        rondo__room_made(pool); /* for a thread */
    return retires;
}

bool rondo__crew_is_joined(rondo_pool *pool)
{
    for (int i = 0; i < atomic_load(&pool->worker_count); i++)
        if (atomic_load(&rondo__pool_worker(pool, i)->stage) != RONDO__VACANT)
            return false;
    return true;
}

void rondo__crew_init(rondo_pool *pool)
{
    pool->grow.run = grow;
    pool->reap.run = reap;
}

void rondo__crew_destroy(rondo_pool *pool)
{
    for (int i = 0; i < atomic_load(&pool->worker_count); i++)
        free_worker(rondo__pool_worker(pool, i));
    for (size_t i = 0; i < RONDO__COUNT(pool->squads); i++)
        rondo__free(pool->squads[i], sizeof(struct rondo__squad));
}
