/* The way into a pool: core threads, the queue, more threads, and only then the policy. */
#include "support/test.h"

TEST(a_task_runs_on_a_worker_with_its_argument)
{
    rondo_pool *pool = new_pool(.core_size = 1);
    struct probe *probe = new_probes(1);
    assert_ok(rondo_submit(pool, probe_run, probe));
    wait_idle(pool);
    assert_int_equal(probe->runs, 1);
    assert_int_not_equal(probe->thread, gettid());
}

TEST(core_threads_come_first_then_the_queue_then_more_threads)
{
    rondo_pool *pool =
        new_pool(.core_size = 2, .max_size = 4, .queue_capacity = 3, .when_full = RONDO_REJECT);
    struct gate *gate = occupy(pool, 2);
    struct probe *queued = submit_probes(pool, 3);
    give_it_a_moment();
    assert_int_equal(stats_of(pool).threads, 2);

    struct gate *extra = occupy(pool, 2);
    rondo_pool_stats stats = stats_of(pool);
    assert_int_equal(stats.threads, 4);
    assert_int_equal(stats.active, 4);
    assert_int_equal(stats.queued, 3);
    assert_fails(rondo_submit(pool, do_nothing, NULL), -EAGAIN, "is full");

    gate_open(gate);
    gate_open(extra);
    wait_idle(pool);
    assert_ran(queued, 3);
}

TEST(grow_first_starts_threads_before_any_task_has_to_wait)
{
    static const int64_t capacities[] = {100, RONDO_UNBOUNDED};
    for (int i = 0; i < COUNT(capacities); i++) {
        rondo_pool *pool = new_pool(.core_size = 1, .max_size = 4, .grow_first = true,
                                    .queue_capacity = capacities[i]);
        occupy(pool, 4);
        submit_probes(pool, 5);
        give_it_a_moment();
        assert_int_equal(stats_of(pool).threads, 4);
        assert_int_equal(stats_of(pool).queued, 5);
    }
}

TEST(a_queue_holds_exactly_its_capacity_lap_after_lap)
{
    static const int capacities[] = {1, 2, 3, 7, 63, 64, 65, 127, 128, 200, 1023, 1024, 4097};
    for (int i = 0; i < COUNT(capacities); i++) {
        rondo_pool *pool = new_pool(.core_size = 1, .queue_capacity = capacities[i]);
        for (int lap = 0; lap < 3; lap++) {
            struct gate *gate = occupy(pool, 1);
            assert_int_equal(fill(pool), capacities[i]);
            assert_int_equal(stats_of(pool).queued, capacities[i]);
            gate_open(gate);
            wait_idle(pool);
        }
    }
}

struct race {
    rondo_pool *pool;
    struct gate *start;
};

static int race_to_fill(void *arg)
{
    const struct race *race = arg;
    gate_wait(race->start);
    int taken = 0;
    while (rondo_try_submit(race->pool, do_nothing, NULL) == 0)
        taken++;
    return taken;
}

TEST(racing_submitters_fill_a_queue_exactly)
{
    struct random random = random_stream(0);
    struct race *race = test_memory(sizeof *race);
    for (int round = 0; round < quick_or_slow(3, 200); round++) {
        int room = random_between(&random, 1, 20000);
        *race = (struct race){new_pool(.core_size = 1, .queue_capacity = room), new_gate()};
        struct gate *gate = occupy(race->pool, 1);
        struct background *racers[4];
        for (int i = 0; i < COUNT(racers); i++)
            racers[i] = in_background(race_to_fill, race);
        gate_open(race->start);
        for (int i = 0; i < COUNT(racers); i++)
            room -= result_of(racers[i]);
        assert_int_equal(room, 0);
        gate_open(gate);
    }
}

struct sender {
    rondo_pool *pool;
    struct probe *probes;
    int count;
};

static int send_all(void *arg)
{
    const struct sender *sender = arg;
    int error = 0;
    for (int i = 0; i < sender->count && !error; i++)
        error = submit_probe(sender->pool, &sender->probes[i]);
    return error;
}

