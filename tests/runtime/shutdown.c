/* Shutting down and closing. */
#include "support/test.h"

#include <poll.h>

static bool has_ended(int milliseconds)
{
    struct pollfd descriptor = {.fd = rondo_shutdown_fd(runtime()), .events = POLLIN};
    return poll(&descriptor, 1, milliseconds) == 1;
}

TEST(an_event_loop_begins_the_shutdown_and_is_told_when_the_queue_has_drained)
{
    struct full_pool full = new_full_pool(.queue_capacity = 100);
    assert_fails(rondo_shutdown_poll(runtime()), -EINVAL, "no shutdown has begun");
    assert_ok(rondo_shutdown_begin(runtime(), RONDO_FOREVER));
    assert_false(has_ended(10));
    assert_fails(rondo_shutdown_poll(runtime()), -EINPROGRESS, "draining");

    gate_open(full.gate);
    assert_true(has_ended(PATIENCE / RONDO_MS(1)));
    assert_ran_in_order(full.queued, 100);
    assert_ok(rondo_shutdown_poll(runtime()));
    assert_true(has_ended(0));
    assert_int_equal(log_lines_with(""), 0);
}

TEST(an_idle_runtime_needs_no_time_and_its_workers_are_gone_afterwards)
{
    new_pool(.core_size = 3, .spin = RONDO_FOREVER);
    assert_ok(rondo_shutdown(runtime(), 0));
    eventually(sum_over_threads("pool", NULL) == 0);
}

static void assert_refuses(rondo_pool *pool)
{
    struct probe *probe = new_probes(1);
    assert_fails(submit_probe(pool, probe), -ESHUTDOWN, "shutting down");
    assert_fails(rondo_submit(pool, probe_run, probe), -ESHUTDOWN, "shutting down");
    assert_fails(rondo_try_submit(pool, probe_run, probe), -ESHUTDOWN, "shutting down");
    assert_fails(reconfigure(pool, .core_size = 2), -ESHUTDOWN, "shutting down");
    assert_untouched(probe);
}

TEST(outside_work_is_refused_under_every_policy_during_and_after)
{
    for (rondo_when_full policy = RONDO_CALLER_RUNS; policy < RONDO_ASK; policy++) {
        struct full_pool full = new_full_pool(.when_full = policy);
        rondo_pool *pools[] = {full.pool, rondo_pool_find(runtime(), "default"),
                               new_pool(.core_size = 1, .when_full = policy)};
        assert_ok(rondo_shutdown_begin(runtime(), PATIENCE));
        for (int i = 0; i < COUNT(pools); i++)
            assert_refuses(pools[i]);
        gate_open(full.gate);
        assert_ok(rondo_shutdown(runtime(), PATIENCE));
        for (int i = 0; i < COUNT(pools); i++)
            assert_refuses(pools[i]);
        assert_fails(try_new_pool(pools, (rondo_pool_options){0}), -ESHUTDOWN, "shutting down");
        close_runtime();
    }
}

struct relay {
    rondo_pool *pools[4];
    int legs;
};

static int run_leg(void *arg)
{
    struct relay *relay = arg;
    int leg = ++relay->legs;
    return leg < 200 ? rondo_submit(relay->pools[leg % COUNT(relay->pools)], run_leg, relay) : 0;
}

TEST(a_draining_task_may_submit_follow_ups_to_any_pool_even_one_without_threads)
{
    struct relay *relay = test_memory(sizeof *relay);
    *relay = (struct relay){
        .pools = {
            new_pool(.core_size = 1),
            rondo_pool_find(runtime(), "default"),
            new_pool(.core_size = RONDO_NO_CORE_THREADS, .queue_capacity = RONDO_HAND_OFF),
            new_pool(.core_size = 1, .queue_capacity = RONDO_UNBOUNDED),
        }};
    struct gate *gate = occupy(relay->pools[0], 1);
    assert_ok(rondo_submit(relay->pools[0], run_leg, relay));
    assert_ok(rondo_shutdown_begin(runtime(), PATIENCE));
    give_it_a_moment();
    gate_open(gate);
    assert_ok(rondo_shutdown(runtime(), PATIENCE));
    assert_int_equal(relay->legs, 200);
}

TEST(blocked_submitters_are_refused_as_soon_as_the_shutdown_begins)
{
    struct full_pool full = new_full_pool(.when_full = RONDO_BLOCK);
    struct probe *probes = new_probes(3);
    struct background *submitters[3];
    for (int i = 0; i < 3; i++)
        submitters[i] = block_a_submitter(full.pool, &probes[i]);
    assert_ok(rondo_shutdown_begin(runtime(), RONDO_FOREVER));
    for (int i = 0; i < 3; i++) {
        assert_int_equal(result_of(submitters[i]), -ESHUTDOWN);
        assert_untouched(&probes[i]);
    }
}

