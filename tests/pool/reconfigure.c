/* Changing a pool's limits while it runs. properties.c does it at random, under load. */
#include "support/test.h"

TEST(a_larger_core_starts_threads_that_take_the_waiting_tasks)
{
    struct full_pool full = new_full_pool(.queue_capacity = 5);
    assert_ok(reconfigure(full.pool, .core_size = 3));
    assert_int_equal(stats_of(full.pool).threads, 3);
    assert_int_equal(stats_of(full.pool).max_size, 3);
    eventually(stats_of(full.pool).completed == 5);
}

TEST(surplus_threads_finish_their_tasks_and_then_end)
{
    rondo_pool *pool = new_pool(.name = "mail", .core_size = 5);
    struct gate *gate = occupy(pool, 3);
    assert_ok(reconfigure(pool, .core_size = 1));
    eventually(stats_of(pool).threads == 3);
    struct probe *probes = submit_probes(pool, 20);
    gate_open(gate);
    wait_idle(pool);
    assert_ran_in_order(probes, 20);
    eventually(sum_over_threads("mail-", NULL) == 1);
}

TEST(a_shorter_keep_alive_reaches_threads_that_are_already_asleep)
{
    rondo_pool *pool = new_pool(.core_size = 3, .max_size = 4);
    give_it_a_moment();
    assert_ok(reconfigure(pool, .core_size = 1, .keep_alive = RONDO_MS(1)));
    eventually(stats_of(pool).threads == 1);
    assert_int_equal(stats_of(pool).max_size, 4);
}

TEST(a_queue_grows_to_exactly_its_new_capacity_and_keeps_its_order)
{
    static const int capacities[] = {4, 63, 64, 200, 3000};
    struct full_pool full = new_full_pool(.queue_capacity = 3, .when_full = RONDO_REJECT);
    struct probe *probes = new_probes(3000);
    int queued = 3;
    for (int i = 0; i < COUNT(capacities); i++) {
        assert_ok(reconfigure(full.pool, .queue_capacity = capacities[i]));
        for (; queued < capacities[i]; queued++)
            assert_ok(submit_probe(full.pool, &probes[queued]));
        assert_int_equal(fill(full.pool), 0);
    }
    drain(full);
    assert_ran_in_order(probes + 3, queued - 3);
}

TEST(a_smaller_queue_evicts_nothing)
{
    struct full_pool full = new_full_pool(.queue_capacity = 100);
    assert_ok(reconfigure(full.pool, .queue_capacity = 10));
    assert_int_equal(fill(full.pool), 0);
    drain(full);
    assert_ran_in_order(full.queued, 100);
    occupy(full.pool, 1);
    assert_int_equal(fill(full.pool), 10);
}

TEST(discard_oldest_drops_one_for_one_from_a_queue_that_was_shrunk)
{
    struct full_pool full = new_full_pool(.queue_capacity = 20);
    assert_ok(reconfigure(full.pool, .queue_capacity = 2, .when_full = RONDO_DISCARD_OLDEST));
    struct probe *probe = submit_probes(full.pool, 1);
    drain(full);
    assert_dropped(full.queued, 1);
    assert_ran(full.queued + 1, 19);
    assert_ran(probe, 1);
}

TEST(a_queue_can_become_a_hand_off_and_back)
{
    struct full_pool full = new_full_pool(.queue_capacity = 4);
    for (int round = 0; round < 3; round++) {
        assert_ok(reconfigure(full.pool, .queue_capacity = RONDO_HAND_OFF));
        assert_int_equal(fill(full.pool), 0);
        drain(full);
        full.gate = occupy(full.pool, 1);
        assert_int_equal(fill(full.pool), 0);
        assert_ok(reconfigure(full.pool, .queue_capacity = 4));
        assert_int_equal(fill(full.pool), 4);
    }
    assert_ran_in_order(full.queued, 4);
}

