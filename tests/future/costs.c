/* What futures allocate, and what happens when they cannot. */
#include "support/faults.h"
#include "support/futures.h"

#define FAN_OUT 200

static rondo_pool *pool;

static void call_and_wait(void)
{
    rondo_future *future;
    char small[48] = "";
    rondo_async_options options = {.fn = do_nothing, .arg = small, .arg_size = sizeof small};
    assert_ok(rondo_async_with(pool, &future, &options));
    assert_ok(join(future));
}

static void fan_out_and_join(void)
{
    rondo_future *inputs[FAN_OUT];
    rondo_future *all;
    for (int i = 0; i < FAN_OUT; i++)
        assert_ok(rondo_async(pool, &inputs[i], do_nothing, NULL));
    assert_ok(rondo_future_all(runtime(), &all, inputs, FAN_OUT));
    for (int i = 0; i < FAN_OUT; i++)
        rondo_future_release(inputs[i]);
    assert_ok(join(all));
}

static void call_and_continue(void)
{
    static struct probe probe;
    rondo_future *first;
    rondo_future *second;
    assert_ok(rondo_async(pool, &first, do_nothing, NULL));
    assert_ok(add_step(THEN, first, &second, pool, &probe));
    rondo_future_release(first);
    assert_ok(join(second));
}

static void serve_a_request(void)
{
    static int requests;
    char id[16];
    snprintf(id, sizeof id, "%08d", requests++);
    assert_ok(rondo_context_set("trace", id));
    assert_ok(rondo_context_set("user", "ada"));
    assert_ok(rondo_context_set("tenant", "acme"));
    assert_ok(submit_nothing(pool));
    call_and_continue();
    rondo_context_clear();
}

/* The state is steady only once each CPU has records of its own, so it gets several tries. */
TEST(in_steady_state_nothing_is_allocated)
{
    pool = new_pool(.core_size = 1);
    void (*const uses[])(void) = {call_and_wait, fan_out_and_join, call_and_continue,
                                  serve_a_request};
    for (int i = 0; i < COUNT(uses); i++) {
        for (int tries = 0, before = -1; before != calls_made(ALLOCATION); tries++) {
            assert_true(tries < 30);
            before = calls_made(ALLOCATION);
            for (int round = 0; round < (uses[i] == fan_out_and_join ? 20 : 500); round++)
                uses[i]();
        }
    }
}

static int fail_chunk(int64_t begin, int64_t end, void *unused)
{
    (void)unused;
    return rondo_fail(-EIO, "from %d to %d", (int)begin, (int)end);
}

static void use_a_loop(void)
{
    rondo_future *loop;
    rondo_for_options options = {.end = 6, .chunk_size = 1, .fn = fail_chunk};
    if (!worked(rondo_parallel_for(pool, &loop, &options)))
        return;
    assert_true(code_of(loop) < 0);
    const rondo_for_result *result = rondo_future_value(loop);
    assert_int_equal(result->failure_count + result->unlisted, 6);
    rondo_future_release(loop);
}

static void use_timers(void)
{
    struct probe *probe = failing_probe(-EIO);
    rondo_async_options options = {.fn = probe_run,
                                   .arg = probe,
                                   .cleanup = probe_clean_up,
                                   .retry = {.attempts = 2, .first_delay = RONDO_ZERO}};
    for (options.delay = 0; options.delay < 2; options.delay++) {
        rondo_future *future;
        int cleanups = probe->cleanups;
        bool accepted = worked(rondo_async_with(pool, &future, &options));
        if (accepted)
            assert_int_equal(join(future), -EIO);
        assert_int_equal(probe->cleanups, cleanups + accepted);
    }
}

/* Wide enough that each group needs a new block of records. */
static void use_groups(rondo_future *source)
{
    rondo_future *inputs[10 * FAN_OUT];
    for (int i = 0; i < COUNT(inputs); i++)
        inputs[i] = source;
    worked(rondo_future_all(runtime(), NULL, inputs, COUNT(inputs)));
    worked(rondo_future_any(runtime(), NULL, inputs, FAN_OUT));
    worked(rondo_future_time_out(source, NULL, PATIENCE));
    struct probe *probe = new_probes(1);
    for (int i = 0; i < FAN_OUT; i++)
        worked(add_step(WHEN_COMPLETE, source, NULL, RONDO_INLINE, probe));
}

static void use_everything(void)
{
    if (!worked(open_runtime((rondo_options){0})))
        return;
    if (worked(try_new_pool(&pool, (rondo_pool_options){.core_size = 1}))) {
        worked(rondo_context_set("trace", "7"));
        char text[100] = "a large argument";
        rondo_async_options options = {.fn = fail_with_text, .arg = text, .arg_size = sizeof text};
        int reports = failures_reported();
        reports += worked(rondo_async_with(pool, NULL, &options));
        eventually(failures_reported() >= reports);
        use_a_loop();
        use_timers();
        rondo_promise *promise;
        rondo_future *source;
        if (worked(rondo_promise_create(runtime(), &promise, &source))) {
            use_groups(source);
            assert_ok(rondo_promise_complete(promise, 0, NULL, NULL));
            rondo_promise_release(promise);
            assert_ok(join(source));
        }
    }
    rondo_inbox *inbox;
    worked(rondo_inbox_create(&inbox));
    assert_ok(rondo_inbox_destroy(inbox));
    rondo_context_clear();
    close_runtime();
    assert_nothing_is_left();
}

TEST(any_allocation_may_fail_and_every_future_still_ends)
{
    fail_each(ALLOCATION, ENOMEM, 1, use_everything);
    assert_true(calls_failed(ALLOCATION) > 20);
}

TEST(an_inbox_may_be_refused_its_descriptor)
{
    rondo_inbox *inbox;
    fail_calls(DESCRIPTOR, 0, 1, EMFILE);
    assert_fails(rondo_inbox_create(&inbox), -EMFILE, "eventfd");
    assert_null(inbox);
}
