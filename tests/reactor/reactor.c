/* The reactor's own contract, with ring messages and with the eventfd that older kernels need. */
#include "support/faults.h"
#include "support/test.h"

#include "reactor/reactor.h"

static struct rondo__reactor reactor;

/* Opens the reactor in each way that the backend has, and runs the check. */
static void in_each_way(void (*check)(void))
{
    for (int way = 0; way < 2; way++) {
        struct rondo__backend backend;
        fail_calls(RING_MESSAGE, 0, way, EBADF);
        assert_ok(rondo__backend_choose(&backend, 0));
        assert_ok(rondo__reactor_open(&reactor, &backend));
        check();
        rondo__reactor_close(&reactor);
    }
}

static void assert_woken(void)
{
    int64_t deadline = rondo_now() + PATIENCE;
    rondo__reactor_wait(&reactor, deadline);
    assert_true(rondo_now() < deadline);
}

/* A wait may return early, once for each wake at worst, but must not keep doing so. */
static void assert_sleeps(int unused_wakes)
{
    int waits = 0;
    for (int64_t deadline = rondo_now() + RONDO_US(2500); rondo_now() < deadline; waits++)
        rondo__reactor_wait(&reactor, deadline);
    assert_in_range(waits, 0, unused_wakes + 10);
}

static void wake_before_waiting(void)
{
    for (int i = 0; i < 20; i++) {
        rondo__reactor_wake(&reactor);
        assert_woken();
    }
    assert_sleeps(0);
}

TEST(a_wake_that_comes_first_counts_and_is_then_used_up)
{
    in_each_way(wake_before_waiting);
}

static void flood_with_wakes(void)
{
    for (int flood = 0; flood < 3; flood++) {
        for (int i = 0; i < 100; i++)
            rondo__reactor_wake(&reactor);
        assert_woken();
        assert_sleeps(100);
    }
}

TEST(more_wakes_than_a_ring_holds_do_no_harm)
{
    in_each_way(flood_with_wakes);
}

static void wait_for_the_past(void)
{
    rondo__reactor_wait(&reactor, rondo_now());
    rondo__reactor_wait(&reactor, rondo_now() - 1);
    rondo__reactor_wait(&reactor, 0);
}

TEST(a_deadline_that_has_passed_does_not_wait)
{
    in_each_way(wait_for_the_past);
}

#define SERVES 300

static int serve(void *ball)
{
    for (int i = 0; i < SERVES; i++) {
        count_up(ball);
        rondo__reactor_wake(&reactor);
        while (*(atomic_int *)ball % 2 == 1)
            rondo_sleep(1);
    }
    return 0;
}

static void return_each_serve(void)
{
    atomic_int *ball = new_counter();
    struct background *server = in_background(serve, ball);
    for (int i = 0; i < SERVES; i++) {
        while (*ball % 2 == 0)
            assert_woken();
        count_up(ball);
    }
    result_of(server);
}

TEST(no_wake_from_another_thread_is_lost)
{
    in_each_way(return_each_serve);
}

TEST(a_closed_reactor_ignores_a_wake_as_its_descriptors_may_have_new_owners)
{
    in_each_way(wait_for_the_past);
    int calls = calls_made(EVENTFD_WRITE) + calls_made(RING_MESSAGE);
    rondo__reactor_wake(&reactor);
    assert_int_equal(calls_made(EVENTFD_WRITE) + calls_made(RING_MESSAGE), calls);
}