TEST(a_blocked_task_of_the_runtime_keeps_waiting_until_the_deadline)
{
    struct full_pool full = new_full_pool(.when_full = RONDO_BLOCK);
    assert_ok(rondo_submit(new_pool(.core_size = 1), submit_nothing, full.pool));
    eventually(stats_of(full.pool).blocked == 1);
    assert_ok(rondo_shutdown_begin(runtime(), RONDO_FOREVER));
    give_it_a_moment();
    assert_int_equal(stats_of(full.pool).blocked, 1);
    assert_fails(rondo_shutdown(runtime(), 0), -ETIMEDOUT, "work left");
    eventually(failures_reported() == 1);
    assert_int_equal(failure_report(0).code, -ESHUTDOWN);
}

TEST(the_deadline_cancels_what_is_queued_and_names_what_still_runs)
{
    rondo_pool *pool = new_pool(.name = "mail", .core_size = 1);
    struct gate *gate = new_gate();
    assert_ok(rondo_submit_task(pool, &(rondo_task){.fn = gate_wait, .arg = gate, .name = "smtp"}));
    eventually(gate->arrivals == 1);
    struct probe *queued = submit_probes(pool, 5);
    int64_t start = rondo_now();
    assert_fails(rondo_shutdown(runtime(), RONDO_MS(5)), -ETIMEDOUT, "work left");
    assert_true(rondo_now() - start >= RONDO_MS(5));

    assert_dropped(queued, 5);
    assert_int_equal(drop_report(0).outcome, RONDO_CANCELLED);
    assert_int_equal(drop_report(0).code, -ECANCELED);
    assert_int_equal(stats_of(pool).cancelled, 5);
    assert_int_equal(log_lines_with("pool \"mail\": task \"smtp\""), 1);
    assert_int_equal(level_of_line_with("is still running"), RONDO_LOG_WARNING);
    assert_true(has_ended(PATIENCE / RONDO_MS(1)));
    assert_fails(rondo_shutdown_poll(runtime()), -ETIMEDOUT, "work left");

    assert_fails(rondo_shutdown(runtime(), RONDO_MS(1)), -ETIMEDOUT, "work left");
    gate_open(gate);
    assert_ok(rondo_shutdown(runtime(), PATIENCE));
}

TEST(of_several_deadlines_the_earliest_holds)
{
    new_full_pool(.queue_capacity = 1);
    assert_ok(rondo_shutdown_begin(runtime(), RONDO_S(3600)));
    assert_ok(rondo_shutdown_begin(runtime(), RONDO_MS(5)));
    assert_ok(rondo_shutdown_begin(runtime(), RONDO_FOREVER));
    eventually(rondo_shutdown_poll(runtime()) == -ETIMEDOUT);
}

static int shut_down(void *rt)
{
    return rondo_shutdown(rt, PATIENCE);
}

TEST(several_threads_may_wait_for_one_shutdown)
{
    struct full_pool full = new_full_pool(.queue_capacity = 1);
    struct background *first = in_background(shut_down, runtime());
    struct background *second = in_background(shut_down, runtime());
    give_it_a_moment();
    assert_false(first->returned || second->returned);
    gate_open(full.gate);
    assert_ok(result_of(first));
    assert_ok(result_of(second));
}

TEST(a_task_can_begin_the_shutdown_but_not_wait_for_it)
{
    assert_int_equal(call_on(new_pool(.core_size = 1), shut_down, runtime()), -EDEADLK);
    eventually(rondo_shutdown_poll(runtime()) == 0);
}

struct racer {
    rondo_pool *pool;
    atomic_int accepted;
    atomic_int ended;
};

static void count_end(void *racer)
{
    ((struct racer *)racer)->ended++;
}

static int submit_until_refused(void *arg)
{
    struct racer *racer = arg;
    rondo_task task = {.fn = do_nothing, .arg = racer, .cleanup = count_end};
    int result;
    while ((result = rondo_submit_task(racer->pool, &task)) == 0 || result == -EAGAIN)
        racer->accepted += result == 0;
    return result;
}

