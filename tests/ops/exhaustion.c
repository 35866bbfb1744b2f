/* Running out of memory, threads and descriptors, in a service that uses all three libraries. */
#include "support/faults.h"
#include "support/futures.h"

#include <netinet/in.h>
#include <poll.h>
#include <rondo/cluster.h>
#include <rondo/durable.h>
#include <rondo/ops.h>

#define MOST_ROUNDS 2000

static const char settings[] = "rondo.store.url: sqlite:rondo.db\n"
                               "rondo.pools.plain: {core-size: 1, queue-capacity: '${ROOM:4}'}\n"
                               "rondo.pools.virtual: {virtual-threads: true, core-size: 1}\n"
                               "rondo.jobs.nightly: {zone: Europe/Paris, lock: true}\n";

static struct ledger {
    atomic_int accepted;
    atomic_int ended;
    int failures_before; /* this round */
    int round;
    bool was_put[MOST_ROUNDS];
    atomic_bool has_run[MOST_ROUNDS];
} * ledger;

static enum call failing;

/* Until something has failed, everything must work. */
static bool has_failed(void)
{
    return calls_failed(failing) > ledger->failures_before;
}

static bool accepted(int result)
{
    ledger->accepted += result == 0;
    return worked(result);
}

static void count_end(void *unused)
{
    (void)unused;
    ledger->ended++;
}

static int nap(void *unused)
{
    (void)unused;
    return rondo_sleep(RONDO_US(100));
}

static int pass_on(rondo_future *source, void *unused)
{
    (void)unused;
    return rondo_future_code(source);
}

static void use_futures(rondo_pool *pool)
{
    rondo_future *source;
    rondo_async_options options = {
        .fn = nap, .cleanup = count_end, .delay = RONDO_US(100), .retry.attempts = 2};
    if (!accepted(rondo_async_with(pool, &source, &options)))
        return;
    rondo_future *futures[] = {NULL, NULL, NULL, NULL, NULL};
    worked(rondo_future_then(source, &futures[0], pool, pass_on, NULL));
    worked(rondo_future_time_out(source, &futures[1], PATIENCE));
    worked(rondo_future_all(runtime(), &futures[2], &source, 1));
    worked(rondo_future_any(runtime(), &futures[3], &source, 1));
    worked(rondo_future_recover(source, &futures[4], pool, pass_on, NULL));
    eventually(has_ended(source) || has_failed());
    for (int i = 0; i < COUNT(futures); i++)
        rondo_future_release(futures[i]);
    rondo_future_release(source);
}

static void use_pool(const char *name, bool is_virtual)
{
    rondo_pool *pool = rondo_pool_find(runtime(), name);
    if (!pool && !worked(try_new_pool(
                     &pool, (rondo_pool_options){.name = name, .virtual_threads = is_virtual})))
        return;
    accepted(rondo_submit_task(pool, &(rondo_task){.fn = nap, .cleanup = count_end}));
    use_futures(pool);
}

static void use_a_locked_job(void)
{
    rondo_job *job;
    atomic_int *runs = new_counter();
    rondo_job_options options = {.name = "nightly",
                                 .fn = count_up,
                                 .arg = runs,
                                 .cron = "0 0 3 * * *",
                                 .cleanup = count_end};
    if (!accepted(rondo_schedule(runtime(), &job, &options)))
        return;
    assert_ok(rondo_job_run_now(job));
    rondo_job_status status = {0};
    eventually(*runs > 0 || has_failed() ||
               (rondo_job_get_status(job, &status) == 0 && status.locked_elsewhere > 0));
    rondo_job_release(job);
}

static int note_run(const void *payload, size_t size, void *unused)
{
    (void)unused;
    int round;
    memcpy(&round, payload, size);
    ledger->has_run[round] = true;
    return 0;
}

static int serve_tasks(rondo_store *store)
{
    return rondo_durable_serve(
        store, &(rondo_durable_options){.kind = "note",
                                        .fn = note_run,
                                        .lease = RONDO_S(1),
                                        .retry = {.attempts = 1000, .max_delay = RONDO_S(1)}});
}

static void use_the_store(rondo_store *store)
{
    int round = ledger->round;
    char name[16];
    snprintf(name, sizeof name, "lock%d", round);
    rondo_lock *lock;
    if (worked(rondo_lock_acquire(store, &lock, &(rondo_lock_options){.name = name})))
        worked(rondo_lock_release(lock));
    ledger->was_put[round] = worked(rondo_durable_put(store, "note", &round, sizeof round));
    int listed = rondo_durable_list(store, &(rondo_durable_query){.limit = 1});
    worked(listed < 0 ? listed : 0);
    if (worked(serve_tasks(store)))
        eventually(ledger->has_run[round] || has_failed());
}

