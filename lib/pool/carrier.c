#include "pool/carrier.h"

#include "pool/crew.h"
#include "pool/idle.h"
#include "pool/room.h"
#include "pool/wake.h"

#define STACK_RETRY RONDO_MS(10)
#define STACK_LINE_INTERVAL RONDO_S(10)
#define WOKEN_PATIENCE RONDO_MS(100)

uint64_t rondo__carriers_room_end(rondo_pool *pool)
{
    uint64_t end = 0;
    for (int i = 0; i < atomic_load(&pool->worker_count); i++)
        end += rondo__worker_tasks_ended(rondo__pool_worker(pool, i));
    return end + (uint64_t)atomic_load(&pool->room_offset);
}

void rondo__carriers_await_woken(rondo_pool *pool)
{
    int64_t start = rondo_now();
    int64_t last_end = start;
    for (int left, before = 0; (left = atomic_load(&pool->slots_taken)) > 0; before = left) {
        int64_t now = rondo_now();
        if (left < before)
            last_end = now;
        if (now - last_end > WOKEN_PATIENCE)
            return;
        rondo__nap(rondo__poll_interval(start, now));
    }
}

static bool take_slot(rondo_pool *pool)
{
    int taken = atomic_load(&pool->slots_taken);
    while (taken < atomic_load(&pool->max_size))
        if (atomic_compare_exchange_weak(&pool->slots_taken, &taken, taken + 1))
            return true;
    return false;
}

/* While there was none, submitters woke nobody. */
static void give_slot_back(rondo_pool *pool)
{
    if (atomic_fetch_sub(&pool->slots_taken, 1) >= atomic_load(&pool->max_size))
        rondo__wake_for_the_rest(pool);
    rondo__room_made(pool);
}

static bool find_task(struct rondo__worker *worker, struct rondo__item *item)
{
    enum rondo__search search = rondo__worker_look(worker, item);
    worker->carrier->is_retired = search == RONDO__RETIRED;
    return search == RONDO__FOUND;
}

static bool may_go_on(struct rondo__worker *worker)
{
    struct rondo__fibers *fibers = &worker->carrier->fibers;
    return !fibers->is_resuming &&
           rondo__fibers_take_turn(fibers, rondo__worker_load(worker) > 0) &&
           !rondo__pool_is_over_max_size(worker->pool);
}

/* The body of every fiber. */
static void run_tasks(void *arg)
{
    struct rondo__worker *worker = arg;
    struct rondo__item item = worker->carrier->next_task;
    do {
        worker->carrier->run++;
        worker->runner.wait_was_cancelled = false;
        rondo__worker_run(worker, &item);
    } while (may_go_on(worker) && find_task(worker, &item));
    give_slot_back(worker->pool);
}

/* With a slot and a stack in hand. */
static void start(struct rondo__worker *worker)
{
    rondo__wake_for_the_rest(worker->pool);
    rondo__host_note_work(worker->pool->host);
    rondo__fibers_start(&worker->carrier->fibers);
}

static bool has_stack(struct rondo__worker *worker)
{
    rondo_pool *pool = worker->pool;
    bool lacks = rondo__fibers_reserve(&worker->carrier->fibers) < 0;
    if (lacks != worker->carrier->lacks_stack)
        atomic_fetch_add(&pool->lacking_stacks, lacks ? 1 : -1);
    worker->carrier->lacks_stack = lacks;
    if (lacks && rondo__throttle_admit(&pool->growth_lines, rondo_now(), STACK_LINE_INTERVAL, 1))
        rondo__log(&pool->host->log, RONDO_LOG_WARNING,
                   "pool \"%s\": tasks wait for a stack, with %d under way: %s", pool->name,
                   atomic_load(&pool->slots_taken), rondo_error());
    return !lacks;
}

/* A task stays where it starts, perhaps for hours. */
static bool is_for_a_lighter_worker(struct rondo__worker *worker)
{
    int load = rondo__worker_load(worker);
    return load > 0 && rondo__lightest_idle_load(worker->pool) < load - load / 8;
}

static bool start_one(struct rondo__worker *worker)
{
    rondo_pool *pool = worker->pool;
    if (worker->carrier->is_retired || !rondo__pool_has_work(pool) || !rondo__pool_has_slot(pool) ||
        is_for_a_lighter_worker(worker) || !has_stack(worker) || !take_slot(pool))
        return false;
    if (!find_task(worker, &worker->carrier->next_task)) {
        give_slot_back(pool);
        return false;
    }
    start(worker);
    return true;
}

