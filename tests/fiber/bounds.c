/* A virtual pool holds exactly max_size + queue_capacity tasks, and counts them as any pool does.
 */
#include "support/virtual.h"

static int fill_with_waiters(rondo_pool *pool, struct latch *latch)
{
    int taken = 0;
    while (taken < 20000 && rondo_try_submit(pool, latch_wait, latch) == 0)
        taken++;
    return taken;
}

static void assert_holds(rondo_pool *pool, int under_way, int queued)
{
    struct latch *latch = new_latch();
    assert_int_equal(fill_with_waiters(pool, latch), under_way + queued);
    eventually(latch->arrivals == under_way);
    give_it_a_moment();
    assert_int_equal(latch->arrivals, under_way);
    eventually(stats_of(pool).active == under_way);
    assert_int_equal(stats_of(pool).queued, queued);
    assert_fails(rondo_try_submit(pool, do_nothing, NULL), -EAGAIN, "is full");
    latch_open(latch);
    wait_idle(pool);
    assert_int_equal(latch->arrivals, under_way + queued);
}

TEST(the_defaults_and_ranges_are_those_of_the_manual)
{
    rondo_pool *pool = virtual_pool();
    assert_true(stats_of(pool).virtual_threads);
    assert_int_equal(stats_of(pool).core_size, stats_of(new_pool()).core_size);
    assert_int_equal(stats_of(pool).max_size, 10000);
    assert_int_equal(stats_of(pool).queue_capacity, 1024);
    assert_ok(reconfigure(pool, .max_size = 4194304));
    assert_fails(reconfigure(pool, .max_size = 4194305), -EINVAL, "1 to 4194304");
}

TEST(the_bound_is_exact_again_and_again)
{
    const int sizes[][3] = {{1, 1, 1}, {1, 7, 3}, {2, 2, 100}, {3, 130, 1}, {2, CROWD, 200}};
    for (int i = 0; i < COUNT(sizes); i++) {
        rondo_pool *pool = virtual_pool(.core_size = sizes[i][0], .max_size = sizes[i][1],
                                        .queue_capacity = sizes[i][2]);
        for (int round = 0; round < quick_or_slow(2, 20); round++)
            assert_holds(pool, sizes[i][1], sizes[i][2]);
        assert_int_equal(stats_of(pool).peak_threads, sizes[i][0]);
    }
}

TEST(a_hand_off_takes_as_many_as_may_be_under_way)
{
    rondo_pool *pool =
        virtual_pool(.core_size = 2, .max_size = 50, .queue_capacity = RONDO_HAND_OFF);
    assert_holds(pool, 50, 0);
    assert_holds(pool, 50, 0);
}

TEST(the_bound_holds_while_the_worker_is_held_up)
{
    rondo_pool *pool = virtual_pool(.core_size = 1, .max_size = 20, .queue_capacity = 5);
    occupy(pool, 1);
    assert_int_equal(fill(pool), 24);
    assert_int_equal(stats_of(pool).queued, 24);
}

TEST(an_unbounded_queue_still_starts_only_max_size)
{
    rondo_pool *pool =
        virtual_pool(.core_size = 2, .max_size = 9, .queue_capacity = RONDO_UNBOUNDED);
    struct latch *latch = new_latch();
    assert_int_equal(fill_with_waiters(pool, latch), 20000);
    eventually(latch->arrivals == 9);
    give_it_a_moment();
    assert_int_equal(stats_of(pool).queued, 20000 - 9);
}

struct full {
    rondo_pool *pool;
    struct latch *latch;
    struct probe *queued;
    struct probe *extra;
};

static struct full *full_under(rondo_when_full policy)
{
    struct full *full = test_memory(sizeof *full);
    full->pool =
        virtual_pool(.core_size = 1, .max_size = 3, .queue_capacity = 2, .when_full = policy);
    full->latch = suspend_tasks(full->pool, 3);
    full->queued = submit_probes(full->pool, 2);
    full->extra = new_probes(1);
    return full;
}

static int submit_extra(void *arg)
{
    struct full *full = arg;
    return submit_probe(full->pool, full->extra);
}

static void empty(struct full *full)
{
    latch_open(full->latch);
    wait_idle(full->pool);
}

TEST(the_caller_runs_what_does_not_fit)
{
    struct full *full = full_under(RONDO_CALLER_RUNS);
    assert_ok(submit_extra(full));
    assert_int_equal(full->extra->thread, gettid());
    assert_int_equal(stats_of(full->pool).caller_ran, 1);
    empty(full);
    assert_ran_in_order(full->queued, 2);
}

TEST(what_does_not_fit_is_rejected)
{
    struct full *full = full_under(RONDO_REJECT);
    assert_fails(submit_extra(full), -EAGAIN, "is full");
    empty(full);
    assert_untouched(full->extra);
    assert_int_equal(stats_of(full->pool).rejected, 1);
}