/* The endpoint answers, or hangs up. */
static void get(int port, const char *path)
{
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons((uint16_t)port),
                                  .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    assert_ok(rondo_connect(fd, (struct sockaddr *)&address, sizeof address, PATIENCE));
    dprintf(fd, "GET %s HTTP/1.1\r\nHost: localhost\r\n\r\n", path);
    char reply[16] = "";
    assert_int_not_equal(rondo_read(fd, reply, sizeof reply - 1, PATIENCE), -ETIMEDOUT);
    close(fd);
    if (!has_failed() || (*reply && !strstr(reply, " 50")))
        assert_contains(reply, " 200");
}

static void use_the_endpoint(void)
{
    static const char *const paths[] = {"/actuator",
                                        "/actuator/prometheus",
                                        "/actuator/metrics",
                                        "/actuator/metrics/executor.active",
                                        "/actuator/scheduledtasks",
                                        "/actuator/health",
                                        "/actuator/rondo/service",
                                        "/actuator/rondo/pools",
                                        "/actuator/rondo/jobs",
                                        "/actuator/rondo/tasks",
                                        "/actuator/rondo/tasks/failed"};
    int port;
    if (worked(rondo_http_serve(runtime(), &(rondo_http_options){0}, &port)))
        for (int i = 0; i < COUNT(paths); i++)
            get(port, paths[i]);
}

static int open_from_the_file(rondo_runtime **rt, const rondo_options *options)
{
    return rondo_open_config(rt, "application.yml", options);
}

/* A task that lacks a stack or a thread waits for one, so the shortage must end at last. */
static void shut_down(void)
{
    assert_ok(rondo_shutdown_begin(runtime(), PATIENCE));
    if (rondo_wait_fd(rondo_shutdown_fd(runtime()), POLLIN, RONDO_MS(50)) < 0 && has_failed())
        stop_failing();
    close_runtime();
}

static void run_the_service(void)
{
    assert_true(++ledger->round < MOST_ROUNDS);
    ledger->failures_before = calls_failed(failing);
    if (worked(open_runtime_by(open_from_the_file, (rondo_options){0}))) {
        worked(rondo_context_set("trace", "1"));
        use_pool("plain", false);
        use_pool("virtual", true);
        use_a_locked_job();
        use_the_store(rondo_store_find(runtime()));
        use_the_endpoint();
        rondo_context_clear();
        shut_down();
    }
    assert_nothing_is_left();
    assert_int_equal(ledger->ended, ledger->accepted);
}

static void assert_no_durable_task_is_lost(void)
{
    assert_ok(open_runtime_by(open_from_the_file, (rondo_options){0}));
    assert_ok(serve_tasks(rondo_store_find(runtime())));
    for (int round = 0; round <= ledger->round; round++)
        eventually(ledger->has_run[round] == ledger->was_put[round]);
}

static void remove_directory(void *directory)
{
    static const char *const files[] = {"application.yml", "rondo.db", "rondo.db-wal",
                                        "rondo.db-shm"};
    for (int i = 0; i < COUNT(files); i++)
        unlink(files[i]);
    rmdir(directory);
}

/* In memory, as each round makes a dozen commits. */
static void enter_a_new_directory(void)
{
    static const char pattern[] = "/dev/shm/rondo-XXXXXX";
    char *directory = mkdtemp(memcpy(test_memory(sizeof pattern), pattern, sizeof pattern));
    assert_true(directory && chdir(directory) == 0);
    before_closing(remove_directory, directory);
    FILE *file = fopen("application.yml", "we");
    fputs(settings, file);
    fclose(file);
}

/* In the slow suite, another round has all calls after the Nth fail too. */
static void exhaust(enum call call, int error)
{
    failing = call;
    ledger = test_memory(sizeof *ledger);
    enter_a_new_directory();
    fail_each(call, error, 1, run_the_service);
    if (quick_or_slow(false, true))
        fail_each(call, error, FOR_GOOD, run_the_service);
    assert_no_durable_task_is_lost();
}

TEST(any_allocation_may_fail)
{
    exhaust(ALLOCATION, ENOMEM);
    assert_true(ledger->round > 50);
}

TEST(any_thread_may_fail_to_start)
{
    exhaust(THREAD_START, EAGAIN);
    assert_true(ledger->round > 5);
}

TEST(any_descriptor_may_be_refused)
{
    exhaust(DESCRIPTOR, EMFILE);
    assert_true(ledger->round > 3);
}

TEST(any_ring_may_be_refused)
{
    exhaust(RING_SETUP, ENFILE);
}
