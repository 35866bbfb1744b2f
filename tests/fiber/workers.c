/* Which worker a task gets, what it leaves to the others, and who else may use the pool. */
#include "support/diary.h"
#include "support/virtual.h"

struct tenant {
    struct latch *latch;
    _Atomic pid_t worker;
};

static int stay(void *arg)
{
    struct tenant *tenant = arg;
    tenant->worker = gettid();
    int error = latch_wait(tenant->latch);
    for (int i = 0; i < 4 && !error && gettid() == tenant->worker; i++)
        error = i % 2 ? rondo_yield() : rondo_sleep(RONDO_US(50));
    return gettid() == tenant->worker ? error : -EXDEV;
}

/* Each when all of the workers are idle, so that the choice is the pool's alone. */
static struct tenant *move_in(rondo_pool *pool, struct latch *latch, int count)
{
    struct tenant *tenants = test_memory((size_t)count * sizeof *tenants);
    for (int i = 0; i < count; i++) {
        eventually(sum_over_threads("host-", is_asleep) == stats_of(pool).threads);
        tenants[i].latch = latch;
        assert_ok(rondo_submit(pool, stay, &tenants[i]));
        eventually(latch->arrivals == i + 1);
    }
    return tenants;
}

TEST(tasks_spread_over_the_workers_and_stay_there)
{
    rondo_pool *pool = virtual_pool(.name = "host", .core_size = 3);
    struct latch *latch = new_latch();
    struct tenant *tenants = move_in(pool, latch, 30);
    for (int i = 0; i < 30; i++) {
        int neighbours = 0;
        for (int other = 0; other < 30; other++)
            neighbours += tenants[other].worker == tenants[i].worker;
        assert_in_range(neighbours, 8, 12);
    }
    latch_open(latch);
    wait_idle(pool);
    assert_int_equal(stats_of(pool).completed, 30);
}

TEST(a_surplus_worker_sees_its_suspended_tasks_out)
{
    rondo_pool *pool = virtual_pool(.name = "host", .core_size = 3, .keep_alive = RONDO_MS(1));
    struct latch *latch = new_latch();
    move_in(pool, latch, 9);
    assert_ok(reconfigure(pool, .core_size = 1));
    give_it_a_moment();
    assert_int_equal(stats_of(pool).active, 9);
    let_settle(pool);
    latch_open(latch);
    wait_idle(pool);
    assert_int_equal(stats_of(pool).completed, 10);
    eventually(sum_over_threads("host-", NULL) == 1);
}

TEST(a_worker_times_out_only_once_its_tasks_have_ended)
{
    rondo_pool *pool =
        virtual_pool(.core_size = 1, .core_times_out = true, .keep_alive = RONDO_MS(1));
    struct latch *latch = suspend_tasks(pool, 5);
    give_it_a_moment();
    assert_int_equal(stats_of(pool).threads, 1);
    latch_open(latch);
    eventually(stats_of(pool).threads == 0);
    let_settle(pool);
}

TEST(a_blocked_worker_holds_no_unstarted_task)
{
    rondo_pool *pool = virtual_pool(.core_size = 2);
    struct gate *gate = new_gate();
    atomic_int *done = new_counter();
    for (int i = 0; i <= 200; i++)
        assert_ok(i == 100 ? rondo_submit(pool, gate_wait, gate)
                           : rondo_submit(pool, count_up, done));
    eventually(*done == 200);
    suspend_tasks(pool, 200);
}

TEST(a_worker_with_a_suspended_task_does_not_spin)
{
    rondo_pool *pool = virtual_pool(.name = "host", .core_size = 1, .spin = RONDO_FOREVER);
    suspend_tasks(pool, 1);
    eventually(sum_over_threads("host-", is_asleep) == 1);
}

static int wait_and_then_block(void *gate)
{
    rondo_yield();
    return gate_wait(gate);
}

TEST(an_alert_names_the_task_that_keeps_its_worker)
{
    rondo_pool *pool = virtual_pool(.name = "sms", .core_size = 1);
    struct gate *gate = new_gate();
    start(pool, .fn = latch_wait, .arg = new_latch(), .name = "patient");
    start(pool, .fn = wait_and_then_block, .arg = gate, .name = "greedy");
    eventually(alerts_told(RONDO_SLOW_TASK, true) > 0 &&
               strstr(last_alert(RONDO_SLOW_TASK).message, "greedy"));
    assert_string_equal(last_alert(RONDO_SLOW_TASK).subject, "sms");
    gate_open(gate);
    eventually(!last_alert(RONDO_SLOW_TASK).begins);
}

TEST(a_long_wait_raises_no_alert)
{
    rondo_pool *pool = virtual_pool(.name = "host", .core_size = 1, .slow_after = RONDO_MS(1));
    suspend_tasks(pool, 1);
    let_settle(pool);
    rondo_pool *witness = new_pool(.name = "witness", .slow_after = RONDO_MS(250));
    occupy(witness, 1);
    eventually(alerts_told(RONDO_SLOW_TASK, true) > 0 &&
               strcmp(last_alert(RONDO_SLOW_TASK).subject, "witness") == 0);
    assert_int_equal(alerts_told(RONDO_SLOW_TASK, true) - alerts_told(RONDO_SLOW_TASK, false), 1);
}

