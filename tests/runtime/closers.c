/* rondo_close() from each kind of code that the runtime calls. */
#include "support/virtual.h"

static _Atomic(rondo_runtime *) doomed;
static atomic_int closes;

static int close_once(void *unused)
{
    (void)unused;
    rondo_runtime *rt = atomic_exchange(&doomed, NULL);
    rondo_close(rt);
    closes += rt != NULL;
    return 0;
}

static void close_in_hook(void *arg)
{
    close_once(arg);
}

static void close_in_handler(const rondo_task_report *report, void *user)
{
    (void)report;
    close_once(user);
}

static void close_in_log(rondo_log_level level, const char *line, void *user)
{
    (void)level, (void)line;
    close_once(user);
}

static void close_in_alert(const rondo_alert *alert, void *user)
{
    (void)alert;
    close_once(user);
}

/* A task holds the runtime open for the test's calls, which may still be returning at the close. */
static struct gate *doom(void)
{
    struct gate *gate = occupy(new_pool(.core_size = 1), 1);
    closes = 0;
    doomed = take_runtime();
    return gate;
}

static void assert_closes(struct gate *gate)
{
    eventually(closes == 1);
    gate_open(gate);
    assert_nothing_is_left();
}

static void close_through(rondo_pool *pool, rondo_task task)
{
    struct gate *gate = doom();
    assert_ok(rondo_submit_task(pool, &task));
    assert_closes(gate);
}

TEST(from_a_virtual_thread)
{
    close_through(virtual_pool(), (rondo_task){.fn = close_once});
}

TEST(from_a_cleanup)
{
    close_through(new_pool(), (rondo_task){.fn = do_nothing, .cleanup = close_in_hook});
}

TEST(from_the_error_handler)
{
    assert_ok(open_runtime((rondo_options){.on_error = close_in_handler}));
    close_through(new_pool(), (rondo_task){.fn = fail_with_text, .arg = "no"});
}

TEST(from_the_drop_callback)
{
    close_through(new_pool(.on_drop = close_in_handler),
                  (rondo_task){.fn = do_nothing, .deadline = 1});
}

TEST(from_a_threads_start_hook)
{
    close_through(new_pool(.core_size = RONDO_NO_CORE_THREADS, .max_size = 1,
                           .on_thread_start = close_in_hook),
                  (rondo_task){.fn = do_nothing});
}

TEST(from_a_threads_stop_hook)
{
    close_through(new_pool(.core_size = RONDO_NO_CORE_THREADS, .max_size = 1,
                           .keep_alive = RONDO_MS(1), .on_thread_stop = close_in_hook),
                  (rondo_task){.fn = do_nothing});
}

static int stay_until_closed(void *unused)
{
    while (!closes)
        rondo_sleep(RONDO_MS(1));
    return do_nothing(unused);
}

TEST(from_an_alert)
{
    assert_ok(open_runtime((rondo_options){.on_alert = close_in_alert}));
    close_through(new_pool(.slow_after = RONDO_MS(10)), (rondo_task){.fn = stay_until_closed});
}

TEST(from_the_log)
{
    assert_ok(open_runtime((rondo_options){.log = close_in_log}));
    close_through(new_pool(.slow_after = RONDO_MS(10)), (rondo_task){.fn = stay_until_closed});
}

static int close_in_step(rondo_future *source, void *arg)
{
    (void)source;
    return close_once(arg);
}

TEST(from_an_inline_continuation_of_a_promise)
{
    rondo_promise *promise;
    rondo_future *future;
    assert_ok(rondo_promise_create(runtime(), &promise, &future));
    assert_ok(rondo_future_then(future, NULL, RONDO_INLINE, close_in_step, NULL));
    rondo_future_release(future);
    struct gate *gate = doom();
    int64_t began = rondo_now();
    assert_ok(rondo_promise_complete(promise, 0, NULL, NULL));
    assert_true(rondo_now() - began < PATIENCE);
    rondo_promise_release(promise);
    assert_closes(gate);
}

TEST(from_a_timer)
{
    rondo_timer *timer;
    assert_ok(rondo_timer_create(new_pool(), &timer, close_once, NULL, 0));
    struct gate *gate = doom();
    assert_ok(rondo_timer_arm(timer, 0));
    assert_closes(gate);
}