TEST(the_newest_or_the_oldest_is_discarded)
{
    struct full *newest = full_under(RONDO_DISCARD);
    struct full *oldest = full_under(RONDO_DISCARD_OLDEST);
    assert_ok(submit_extra(newest));
    assert_ok(submit_extra(oldest));
    empty(newest);
    empty(oldest);
    assert_dropped(newest->extra, 1);
    assert_ran(newest->queued, 2);
    assert_dropped(oldest->queued, 1);
    assert_ran(oldest->queued + 1, 1);
    assert_ran(oldest->extra, 1);
}

static rondo_when_full answer_discard(const rondo_task *task, void *user)
{
    (void)task, (void)user;
    return RONDO_DISCARD;
}

TEST(the_callback_is_asked_only_when_all_is_taken)
{
    rondo_pool *pool =
        virtual_pool(.max_size = 4, .queue_capacity = RONDO_HAND_OFF, .on_full = answer_discard);
    suspend_tasks(pool, 4);
    assert_dropped(submit_probes(pool, 1), 1);
    assert_int_equal(stats_of(pool).discarded, 1);
}

TEST(a_blocked_thread_gets_the_room_that_an_ending_task_leaves)
{
    struct full *full = full_under(RONDO_BLOCK);
    struct background *submitter = block_a_submitter(full->pool, full->extra);
    assert_ok(rondo_semaphore_release(full->latch->passes));
    assert_ok(result_of(submitter));
    empty(full);
    assert_ran(full->extra, 1);
}

TEST(a_blocked_virtual_thread_gives_up_its_worker)
{
    struct full *full = full_under(RONDO_BLOCK);
    rondo_pool *other = virtual_pool(.core_size = 1);
    rondo_future *submitter = start(other, .fn = submit_extra, .arg = full);
    let_settle(other);
    assert_int_equal(stats_of(full->pool).blocked, 1);
    latch_open(full->latch);
    assert_ends(submitter, 0);
    empty(full);
    assert_ran(full->extra, 1);
}

TEST(a_task_that_would_block_on_its_own_pool_runs_the_task)
{
    struct full full = {.extra = new_probes(1)};
    full.pool =
        virtual_pool(.max_size = 1, .queue_capacity = RONDO_HAND_OFF, .when_full = RONDO_BLOCK);
    assert_ok(call_on(full.pool, submit_extra, &full));
    assert_ran(full.extra, 1);
}

TEST(raising_max_size_starts_queued_tasks_and_lowering_it_ends_none)
{
    rondo_pool *pool = virtual_pool(.core_size = 2, .max_size = 4, .queue_capacity = 10);
    struct latch *latch = new_latch();
    assert_int_equal(fill_with_waiters(pool, latch), 14);
    assert_ok(reconfigure(pool, .max_size = 12));
    eventually(latch->arrivals == 12);
    assert_ok(reconfigure(pool, .max_size = 3, .queue_capacity = 1));
    for (int i = 0; i < 9; i++)
        assert_ok(rondo_semaphore_release(latch->passes));
    eventually(stats_of(pool).completed == 9);
    give_it_a_moment();
    assert_int_equal(latch->arrivals, 12);
    latch_open(latch);
    wait_idle(pool);
    assert_holds(pool, 3, 1);
}

static int nap(void *counter)
{
    int error = rondo_sleep(RONDO_US(200));
    count_up(counter);
    return error;
}

TEST(reconfiguring_under_load_loses_nothing_and_leaves_the_bound_exact)
{
    rondo_pool *pool = virtual_pool(.core_size = 2, .when_full = RONDO_BLOCK);
    struct random random = random_stream(0);
    atomic_int *done = new_counter();
    int rounds = quick_or_slow(40, 2000);
    for (int round = 0; round < rounds; round++) {
        assert_ok(reconfigure(pool, .core_size = random_between(&random, 1, 4),
                              .max_size = random_between(&random, 4, 40),
                              .queue_capacity = random_between(&random, 1, 20)));
        for (int i = 0; i < 50; i++)
            assert_ok(rondo_submit(pool, nap, done));
    }
    wait_idle(pool);
    assert_int_equal(*done, rounds * 50);
    assert_holds(pool, stats_of(pool).max_size, (int)stats_of(pool).queue_capacity);
}

TEST(each_outcome_is_counted)
{
    rondo_pool *pool = virtual_pool(.max_size = 1);
    struct latch *latch = suspend_tasks(pool, 1);
    rondo_future *failing = start(pool, .fn = fail_with_text, .arg = (void *)(uintptr_t) "no");
    rondo_future *expiring = start(pool, .fn = do_nothing, .deadline = rondo_now());
    assert_ok(rondo_future_cancel(start(pool, .fn = do_nothing)));
    latch_open(latch);
    assert_ends(failing, -EIO);
    assert_ends(expiring, -ETIME);
    wait_idle(pool);
    rondo_pool_stats stats = stats_of(pool);
    assert_int_equal(stats.accepted, 4);
    assert_true(stats.completed == 1 && stats.failed == 1 && stats.expired == 1 &&
                stats.cancelled == 1);
}
