/* A round opens a runtime, lets drivers loose on it, ends it in one of several ways, and audits.
 *
 * RONDO_SOAK_SECONDS sets the length. RONDO_TEST_SEED and RONDO_SOAK_ROUND, which makes it repeat
 * one round, fix the shapes and the choices, though not the threads' timing. */
#include "soak.h"

#include <inttypes.h>
#include <signal.h>

#define HANG_SECONDS 60

struct world world;

static const struct {
    void (*perform)(struct actor *actor);
    int weight;
} operations[] = {
    {submit_plainly, 20},  {submit_batch, 10},   {submit_in_order, 3}, {submit_to_wedged_pool, 2},
    {reconfigure_pool, 3}, {wait_for_pool, 1},   {take_snapshot, 1},   {start_future, 20},
    {start_promise, 4},    {start_loop, 3},      {cancel_future, 8},   {continue_future, 12},
    {combine_futures, 4},  {wait_for_future, 4}, {wait_for_child, 4},  {deliver_future, 1},
    {control_timer, 6},    {use_own_timer, 2},   {control_job, 6},     {use_own_job, 2},
    {pause_briefly, 2},    {hold_permit, 2},     {send_bytes, 3},      {receive_bytes, 3},
};

static int total_weight;
static _Atomic uint64_t performed;
static atomic_int captures_held;
static char this_round[80];

void broken(const char *what, const char *file, int line)
{
    fprintf(stderr, "%s:%d: not true: %s\nlast error: %s\n%s", file, line, what, rondo_error(),
            this_round);
    abort();
}

bool is_zero(int result, const int *allowed, const char *file, int line)
{
    while (*allowed && *allowed != result)
        allowed++;
    if (*allowed != result) {
        fprintf(stderr, "got %d\n", result);
        broken("the result is a documented one", file, line);
    }
    return result == 0;
}

static void report_hang(int signal)
{
    (void)signal;
    static const char words[] = "the round hangs\n";
    (void)!write(STDERR_FILENO, words, sizeof words - 1);
    (void)!write(STDERR_FILENO, this_round, strlen(this_round));
    abort();
}

void act(struct actor *actor)
{
    int index = 0;
    for (int lot = between(actor, 1, total_weight); lot > operations[index].weight; index++)
        lot -= operations[index].weight;
    operations[index].perform(actor);
    require(has_context_of(actor));
    add(&performed, 1);
}

static void *drive(void *actor)
{
    take_name(actor);
    for (int left = between((struct actor *)actor, 10, 600); left > 0; left--)
        act(actor);
    return NULL;
}

static void *capture(void *user)
{
    add(&captures_held, 1);
    return user;
}

static void release_capture(void *state, void *user)
{
    require(state == user);
    add(&captures_held, -1);
}

static void ignore_line(rondo_log_level level, const char *line, void *user)
{
    (void)level, (void)line, (void)user;
}

static void open_world(struct actor *actor)
{
    static const rondo_decorator decorator = {.capture = capture, .release = release_capture};
    rondo_options options = {
        .backend = one_in(actor, 2) && kernel_allows_io_uring() ? RONDO_IO_URING : RONDO_EPOLL,
        .log = ignore_line,
        .user = &world,
        .log_interval = one_in(actor, 4) ? RONDO_MS(10) : 0,
        .close_timeout = short_time(actor),
        .default_pool = &(rondo_pool_options){.on_drop = note_drop},
        .decorator = one_in(actor, 3) ? &decorator : NULL,
    };
    world.is_ready = false;
    require(rondo_open(&world.rt, &options) == 0);
    open_pools(actor);
    open_waits(actor);
    open_timers_and_jobs(actor);
    world.is_ready = true;
}

static int shut_down_from_inside(void *arg)
{
    (void)arg;
    require(rondo_shutdown(world.rt, RONDO_MS(1)) == -EDEADLK);
    return 0;
}

static void begin_shutdown(struct actor *actor)
{
    int64_t timeout = short_time(actor) * 4;
    rondo_sleep(short_time(actor) * 30);
    if (one_in(actor, 3))
        require(rondo_shutdown_begin(world.rt, one_in(actor, 2) ? RONDO_FOREVER : timeout) == 0);
    else if (one_in(actor, 3))
        is_accepted(rondo_submit(world.pools[RANDOM_POOLS], shut_down_from_inside, NULL));
    else
        succeeds(rondo_shutdown(world.rt, timeout), -ETIMEDOUT);
}

static void run_drivers(struct actor *actor)
{
    struct actor drivers[MOST_DRIVERS];
    pthread_t threads[MOST_DRIVERS];
    int count = between(actor, 1, MOST_DRIVERS);
    for (int i = 0; i < count; i++) {
        drivers[i] = (struct actor){{random_bits(&actor->random)}, .driver = i};
        require(pthread_create(&threads[i], NULL, drive, &drivers[i]) == 0);
    }
    gather_all_workers();
    for (int left = between(actor, 0, 2); left > 0; left--)
        begin_shutdown(actor);
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

/* Half of the time, tasks may still be running. */
static void close_world(struct actor *actor)
{
    release_wedged_pool();
    if (one_in(actor, 2)) {
        succeeds(rondo_shutdown(world.rt, RONDO_FOREVER), -ETIMEDOUT);
        require(rondo_shutdown(world.rt, RONDO_FOREVER) == 0);
        audit_counters();
    }
    rondo_close(world.rt);
}

static void play_round(int number)
{
    struct actor actor = {.random = random_stream(number)};
    int threads = count_threads();
    alarm(HANG_SECONDS);
    open_world(&actor);
    run_drivers(&actor);
    close_world(&actor);
    while (count_threads() > threads)
        rondo_sleep(RONDO_US(200));
    require(performed > 0); /* and what the actors did is now visible here */
    audit_futures();
    audit_waits();
    audit_wedged_pool();
    audit_tickets();
    require(captures_held == 0);
    assert_nothing_is_left();
    alarm(0);
}

static int setting(const char *name, int otherwise)
{
    const char *text = getenv(name);
    return text ? (int)strtol(text, NULL, 10) : otherwise;
}

TEST(the_promises_hold_under_random_use)
{
    int64_t end = rondo_now() + RONDO_S(setting("RONDO_SOAK_SECONDS", quick_or_slow(1, 15)));
    int seed = setting("RONDO_TEST_SEED", 1);
    int rounds = 0;
    for (int i = 0; i < COUNT(operations); i++)
        total_weight += operations[i].weight;
    signal(SIGALRM, report_hang);
    print_message("seed %d\n", seed);
    do {
        int number = setting("RONDO_SOAK_ROUND", rounds++);
        snprintf(this_round, sizeof this_round, "RONDO_TEST_SEED=%d RONDO_SOAK_ROUND=%d\n", seed,
                 number);
        play_round(number);
    } while (rondo_now() < end);
    print_message("%" PRIu64 " operations in %d rounds\n", (uint64_t)performed, rounds);
}
