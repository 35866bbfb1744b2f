/* Forking while the runtime is at work. */
#include "support/hazards.h"
#include "support/virtual.h"

#include <rondo/extend.h>

#define CHURNERS 8

/* One of everything, each in constant use by the parent. */
static struct things {
    rondo_runtime *rt;
    rondo_pool *pools[3];
    rondo_timer *timer;
    rondo_job *job;
    rondo_promise *promise;
    rondo_future *pending;
    rondo_inbox *inbox;
    rondo_semaphore *semaphore;
    rondo_future *churners[CHURNERS];
    atomic_bool stop;
    atomic_int started;
    atomic_int ran;
} the;

static const rondo_job_options often = {
    .name = "often", .fn = do_nothing, .fixed_delay = RONDO_MS(1)};

static int await_a_task(rondo_pool *pool, atomic_int *runs)
{
    rondo_future *future;
    int error = rondo_async(pool, &future, count_up, runs);
    return error ? error : join(future);
}

static int churn(void *unused)
{
    (void)unused;
    int error = 0;
    for (int i = 0; !the.stop && !error; i++) {
        the.started++;
        error = await_a_task(the.pools[i % COUNT(the.pools)], &the.ran);
        rondo_timer_arm(the.timer, RONDO_US(i % 100));
        rondo_job_run_now(the.job);
        rondo_future_wait(the.pending, RONDO_US(200), NULL);
        rondo_semaphore_acquire(the.semaphore, RONDO_US(200));
    }
    return error;
}

static void stop_churning(void *unused)
{
    (void)unused;
    the.stop = true;
}

static void start_churning(void)
{
    the = (struct things){.rt = runtime(),
                          .pools = {new_pool(.core_size = 2), virtual_pool(.core_size = 2),
                                    new_pool(.queue_capacity = RONDO_UNBOUNDED)}};
    before_closing(stop_churning, NULL);
    assert_ok(rondo_timer_create(the.pools[0], &the.timer, do_nothing, NULL, 0));
    assert_ok(rondo_schedule(the.rt, &the.job, &often));
    assert_ok(rondo_promise_create(the.rt, &the.promise, &the.pending));
    assert_ok(rondo_inbox_create(&the.inbox));
    assert_ok(rondo_semaphore_create(&the.semaphore, 0));
    for (int i = 0; i < CHURNERS; i++)
        the.churners[i] = start(the.pools[i > 0], .fn = churn);
}

static void release_everything(void)
{
    rondo_timer_release(the.timer);
    rondo_job_release(the.job);
    rondo_promise_release(the.promise);
    rondo_future_release(the.pending);
    rondo_inbox_destroy(the.inbox);
    rondo_semaphore_destroy(the.semaphore);
}

static void assert_parent_is_well(void)
{
    int ran = the.ran;
    eventually(the.ran > ran + CHURNERS);
    the.stop = true;
    for (int i = 0; i < CHURNERS; i++)
        assert_ends(the.churners[i], 0);
    assert_int_equal(the.ran, the.started);
    assert_pending(the.pending);
    assert_ok(rondo_promise_complete(the.promise, 0, NULL, NULL));
    assert_int_equal(rondo_wait_fd(rondo_shutdown_fd(the.rt), POLLIN, 0), -ETIMEDOUT);
    release_everything();
}

static void try_the_runtime(rondo_runtime *rt)
{
    require(!rondo_pool_find(rt, "default") && blames_the_fork());
    require_refused(rondo_pool_create(rt, NULL, &(rondo_pool_options){.name = "new"}));
    require_refused(rondo_schedule(rt, NULL, &often));
    require_refused(rondo_job_find(rt, &(rondo_job *){NULL}, often.name));
    require_refused(rondo_promise_create(rt, &(rondo_promise *){NULL}, NULL));
    require_refused(rondo_future_all(rt, NULL, NULL, 0));
    require_refused(rondo_snapshot_take(rt, &(rondo_snapshot *){NULL}));
    require_refused(rondo_extend(rt, &(rondo_extension){0}));
    require_refused(rondo_wall_time(rt));
    require_refused(rondo_test_clock_advance(rt, 1));
    require_refused(rondo_shutdown_fd(rt));
    require_refused(rondo_shutdown_poll(rt));
    require_refused(rondo_shutdown_begin(rt, 0));
    require_refused(rondo_shutdown(rt, RONDO_FOREVER));
    rondo_log(rt, RONDO_LOG_ERROR, "from the child");
}

static int do_nothing_for(int64_t begin, int64_t end, void *arg)
{
    (void)begin, (void)end;
    return do_nothing(arg);
}

static void try_a_pool(rondo_pool *pool)
{
    require_refused(rondo_submit(pool, count_up, &the.ran));
    require_refused(rondo_try_submit(pool, do_nothing, NULL));
    require_refused(rondo_submit_task(pool, &(rondo_task){.fn = do_nothing, .name = "named"}));
    require_refused(rondo_async(pool, NULL, do_nothing, NULL));
    require_refused(
        rondo_async_with(pool, NULL, &(rondo_async_options){.fn = do_nothing, .delay = 1}));
    require_refused(
        rondo_parallel_for(pool, NULL, &(rondo_for_options){.end = 9, .fn = do_nothing_for}));
    require_refused(rondo_timer_create(pool, &(rondo_timer *){NULL}, do_nothing, NULL, 0));
    require_refused(reconfigure(pool, .max_size = 9));
    require_refused(rondo_pool_wait_idle(pool, RONDO_FOREVER));
    require_refused(rondo_pool_get_stats(pool, &(rondo_pool_stats){0}));
}

