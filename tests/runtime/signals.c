/* Every call that blocks, under a storm of signals: none ends early, late or with EINTR. */
#include "support/hazards.h"
#include "support/virtual.h"

#define WAIT RONDO_MS(10)

#define assert_waits(call, code)                                                                   \
    do {                                                                                           \
        int64_t began = rondo_now();                                                               \
        assert_int_equal(call, code);                                                              \
        assert_true(rondo_now() - began >= WAIT);                                                  \
    } while (0)

TEST(waits_for_tasks_keep_their_time_limits)
{
    start_signal_storm();
    struct full_pool full = new_full_pool(.when_full = RONDO_BLOCK, .block_timeout = WAIT);
    assert_waits(submit_nothing(full.pool), -ETIMEDOUT);
    assert_waits(rondo_pool_wait_idle(full.pool, WAIT), -ETIMEDOUT);
    assert_waits(rondo_future_wait(promised(), WAIT, NULL), -ETIMEDOUT);
    assert_waits(rondo_semaphore_acquire(new_latch()->passes, WAIT), -ETIMEDOUT);
    assert_waits(rondo_sleep(WAIT), 0);
    drain(full);
}

TEST(cancels_and_the_shutdown_keep_their_time_limits)
{
    start_signal_storm();
    struct gate *gate = new_gate();
    rondo_timer *timer;
    rondo_job *job;
    assert_ok(rondo_timer_create(new_pool(), &timer, gate_wait, gate, 0));
    assert_ok(rondo_timer_arm(timer, 0));
    assert_ok(rondo_schedule(
        runtime(), &job,
        &(rondo_job_options){.name = "j", .fn = gate_wait, .arg = gate, .fixed_delay = WAIT}));
    eventually(gate->arrivals == 2);
    assert_waits(rondo_timer_cancel(timer, WAIT), -ETIMEDOUT);
    assert_waits(rondo_job_cancel(job, WAIT), -ETIMEDOUT);
    assert_waits(rondo_shutdown(runtime(), WAIT), -ETIMEDOUT);
    gate_open(gate);
    rondo_timer_release(timer);
    rondo_job_release(job);
}

static void wait_on(struct channel channel)
{
    char byte = 0;
    assert_waits(rondo_wait_fd(*channel.in, POLLIN, WAIT), -ETIMEDOUT);
    assert_waits(rondo_read(*channel.in, &byte, 1, WAIT), -ETIMEDOUT);
    stuff_full(channel);
    assert_waits(rondo_write(*channel.out, &byte, 1, WAIT), -ETIMEDOUT);
}

TEST(input_and_output_keep_their_time_limits)
{
    start_signal_storm();
    for (int blocks = 0; blocks < 2; blocks++) {
        wait_on(new_channel(LOCAL_SOCKET, blocks));
        wait_on(new_channel(PIPE, blocks));
    }
    struct listener *listener = new_listener(AF_INET, 1);
    assert_waits(rondo_accept(*listener->fd, NULL, NULL, WAIT), -ETIMEDOUT);
    assert_ok(connect_to(listener, *new_socket_for(listener), PATIENCE));
}

static int nap_and_count(void *runs)
{
    rondo_sleep(RONDO_US(100));
    return count_up(runs);
}

TEST(runtimes_open_work_and_close)
{
    start_signal_storm();
    for (int round = 0; round < quick_or_slow(6, 600); round++) {
        atomic_int *runs = new_counter();
        rondo_pool *pool = new_pool(.virtual_threads = round % 2, .max_size = 2, .core_size = 1,
                                    .queue_capacity = 1, .when_full = RONDO_BLOCK);
        assert_ok(reconfigure(pool, .queue_capacity = 2));
        for (int i = 0; i < 20; i++)
            assert_ok(rondo_submit(pool, nap_and_count, runs));
        rondo_future *last;
        assert_ok(rondo_async(pool, &last, nap_and_count, runs));
        assert_ok(join(last));
        rondo_close(take_runtime());
        assert_int_equal(*runs, 21);
    }
}