static bool start_some(struct rondo__worker *worker)
{
    struct rondo__fibers *fibers = &worker->carrier->fibers;
    bool started = false;
    rondo__fibers_begin_round(fibers);
    while (start_one(worker)) {
        started = true;
        if (rondo__fibers_take_turn(fibers, true))
            continue;
        if (rondo__worker_load(worker) == 0)
            rondo__idle_keep_distance(worker);
        break;
    }
    rondo__wake_for_the_rest(worker->pool); /* the tasks that it resumes next may block */
    return started;
}

/* A spinner sees nothing but the queue, so it must have nothing else to see to. */
static bool spin(struct rondo__worker *worker, uint64_t run)
{
    struct rondo__carrier *carrier = worker->carrier;
    rondo_pool *pool = worker->pool;
    if (rondo__worker_load(worker) > 0 || !carrier->fibers.spare ||
        (carrier->fibers.trim_time != RONDO_FOREVER && atomic_load(&pool->spin) > RONDO_MS(1)) ||
        !take_slot(pool))
        return false;
    if (!rondo__idle_spin(worker, carrier->idle_since, run, &carrier->next_task)) {
        give_slot_back(pool);
        return false;
    }
    rondo__fibers_begin_round(&carrier->fibers);
    start(worker);
    return true;
}

static void sleep_among_the_idle(struct rondo__worker *worker, int64_t deadline)
{
    rondo_pool *pool = worker->pool;
    rondo__idle_lie_down(worker, worker->carrier->idle_since);
    bool is_wanted = rondo__pool_has_work(pool) && rondo__pool_has_slot(pool);
    if (!is_wanted || is_for_a_lighter_worker(worker)) {
        rondo__wake_for_the_rest(pool);
        RONDO__PROBE(park, pool->name, worker->index + 1, 0);
        rondo__fibers_sleep(&worker->carrier->fibers, deadline);
    }
    rondo__idle_get_up(worker);
}

static void retire_if_due(struct rondo__worker *worker, int64_t now, int64_t retirement)
{
    if (now < retirement)
        sleep_among_the_idle(worker, retirement);
    else
        worker->carrier->is_retired = rondo__crew_retire(worker, true);
}

static void rest(struct rondo__worker *worker, int64_t now)
{
    struct rondo__carrier *carrier = worker->carrier;
    uint64_t run = carrier->run;
    carrier->run = 0;
    if (carrier->is_retired)
        rondo__fibers_sleep(&carrier->fibers, RONDO_FOREVER);
    else if (carrier->lacks_stack && !has_stack(worker)) /* a wake for a task would be wasted */
        rondo__fibers_sleep(&carrier->fibers, now + STACK_RETRY);
    else if (rondo__worker_load(worker) > 0)
        sleep_among_the_idle(worker, RONDO_FOREVER);
    else if (!spin(worker, run))
        retire_if_due(worker, now, rondo__idle_retirement_time(worker->pool, carrier->idle_since));
}

/* After the collecting, which may have used up the wake that came with the news. */
static void mind_the_state(struct rondo__worker *worker)
{
    struct rondo__carrier *carrier = worker->carrier;
    unsigned state = atomic_load(&worker->pool->state);
    if (state & (RONDO__ENDED | RONDO__SURPLUS) && !carrier->is_retired)
        carrier->is_retired = rondo__crew_retire(worker, false);
    if (state & RONDO__ENDED && !carrier->is_ending) {
        carrier->is_ending = true;
        rondo__fibers_ready_all(&carrier->fibers);
    }
}

static bool is_finished(struct rondo__worker *worker)
{
    return worker->carrier->is_retired && rondo__worker_load(worker) == 0;
}

void rondo__carrier_work(struct rondo__worker *worker)
{
    struct rondo__carrier *carrier = worker->carrier;
    rondo_pool *pool = worker->pool;
    carrier->is_retired = carrier->is_ending = carrier->lacks_stack = false;
    rondo__fibers_open(&carrier->fibers, &worker->reactor, pool->stack_size, run_tasks, worker);
    atomic_store(&pool->growing, false);
    for (bool was_busy = true; !is_finished(worker);) {
        int64_t now = rondo_now();
        carrier->idle_since = was_busy || carrier->run ? now : carrier->idle_since;
        rondo__fibers_collect(&carrier->fibers, now);
        mind_the_state(worker);
        was_busy = start_some(worker);
        was_busy |= rondo__fibers_resume(&carrier->fibers);
        if (!was_busy && !is_finished(worker))
            rest(worker, now);
    }
    atomic_fetch_sub(&pool->lacking_stacks, carrier->lacks_stack);
    rondo__wake_for_the_rest(pool);
    rondo__fibers_close(&carrier->fibers);
}
