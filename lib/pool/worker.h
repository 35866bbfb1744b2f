/* One worker of a pool. */
#ifndef RONDO_POOL_WORKER_H
#define RONDO_POOL_WORKER_H

#include "base/futex.h"
#include "pool/run.h"

enum rondo__worker_stage {
    RONDO__VACANT,   /* it has no thread */
    RONDO__PREPARED, /* its thread has a reactor, and waits to be launched or called off */
    RONDO__WORKING,
    RONDO__EXITED, /* its thread is ready to be joined */
};

struct rondo__worker {
    /* Written by its own thread alone. */
    RONDO__OWN_LINE struct rondo__runner runner;
    _Atomic uint64_t completed;
    _Atomic uint64_t ended_otherwise; /* the pool counts these by outcome */
    atomic_bool offering;             /* it is counted in the pool's offers */
    bool deferred_turn;  /* its next task comes from outside the queue, if one waits there */
    bool shares_its_cpu; /* with the submitter that last woke a worker */
    bool is_confined;    /* to that CPU, when it last tried to leave */
    int64_t last_idle;
    int64_t last_shallow;
    struct rondo__returns returns;
    atomic_int suspended; /* its virtual threads, but for the one that is running */
    _Atomic uint64_t suspensions;

    RONDO__OWN_LINE struct rondo__reactor reactor;
    rondo_pool *pool;
    struct rondo__carrier *carrier; /* NULL unless it runs virtual threads */
    int index;

    /* The hand-over between the thread and its starter; see crew.c. */
    _Atomic enum rondo__worker_stage stage;
    pthread_t thread;
    pid_t thread_id;
    struct rondo__error start_error;
    struct rondo__latch prepared;
    struct rondo__latch decided;
    bool has_first_task;
    struct rondo__item first_task;

    /* What the monitor last saw it running. */
    struct rondo__sighting {
        uint64_t number;
        int64_t since;
        bool is_slow;
    } sighting;
};

static inline uint64_t rondo__worker_bit(const struct rondo__worker *worker)
{
    return UINT64_C(1) << worker->index % RONDO__SQUAD_SIZE;
}

static inline bool rondo__worker_is_offering(struct rondo__worker *worker)
{
    return atomic_load_explicit(&worker->offering, memory_order_acquire);
}

/* True for the one thread that finds the bit set: a waker, or else the worker itself. */
static inline bool rondo__worker_clear_asleep(struct rondo__worker *worker)
{
    uint64_t bit = rondo__worker_bit(worker);
    return atomic_fetch_and(&rondo__pool_squad(worker->pool, worker->index)->asleep, ~bit) & bit;
}

static inline uint64_t rondo__worker_tasks_ended(struct rondo__worker *worker)
{
    return atomic_load(&worker->completed) + atomic_load(&worker->ended_otherwise);
}

static inline int rondo__worker_load(struct rondo__worker *worker)
{
    return atomic_load_explicit(&worker->suspended, memory_order_relaxed);
}

/* From any thread: says what the worker is running. False if nothing. */
bool rondo__worker_describe(struct rondo__worker *worker, char *text, size_t size);

/* Runs tasks until the worker has retired. */
void rondo__worker_work(struct rondo__worker *worker);

/* The two steps of that. A look may retire the worker instead. */
enum rondo__search {
    RONDO__FOUND,
    RONDO__NOT_FOUND,
    RONDO__RETIRED,
};

enum rondo__search rondo__worker_look(struct rondo__worker *worker, struct rondo__item *item);
void rondo__worker_run(struct rondo__worker *worker, const struct rondo__item *item);

/* In a hand-off, counts a worker as free, unless it already is. */
void rondo__worker_offer(struct rondo__worker *worker);

/* Uses up one offer, if there is any. */
bool rondo__pool_take_offer(rondo_pool *pool);

#endif