TEST(tasks_leave_in_the_order_in_which_each_submitter_sent_them)
{
    static const int64_t capacities[] = {5, 1024, RONDO_UNBOUNDED, RONDO_HAND_OFF};
    static const int counts[] = {200, 1500, 1500, 50};
    for (int i = 0; i < COUNT(capacities); i++) {
        rondo_pool *pool =
            new_pool(.core_size = 1, .queue_capacity = capacities[i], .when_full = RONDO_BLOCK);
        int count = quick_or_slow(1, 20) * counts[i];
        struct background *calls[3];
        struct sender *senders = test_memory(COUNT(calls) * sizeof *senders);
        for (int k = 0; k < COUNT(calls); k++) {
            senders[k] = (struct sender){pool, new_probes(count), count};
            calls[k] = in_background(send_all, &senders[k]);
        }
        for (int k = 0; k < COUNT(calls); k++)
            assert_ok(result_of(calls[k]));
        wait_idle(pool);
        for (int k = 0; k < COUNT(calls); k++)
            assert_ran_in_order(senders[k].probes, count);
    }
}

TEST(a_hand_off_accepts_only_what_a_worker_is_free_for)
{
    rondo_pool *pool = new_pool(.core_size = 3, .queue_capacity = RONDO_HAND_OFF);
    for (int round = 0; round < 20; round++) {
        struct gate *gate = new_gate();
        for (int i = 0; i < 3; i++)
            assert_ok(rondo_try_submit(pool, gate_wait, gate));
        assert_int_equal(fill(pool), 0);
        eventually(gate->arrivals == 3);
        gate_open(gate);
        wait_idle(pool);
    }
    assert_int_equal(stats_of(pool).queue_capacity, 0);
}

TEST(a_hand_off_reuses_a_free_worker_before_it_starts_another)
{
    rondo_pool *pool = new_pool(.core_size = RONDO_NO_CORE_THREADS, .max_size = 3,
                                .queue_capacity = RONDO_HAND_OFF);
    for (int i = 0; i < 10; i++) {
        submit_probes(pool, 1);
        wait_idle(pool);
    }
    assert_int_equal(stats_of(pool).peak_threads, 1);
    occupy(pool, 3);
    assert_int_equal(fill(pool), 0);
}

TEST(an_unbounded_queue_takes_a_backlog_in_order_and_gives_the_memory_back)
{
    const int backlog = 15000;
    rondo_pool *pool = new_pool(.core_size = 1, .queue_capacity = RONDO_UNBOUNDED);
    struct probe *probes = new_probes(backlog);
    struct gate *gate = occupy(pool, 1);
    size_t before = rondo_memory_used();
    for (int i = 0; i < backlog; i++)
        assert_ok(rondo_try_submit(pool, probe_run, &probes[i]));
    assert_int_equal(stats_of(pool).queued, backlog);
    assert_int_equal(stats_of(pool).queue_capacity, INT64_MAX);
    assert_true(rondo_memory_used() > before);

    gate_open(gate);
    eventually(probes[backlog - 1].runs == 1);
    for (int i = 1; i < backlog; i++)
        assert_int_equal(probes[i].ran_at, probes[i - 1].ran_at + 1);
    eventually(rondo_memory_used() <= before);
}

/* Each task of a burst blocks, so all arrive only if each gets a worker without further submits. */
static void send_bursts(rondo_pool *pool, int workers)
{
    struct random random = random_stream(workers);
    for (int round = 0; round < quick_or_slow(8, 500); round++) {
        struct gate *gate = new_gate();
        int burst = round == 0 ? workers : random_between(&random, 1, workers);
        for (int i = random_between(&random, 0, 50); i > 0; i--)
            assert_ok(rondo_submit(pool, do_nothing, NULL));
        for (int i = 0; i < burst; i++)
            assert_ok(rondo_submit(pool, gate_wait, gate));
        eventually(gate->arrivals == burst);
        gate_open(gate);
        if (random_one_in(&random, 2))
            wait_idle(pool);
    }
}

TEST(no_task_waits_while_a_worker_is_idle_however_the_pool_spins)
{
    static const int64_t spins[] = {0, RONDO_NO_SPIN, RONDO_US(200), RONDO_FOREVER};
    for (int i = 0; i < COUNT(spins); i++) {
        send_bursts(new_pool(.core_size = 5, .spin = spins[i], .when_full = RONDO_BLOCK), 5);
        close_runtime();
    }
}

TEST(no_task_waits_while_a_worker_is_idle_in_a_pool_of_more_than_64)
{
    send_bursts(new_pool(.core_size = 70, .stack_size = 1 << 20, .when_full = RONDO_BLOCK), 70);
}

TEST(no_task_waits_while_threads_come_and_go)
{
    send_bursts(new_pool(.core_size = 4, .core_times_out = true, .keep_alive = RONDO_US(20),
                         .when_full = RONDO_BLOCK),
                4);
}
