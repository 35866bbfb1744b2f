/* Pools of random shapes, and three of fixed ones that show order, bounds and idle workers. */
#include "soak.h"

#include <signal.h>

#define LARGEST_QUEUE 40
#define LINE_CAPACITY 7
#define HALL_WORKERS 3

static const rondo_when_full policies[] = {RONDO_CALLER_RUNS, RONDO_REJECT,         RONDO_BLOCK,
                                           RONDO_DISCARD,     RONDO_DISCARD_OLDEST, RONDO_ASK};
static const int64_t spins[] = {0, RONDO_NO_SPIN, RONDO_US(5)};

static rondo_pool *hall;   /* all of its workers are made to meet */
static rondo_pool *line;   /* one worker, so tasks run in the order in which they leave the queue */
static rondo_pool *wedged; /* its one worker is stuck, and must hold up nobody */
static atomic_int in_hall;
static _Atomic int64_t sent_in_line[MOST_DRIVERS], seen_in_line[MOST_DRIVERS];
static atomic_int wedged_capacity, wedged_took, wedged_refused;
static atomic_bool is_wedged;
static _Thread_local rondo_pool **own_pool;

static void start_worker(void *place)
{
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    require(sigismember(&blocked, SIGTERM) && sigismember(&blocked, SIGALRM));
    own_pool = place;
}

static void stop_worker(void *place)
{
    (void)place;
    require(!rondo_context_get("actor"));
}

/* NULL on virtual threads too. */
rondo_pool *pool_of_this_worker(void)
{
    return own_pool ? *own_pool : NULL;
}

static rondo_when_full answer(const rondo_task *task, void *user)
{
    (void)user;
    return policies[(uintptr_t)task->arg / 16 % (COUNT(policies) - 1)];
}

static int64_t random_capacity(struct actor *actor)
{
    return one_in(actor, 5) ? RONDO_HAND_OFF : between(actor, 1, LARGEST_QUEUE);
}

/* Every block has a limit, or pools that submit to each other would be right to deadlock. */
static rondo_pool_options random_shape(struct actor *actor)
{
    bool is_virtual = one_in(actor, 3);
    bool is_unbounded = one_in(actor, 6);
    int core = between(actor, 1, 3);
    int most = is_virtual ? between(actor, core, 30) : between(actor, core, MOST_THREADS);
    bool has_core = is_virtual || is_unbounded || !one_in(actor, 4);
    int64_t capacity = is_unbounded ? RONDO_UNBOUNDED : random_capacity(actor);
    rondo_when_full policy = one_of(actor, policies);
    bool lacks_oldest = capacity == RONDO_HAND_OFF && policy == RONDO_DISCARD_OLDEST;
    return (rondo_pool_options){
        .core_size = has_core ? core : RONDO_NO_CORE_THREADS,
        .max_size = is_unbounded && !is_virtual ? core : most,
        .queue_capacity = capacity,
        .when_full = lacks_oldest ? RONDO_DISCARD : policy,
        .block_timeout = 1 + short_time(actor),
        .keep_alive = short_time(actor),
        .spin = one_of(actor, spins),
        .core_times_out = !is_virtual && one_in(actor, 3),
        .grow_first = !is_virtual && one_in(actor, 3),
        .virtual_threads = is_virtual,
        .slow_after = short_time(actor) * 10,
        .on_full = answer,
    };
}

static void open_pool(rondo_pool **pool, const char *name, rondo_pool_options options)
{
    options.name = name;
    options.on_drop = note_drop;
    options.on_thread_start = start_worker;
    options.on_thread_stop = stop_worker;
    options.user = options.virtual_threads ? NULL : pool;
    require(rondo_pool_create(world.rt, pool, &options) == 0);
}

static int stay_wedged(void *arg)
{
    (void)arg;
    for (is_wedged = true; is_wedged;)
        rondo_sleep(RONDO_MS(1));
    return 0;
}

static void open_wedged_pool(int capacity)
{
    wedged_capacity = capacity;
    wedged_took = wedged_refused = 0;
    open_pool(&wedged, "wedged", (rondo_pool_options){.core_size = 1, .queue_capacity = capacity});
    require(rondo_submit(wedged, stay_wedged, NULL) == 0);
    while (!is_wedged)
        rondo_sleep(RONDO_US(50));
}

void open_pools(struct actor *actor)
{
    static const char *const names[RANDOM_POOLS] = {"a", "b", "c", "d"};
    for (int i = 0; i < RANDOM_POOLS; i++)
        open_pool(&world.pools[i], names[i], random_shape(actor));
    open_pool(&hall, "hall",
              (rondo_pool_options){.core_size = HALL_WORKERS, .queue_capacity = RONDO_UNBOUNDED});
    open_pool(&line, "line",
              (rondo_pool_options){
                  .core_size = 1, .queue_capacity = LINE_CAPACITY, .when_full = RONDO_BLOCK});
    open_wedged_pool(between(actor, 1, LARGEST_QUEUE));
    world.pools[RANDOM_POOLS] = hall;
    world.pools[RANDOM_POOLS + 1] = rondo_pool_find(world.rt, "default");
}

static int meet(void *arg)
{
    (void)arg;
    for (in_hall++; in_hall % HALL_WORKERS;)
        rondo_sleep(RONDO_US(100));
    return 0;
}

