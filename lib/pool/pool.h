/* A pool's state, and what the runtime does with a pool.
 *
 *   submit.c   the way in                      worker.c  a worker's loop
 *   full.c     the when-full policies          idle.c    spinning and sleeping
 *   room.c     blocked submitters              wake.c    who must wake whom
 *   deferred.c tasks that wait outside         crew.c    starting and ending threads
 *   run.c      running or dropping one task    stats.c   adding up the counters
 *   suspend.c  waits that a task may make      carrier.c a worker of virtual threads
 *
 * Atomics without a stated order are sequentially consistent. The wake-ups rely on that: each side
 * writes its own word, and then reads the other's. */
#ifndef RONDO_POOL_POOL_H
#define RONDO_POOL_POOL_H

#include "base/error.h"
#include "base/histogram.h"
#include "base/probes.h"
#include "base/slab.h"
#include "pool/deferred.h"
#include "pool/functions.h"
#include "pool/host.h"
#include "pool/limits.h"
#include "pool/placement.h"
#include "pool/sampler.h"
#include "queue/queue.h"

/* The state word. While it is zero, submitters and workers keep to their fast paths. */
enum {
    RONDO__CLOSING = 1 << 0,    /* shutdown has begun: only the runtime's own tasks may submit */
    RONDO__ENDED = 1 << 1,      /* nothing is accepted or started any more */
    RONDO__NO_THREADS = 1 << 2, /* the next submit starts one, and hears if that fails */
    RONDO__HAND_OFF = 1 << 3,   /* submits are admitted against offers, not the queue's capacity */
    RONDO__SURPLUS = 1 << 4,    /* there are more threads than max_threads */
    RONDO__DEFERRED = 1 << 5,   /* tasks are waiting outside the queue */
    RONDO__DECORATED = 1 << 6,  /* the runtime has a decorator, so every task needs a record */

    RONDO__NEEDS_A_WORKER = RONDO__ENDED | RONDO__SURPLUS | RONDO__DEFERRED,
};

/* An item with RONDO__TAG_RECORD points to a struct rondo__task. In any other, the tag's low bits
 * are a function's number, and the payload is its argument. */
#define RONDO__TAG_OFFERED RONDO__FUNCTIONS /* its submitter used up a worker's offer */

#define RONDO__SQUAD_SIZE 64

/* Workers are added in order and stay until the pool is freed; their threads come and go. */
struct rondo__squad {
    RONDO__OWN_LINE _Atomic uint64_t asleep; /* a bit for each sleeper that no waker has claimed */
    struct rondo__worker *workers[RONDO__SQUAD_SIZE];
};

/* The rarer counters, in a stripe for each CPU. Tasks accepted by the queue are counted by its
 * tail, and those completed on a worker by that worker. */
struct rondo__tally {
    RONDO__OWN_LINE _Atomic uint64_t ended[RONDO_CANCELLED + 1]; /* by outcome */
    _Atomic uint64_t caller_ran;
    _Atomic uint64_t bypassed; /* accepted in any other way, outside the queue */
    _Atomic uint64_t rejected;
    _Atomic uint64_t found_full[RONDO_ASK]; /* by policy; caller-runs has its own, above */
    struct rondo__sampler caller_sampler;
};

/* What the monitor last saw. Only the keeper uses it. */
struct rondo__pool_alerts {
    bool is_filling;
    bool is_dropping;
    uint64_t found_full;
    int64_t full_until; /* it counts as full for a while after it was found so */
    uint64_t drops;
    uint64_t drops_before; /* as the alert began */
    int64_t last_drop;
};

struct rondo_pool {
    struct rondo__queue queue;

    /* Seldom written. */
    RONDO__OWN_LINE atomic_uint state;
    atomic_int threads;
    atomic_int worker_count; /* its store publishes the squads and workers below that index */
    struct rondo__host *host;
    bool is_virtual;
    /* Copies of the limits, for those who do not hold the lock. */
    atomic_int max_size;
    atomic_int max_threads;  /* the same, unless its threads are virtual */
    atomic_int kept_threads; /* how many never time out */
    _Atomic rondo_when_full when_full;
    _Atomic int64_t block_timeout;
    _Atomic int64_t keep_alive;
    _Atomic int64_t spin;

    /* Each group has its line, so that a submit reads nothing that changes with every task. */
    RONDO__OWN_LINE struct rondo__sampler sampler;
    RONDO__OWN_LINE atomic_int
        offers; /* in a hand-off: free workers, less the tasks sent to them */

    /* See wake.h. */
    RONDO__OWN_LINE atomic_uint reserves;
    _Atomic int64_t waking_since;
    atomic_bool growing;
    RONDO__OWN_LINE _Atomic uint64_t watched;
    RONDO__OWN_LINE atomic_int last_woken;
    atomic_int submitter_cpu;
    _Atomic uint64_t stalled_head;
    _Atomic int64_t stalled_since;
    _Atomic int64_t signalled_wake; /* the waking_since of the last whose waker got through */
    _Atomic uint64_t head_at_wake;

    /* See idle.c. */
    RONDO__OWN_LINE atomic_bool spinning_pays;
    _Atomic int64_t idle_since;
    atomic_int
        shared_cpu; /* one more than the CPU on which a worker woke beside its submitter, or 0 */
    _Atomic int64_t next_move; /* RONDO_FOREVER during one */

    /* See room.h. */
    RONDO__OWN_LINE _Atomic uint32_t room;
    atomic_int blocked;
    atomic_int guests; /* submitters that blocked, and have not returned yet */

    /* See carrier.h. */
    RONDO__OWN_LINE atomic_int slots_taken;
    atomic_int lacking_stacks; /* workers */
    /* The tasks that it may hold, plus the items that left the queue without a worker, less the
     * reverse. It is one word so that nobody adds an old limit to a new one. */
    _Atomic int64_t room_offset;

