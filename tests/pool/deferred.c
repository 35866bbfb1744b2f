/* Essential tasks, such as continuations: when the queue is full they wait outside it. */
#include "support/test.h"

#include "base/compiler.h"
#include "pool/task.h"

struct essential {
    struct rondo__task task;
    _Atomic rondo_outcome outcome;
    atomic_int code;
};

static void end(struct rondo__task *task, struct rondo__runner *runner, rondo_outcome outcome,
                int code)
{
    (void)runner;
    struct essential *essential = RONDO__CONTAINER(task, struct essential, task);
    essential->outcome = outcome;
    essential->code = code;
    if (task->fn == probe_run)
        probe_clean_up(task->arg);
}

static struct essential *new_essential(rondo_fn fn, void *arg)
{
    static const struct rondo__task_kind kind = {.end = end, .essential = true};
    struct essential *essential = test_memory(sizeof *essential);
    essential->task = (struct rondo__task){.kind = &kind, .fn = fn, .arg = arg};
    return essential;
}

static struct essential *post(rondo_pool *pool, rondo_fn fn, void *arg)
{
    struct essential *essential = new_essential(fn, arg);
    assert_true(rondo__pool_post(pool, &essential->task));
    return essential;
}

static struct probe *post_probes(rondo_pool *pool, int count)
{
    struct probe *probes = new_probes(count);
    for (int i = 0; i < count; i++)
        post(pool, probe_run, &probes[i]);
    return probes;
}

TEST(a_posted_task_learns_how_it_ended_even_in_a_pool_that_had_no_thread)
{
    rondo_pool *pools[] = {
        rondo_pool_find(runtime(), "default"),
        new_pool(.core_size = RONDO_NO_CORE_THREADS, .queue_capacity = RONDO_HAND_OFF),
    };
    for (int i = 0; i < COUNT(pools); i++) {
        struct probe *probe = new_probes(1);
        probe->result = -EIO;
        const struct essential *essential = post(pools[i], probe_run, probe);
        wait_idle(pools[i]);
        assert_ran(probe, 1);
        assert_int_equal(essential->outcome, RONDO_FAILED);
        assert_int_equal(essential->code, -EIO);
    }
}

TEST(under_every_policy_they_wait_outside_a_full_queue_counted_and_in_order)
{
    for (rondo_when_full policy = RONDO_CALLER_RUNS; policy < RONDO_ASK; policy++) {
        struct full_pool full = new_full_pool(.queue_capacity = 3, .when_full = policy);
        struct probe *probes = post_probes(full.pool, 10);
        rondo_pool_stats stats = stats_of(full.pool);
        assert_int_equal(stats.queued, 3);
        assert_int_equal(stats.deferred, 10);
        assert_int_equal(stats.accepted, 14);
        assert_untouched(probes);
        drain(full);
        assert_ran_in_order(probes, 10);
        assert_ran_in_order(full.queued, 3);
    }
}

TEST(discard_oldest_moves_them_out_of_the_queue_instead_of_dropping_them)
{
    rondo_pool *pool =
        new_pool(.core_size = 1, .queue_capacity = 3, .when_full = RONDO_DISCARD_OLDEST);
    struct gate *gate = occupy(pool, 1);
    struct probe *essential = post_probes(pool, 3);
    struct probe *ordinary = submit_probes(pool, 5);
    gate_open(gate);
    wait_idle(pool);
    assert_ran_in_order(essential, 3);
    assert_dropped(ordinary, 2);
    assert_ran_in_order(ordinary + 2, 3);
}

TEST(a_queue_that_stays_full_does_not_starve_them)
{
    rondo_pool *pool = new_pool(.core_size = 1, .queue_capacity = 4);
    struct gate *gate = occupy(pool, 1);
    while (rondo_try_submit(pool, gate_wait, gate) == 0)
        continue;
    const struct probe *probe = post_probes(pool, 1);
    for (int turn = 1; probe->runs == 0; turn++) {
        assert_true(turn <= 8);
        gate_let_one_through(gate);
        eventually(gate->arrivals == turn + 1);
        assert_ok(rondo_try_submit(pool, gate_wait, gate));
    }
}

TEST(each_gets_a_worker_while_any_is_idle)
{
    rondo_pool *pool = new_pool(.core_size = 6, .queue_capacity = 1);
    for (int round = 0; round < 20; round++) {
        struct gate *gate = new_gate();
        for (int i = 0; i < 6; i++)
            post(pool, gate_wait, gate);
        eventually(gate->arrivals == 6);
        gate_open(gate);
    }
}

TEST(they_leave_a_hand_off_with_the_right_number_of_free_workers)
{
    rondo_pool *pool = new_pool(.core_size = 2, .queue_capacity = RONDO_HAND_OFF);
    struct probe *probes = post_probes(pool, 100);
    wait_idle(pool);
    assert_ran(probes, 100);
    occupy(pool, 2);
    assert_int_equal(fill(pool), 0);
}

TEST(a_shutdown_drains_them_and_takes_more_while_it_does)
{
    struct full_pool full = new_full_pool(.when_full = RONDO_REJECT);
    struct probe *early = post_probes(full.pool, 2);
    assert_ok(rondo_shutdown_begin(runtime(), PATIENCE));
    struct probe *late = post_probes(full.pool, 2);
    gate_open(full.gate);
    assert_ok(rondo_shutdown(runtime(), PATIENCE));
    assert_ran(early, 2);
    assert_ran(late, 2);
}

TEST(the_shutdowns_deadline_cancels_them_and_later_ones_are_refused)
{
    struct full_pool full = new_full_pool(.when_full = RONDO_REJECT);
    struct probe *probes = new_probes(2);
    const struct essential *waiting = post(full.pool, probe_run, &probes[0]);
    assert_fails(rondo_shutdown(runtime(), 0), -ETIMEDOUT, "work left");
    assert_dropped(&probes[0], 1);
    assert_int_equal(waiting->outcome, RONDO_CANCELLED);
    assert_int_equal(waiting->code, -ECANCELED);
    assert_false(rondo__pool_post(full.pool, &new_essential(probe_run, &probes[1])->task));
    assert_untouched(&probes[1]);
}

TEST(posted_tasks_keep_their_order_across_the_queue_and_the_wait_outside_it)
{
    rondo_pool *pool = new_pool(.core_size = 1, .queue_capacity = 4);
    struct gate *gate = occupy(pool, 1);
    const struct probe *probes = post_probes(pool, 12);
    gate_open(gate);
    wait_idle(pool);
    assert_ran_in_order(probes, 12);
}
