/* Each way of using io_uring, on a kernel that allows it. */
#include "reactor/traffic.h"
#include "support/faults.h"

static void open_with_variable(const char *value, rondo_backend option, rondo_backend expected)
{
    set_backend_variable(value);
    assert_ok(open_runtime((rondo_options){.backend = option}));
    assert_int_equal(rondo_get_backend(runtime()), expected);
}

TEST(io_uring_is_the_default_and_the_option_wins_over_the_environment)
{
    static const struct {
        const char *variable;
        rondo_backend option;
        rondo_backend expected;
    } cases[] = {
        {NULL, 0, RONDO_IO_URING},
        {"", 0, RONDO_IO_URING},
        {"epoll", 0, RONDO_EPOLL},
        {"IO_URING", 0, RONDO_IO_URING},
        {"epoll", RONDO_IO_URING, RONDO_IO_URING},
        {"io_uring", RONDO_EPOLL, RONDO_EPOLL},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        open_with_variable(cases[i].variable, cases[i].option, cases[i].expected);
        new_pool(.core_size = 2);
        assert_int_equal(count_descriptors(RINGS), cases[i].expected == RONDO_IO_URING ? 2 : 0);
        assert_int_equal(count_descriptors(EPOLLS), cases[i].expected == RONDO_EPOLL ? 2 : 0);
        close_runtime();
    }
    assert_int_equal(log_lines_with(""), 0);
}

/* False before Linux 6.13. */
static bool open_with_ring_messages(void)
{
    open_with_variable(NULL, 0, RONDO_IO_URING);
    int eventfds = count_descriptors(EVENTFDS);
    new_pool(.name = "sample", .core_size = 1);
    return count_descriptors(EVENTFDS) == eventfds;
}

TEST(a_new_kernel_wakes_workers_by_messages_to_their_rings)
{
    if (!open_with_ring_messages())
        skip();
    int messages = calls_made(RING_MESSAGE);
    int waits = calls_made(RING_WAIT);
    int others = calls_made(EVENTFD_WRITE) + calls_made(EPOLL_WAIT);
    run_traffic();
    assert_true(calls_made(RING_MESSAGE) > messages && calls_made(RING_WAIT) > waits);
    assert_int_equal(calls_made(EVENTFD_WRITE) + calls_made(EPOLL_WAIT), others);
}

TEST(a_message_that_the_kernel_has_no_memory_for_is_sent_again)
{
    if (!open_with_ring_messages())
        skip();
    eventually(sum_over_threads("sample", is_asleep) == 1);
    fail_calls(RING_MESSAGE, 0, 3, ENOMEM);
    assert_ok(call_on(rondo_pool_find(runtime(), "sample"), do_nothing, NULL));
}

TEST(linux_6_1_wakes_workers_by_an_eventfd_that_their_rings_watch)
{
    static const int refusals[] = {EBADF, EINVAL, EPERM};
    for (int i = 0; i < COUNT(refusals); i++) {
        fail_calls(RING_MESSAGE, 0, FOR_GOOD, refusals[i]);
        open_with_variable(NULL, 0, RONDO_IO_URING);
        int writes = calls_made(EVENTFD_WRITE);
        int others = calls_made(RING_MESSAGE) + calls_made(EPOLL_WAIT);
        run_traffic();
        eventually(count_descriptors(RINGS) == TRAFFIC_CORE);
        assert_true(calls_made(EVENTFD_WRITE) > writes);
        assert_int_equal(calls_made(RING_MESSAGE) + calls_made(EPOLL_WAIT), others);
        close_runtime();
    }
    assert_int_equal(log_lines_with(""), 0);
}

TEST(a_worker_whose_ring_is_refused_uses_epoll_beside_the_others_and_that_is_said_once)
{
    open_with_variable(NULL, 0, RONDO_IO_URING);
    fail_calls(RING_SETUP, 1, FOR_GOOD, ENOMEM);
    rondo_pool *mixed = new_pool(.name = "mixed", .core_size = 3, .spin = RONDO_NO_SPIN);
    assert_int_equal(count_descriptors(RINGS), 1);
    assert_int_equal(count_descriptors(EPOLLS), 2);
    run_traffic();
    occupy(mixed, 3);
    assert_int_equal(log_lines_with("using epoll"), 1);
}

TEST(where_io_uring_is_demanded_a_later_refusal_is_an_error)
{
    open_with_variable(NULL, RONDO_IO_URING, RONDO_IO_URING);
    fail_calls(RING_SETUP, 1, FOR_GOOD, ENOMEM);
    rondo_pool *pool;
    assert_fails(try_new_pool(&pool, (rondo_pool_options){.core_size = 2}), -ENOMEM, "io_uring");
    assert_int_equal(count_descriptors(RINGS) + count_descriptors(EPOLLS), 0);
}
