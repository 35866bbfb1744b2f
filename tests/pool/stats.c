/* Counters, histograms, and waiting until a pool is idle. */
#include "support/test.h"

static void submit_many(rondo_pool *pool, rondo_task task, int count, int result)
{
    for (int i = 0; i < count; i++)
        assert_int_equal(rondo_submit_task(pool, &task), result);
}

static int fail_quietly(void *arg)
{
    (void)arg;
    return -EIO;
}

TEST(each_outcome_has_its_own_exact_counter)
{
    const rondo_task empty = {.fn = do_nothing};
    rondo_pool *pool = new_pool(.core_size = 1, .queue_capacity = 2 + 3 + 20);
    struct gate *gate = occupy(pool, 1);
    submit_many(pool, (rondo_task){.fn = fail_quietly}, 2, 0);
    submit_many(pool, (rondo_task){.fn = do_nothing, .deadline = 1}, 3, 0);
    submit_many(pool, empty, 20 + 4, 0);
    assert_ok(reconfigure(pool, .when_full = RONDO_DISCARD));
    submit_many(pool, empty, 5, 0);
    assert_ok(reconfigure(pool, .when_full = RONDO_REJECT));
    submit_many(pool, empty, 6, -EAGAIN);
    gate_open(gate);
    wait_idle(pool);

    rondo_pool_stats stats = stats_of(pool);
    assert_int_equal(stats.accepted, 1 + 2 + 3 + 20 + 4 + 5);
    assert_int_equal(stats.completed, 1 + 20 + 4);
    assert_int_equal(stats.failed, 2);
    assert_int_equal(stats.expired, 3);
    assert_int_equal(stats.caller_ran, 4);
    assert_int_equal(stats.discarded, 5);
    assert_int_equal(stats.rejected, 6);
    assert_int_equal(stats.cancelled, 0);
    assert_int_equal(stats.run_time.count, stats.completed + stats.failed);
}

TEST(histograms_tell_waiting_from_running)
{
    rondo_pool *pool = new_pool(.core_size = 1);
    int64_t start = rondo_now();
    struct gate *gate = occupy(pool, 1);
    submit_probes(pool, 9);
    rondo_sleep(RONDO_MS(5));
    gate_open(gate);
    wait_idle(pool);
    int64_t elapsed = rondo_now() - start;

    rondo_pool_stats stats = stats_of(pool);
    assert_int_equal(stats.queue_wait.count, 10);
    assert_int_equal(stats.run_time.count, 10);
    assert_in_range(rondo_histogram_quantile(&stats.queue_wait, 0.2), RONDO_MS(5), elapsed);
    assert_in_range(stats.run_time.max, RONDO_MS(5), elapsed);
    assert_true(stats.queue_wait.sum >= 9 * RONDO_MS(5));
    assert_true(stats.run_time.sum <= (double)elapsed);
}

TEST(at_a_high_rate_the_samples_still_add_up_to_about_the_number_of_tasks)
{
    const int tasks = 100000;
    rondo_pool *pool = new_pool(.core_size = 1, .queue_capacity = tasks);
    submit_many(pool, (rondo_task){.fn = do_nothing}, tasks, 0);
    wait_idle(pool);
    rondo_pool_stats stats = stats_of(pool);
    assert_int_equal(stats.completed, tasks);
    assert_in_range(stats.queue_wait.count, tasks / 2, tasks * 2);
    assert_in_range(stats.run_time.count, tasks / 2, tasks * 2);
}

TEST(a_pool_is_not_idle_until_the_cleanup_has_returned)
{
    rondo_pool *pool = new_pool(.core_size = 1);
    assert_ok(rondo_pool_wait_idle(pool, 0));
    struct gate *gate = new_gate();
    submit_many(pool, (rondo_task){.fn = do_nothing, .arg = gate, .cleanup = gate_wait_in_hook}, 1,
                0);
    eventually(gate->arrivals == 1);
    assert_fails(rondo_pool_wait_idle(pool, 0), -ETIMEDOUT, "still busy");
    int64_t start = rondo_now();
    assert_fails(rondo_pool_wait_idle(pool, RONDO_MS(3)), -ETIMEDOUT, "still busy");
    assert_true(rondo_now() - start >= RONDO_MS(3));
    gate_open(gate);
    assert_ok(rondo_pool_wait_idle(pool, RONDO_FOREVER));
}

struct chain {
    rondo_pool *pool;
    int links_left;
};

static int extend_chain(void *arg)
{
    struct chain *chain = arg;
    return --chain->links_left > 0 ? rondo_submit(chain->pool, extend_chain, chain) : 0;
}

TEST(a_pool_is_not_idle_between_a_task_and_its_follow_up)
{
    struct chain *chain = test_memory(sizeof *chain);
    *chain = (struct chain){new_pool(.core_size = 3), 2000};
    assert_ok(rondo_submit(chain->pool, extend_chain, chain));
    wait_idle(chain->pool);
    assert_int_equal(chain->links_left, 0);
}

static int wait_for_idle(void *pool)
{
    return rondo_pool_wait_idle(pool, PATIENCE);
}

TEST(a_task_may_wait_for_another_pool_but_not_for_its_own)
{
    rondo_pool *pool = new_pool(.core_size = 1);
    assert_int_equal(call_on(pool, wait_for_idle, pool), -EDEADLK);
    assert_ok(call_on(pool, wait_for_idle, new_pool(.core_size = 1)));

    rondo_pool *full = new_full_pool(.when_full = RONDO_CALLER_RUNS).pool;
    assert_ok(rondo_submit(full, wait_for_idle, full));
    assert_int_equal(failure_report(0).code, -EDEADLK);
}

TEST(bad_arguments_are_refused)
{
    rondo_pool *pool = new_pool(.core_size = 1);
    assert_fails(rondo_pool_wait_idle(NULL, 0), -EINVAL, "the pool is NULL");
    assert_fails(rondo_pool_wait_idle(pool, -1), -EINVAL, "RONDO_FOREVER");
    assert_fails(rondo_pool_get_stats(pool, NULL), -EINVAL, "stats is NULL");
    assert_fails(rondo_pool_get_stats(NULL, &(rondo_pool_stats){0}), -EINVAL, "the pool is NULL");
}