/* Hangs if a task waits while a worker is idle. */
void gather_all_workers(void)
{
    rondo_future *guests[HALL_WORKERS];
    for (int i = 0; i < HALL_WORKERS; i++)
        require(rondo_async(hall, &guests[i], meet, NULL) == 0);
    for (int i = 0; i < HALL_WORKERS; i++) {
        require(rondo_future_wait(guests[i], RONDO_FOREVER, NULL) == 0);
        rondo_future_release(guests[i]);
    }
}

void submit_plainly(struct actor *actor)
{
    struct ticket *ticket = new_ticket(actor, "plain task", 1, 1);
    int (*submit)(rondo_pool *, rondo_fn, void *) =
        one_in(actor, 3) ? rondo_try_submit : rondo_submit;
    note_accepted(ticket, is_accepted(submit(one_of(actor, world.pools), run_ticket, ticket)));
}

static rondo_task random_task(struct actor *actor)
{
    struct ticket *ticket = new_ticket(actor, "task of a batch", 1, 1);
    ticket->has_cleanup = !one_in(actor, 4);
    return (rondo_task){
        .fn = run_ticket,
        .arg = ticket,
        .name = one_in(actor, 2) ? "named" : NULL,
        .cleanup = ticket->has_cleanup ? clean_ticket : NULL,
        .deadline = one_in(actor, 4) ? rondo_now() + short_time(actor) : 0,
        .never_wait = one_in(actor, 8),
    };
}

void submit_batch(struct actor *actor)
{
    rondo_task tasks[8];
    size_t count = one_in(actor, 2) ? 1 : (size_t)between(actor, 0, COUNT(tasks));
    size_t taken;
    for (size_t i = 0; i < count; i++)
        tasks[i] = random_task(actor);
    bool all = is_accepted(rondo_submit_batch(one_of(actor, world.pools), tasks, count, &taken));
    require(all ? taken == count : taken < count);
    for (size_t i = 0; i < count; i++)
        note_accepted(tasks[i].arg, i < taken);
}

static int run_in_order(void *arg)
{
    struct ticket *ticket = arg;
    require(atomic_exchange(&seen_in_line[ticket->author.driver], ticket->number) < ticket->number);
    add(&ticket->runs, 1);
    return 0;
}

void submit_in_order(struct actor *actor)
{
    for (int left = actor->depth ? 0 : between(actor, 1, 10); left > 0; left--) {
        struct ticket *ticket = new_ticket(actor, "task in line", 0, 1);
        ticket->number = ++sent_in_line[actor->driver];
        ticket->has_cleanup = true;
        rondo_task task = {.fn = run_in_order, .arg = ticket, .cleanup = clean_ticket};
        note_accepted(ticket, succeeds(rondo_submit_task(line, &task), -ESHUTDOWN));
    }
}

/* Only drivers, which have all ended when the pool is released. */
void submit_to_wedged_pool(struct actor *actor)
{
    if (actor->depth)
        return;
    struct ticket *ticket = new_ticket(actor, "task behind a wedged one", 1, 1);
    int result = rondo_try_submit(wedged, run_ticket, ticket);
    add(&wedged_took, note_accepted(ticket, succeeds(result, -EAGAIN, -ESHUTDOWN)));
    add(&wedged_refused, result == -EAGAIN);
}

void release_wedged_pool(void)
{
    is_wedged = false;
}

void audit_wedged_pool(void)
{
    require(wedged_refused ? wedged_took == wedged_capacity : wedged_took <= wedged_capacity);
}

void reconfigure_pool(struct actor *actor)
{
    rondo_pool_limits limits = {
        .core_size = one_in(actor, 2) ? between(actor, 1, 3) : 0,
        .max_size = one_in(actor, 2) ? between(actor, 1, MOST_THREADS) : 0,
        .queue_capacity = one_in(actor, 2) ? random_capacity(actor) : 0,
        .when_full = one_in(actor, 2) ? one_of(actor, policies) : 0,
        .keep_alive = short_time(actor),
        .spin = one_of(actor, spins),
    };
    rondo_pool *pool = world.pools[between(actor, 0, RANDOM_POOLS - 1)];
    succeeds(rondo_pool_reconfigure(pool, &limits), -EINVAL, -ESHUTDOWN);
}

void wait_for_pool(struct actor *actor)
{
    rondo_pool *pool = one_of(actor, world.pools);
    succeeds(rondo_pool_wait_idle(pool, short_time(actor)), -ETIMEDOUT, -EDEADLK, -ECANCELED);
}

static void check_busy_pool(const rondo_pool_summary *pool)
{
    const rondo_pool_stats *stats = &pool->stats;
    require(stats->accepted >= ended_in(stats));
    require(stats->queued >= 0 && stats->deferred >= 0 && stats->active >= 0);
    if (strcmp(pool->name, "line") == 0)
        require(stats->queued <= LINE_CAPACITY && stats->peak_threads == 1);
}

static void check_idle_pool(const rondo_pool_summary *pool)
{
    const rondo_pool_stats *stats = &pool->stats;
    require(stats->accepted == ended_in(stats));
    require(stats->queued == 0 && stats->deferred == 0);
    require(stats->active == 0 && stats->blocked == 0);
}

static void check_pools(void (*check)(const rondo_pool_summary *pool))
{
    rondo_snapshot *snapshot;
    require(rondo_snapshot_take(world.rt, &snapshot) == 0);
    for (size_t i = 0; rondo_snapshot_pool(snapshot, i); i++)
        check(rondo_snapshot_pool(snapshot, i));
    rondo_snapshot_free(snapshot);
}

void take_snapshot(struct actor *actor)
{
    (void)actor;
    check_pools(check_busy_pool);
}

void audit_counters(void)
{
    check_pools(check_idle_pool);
}
