/* Where io_uring is refused, as it is in a container. */
#include "reactor/traffic.h"
#include "support/faults.h"

static const struct {
    int error;
    const char *words;
} refusals[] = {
    {EPERM, "not permitted"},    /* Docker */
    {ENOSYS, "not implemented"}, /* Podman */
    {EINVAL, "Linux 6.1"},
    {ENOMEM, "allocate memory"}, /* RLIMIT_MEMLOCK */
};

TEST(epoll_takes_over_and_says_why_once)
{
    set_backend_variable(NULL);
    for (int i = 0; i < COUNT(refusals); i++) {
        fail_calls(RING_SETUP, 0, FOR_GOOD, refusals[i].error);
        assert_int_equal(rondo_get_backend(runtime()), RONDO_EPOLL);
        assert_int_equal(level_of_line_with(refusals[i].words), RONDO_LOG_INFO);
        int attempts = calls_made(RING_SETUP);
        run_traffic();
        eventually(count_descriptors(EPOLLS) == TRAFFIC_CORE);
        close_runtime();
        assert_int_equal(calls_made(RING_SETUP), attempts);
        assert_int_equal(log_lines_with("using epoll"), i + 1);
    }
}

TEST(a_demand_for_io_uring_fails_the_open)
{
    for (int i = 0; i < COUNT(refusals); i++) {
        fail_calls(RING_SETUP, 0, FOR_GOOD, refusals[i].error);
        set_backend_variable("io_uring");
        assert_fails(open_runtime((rondo_options){0}), -refusals[i].error, refusals[i].words);
        set_backend_variable(NULL);
        assert_fails(open_runtime((rondo_options){.backend = RONDO_IO_URING}), -refusals[i].error,
                     "io_uring");
    }
}

/* Some sandboxes kill a process that so much as asks. */
TEST(a_demand_for_epoll_never_touches_io_uring)
{
    set_backend_variable("epoll");
    int calls = calls_made(RING_SETUP) + calls_made(RING_MESSAGE);
    run_traffic();
    assert_int_equal(calls_made(RING_SETUP) + calls_made(RING_MESSAGE), calls);
    assert_int_equal(log_lines_with(""), 0);
}

TEST(running_out_of_descriptors_is_no_reason_to_give_up_io_uring)
{
    set_backend_variable(NULL);
    fail_calls(RING_SETUP, 0, 1, EMFILE);
    assert_fails(open_runtime((rondo_options){0}), -EMFILE, "Too many open files");
}

TEST(an_unknown_backend_is_refused_with_the_choices)
{
    set_backend_variable("kqueue");
    assert_fails(open_runtime((rondo_options){0}), -EINVAL, "\"kqueue\": use io_uring or epoll");
    assert_fails(open_runtime((rondo_options){.backend = 3}), -EINVAL, "RONDO_EPOLL");
}
