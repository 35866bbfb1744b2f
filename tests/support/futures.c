#include "support/futures.h"

struct handle {
    struct handle *older;
    rondo_future *future;
    rondo_promise *promise;
};

static struct handle *newest;

static void release(void *arg)
{
    struct handle *handle = arg;
    rondo_promise_release(handle->promise);
    rondo_future_release(handle->future);
    handle->promise = NULL;
    handle->future = NULL;
}

static void release_all(void *unused)
{
    (void)unused;
    for (; newest; newest = newest->older)
        release(newest);
}

rondo_future *keep(rondo_future *future)
{
    if (!newest)
        before_closing(release_all, NULL);
    struct handle *handle = test_memory(sizeof *handle);
    *handle = (struct handle){.older = newest, .future = future};
    newest = handle;
    return future;
}

static struct handle *handle_of(const rondo_future *future)
{
    for (struct handle *handle = newest; handle; handle = handle->older)
        if (handle->future == future)
            return handle;
    abort();
}

void let_go(rondo_future *future)
{
    release(handle_of(future));
}

rondo_future *start_with(rondo_pool *pool, rondo_async_options options)
{
    rondo_future *future;
    assert_ok(rondo_async_with(pool, &future, &options));
    return keep(future);
}

rondo_future *promised(void)
{
    rondo_promise *promise;
    rondo_future *future;
    assert_ok(rondo_promise_create(runtime(), &promise, &future));
    handle_of(keep(future))->promise = promise;
    return future;
}

rondo_promise *promise_of(const rondo_future *future)
{
    return handle_of(future)->promise;
}

void settle(rondo_future *future, int code)
{
    assert_ok(rondo_promise_complete(promise_of(future), code, NULL, NULL));
}

rondo_future *settled(int code)
{
    rondo_future *future = promised();
    settle(future, code);
    return future;
}

int probe_step(rondo_future *source, void *probe)
{
    (void)source;
    return probe_run(probe);
}

void probe_observe(rondo_future *source, void *probe)
{
    probe_step(source, probe);
}

static int probe_chain(rondo_future *source, void *probe, rondo_future **next)
{
    (void)next;
    return probe_step(source, probe);
}

int add_step(enum step step, rondo_future *source, rondo_future **future, rondo_pool *pool,
             struct probe *probe)
{
    switch (step) {
    case THEN:
        return rondo_future_then(source, future, pool, probe_step, probe);
    case RECOVER:
        return rondo_future_recover(source, future, pool, probe_step, probe);
    case CHAIN:
        return rondo_future_chain(source, future, pool, probe_chain, probe);
    default:
        return rondo_future_when_complete(source, future, pool, probe_observe, probe);
    }
}

rondo_future *follow(enum step step, rondo_future *source, rondo_pool *pool, struct probe *probe)
{
    rondo_future *future;
    assert_ok(add_step(step, source, &future, pool, probe ? probe : new_probes(1)));
    return keep(future);
}

int code_that_runs(enum step step)
{
    return step == RECOVER ? -EIO : 0;
}

static int go_on(rondo_future *source, void *future, rondo_future **next)
{
    (void)source;
    *next = rondo_future_retain(future);
    return 0;
}

rondo_future *chain_to(rondo_future *source, rondo_pool *pool, rondo_future *next)
{
    rondo_future *future;
    assert_ok(rondo_future_chain(source, &future, pool, go_on, next));
    return keep(future);
}

rondo_future *combine(combinator how, rondo_future *const inputs[])
{
    size_t count = 0;
    while (inputs[count])
        count++;
    rondo_future *future;
    assert_ok(how(runtime(), &future, inputs, count));
    return keep(future);
}

rondo_future *time_out(rondo_future *source, int64_t timeout)
{
    rondo_future *future;
    assert_ok(rondo_future_time_out(source, &future, timeout));
    return keep(future);
}

int code_of(rondo_future *future)
{
    int code = 0;
    assert_ok(rondo_future_wait(future, PATIENCE, &code));
    return code;
}

int join(rondo_future *future)
{
    int code = 0;
    int error = rondo_future_wait(future, RONDO_FOREVER, &code);
    rondo_future_release(future);
    return error ? error : code;
}

bool has_ended(rondo_future *future)
{
    return rondo_future_wait(future, 0, NULL) == 0;
}

int fail_with_text(void *text)
{
    return rondo_fail(-EIO, "%s", (const char *)text);
}

int run_until_cancelled(void *counter)
{
    count_up(counter);
    for (int64_t end = rondo_now() + PATIENCE; rondo_now() < end; rondo_sleep(RONDO_US(100)))
        if (rondo_cancel_requested())
            return -EINTR;
    return 0;
}

void count_destruction(void *counter)
{
    count_up(counter);
}

struct probe *failing_probe(int code)
{
    struct probe *probe = new_probes(1);
    probe->result = code;
    return probe;
}
