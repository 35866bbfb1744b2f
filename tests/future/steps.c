/* Then, recover, chain and when-complete. */
#include "support/futures.h"

static void check_step(enum step step, rondo_pool *pool, int given, int returned, bool ends_first)
{
    rondo_future *source = ends_first ? settled(given) : promised();
    struct probe *probe = failing_probe(returned);
    rondo_future *future = follow(step, source, pool, probe);
    if (!ends_first) {
        assert_pending(future);
        settle(source, given);
    }
    bool runs = step == WHEN_COMPLETE || (given < 0) == (step == RECOVER);
    assert_ends(future, runs && step != WHEN_COMPLETE ? returned : given);
    assert_int_equal(probe->runs, runs);
    assert_int_equal(probe->thread == gettid(), runs && pool == RONDO_INLINE);
}

TEST(each_runs_after_the_right_outcomes_and_in_the_right_place)
{
    rondo_pool *pools[] = {RONDO_INLINE, new_pool(.core_size = 1)};
    const int codes[] = {0, 5, -EIO, -ECANCELED};
    for (enum step step = THEN; step < STEP_KINDS; step++)
        for (int i = 0; i < COUNT(codes); i++)
            for (int way = 0; way < 8; way++)
                check_step(step, pools[way & 1], codes[i], way & 2 ? 9 : -EDOM, way & 4);
}

TEST(those_of_one_source_run_in_the_order_in_which_they_were_added)
{
    rondo_future *source = promised();
    struct probe *probes = new_probes(5);
    for (int i = 0; i < 5; i++)
        assert_ok(add_step(THEN, source, NULL, RONDO_INLINE, &probes[i]));
    settle(source, 0);
    for (int i = 1; i < 5; i++)
        assert_true(probes[i - 1].ran_at > 0 && probes[i - 1].ran_at < probes[i].ran_at);
}

TEST(no_policy_of_a_full_pool_drops_refuses_or_misplaces_one)
{
    for (rondo_when_full policy = RONDO_CALLER_RUNS; policy < RONDO_ASK; policy++) {
        struct full_pool full = new_full_pool(.when_full = policy);
        struct probe *probes = new_probes(STEP_KINDS);
        for (enum step step = THEN; step < STEP_KINDS; step++)
            follow(step, settled(code_that_runs(step)), full.pool, &probes[step]);
        assert_int_equal(stats_of(full.pool).deferred, STEP_KINDS);
        assert_untouched(probes);
        drain(full);
        for (enum step step = THEN; step < STEP_KINDS; step++)
            assert_int_equal(probes[step].runs, 1);
    }
    assert_int_equal(drops_reported(), 0);
}

TEST(a_closing_pool_still_takes_them)
{
    rondo_pool *pool = new_pool(.core_size = 1);
    rondo_future *sources[] = {promised(), promised()};
    struct probe *probes = new_probes(STEP_KINDS);
    assert_ok(rondo_shutdown_begin(runtime(), PATIENCE));
    for (enum step step = THEN; step < STEP_KINDS; step++)
        follow(step, sources[step == RECOVER], pool, &probes[step]);
    settle(sources[0], 0);
    settle(sources[1], -EIO);
    assert_ok(rondo_shutdown(runtime(), PATIENCE));
    assert_int_equal(stats_of(pool).completed, STEP_KINDS);
}

TEST(once_its_pool_has_ended_only_when_complete_runs)
{
    rondo_pool *pool = new_pool(.core_size = 1);
    rondo_future *sources[] = {settled(0), settled(-EIO)};
    assert_ok(rondo_shutdown(runtime(), PATIENCE));
    for (enum step step = THEN; step < STEP_KINDS; step++) {
        struct probe *probe = new_probes(1);
        assert_ends(follow(step, sources[step == RECOVER], pool, probe),
                    step == WHEN_COMPLETE ? 0 : -ECANCELED);
        assert_int_equal(probe->runs, step == WHEN_COMPLETE);
    }
}

TEST(the_shutdowns_deadline_does_not_stop_a_queued_when_complete)
{
    struct full_pool full = new_full_pool(0);
    struct probe *probe = new_probes(1);
    rondo_future *future = follow(WHEN_COMPLETE, settled(4), full.pool, probe);
    assert_fails(rondo_shutdown(runtime(), 0), -ETIMEDOUT, "work left");
    assert_ends(future, 4);
    assert_int_equal(probe->runs, 1);
}

static void check_cancel(enum step step, rondo_pool *pool, bool is_queued)
{
    struct gate *gate = occupy(pool, 1);
    rondo_future *source = is_queued ? settled(code_that_runs(step)) : promised();
    struct probe *probe = new_probes(1);
    rondo_future *future = follow(step, source, pool, probe);
    assert_int_equal(rondo_future_cancel(future), step == WHEN_COMPLETE ? -EINPROGRESS : 0);
    if (!is_queued)
        settle(source, code_that_runs(step));
    gate_open(gate);
    wait_idle(pool);
    assert_ends(future, step == WHEN_COMPLETE ? 0 : -ECANCELED);
    assert_int_equal(probe->runs, step == WHEN_COMPLETE);
}

TEST(a_cancel_stops_all_but_when_complete_and_spares_the_source)
{
    rondo_pool *pool = new_pool(.core_size = 1);
    for (enum step step = THEN; step < STEP_KINDS; step++) {
        check_cancel(step, pool, false);
        check_cancel(step, pool, true);
    }
}

TEST(a_chain_ends_as_the_future_that_it_started)
{
    rondo_future *next = promised();
    rondo_future *chain = chain_to(settled(0), RONDO_INLINE, next);
    assert_pending(chain);
    settle(next, rondo_fail(-EIO, "the second call failed"));
    rondo_fail(0, "stale");
    assert_fails(code_of(chain), -EIO, "the second call failed");
}

TEST(a_cancel_passes_from_a_chain_to_the_future_that_it_started)
{
    rondo_future *next = promised();
    rondo_future *chain = chain_to(settled(0), RONDO_INLINE, next);
    rondo_future_cancel(chain);
    assert_ends(next, -ECANCELED);
    assert_ends(chain, -ECANCELED);
}

struct slow_chain {
    struct gate *gate;
    rondo_future *next;
};

static int go_on_slowly(rondo_future *source, void *arg, rondo_future **next)
{
    (void)source;
    const struct slow_chain *slow = arg;
    *next = rondo_future_retain(slow->next);
    return gate_wait(slow->gate);
}

TEST(it_does_so_even_if_it_came_while_the_function_ran)
{
    struct slow_chain *slow = test_memory(sizeof *slow);
    *slow = (struct slow_chain){new_gate(), promised()};
    rondo_future *chain;
    assert_ok(rondo_future_chain(settled(0), &chain, new_pool(0), go_on_slowly, slow));
    eventually(slow->gate->arrivals == 1);
    assert_fails(rondo_future_cancel(keep(chain)), -EINPROGRESS, "asked to stop");
    gate_open(slow->gate);
    assert_ends(chain, -ECANCELED);
}