    struct rondo__slab records;
    struct rondo__functions functions;
    struct rondo__tally tallies[RONDO__STRIPES];
    struct rondo__histogram queue_wait;
    struct rondo__histogram run_time;
    struct rondo__deferred deferred;
    struct rondo__throttle drop_lines;

    /* Guards the limits and the workers' threads. Its holder calls no user code, and never waits
     * for the keeper. */
    pthread_mutex_t lock;
    struct rondo__limits limits;
    int peak_threads;
    struct rondo__squad *squads[RONDO_MAX_THREADS / RONDO__SQUAD_SIZE];
    struct rondo__errand grow;
    struct rondo__errand reap;
    struct rondo__throttle growth_lines;
    struct rondo__pool_alerts alerts;

    /* Fixed at creation. */
    bool starts_lazily;
    struct rondo__placement placement;
    size_t stack_size;
    int64_t slow_after;
    void (*on_thread_start)(void *user);
    void (*on_thread_stop)(void *user);
    rondo_task_handler on_drop;
    rondo_when_full (*on_full)(const rondo_task *task, void *user);
    void *user;
    char name[RONDO_MAX_NAME + 1];
    char thread_prefix[16];
    char full_message[RONDO_MAX_NAME + 32];

    _Atomic(rondo_pool *) next; /* the runtime's list */
};

static inline struct rondo__tally *rondo__pool_tally(rondo_pool *pool)
{
    return &pool->tallies[rondo__stripe()];
}

/* The outcome of an item whose task was dealt with in some other way. It is in no sum. */
#define RONDO__NO_OUTCOME ((rondo_outcome)0)

static inline void rondo__pool_accept_outside(rondo_pool *pool)
{
    atomic_fetch_add(&rondo__pool_tally(pool)->bypassed, 1);
}

/* Once a task's end is counted, a closing runtime may free the pool. */
static inline void rondo__pool_count(rondo_pool *pool, rondo_outcome outcome)
{
    atomic_fetch_add(&rondo__pool_tally(pool)->ended[outcome], 1);
}

static inline struct rondo__squad *rondo__pool_squad(rondo_pool *pool, int index)
{
    return pool->squads[index / RONDO__SQUAD_SIZE];
}

static inline struct rondo__worker *rondo__pool_worker(rondo_pool *pool, int index)
{
    return rondo__pool_squad(pool, index)->workers[index % RONDO__SQUAD_SIZE];
}

static inline void rondo__pool_set_state(rondo_pool *pool, unsigned bits, bool on)
{
    if (on)
        atomic_fetch_or(&pool->state, bits);
    else
        atomic_fetch_and(&pool->state, ~bits);
}

RONDO__INLINE bool rondo__pool_has_work(rondo_pool *pool)
{
    return !rondo__queue_is_empty(&pool->queue) || atomic_load(&pool->state) & RONDO__DEFERRED;
}

/* Whether a worker may start another task. An ordinary pool takes no slots. */
static inline bool rondo__pool_has_slot(rondo_pool *pool)
{
    return !pool->is_virtual || atomic_load(&pool->slots_taken) < atomic_load(&pool->max_size);
}

static inline bool rondo__pool_is_over_max_size(rondo_pool *pool)
{
    return atomic_load(&pool->slots_taken) > atomic_load(&pool->max_size);
}

/* Puts the pool's name before this thread's error text. */
static inline int rondo__fail_in_pool(int code, const char *name)
{
    return RONDO__FAIL(code, "pool \"%s\": %s", name, rondo_error());
}

/* How the runtime's own pools differ from a user's. */
struct rondo__pool_defaults {
    int threads_per_cpu;
    int fewest_threads;
    bool starts_lazily;
};

/* Checks the options, and works out what they come to. */
int rondo__pool_resolve(const rondo_pool_options *options,
                        const struct rondo__pool_defaults *defaults,
                        struct rondo__placement *placement, struct rondo__limits *limits);

int rondo__pool_new(struct rondo__host *host, rondo_pool **pool, const rondo_pool_options *options,
                    const struct rondo__pool_defaults *defaults);

/* The steps of a shutdown, in order. After the seal, what the runtime's tasks submit waits outside
 * the queue. After the end, nothing starts. */
void rondo__pool_begin_closing(rondo_pool *pool);
void rondo__pool_seal(rondo_pool *pool);
void rondo__pool_end(rondo_pool *pool);
void rondo__pool_cancel_waiting(rondo_pool *pool);
void rondo__pool_log_interruption(rondo_pool *pool);
void rondo__pool_log_running(rondo_pool *pool);

/* After the end: whether every thread has been joined, and every blocked submitter has left. */
bool rondo__pool_is_deserted(rondo_pool *pool);
void rondo__pool_free(rondo_pool *pool);

/* If `ended`, read first, equals `accepted`, the pool was idle in between. A submit that a shutdown
 * is turning away may count as accepted for a moment. */
uint64_t rondo__pool_ended(rondo_pool *pool);
uint64_t rondo__pool_accepted(rondo_pool *pool);

/* Sums over the pools. Tasks submit across pools, so read every end before any acceptance. */
uint64_t rondo__host_ended(struct rondo__host *host);
uint64_t rondo__host_accepted(struct rondo__host *host);

/* The counters, the queue's length and its capacity, without a lock. The rest is left unset. */
void rondo__pool_read_counts(rondo_pool *pool, rondo_pool_stats *stats);

#define RONDO__EACH_POOL(pool, host)                                                               \
    for (rondo_pool * (pool) = atomic_load(&(host)->pools); (pool);                                \
         (pool) = atomic_load(&(pool)->next))

#endif
