/* Promises, and what can follow them. Each row includes the making and ending of its promises. */
#include "calls/calls.h"

#include <rondo/parallel.h>

static rondo_promise **promises;
static rondo_future **inputs;
static rondo_inbox *inbox;

static void make_room(void)
{
    promises = must_calloc((size_t)size, sizeof(rondo_promise *));
    inputs = must_calloc((size_t)size, sizeof(rondo_future *));
    must_rondo(rondo_inbox_create(&inbox));
}

static void make_promises(int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        must_rondo(rondo_promise_create(runtime, &promises[i], &inputs[i]));
}

static void keep_promises(int64_t count)
{
    for (int64_t i = 0; i < count; i++) {
        must_rondo(rondo_promise_complete(promises[i], 0, NULL, NULL));
        rondo_promise_release(promises[i]);
        rondo_future_release(inputs[i]);
    }
}

static void finish(rondo_future *future)
{
    int result;
    must_rondo(rondo_future_wait(future, RONDO_FOREVER, &result));
    must_rondo(result);
    rondo_future_release(future);
}

static void promise(void)
{
    make_promises(size);
    keep_promises(size);
}

static void cancel(void)
{
    make_promises(size);
    for (int64_t i = 0; i < size; i++) {
        must_rondo(rondo_future_cancel(inputs[i]));
        rondo_promise_release(promises[i]);
        rondo_future_release(inputs[i]);
    }
}

static int step(rondo_future *source, void *arg)
{
    (void)arg;
    return rondo_future_code(source);
}

static int hand_over(rondo_future *source, void *arg, rondo_future **next)
{
    *next = rondo_future_retain(source);
    return do_nothing(arg);
}

static void look(rondo_future *source, void *arg)
{
    must_rondo(step(source, arg));
}

static int then_inline(rondo_future *source, rondo_future **next)
{
    return rondo_future_then(source, next, RONDO_INLINE, step, NULL);
}

static int then_on_pool(rondo_future *source, rondo_future **next)
{
    return rondo_future_then(source, next, pool, step, NULL);
}

static int recover_inline(rondo_future *source, rondo_future **next)
{
    return rondo_future_recover(source, next, RONDO_INLINE, step, NULL);
}

static int chain_inline(rondo_future *source, rondo_future **next)
{
    return rondo_future_chain(source, next, RONDO_INLINE, hand_over, NULL);
}

static int when_complete_inline(rondo_future *source, rondo_future **next)
{
    return rondo_future_when_complete(source, next, RONDO_INLINE, look, NULL);
}

static int time_out_late(rondo_future *source, rondo_future **next)
{
    return rondo_future_time_out(source, next, RONDO_S(60));
}

static void run_in_a_row(int (*add)(rondo_future *source, rondo_future **next))
{
    make_promises(1);
    rondo_future *last = rondo_future_retain(inputs[0]);
    for (int64_t i = 0; i < size; i++) {
        rondo_future *source = last;
        must_rondo(add(source, &last));
        rondo_future_release(source);
    }
    keep_promises(1);
    finish(last);
}

static void then(void)
{
    run_in_a_row(then_inline);
}

static void then_elsewhere(void)
{
    run_in_a_row(then_on_pool);
}

static void recover(void)
{
    run_in_a_row(recover_inline);
}

static void chain(void)
{
    run_in_a_row(chain_inline);
}

static void when_complete(void)
{
    run_in_a_row(when_complete_inline);
}

static void time_out(void)
{
    run_in_a_row(time_out_late);
}

static void join(int (*combine)(rondo_runtime *, rondo_future **, rondo_future *const[], size_t))
{
    rondo_future *joined;
    make_promises(size);
    must_rondo(combine(runtime, &joined, inputs, (size_t)size));
    keep_promises(size);
    finish(joined);
}

static void all(void)
{
    join(rondo_future_all);
}

static void any(void)
{
    join(rondo_future_any);
}

static void deliver(void)
{
    make_promises(size);
    for (int64_t i = 0; i < size; i++)
        must_rondo(rondo_future_deliver(inputs[i], inbox, look, NULL));
    keep_promises(size);
    if (rondo_inbox_run(inbox) != size)
        errx(EXIT_FAILURE, "a delivery is missing");
}

static int skip_range(int64_t begin, int64_t end, void *arg)
{
    (void)begin, (void)end;
    return do_nothing(arg);
}

static void loop_in_chunks_of(int64_t chunk_size)
{
    rondo_future *future;
    rondo_for_options options = {.end = size, .fn = skip_range, .chunk_size = chunk_size};
    must_rondo(rondo_parallel_for(pool, &future, &options));
    finish(future);
}

static void loop(void)
{
    loop_in_chunks_of(0);
}

static void loop_singly(void)
{
    loop_in_chunks_of(1);
}

#define FOR_EACH(NAME, ONCE)                                                                       \
    {                                                                                              \
        NAME ": each", (ONCE), 1, 100000, make_room, .is_for_each = true                           \
    }

const struct call future_calls[] = {
    FOR_EACH("N promises: create, complete, release", promise),
    FOR_EACH("future_cancel of N promises", cancel),
    FOR_EACH("future_then, N in a row", then),
    FOR_EACH("future_then on a pool, N in a row", then_elsewhere),
    FOR_EACH("future_recover, N in a row", recover),
    FOR_EACH("future_chain, N in a row", chain),
    FOR_EACH("future_when_complete, N in a row", when_complete),
    FOR_EACH("future_time_out, N in a row", time_out),
    FOR_EACH("future_all of N promises", all),
    FOR_EACH("future_any of N promises", any),
    FOR_EACH("future_deliver of N promises, inbox_run", deliver),
    {"parallel_for over N", loop, 16, 1000000, .prepare = NULL},
    FOR_EACH("parallel_for, N chunks", loop_singly),
    {0},
};
