#include "pool/idle.h"

#include "pool/wake.h"

/* About what a sleep and a wake cost, so a spin that fails at most doubles that. */
#define ADAPTIVE_SPIN RONDO_US(30)
#ifndef RONDO__POLLS_PER_ROUND
#define RONDO__POLLS_PER_ROUND 256
#endif
#define ROUNDS_PER_CLOCK_READ 16
#define YIELD_INTERVAL RONDO_US(250)
#define FLOOD_GAP RONDO_US(1)

/* Where the other CPUs are busy too, a move takes milliseconds and gains nothing. */
#define REST_PER_MOVE_TIME 20
#define SHORTEST_REST RONDO_MS(1)
#define LONGEST_REST RONDO_MS(250)

/* A worker that has caught up with a stream of tasks keeps off the lines being written, for longer
 * the longer the run was, but not so long that the queue could fill. */
#define PAUSE_PER_TASK 250
#define PAUSE_PER_SLOT 8
#define LONGEST_PAUSE RONDO_US(4)

static int64_t spin_length(struct rondo__worker *worker)
{
    rondo_pool *pool = worker->pool;
    int64_t spin = atomic_load_explicit(&pool->spin, memory_order_relaxed);
    if (spin != RONDO_ADAPTIVE)
        return spin;
    return atomic_load_explicit(&pool->spinning_pays, memory_order_relaxed) ? ADAPTIVE_SPIN : 0;
}

/* Becomes the one spinner, unless another already watches the head. */
static bool watch_head(rondo_pool *pool, uint64_t *position)
{
    uint64_t watched = atomic_load(&pool->watched);
    uint64_t head = atomic_load(&pool->queue.head);
    if (watched == head || !atomic_compare_exchange_strong(&pool->watched, &watched, head))
        return false;
    *position = head;
    return true;
}

static void pause_after_run(rondo_pool *pool, uint64_t run)
{
    if (run < 2)
        return;
    int64_t slots = rondo__min(atomic_load(&pool->queue.capacity), LONGEST_PAUSE / PAUSE_PER_SLOT);
    rondo__pause(rondo__min((int64_t)run * PAUSE_PER_TASK, slots * PAUSE_PER_SLOT));
}

/* A worker can also trail the submitter closely without ever catching up, each slowing the other.
 */
void rondo__idle_keep_distance(struct rondo__worker *worker)
{
    rondo_pool *pool = worker->pool;
    if (atomic_load(&pool->queue.capacity) < 4L * RONDO__PACE_STRIDE ||
        !rondo__queue_is_shallow(&pool->queue))
        return;
    int64_t now = rondo_now();
    if (now - worker->last_shallow < (int64_t)RONDO__PACE_STRIDE * PAUSE_PER_TASK &&
        !worker->shares_its_cpu && spin_length(worker) != 0)
        pause_after_run(pool, RONDO__PACE_STRIDE);
    worker->last_shallow = now;
}

static bool is_interrupted(struct rondo__worker *worker)
{
    unsigned state = atomic_load(&worker->pool->state);
    return state & RONDO__NEEDS_A_WORKER ||
           (state & RONDO__HAND_OFF && !rondo__worker_is_offering(worker));
}

/* A spinner of a virtual pool holds a slot, which a smaller max_size may have abolished. */
static bool has_lost_its_slot(rondo_pool *pool)
{
    return unlikely(pool->is_virtual) && rondo__pool_is_over_max_size(pool);
}

static bool poll_queue(struct rondo__worker *worker, int64_t since, uint64_t *position,
                       struct rondo__item *item)
{
    rondo_pool *pool = worker->pool;
    int64_t yielded = since;
    for (unsigned round = 1; !has_lost_its_slot(pool); round++) {
        if (rondo__queue_pop(&pool->queue, item))
            return true;
        if (is_interrupted(worker) ||
            (atomic_load(&pool->queue.head) != *position && !watch_head(pool, position)))
            return false;
        rondo__queue_watch(&pool->queue, RONDO__POLLS_PER_ROUND);
        if (round % ROUNDS_PER_CLOCK_READ != 0)
            continue;
        int64_t now = rondo_now();
        if (now - since >= spin_length(worker)) {
            atomic_store_explicit(&pool->spinning_pays, false, memory_order_relaxed);
            return false;
        }
        /* A long spin may have come to share its CPU with the thread that it is waiting for. */
        if (now - yielded > YIELD_INTERVAL) {
            sched_yield();
            yielded = now;
        }
    }
    return false;
}

/* The kernel often wakes a thread on its waker's CPU, where spinning would keep the next task from
 * being submitted. */
static bool find_own_cpu(struct rondo__worker *worker)
{
    if (!worker->shares_its_cpu)
        return true;
    int64_t now = rondo_now();
    _Atomic int64_t *next_move = &worker->pool->next_move;
    int64_t allowed = atomic_load(next_move);
    if (now >= allowed && atomic_compare_exchange_strong(next_move, &allowed, RONDO_FOREVER)) {
        worker->is_confined = !rondo__cpus_step_aside();
        worker->shares_its_cpu = worker->is_confined;
        int64_t rest = rondo__min((rondo_now() - now) * REST_PER_MOVE_TIME, LONGEST_REST);
        atomic_store(next_move, now + rondo__max(rest, SHORTEST_REST));
    }
    return !worker->shares_its_cpu;
}