static int yield_until(void *counter)
{
    while (*(atomic_int *)counter == 0)
        rondo_yield();
    return 0;
}

static int sleep_and_count(void *counter)
{
    int64_t began = rondo_now();
    int error = rondo_sleep(RONDO_MS(3));
    count_up(counter);
    return rondo_now() - began < RONDO_MS(3) ? -ERANGE : error;
}

TEST(tasks_that_only_yield_starve_neither_new_tasks_nor_sleepers)
{
    rondo_pool *pool = virtual_pool(.core_size = 1);
    atomic_int *woken = new_counter();
    start(pool, .fn = yield_until, .arg = woken);
    start(pool, .fn = yield_until, .arg = woken);
    assert_ends(start(pool, .fn = sleep_and_count, .arg = woken), 0);
}

struct tree {
    rondo_pool *pool;
    int depth;
};

static int count_leaves(void *arg)
{
    const struct tree *tree = arg;
    if (tree->depth == 0)
        return rondo_yield() + 1;
    struct tree branch = {tree->pool, tree->depth - 1};
    rondo_future *halves[2] = {0};
    for (int i = 0; i < 2; i++)
        rondo_async(tree->pool, &halves[i], count_leaves, &branch);
    return join(halves[0]) + join(halves[1]);
}

TEST(parents_that_take_every_slot_run_their_children)
{
    const int sizes[][2] = {{1, 1}, {1, 3}, {2, 2}, {2, 20}, {2, 1000}};
    for (int i = 0; i < COUNT(sizes); i++) {
        struct tree tree = {virtual_pool(.core_size = sizes[i][0], .max_size = sizes[i][1]), 7};
        assert_int_equal(call_on(tree.pool, count_leaves, &tree), 128);
    }
}

static int await_future(void *future)
{
    return join(rondo_future_retain(future));
}

TEST(many_tasks_wait_for_one_future_from_an_ordinary_pool)
{
    rondo_pool *pool = virtual_pool(.core_size = 2);
    struct gate *gate = new_gate();
    rondo_future *source = start(new_pool(), .fn = gate_wait, .arg = gate);
    for (int i = 0; i < 100; i++)
        assert_ok(rondo_submit(pool, await_future, source));
    eventually(stats_of(pool).active == 100);
    gate_open(gate);
    wait_idle(pool);
    assert_int_equal(stats_of(pool).completed, 100);
}

TEST(the_default_and_the_scheduling_pool_may_be_virtual)
{
    rondo_pool_options options = {.virtual_threads = true, .core_size = 1};
    assert_ok(open_runtime((rondo_options){.default_pool = &options, .scheduling_pool = &options}));
    suspend_tasks(rondo_pool_find(runtime(), "default"), 100);
    struct latch *latch = new_latch();
    rondo_job_options job = {.fn = latch_wait, .arg = latch, .fixed_delay = RONDO_MS(1)};
    for (int i = 0; i < 100; i++)
        assert_ok(rondo_schedule(runtime(), NULL, &job));
    eventually(latch->arrivals == 100);
    give_it_a_moment();
    assert_int_equal(latch->arrivals, 100); /* no job overlaps itself */
    assert_int_equal(stats_of(rondo_pool_find(runtime(), "scheduling")).threads, 1);
    latch_open(latch);
    eventually(latch->arrivals > 300);
}

static int cancel_timer(void *timer)
{
    return rondo_timer_cancel(timer, RONDO_FOREVER);
}

static int cancel_job(void *job)
{
    return rondo_job_cancel(job, RONDO_FOREVER);
}

TEST(cancelling_a_timer_suspends_and_is_never_interrupted)
{
    rondo_pool *pool = virtual_pool(.core_size = 1);
    struct latch *latch = new_latch();
    rondo_timer *timer;
    assert_ok(rondo_timer_create(pool, &timer, latch_wait, latch, 0));
    assert_ok(rondo_timer_arm(timer, 0));
    eventually(latch->arrivals == 1);
    rondo_future *canceller = start(pool, .fn = cancel_timer, .arg = timer);
    let_settle(pool);
    assert_int_equal(rondo_future_cancel(canceller), -EINPROGRESS);
    give_it_a_moment();
    assert_pending(canceller);
    latch_open(latch);
    assert_ends(canceller, -EALREADY);
}

TEST(cancelling_a_job_suspends_and_is_never_interrupted)
{
    rondo_pool *pool = virtual_pool(.core_size = 1);
    struct diary *diary = with_job(new_diary(.gate = new_gate()), .fixed_delay = HOUR);
    eventually(diary->gate->arrivals == 1);
    rondo_future *canceller = start(pool, .fn = cancel_job, .arg = diary->job);
    let_settle(pool);
    assert_int_equal(rondo_future_cancel(canceller), -EINPROGRESS);
    give_it_a_moment();
    assert_pending(canceller);
    gate_open(diary->gate);
    assert_ends(canceller, 0);
}
