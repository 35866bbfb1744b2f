/* Random pools under random submits and changes, held to the promises that are always true.
 * RONDO_TEST_SEED picks other runs. */
#include "support/test.h"

#define SUBMITTERS 3
#define TASKS_EACH 400
#define MOST_THREADS 5

struct submitter {
    rondo_pool *pool;
    struct random random;
    struct probe probes[TASKS_EACH];
    int results[TASKS_EACH];
    bool has_cleanup[TASKS_EACH];
};

static int64_t one_of(struct random *random, int64_t usual, int64_t rare)
{
    return random_one_in(random, 4) ? rare : usual;
}

static rondo_pool_limits random_limits(struct random *random)
{
    int core_size = random_between(random, 0, MOST_THREADS - 1);
    rondo_pool_limits limits = {.core_size = core_size ? core_size : RONDO_NO_CORE_THREADS};
    limits.max_size = random_between(random, core_size ? core_size : 1, MOST_THREADS);
    limits.queue_capacity = one_of(random, 1 << random_between(random, 0, 8), RONDO_HAND_OFF);
    int last_policy =
        limits.queue_capacity == RONDO_HAND_OFF ? RONDO_DISCARD : RONDO_DISCARD_OLDEST;
    limits.when_full = (rondo_when_full)random_between(random, RONDO_CALLER_RUNS, last_policy);
    limits.when_full = (rondo_when_full)one_of(random, limits.when_full, RONDO_BLOCK);
    limits.block_timeout = one_of(random, RONDO_FOREVER, RONDO_US(50));
    limits.keep_alive = one_of(random, RONDO_S(60), RONDO_US(30));
    limits.spin = one_of(random, RONDO_ADAPTIVE, RONDO_NO_SPIN);
    return limits;
}

static rondo_pool *random_pool(struct random *random)
{
    bool grow_first = random_one_in(random, 3);
    bool core_times_out = random_one_in(random, 3);
    rondo_pool *pool =
        new_pool(.core_size = 1, .grow_first = grow_first, .core_times_out = core_times_out);
    rondo_pool_limits limits = random_limits(random);
    assert_ok(rondo_pool_reconfigure(pool, &limits));
    return pool;
}

static int submit_one(struct submitter *self, int i)
{
    struct probe *probe = &self->probes[i];
    probe->result = random_one_in(&self->random, 10) ? -EIO : 0;
    if (random_one_in(&self->random, 2))
        return (random_one_in(&self->random, 4) ? rondo_try_submit
                                                : rondo_submit)(self->pool, probe_run, probe);
    rondo_task task = probe_task(probe);
    task.deadline = one_of(&self->random, 0, rondo_now() + RONDO_US(20));
    self->has_cleanup[i] = true;
    return rondo_submit_task(self->pool, &task);
}

static int submit_at_random(void *submitter)
{
    struct submitter *self = submitter;
    for (int i = 0; i < TASKS_EACH; i++) {
        self->results[i] = submit_one(self, i);
        if (random_one_in(&self->random, 30))
            rondo_sleep(RONDO_US(random_between(&self->random, 1, 100)));
    }
    return 0;
}

static void assert_each_ended_once(rondo_pool *pool, const struct submitter *submitters)
{
    rondo_pool_stats seen = {0};
    for (int k = 0; k < SUBMITTERS * TASKS_EACH; k++) {
        const struct submitter *submitter = &submitters[k / TASKS_EACH];
        const struct probe *probe = &submitter->probes[k % TASKS_EACH];
        int result = submitter->results[k % TASKS_EACH];
        assert_true(result == 0 || result == -EAGAIN || result == -ETIMEDOUT ||
                    result == -ESHUTDOWN);
        assert_int_equal(probe->runs + probe->drops, result == 0);
        assert_int_equal(probe->cleanups, result == 0 && submitter->has_cleanup[k % TASKS_EACH]);
        seen.accepted += result == 0;
        seen.rejected += result != 0;
        seen.completed += probe->runs && probe->result == 0;
        seen.failed += probe->runs && probe->result != 0;
    }
    rondo_pool_stats stats = stats_of(pool);
    assert_int_equal(stats.accepted, seen.accepted);
    assert_int_equal(stats.rejected, seen.rejected);
    assert_int_equal(stats.completed, seen.completed);
    assert_int_equal(stats.failed, seen.failed);
    assert_in_range(stats.peak_threads, 1, MOST_THREADS);
}

/* A lost or doubled offer, slot or wake-up would show as a pool that holds too little or much. */
static void assert_bounds_are_still_exact(rondo_pool *pool)
{
    assert_ok(reconfigure(pool, .core_size = 2, .max_size = 2, .queue_capacity = 7,
                          .when_full = RONDO_BLOCK, .block_timeout = PATIENCE,
                          .keep_alive = RONDO_FOREVER));
    eventually(stats_of(pool).threads <= 2);
    struct gate *gate = occupy(pool, 2);
    assert_int_equal(fill(pool), 7);
    assert_ok(reconfigure(pool, .queue_capacity = RONDO_HAND_OFF));
    gate_open(gate);
    wait_idle(pool);

    gate = new_gate();
    for (int i = 0; i < 2; i++)
        assert_ok(rondo_submit(pool, gate_wait, gate));
    eventually(gate->arrivals == 2);
    assert_int_equal(fill(pool), 0);
    gate_open(gate);
}

static void change_and_watch(rondo_pool *pool, struct random *random)
{
    rondo_pool_limits limits = random_limits(random);
    assert_ok(rondo_pool_reconfigure(pool, &limits));
    rondo_pool_stats stats = stats_of(pool);
    assert_true(stats.accepted >= ended_in(&stats));
    rondo_sleep(RONDO_US(random_between(random, 0, 200)));
}

static void run_round(int round, bool shut_down_midway)
{
    struct random random = random_stream(round);
    rondo_pool *pool = random_pool(&random);
    struct submitter *submitters = test_memory(SUBMITTERS * sizeof *submitters);
    struct background *calls[SUBMITTERS];
    for (int i = 0; i < SUBMITTERS; i++) {
        submitters[i].pool = pool;
        submitters[i].random.state = random_bits(&random);
        calls[i] = in_background(submit_at_random, &submitters[i]);
    }
    for (int changes = random_between(&random, 0, 10); changes > 0; changes--)
        change_and_watch(pool, &random);
    if (shut_down_midway)
        assert_ok(rondo_shutdown_begin(runtime(), one_of(&random, 0, PATIENCE)));
    for (int i = 0; i < SUBMITTERS; i++)
        result_of(calls[i]);
    wait_idle(pool);
    assert_each_ended_once(pool, submitters);
    if (shut_down_midway)
        eventually(rondo_shutdown_poll(runtime()) != -EINPROGRESS);
    else
        assert_bounds_are_still_exact(pool);
    close_runtime();
}

TEST(every_accepted_task_ends_once_whatever_changes_meanwhile)
{
    for (int round = 0; round < quick_or_slow(10, 400); round++)
        run_round(round, false);
}

TEST(every_accepted_task_ends_once_whenever_the_shutdown_comes)
{
    for (int round = 0; round < quick_or_slow(10, 400); round++)
        run_round(round, true);
}