/* With no other CPU, sleeping would cost a switch for every task. While they come faster than that,
 * the worker lets the submitter fill the queue instead; see rondo__idle_take_turn(). */
static bool yield_to_submitter(struct rondo__worker *worker, struct rondo__item *item)
{
    sched_yield();
    return rondo__queue_pop(&worker->pool->queue, item);
}

static bool worker_waits_for_this_cpu(rondo_pool *pool)
{
    int cpu = atomic_load(&pool->shared_cpu);
    return cpu != 0 && cpu == sched_getcpu() + 1 &&
           rondo__worker_is_coming(pool, RONDO__NO_POSITION);
}

/* Its workers may be waiting for a CPU. A submitter that is about to be held up anyway finds out by
 * yielding, once for each task that they take. */
static bool may_be_starving(rondo_pool *pool)
{
    uint64_t *yielded_at = &rondo__this_thread()->yielded_at;
    uint64_t mark = atomic_load(&pool->queue.head) + 1;
    rondo_when_full policy = atomic_load(&pool->when_full);
    if (*yielded_at == mark || (policy != RONDO_CALLER_RUNS && policy != RONDO_BLOCK))
        return false;
    *yielded_at = mark;
    return true;
}

/* One of the pool's own workers would only hand its CPU to another. */
bool rondo__idle_take_turn(rondo_pool *pool)
{
    if ((!may_be_starving(pool) && !worker_waits_for_this_cpu(pool)) ||
        rondo__home_pool(rondo__this_thread()) == pool)
        return false;
    sched_yield();
    return true;
}

bool rondo__idle_spin(struct rondo__worker *worker, int64_t idle_since, uint64_t run,
                      struct rondo__item *item)
{
    rondo_pool *pool = worker->pool;
    bool flooded = idle_since - worker->last_idle < (int64_t)run * FLOOD_GAP;
    worker->last_idle = idle_since;
    if (spin_length(worker) == 0 || atomic_load(&pool->watched) == atomic_load(&pool->queue.head))
        return false;
    bool alone = find_own_cpu(worker);
    uint64_t position;
    if (!(alone || (flooded && worker->is_confined)) || !watch_head(pool, &position))
        return false;
    if (alone)
        pause_after_run(pool, run);
    if (alone ? poll_queue(worker, idle_since, &position, item) : yield_to_submitter(worker, item))
        return true;
    atomic_compare_exchange_strong(&pool->watched, &position, RONDO__NO_POSITION);
    return false;
}

/* Ends the wake that was under way, and learns from how soon it came. */
static void arrive(struct rondo__worker *worker)
{
    rondo_pool *pool = worker->pool;
    int64_t woken_at = atomic_exchange(&pool->waking_since, 0);
    if (woken_at == 0)
        return;
    int64_t gap = woken_at - atomic_load_explicit(&pool->idle_since, memory_order_relaxed);
    if (gap < ADAPTIVE_SPIN)
        atomic_store_explicit(&pool->spinning_pays, true, memory_order_relaxed);
    rondo__sampler_restart(&pool->sampler, gap);
    int cpu = sched_getcpu();
    worker->shares_its_cpu =
        cpu == atomic_load_explicit(&pool->submitter_cpu, memory_order_relaxed);
    atomic_store_explicit(&pool->shared_cpu, worker->shares_its_cpu ? cpu + 1 : 0,
                          memory_order_relaxed);
}

void rondo__idle_lie_down(struct rondo__worker *worker, int64_t idle_since)
{
    rondo_pool *pool = worker->pool;
    rondo__slab_flush(&pool->records, &worker->returns);
    rondo__context_tidy(worker->runner.thread, false);
    rondo__unbounded_collect(&pool->queue);
    atomic_store_explicit(&pool->idle_since, idle_since, memory_order_relaxed);

    atomic_fetch_add(&pool->reserves, RONDO__ONE_SLEEPER);
    atomic_fetch_or(&rondo__pool_squad(pool, worker->index)->asleep, rondo__worker_bit(worker));
}

void rondo__idle_get_up(struct rondo__worker *worker)
{
    bool woken = !rondo__worker_clear_asleep(worker);
    atomic_fetch_sub(&worker->pool->reserves, RONDO__ONE_SLEEPER);
    if (woken)
        arrive(worker);
}

void rondo__idle_sleep(struct rondo__worker *worker, int64_t idle_since, int64_t deadline)
{
    rondo_pool *pool = worker->pool;
    rondo__idle_lie_down(worker, idle_since);
    /* Other news comes with a wake for every worker, which counts even if it came first. */
    if (!rondo__pool_has_work(pool)) {
        RONDO__PROBE(park, pool->name, worker->index + 1, 0);
        rondo__reactor_wait(&worker->reactor, deadline);
    }
    rondo__idle_get_up(worker);
}

int64_t rondo__idle_retirement_time(rondo_pool *pool, int64_t idle_since)
{
    if (atomic_load(&pool->threads) <= atomic_load(&pool->kept_threads))
        return RONDO_FOREVER;
    return rondo__after(idle_since, atomic_load(&pool->keep_alive));
}
