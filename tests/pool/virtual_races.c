/* Orders of events that a pool of virtual threads seldom meets by itself. tests/model has more. */
#include "support/futures.h"

#include <poll.h>
#include <sys/socket.h>

#define new_virtual_pool(...) new_pool(.virtual_threads = true, __VA_ARGS__)

static rondo_semaphore *new_semaphore(void)
{
    rondo_semaphore *semaphore;
    assert_ok(rondo_semaphore_create(&semaphore, 0));
    return semaphore;
}

static int acquire(void *semaphore)
{
    return rondo_semaphore_acquire(semaphore, RONDO_FOREVER);
}

/* With one worker, all that came before has suspended or ended once this returns. */
static void let_them_suspend(rondo_pool *pool)
{
    assert_ok(call_on(pool, do_nothing, NULL));
}

struct late_release {
    rondo_semaphore *awaited;
    rondo_semaphore *go;
    struct gate *gate;
};

static int keep_the_worker_when_told(void *arg)
{
    struct late_release *race = arg;
    int error = acquire(race->go);
    return error ? error : gate_wait(race->gate);
}

struct pair_of_wakes {
    rondo_semaphore *go;
    rondo_future *victim;
};

static int ready_both(void *arg)
{
    struct pair_of_wakes *wakes = arg;
    rondo_semaphore_release(wakes->go);
    rondo_future_cancel(wakes->victim);
    return 0;
}

/* The waiter is readied by a cancel, behind a task that keeps the worker. So it runs before its
 * worker has looked in the inbox. */
TEST(a_waiter_that_is_giving_up_as_its_permit_comes_keeps_off_the_destroyed_semaphore)
{
    rondo_pool *pool = new_virtual_pool(.core_size = 1);
    struct late_release race = {new_semaphore(), new_semaphore(), new_gate()};
    rondo_future *waiter = start(pool, .fn = acquire, .arg = race.awaited);
    start(pool, .fn = keep_the_worker_when_told, .arg = &race);
    assert_ok(call_on(pool, ready_both, &(struct pair_of_wakes){race.go, waiter}));
    eventually(race.gate->arrivals == 1);

    assert_ok(rondo_semaphore_release(race.awaited));
    assert_ok(rondo_semaphore_destroy(race.awaited));
    gate_open(race.gate);
    assert_ends(waiter, 0);
    assert_ok(rondo_semaphore_destroy(race.go));
}

TEST(a_spinning_worker_starts_nothing_beyond_a_max_size_that_has_shrunk)
{
    rondo_pool *pool = new_virtual_pool(.core_size = 2, .max_size = 8, .spin = RONDO_FOREVER);
    rondo_semaphore *semaphore = new_semaphore();
    gate_open(occupy(pool, 2)); /* only a worker that has a stack spins */
    wait_idle(pool);
    struct gate *gate = occupy(pool, 1);
    for (int i = 0; i < 2; i++)
        assert_ok(rondo_submit(pool, acquire, semaphore));
    eventually(stats_of(pool).active == 3);
    gate_open(gate);
    eventually(stats_of(pool).active == 2);
    give_it_a_moment();

    assert_ok(reconfigure(pool, .max_size = 2));
    give_it_a_moment();
    struct probe *probe = submit_probes(pool, 1);
    give_it_a_moment();
    int early_runs = probe->runs;
    for (int i = 0; i < 2; i++)
        assert_ok(rondo_semaphore_release(semaphore));
    wait_idle(pool);
    assert_ok(rondo_semaphore_destroy(semaphore));
    assert_int_equal(early_runs, 0);
    assert_ran(probe, 1);
}

TEST(a_blocked_submitter_on_a_wedged_worker_does_not_keep_the_room_from_others)
{
    struct full_pool full =
        new_full_pool(.core_size = 1, .queue_capacity = 1, .when_full = RONDO_BLOCK);
    rondo_pool *wedged = new_virtual_pool(.core_size = 1);
    rondo_future *first = start(wedged, .fn = submit_nothing, .arg = full.pool);
    struct gate *wedge = occupy(wedged, 1);
    rondo_future *second =
        start(new_virtual_pool(.core_size = 1), .fn = submit_nothing, .arg = full.pool);
    eventually(stats_of(full.pool).blocked == 2);
    give_it_a_moment();

    gate_open(full.gate);
    assert_ends(second, 0);
    gate_open(wedge);
    assert_ends(first, 0);
}

static int wait_briefly_to_read(void *fd)
{
    return rondo_wait_fd(*(int *)fd, POLLIN, RONDO_MS(20)) == -ETIMEDOUT ? 0 : -EPROTO;
}

/* epoll keeps a registration for as long as any copy of the descriptor is open, as after a fork. */
TEST(a_wait_that_timed_out_says_nothing_to_the_next_user_of_the_number)
{
    rondo_pool *pool = new_virtual_pool(.core_size = 1);
    int old[2];
    int fresh[2];
    assert_ok(socketpair(AF_UNIX, SOCK_STREAM, 0, old));
    assert_ok(socketpair(AF_UNIX, SOCK_STREAM, 0, fresh));
    int number = dup(old[0]);
    assert_ok(call_on(pool, wait_briefly_to_read, &number));

    assert_int_equal(dup2(fresh[0], number), number);
    rondo_future *next = start(pool, .fn = wait_briefly_to_read, .arg = &number);
    let_them_suspend(pool);
    assert_int_equal(write(old[1], "x", 1), 1);
    int code = code_of(next);
    for (int i = 0; i < 2; i++) {
        close(old[i]);
        close(fresh[i]);
    }
    close(number);
    assert_int_equal(code, 0);
}

static int fail_and_yield(void *unused)
{
    (void)unused;
    rondo_fail(-EIO, "a secret");
    return rondo_yield();
}

static int yield_and_read_the_error(void *pool)
{
    int error = rondo_submit(pool, fail_and_yield, NULL);
    for (int i = 0; i < 10 && !error; i++)
        error = rondo_yield();
    return strstr(rondo_error(), "secret") ? -EPROTO : error;
}

TEST(a_task_that_has_had_no_error_does_not_read_that_of_another)
{
    rondo_pool *pool = new_virtual_pool(.core_size = 1);
    assert_ok(call_on(pool, yield_and_read_the_error, pool));
}
