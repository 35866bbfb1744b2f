/* Rondo's futures, on a pool with default settings. A task's code is its result. */
#include "common/must.h"
#include "common/request_context.h"
#include "future/adapter.h"

#include <string.h>

static rondo_runtime *runtime;
static rondo_pool *pool;
static answer_fn task;
static rondo_future **futures;
static size_t count;

bool futures_start(const struct futures_setup *setup)
{
    if (strcmp(setup->variant, "context") == 0)
        set_request_context();
    else if (strcmp(setup->variant, "default") != 0)
        return false;

    rondo_pool_options options = {.name = "race", .core_size = setup->workers};
    must_rondo(rondo_open(&runtime, NULL));
    must_rondo(rondo_pool_create(runtime, &pool, &options));
    task = setup->task;
    count = setup->count;
    futures = must_calloc(count, sizeof(rondo_future *));
    return true;
}

static int wait_and_release(rondo_future *future)
{
    int result;
    must_rondo(rondo_future_wait(future, RONDO_FOREVER, &result));
    rondo_future_release(future);
    return result;
}

int futures_call(void *arg)
{
    rondo_future *future;
    must_rondo(rondo_async(pool, &future, task, arg));
    return wait_and_release(future);
}

void futures_launch(size_t index, void *arg)
{
    must_rondo(rondo_async(pool, &futures[index], task, arg));
}

void futures_join(void)
{
    rondo_future *all;
    must_rondo(rondo_future_all(runtime, &all, futures, count));
    must_rondo(wait_and_release(all));
}

int futures_take(size_t index)
{
    int result = rondo_future_code(futures[index]);
    rondo_future_release(futures[index]);
    return result;
}

uint64_t futures_caller_ran(void)
{
    rondo_pool_stats stats;
    must_rondo(rondo_pool_get_stats(pool, &stats));
    return stats.caller_ran;
}