TEST(idle_workers_of_a_new_hand_off_are_free_as_soon_as_the_call_returns)
{
    rondo_pool *pool = new_pool(.core_size = 3);
    for (int round = 0; round < 50; round++) {
        assert_ok(reconfigure(pool, .queue_capacity = RONDO_HAND_OFF));
        struct gate *gate = occupy(pool, 3);
        assert_int_equal(fill(pool), 0);
        assert_ok(reconfigure(pool, .queue_capacity = 4));
        gate_open(gate);
        wait_idle(pool);
    }
}

TEST(a_change_reaches_submitters_that_are_blocked)
{
    static const struct {
        rondo_pool_limits change;
        int result;
    } cases[] = {
        {{.queue_capacity = 4}, 0},
        {{.max_size = 2}, 0},
        {{.when_full = RONDO_CALLER_RUNS}, 0},
        {{.when_full = RONDO_REJECT}, -EAGAIN},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        rondo_pool *pool = new_full_pool(.when_full = RONDO_BLOCK).pool;
        struct background *submitters[3];
        for (int k = 0; k < COUNT(submitters); k++)
            submitters[k] = block_a_submitter(pool, new_probes(1));
        assert_ok(rondo_pool_reconfigure(pool, &cases[i].change));
        for (int k = 0; k < COUNT(submitters); k++)
            assert_int_equal(result_of(submitters[k]), cases[i].result);
    }
}

TEST(a_change_with_one_bad_field_changes_nothing)
{
    static const struct {
        rondo_pool_limits change;
        const char *words;
    } cases[] = {
        {{.core_size = 4, .max_size = 3, .queue_capacity = 9}, "below core_size"},
        {{.core_size = 4, .when_full = RONDO_DISCARD, .keep_alive = -1}, "keep_alive"},
        {{.core_size = 4, .queue_capacity = RONDO_UNBOUNDED}, "bounded and unbounded"},
        {{.queue_capacity = RONDO_HAND_OFF, .when_full = RONDO_DISCARD_OLDEST}, "hand-off"},
        {{.queue_capacity = 9, .when_full = RONDO_ASK}, "on_full"},
    };
    rondo_pool *pool = new_pool(.core_size = 2, .queue_capacity = 5);
    for (int i = 0; i < COUNT(cases); i++) {
        assert_fails(rondo_pool_reconfigure(pool, &cases[i].change), -EINVAL, cases[i].words);
        rondo_pool_stats stats = stats_of(pool);
        assert_true(stats.threads == 2 && stats.core_size == 2 && stats.max_size == 2);
        assert_true(stats.queue_capacity == 5 && stats.when_full == RONDO_CALLER_RUNS);
    }
    assert_fails(rondo_pool_reconfigure(pool, NULL), -EINVAL, "limits is NULL");
    assert_fails(reconfigure(NULL, .core_size = 1), -EINVAL, "the pool is NULL");
}

TEST(an_unbounded_pool_can_change_its_size_but_not_get_a_bound)
{
    rondo_pool *pool = new_pool(.core_size = 1, .queue_capacity = RONDO_UNBOUNDED);
    assert_fails(reconfigure(pool, .queue_capacity = 5), -EINVAL, "create another pool");
    assert_fails(reconfigure(pool, .max_size = 2), -EINVAL, "never be reached");
    assert_ok(reconfigure(pool, .core_size = 2));
    occupy(pool, 2);
}

static int grow_to_two(void *pool)
{
    return reconfigure(pool, .core_size = 2);
}

TEST(a_task_may_reconfigure_its_own_pool)
{
    rondo_pool *pool = new_pool(.core_size = 1);
    assert_ok(call_on(pool, grow_to_two, pool));
    assert_int_equal(stats_of(pool).threads, 2);
}

TEST(a_max_size_that_was_never_set_follows_the_core_up_from_none)
{
    rondo_pool *pool = new_pool(.core_size = RONDO_NO_CORE_THREADS);
    assert_ok(reconfigure(pool, .core_size = 3));
    assert_int_equal(stats_of(pool).max_size, 3);
}