static void try_the_timer_and_the_job(void)
{
    require_refused(rondo_timer_arm(the.timer, 0));
    require_refused(rondo_timer_arm_at(the.timer, 0));
    require_refused(rondo_timer_cancel(the.timer, RONDO_FOREVER));
    require_refused(rondo_job_pause(the.job));
    require_refused(rondo_job_resume(the.job));
    require_refused(rondo_job_run_now(the.job));
    require_refused(rondo_job_reschedule(the.job, &often));
    require_refused(rondo_job_get_status(the.job, &(rondo_job_status){0}));
    require_refused(rondo_job_cancel(the.job, RONDO_FOREVER));
}

static void try_the_waits(void)
{
    require_refused(rondo_future_wait(the.pending, RONDO_FOREVER, NULL));
    require_refused(rondo_future_code(the.pending));
    require_refused(rondo_future_cancel(the.pending));
    require_refused(rondo_future_then(the.pending, NULL, RONDO_INLINE, probe_step, NULL));
    require_refused(rondo_future_time_out(the.pending, NULL, 1));
    require_refused(rondo_future_deliver(the.pending, the.inbox, probe_observe, NULL));
    require_refused(rondo_promise_complete(the.promise, 0, NULL, NULL));
    require_refused(rondo_inbox_fd(the.inbox));
    require_refused(rondo_inbox_run(the.inbox));
    require_refused(rondo_semaphore_acquire(the.semaphore, RONDO_FOREVER));
    require_refused(rondo_semaphore_release(the.semaphore));
}

static void try_everything(void *unused)
{
    (void)unused;
    try_the_runtime(the.rt);
    for (int i = 0; i < COUNT(the.pools); i++)
        try_a_pool(the.pools[i]);
    try_the_timer_and_the_job();
    try_the_waits();
    release_everything();
    rondo_close(the.rt);
}

TEST(a_child_is_refused_everything_that_it_inherited)
{
    skip_if_sanitized();
    start_churning();
    for (int i = quick_or_slow(50, 5000); i > 0; i--)
        assert_in_child(try_everything, NULL);
    assert_parent_is_well();
}

static int go_on_to_the_parents(rondo_future *source, void *arg, rondo_future **next)
{
    (void)source, (void)arg;
    *next = rondo_future_retain(the.pending);
    return 0;
}

static void try_to_mix(rondo_runtime *own, rondo_future *future)
{
    require_refused(rondo_future_then(future, NULL, the.pools[0], probe_step, NULL));
    require_refused(rondo_future_any(own, NULL, &the.pending, 1));
    require_refused(rondo_future_deliver(future, the.inbox, probe_observe, NULL));
    rondo_future *chain;
    require_ok(rondo_future_chain(future, &chain, RONDO_INLINE, go_on_to_the_parents, NULL));
    require_refused(join(chain));
}

static int await_many(void *pool)
{
    atomic_int runs = 0;
    for (int i = 0; i < 100; i++)
        require_ok(await_a_task(pool, &runs));
    return rondo_sleep(RONDO_US(10)) + runs;
}

static void try_the_pool(void *pool)
{
    try_a_pool(pool);
}

static void use_an_own_runtime(void *unused)
{
    require_ok(rondo_sleep(RONDO_US(10)));
    size_t inherited = rondo_memory_used();
    rondo_runtime *own;
    rondo_pool *pool;
    rondo_future *future;
    require_ok(rondo_open(&own, NULL));
    require_ok(
        rondo_pool_create(own, &pool, &(rondo_pool_options){.name = "v", .virtual_threads = true}));
    require_ok(rondo_async(pool, &future, await_many, pool));
    try_to_mix(own, future);
    require(join(future) == 100);
    require(child_succeeded(fork_child(try_the_pool, pool)));
    rondo_close(own);
    require(rondo_memory_used() == inherited);
    try_everything(unused);
}

TEST(a_child_can_open_a_runtime_of_its_own_and_fork_again)
{
    skip_if_sanitized();
    start_churning();
    for (int i = quick_or_slow(10, 1000); i > 0; i--)
        assert_in_child(use_an_own_runtime, NULL);
    assert_parent_is_well();
}

static int fork_for_a_runtime(void *unused)
{
    return child_succeeded(fork_child(use_an_own_runtime, unused)) ? 0 : -ECHILD;
}

TEST(the_child_of_a_task_is_an_ordinary_thread)
{
    skip_if_sanitized();
    start_churning();
    for (int i = 0; i < quick_or_slow(6, 300); i++)
        assert_ok(call_on(the.pools[i % COUNT(the.pools)], fork_for_a_runtime, NULL));
    assert_parent_is_well();
}

static void run_true(void *unused)
{
    (void)unused;
    require(execl("/bin/true", "true", NULL) == 0);
}

static int fork_and_exec(void *unused)
{
    return child_succeeded(fork_child(run_true, unused)) ? 0 : -ECHILD;
}

TEST(a_task_or_a_virtual_thread_may_fork_and_exec)
{
    start_churning();
    for (int i = 0; i < quick_or_slow(6, 600); i++)
        assert_ok(call_on(the.pools[i % COUNT(the.pools)], fork_and_exec, NULL));
    assert_parent_is_well();
}
