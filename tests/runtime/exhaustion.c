/* Running out of memory, threads and descriptors. */
#include "support/faults.h"
#include "support/test.h"

#define ROOM 8

struct submitted {
    struct probe probes[100];
    bool accepted[100];
    int count;
};

static void submit_some(struct submitted *submitted, rondo_pool *pool, int count)
{
    for (; count > 0; count--, submitted->count++)
        submitted->accepted[submitted->count] =
            worked(submit_probe(pool, &submitted->probes[submitted->count]));
}

static void change_all_or_nothing(rondo_pool *pool)
{
    bool changed =
        worked(reconfigure(pool, .core_size = 3, .queue_capacity = 500, .when_full = RONDO_REJECT));
    rondo_pool_stats stats = stats_of(pool);
    assert_int_equal(stats.threads, changed ? 3 : 2);
    assert_int_equal(stats.max_size, changed ? 3 : 2);
    assert_int_equal(stats.queue_capacity, changed ? 500 : ROOM);
    assert_int_equal(stats.when_full, changed ? RONDO_REJECT : RONDO_CALLER_RUNS);
}

static void use_every_kind_of_pool(struct submitted *submitted)
{
    rondo_pool *pool;
    if (worked(try_new_pool(&pool, (rondo_pool_options){.core_size = 2, .queue_capacity = ROOM}))) {
        submit_some(submitted, pool, 2 * ROOM);
        change_all_or_nothing(pool);
        submit_some(submitted, pool, 2 * ROOM);
    }
    if (worked(try_new_pool(&pool, (rondo_pool_options){.core_size = RONDO_NO_CORE_THREADS,
                                                        .max_size = 2,
                                                        .queue_capacity = RONDO_HAND_OFF})))
        submit_some(submitted, pool, ROOM);
    if (worked(try_new_pool(
            &pool, (rondo_pool_options){.core_size = 1, .queue_capacity = RONDO_UNBOUNDED})))
        submit_some(submitted, pool, ROOM);
    submit_some(submitted, rondo_pool_find(runtime(), "default"), 2);
}

static void run_scenario(void)
{
    struct submitted *submitted = test_memory(sizeof *submitted);
    if (worked(open_runtime((rondo_options){0}))) {
        use_every_kind_of_pool(submitted);
        close_runtime();
    }
    assert_nothing_is_left();
    for (int i = 0; i < submitted->count; i++) {
        if (submitted->accepted[i])
            assert_ran(&submitted->probes[i], 1);
        else
            assert_untouched(&submitted->probes[i]);
    }
}

/* In the slow suite, another round has all calls after the Nth fail too. */
static void exhaust(enum call call, int error)
{
    fail_each(call, error, 1, run_scenario);
    if (quick_or_slow(false, true))
        fail_each(call, error, FOR_GOOD, run_scenario);
    stop_failing();
}

TEST(any_allocation_may_fail)
{
    exhaust(ALLOCATION, ENOMEM);
    assert_true(calls_failed(ALLOCATION) > 10);
}

TEST(any_thread_may_fail_to_start)
{
    exhaust(THREAD_START, EAGAIN);
    assert_true(calls_failed(THREAD_START) > 5);
}

TEST(any_descriptor_may_be_refused)
{
    exhaust(DESCRIPTOR, EMFILE);
    exhaust(RING_SETUP, ENFILE);
    exhaust(EPOLL_WATCH, ENOSPC);
    assert_true(calls_failed(DESCRIPTOR) + calls_failed(RING_SETUP) > 5);
}

TEST(any_descriptor_may_be_refused_on_linux_6_1)
{
    fail_calls(RING_MESSAGE, 0, FOR_GOOD, EBADF);
    exhaust(DESCRIPTOR, EMFILE);
    fail_calls(RING_MESSAGE, 0, FOR_GOOD, EBADF);
    exhaust(RING_SETUP, EMFILE);
}

TEST(a_change_that_gets_only_some_of_its_threads_keeps_none)
{
    rondo_pool *pool = new_pool(.core_size = 1);
    fail_calls(THREAD_START, 2, 1, EAGAIN);
    assert_fails(reconfigure(pool, .core_size = 4), -EAGAIN, "cannot start a thread");
    eventually(sum_over_threads("pool", NULL) == 1);
    assert_ok(reconfigure(pool, .core_size = 4));
    occupy(pool, 4);
}

TEST(a_queued_task_gets_its_thread_once_the_system_has_one_again)
{
    rondo_pool *pool = new_pool(.core_size = 1, .max_size = 2, .grow_first = true);
    fail_calls(THREAD_START, 0, FOR_GOOD, EAGAIN);
    occupy(pool, 1);
    struct probe *probe = submit_probes(pool, 1);
    int failures = calls_failed(THREAD_START);
    eventually(calls_failed(THREAD_START) >= failures + 3);
    stop_failing();
    eventually(probe->runs == 1);
    assert_int_equal(log_lines_with("cannot start a thread"), 1);
}

TEST(an_unbounded_queue_that_cannot_grow_refuses_and_loses_nothing)
{
    rondo_pool *pool = new_pool(.core_size = 1, .queue_capacity = RONDO_UNBOUNDED);
    struct gate *gate = occupy(pool, 1);
    atomic_int *runs = new_counter();
    fail_calls(ALLOCATION, 1, 1, ENOMEM);
    int accepted = 0;
    int result;
    while ((result = rondo_submit(pool, count_up, runs)) == 0)
        assert_true(++accepted < 1000000);
    assert_fails(result, -ENOMEM, "out of memory");
    assert_ok(rondo_submit(pool, count_up, runs));
    gate_open(gate);
    wait_idle(pool);
    assert_int_equal(*runs, accepted + 1);
    assert_int_equal(stats_of(pool).rejected, 1);
}

TEST(a_submit_that_gets_no_record_counts_as_rejected)
{
    rondo_pool *pool = new_pool(.core_size = 1);
    fail_calls(ALLOCATION, 0, 1, ENOMEM);
    assert_fails(submit_probe(pool, new_probes(1)), -ENOMEM, "out of memory");
    assert_int_equal(stats_of(pool).rejected, 1);
}