TEST(a_submit_that_races_the_shutdown_is_refused_or_has_ended_when_that_returns)
{
    for (int round = 0; round < quick_or_slow(20, 2000); round++) {
        struct random random = random_stream(round);
        struct racer *racer = test_memory(sizeof *racer);
        rondo_when_full policy = (rondo_when_full)(round % RONDO_DISCARD_OLDEST + 1);
        racer->pool = new_pool(.core_size = 1, .max_size = 2, .when_full = policy,
                               .queue_capacity = random_between(&random, 1, 100));
        struct background *first = in_background(submit_until_refused, racer);
        struct background *second = in_background(submit_until_refused, racer);
        eventually(racer->accepted >= round % 3 * 50);
        assert_ok(rondo_shutdown(runtime(), PATIENCE));
        int ended = racer->ended;
        assert_int_equal(result_of(first), -ESHUTDOWN);
        assert_int_equal(result_of(second), -ESHUTDOWN);
        assert_int_equal(racer->accepted, ended);
        assert_int_equal(stats_of(racer->pool).cancelled, 0);
        close_runtime();
    }
}

static int close_it(void *rt)
{
    rondo_close(rt);
    return 0;
}

TEST(closing_alone_drains_and_refuses_blocked_submitters)
{
    struct full_pool full = new_full_pool(.queue_capacity = 50, .when_full = RONDO_BLOCK);
    struct background *submitter = block_a_submitter(full.pool, new_probes(1));
    struct background *closer = in_background(close_it, take_runtime());
    assert_int_equal(result_of(submitter), -ESHUTDOWN);
    assert_false(closer->returned);
    gate_open(full.gate);
    result_of(closer);
    assert_ran_in_order(full.queued, 50);
    assert_int_equal(rondo_memory_used(), 0);
}

struct straggler {
    rondo_pool *pool;
    struct gate *gate;
};

static int use_the_pool_late(void *arg)
{
    const struct straggler *straggler = arg;
    gate_wait(straggler->gate);
    return stats_of(straggler->pool).accepted > 0 ? submit_nothing(straggler->pool) : 0;
}

static int submit_straggler(void *straggler)
{
    return rondo_submit(((struct straggler *)straggler)->pool, use_the_pool_late, straggler);
}

TEST(closing_frees_nothing_that_a_stuck_task_can_reach_until_it_ends)
{
    for (int on_caller = 0; on_caller < 2; on_caller++) {
        struct straggler *straggler = test_memory(sizeof *straggler);
        rondo_pool *pool = new_pool(.core_size = 1, .queue_capacity = RONDO_HAND_OFF);
        struct gate *worker_gate = occupy(pool, on_caller);
        *straggler = (struct straggler){pool, new_gate()};
        struct background *submitter = in_background(submit_straggler, straggler);
        if (!on_caller)
            assert_ok(result_of(submitter));
        eventually(straggler->gate->arrivals == 1);
        gate_open(worker_gate);

        assert_fails(rondo_shutdown(runtime(), 0), -ETIMEDOUT, "work left");
        rondo_close(take_runtime());
        give_it_a_moment();
        assert_true(rondo_memory_used() > 0);
        gate_open(straggler->gate);
        assert_nothing_is_left();
        assert_int_equal(failure_report(on_caller).code, -ESHUTDOWN);
    }
}

TEST(a_task_may_close_its_own_runtime_and_the_queue_still_drains)
{
    rondo_pool *pool = new_pool(.core_size = 1);
    struct gate *gate = occupy(pool, 1);
    assert_ok(rondo_submit(pool, close_it, take_runtime()));
    struct probe *queued = submit_probes(pool, 5);
    gate_open(gate);
    assert_nothing_is_left();
    assert_ran_in_order(queued, 5);
}

TEST(a_task_that_its_submitter_runs_may_close_the_runtime)
{
    struct full_pool full = new_full_pool(.when_full = RONDO_CALLER_RUNS);
    assert_ok(rondo_submit(full.pool, close_it, take_runtime()));
    gate_open(full.gate);
    assert_nothing_is_left();
    assert_ran(full.queued, 1);
}

TEST(bad_arguments_are_refused_and_begin_nothing)
{
    assert_fails(rondo_shutdown(runtime(), -1), -EINVAL, "negative");
    assert_fails(rondo_shutdown_begin(runtime(), -1), -EINVAL, "negative");
    assert_fails(rondo_shutdown_poll(runtime()), -EINVAL, "no shutdown has begun");
    assert_fails(rondo_shutdown(NULL, 0), -EINVAL, "NULL");
    assert_fails(rondo_shutdown_poll(NULL), -EINVAL, "NULL");
    assert_fails(rondo_shutdown_fd(NULL), -EINVAL, "NULL");
    assert_fails(rondo_open(NULL, NULL), -EINVAL, "NULL");
    rondo_close(NULL);
}
