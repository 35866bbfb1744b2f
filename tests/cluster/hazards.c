/* Stores under forks, signals, and a close from within. */
#include "support/hazards.h"
#include "stores.h"
#include "support/virtual.h"

#include <netinet/in.h>
#include <rondo/durable.h>
#include <semaphore.h>
#include <sys/mman.h>

#define TIMEOUT RONDO_MS(200)

/* Starting a server takes longer than these tests. */
#define SLOWLY_ON(kind, sentence)                                                                  \
    TEST(sentence##_on_##kind)                                                                     \
    {                                                                                              \
        leave_to_the_slow_suite();                                                                 \
        use_store(kind);                                                                           \
        sentence();                                                                                \
    }

#define HAZARD_TEST(sentence)                                                                      \
    static void sentence(void);                                                                    \
    SLOWLY_ON(POSTGRESQL, sentence)                                                                \
    SLOWLY_ON(REDIS, sentence)                                                                     \
    TEST_ON(SQLITE, sentence)

static struct things {
    rondo_runtime *rt;
    rondo_store *store;
    rondo_lock *lock;
    atomic_bool stop;
    atomic_int rounds;
} the;

static int acquire(rondo_store *store, rondo_lock **lock, const char *name)
{
    return rondo_lock_acquire(store, lock, &(rondo_lock_options){.name = name});
}

static int lock_and_unlock(rondo_store *store, const char *name)
{
    rondo_lock *lock;
    int error = acquire(store, &lock, name);
    return error ? error : rondo_lock_release(lock);
}

static int keep_locking(void *unused)
{
    (void)unused;
    int error = 0;
    while (!the.stop && !(error = lock_and_unlock(the.store, "busy"))) {
        the.rounds++;
        rondo_sleep(RONDO_MS(1));
    }
    return error;
}

static void stop_locking(void *unused)
{
    (void)unused;
    the.stop = true;
}

static int count_task(const void *payload, size_t size, void *runs)
{
    (void)payload, (void)size;
    return count_up(runs);
}

static void try_the_tasks(void)
{
    require_refused(rondo_durable_put(the.store, "kind", "", 0));
    require_refused(rondo_durable_list(the.store, &(rondo_durable_query){0}));
    require_refused(rondo_durable_retry(the.store, 1));
    require_refused(rondo_durable_delete(the.store, 1));
    require_refused(
        rondo_durable_serve(the.store, &(rondo_durable_options){.kind = "k", .fn = count_task}));
}

static rondo_store *open_own_store(rondo_runtime **rt)
{
    rondo_store *store;
    require_ok(rondo_open(rt, NULL));
    require_ok(rondo_store_open(*rt, &store, store_url()));
    return store;
}

static void try_the_store_and_open_another(void *unused)
{
    (void)unused;
    require(!rondo_store_find(the.rt) && blames_the_fork());
    require_refused(rondo_store_open(the.rt, &(rondo_store *){NULL}, store_url()));
    require_refused(lock_and_unlock(the.store, "free"));
    require(rondo_lock_time_left(the.lock) == 0);
    require_refused(rondo_lock_release(the.lock));
    if (store_kind() != REDIS)
        try_the_tasks();
    rondo_close(the.rt);

    rondo_runtime *own;
    rondo_store *store = open_own_store(&own);
    require(lock_and_unlock(store, "held") == -EBUSY);
    require_ok(lock_and_unlock(store, "free"));
    rondo_close(own);
}

HAZARD_TEST(a_child_is_refused_the_parents_store_and_opens_its_own)
{
    skip_if_sanitized();
    the = (struct things){.rt = runtime(), .store = open_store(runtime())};
    before_closing(stop_locking, NULL);
    assert_ok(acquire(the.store, &the.lock, "held"));
    struct background *locker = in_background(keep_locking, NULL);
    for (int i = quick_or_slow(4, 200); i > 0; i--)
        assert_in_child(try_the_store_and_open_another, NULL);
    int rounds = the.rounds;
    eventually(the.rounds > rounds);
    the.stop = true;
    assert_ok(result_of(locker));
    assert_ok(rondo_lock_release(the.lock));
}

struct turns {
    sem_t child_has_opened;
    sem_t parent_has_closed;
};

/* It does not close, which would copy the log into the file. */
static void put_once_the_parent_has_closed(void *arg)
{
    struct turns *turns = arg;
    rondo_runtime *own;
    rondo_store *store = open_own_store(&own);
    sem_post(&turns->child_has_opened);
    sem_wait(&turns->parent_has_closed);
    require_ok(rondo_durable_put(store, "kind", "", 0));
}

/* A parent that took itself for the file's last user would delete the log that the child writes. */
TEST(a_childs_tasks_outlast_the_parents_close_of_the_same_sqlite_file)
{
    skip_if_sanitized();
    struct turns *turns =
        mmap(NULL, sizeof *turns, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    sem_init(&turns->child_has_opened, true, 0);
    sem_init(&turns->parent_has_closed, true, 0);
    use_store(SQLITE);
    assert_ok(rondo_durable_put(open_store(runtime()), "kind", "", 0));
    pid_t child = fork_child(put_once_the_parent_has_closed, turns);
    eventually(sem_trywait(&turns->child_has_opened) == 0);
    close_runtime();
    sem_post(&turns->parent_has_closed);
    assert_true(child_succeeded(child));
    assert_int_equal(rondo_durable_list(open_store(runtime()), &(rondo_durable_query){0}), 2);
    munmap(turns, sizeof *turns);
}

HAZARD_TEST(signals_fail_no_call)
{
    start_signal_storm();
    for (int i = quick_or_slow(5, 100); i > 0; i--) {
        rondo_store *store = open_store(runtime());
        assert_ok(lock_and_unlock(store, "free"));
        if (store_kind() != REDIS)
            assert_ok(rondo_durable_put(store, "kind", "", 0));
        close_runtime();
    }
    assert_int_equal(log_lines_with("store"), 0);
}

HAZARD_TEST(signals_neither_cut_short_nor_put_off_a_time_limit)
{
    rondo_store *store;
    assert_ok(rondo_store_open_with(
        runtime(), &store, &(rondo_store_options){.url = store_url(), .timeout = TIMEOUT}));
    tell_server("freeze");
    start_signal_storm();
    for (int i = 0; i < 2; i++) { /* on the open connection, and on a new one */
        int64_t began = rondo_now();
        assert_int_equal(lock_and_unlock(store, "free"), -ETIMEDOUT);
        assert_in_range(rondo_now() - began, TIMEOUT, PATIENCE);
    }
}

/* A listener whose backlog is full leaves a connect waiting, as a distant server does. */
TEST(signals_do_not_cut_short_a_slow_connect)
{
    struct listener *listener = new_listener(AF_INET, 0);
    while (connect_to(listener, *new_socket_for(listener), RONDO_MS(20)) == 0)
        continue;
    int port = ntohs(((struct sockaddr_in *)&listener->address)->sin_port);
    start_signal_storm();
    const char *const schemes[] = {"redis", "postgresql"}; /* libpq waits two seconds */
    for (int i = 0; i < COUNT(schemes) && i < quick_or_slow(1, COUNT(schemes)); i++) {
        rondo_store_options options = {.url = text("%s://127.0.0.1:%d", schemes[i], port),
                                       .timeout = RONDO_MS(50)};
        rondo_store *store;
        assert_ok(rondo_store_open_with(runtime(), &store, &options));
        assert_int_equal(lock_and_unlock(store, "free"), -ETIMEDOUT);
    }
}

static int close_in_task(const void *payload, size_t size, void *gate)
{
    (void)payload, (void)size;
    gate_wait(gate);
    rondo_close(the.rt);
    return 0;
}

TEST_ON(SQLITE, a_durable_task_may_close_its_runtime_and_is_settled)
{
    struct gate *gate = new_gate();
    rondo_store *store = open_store(runtime());
    assert_ok(rondo_durable_put(store, "kind", "", 0));
    the.rt = take_runtime();
    assert_ok(rondo_durable_serve(
        store, &(rondo_durable_options){.kind = "kind", .fn = close_in_task, .arg = gate}));
    gate_open(gate);
    eventually(rondo_memory_used() == 0);
    assert_int_equal(rondo_durable_list(open_store(runtime()), &(rondo_durable_query){0}), 0);
}
