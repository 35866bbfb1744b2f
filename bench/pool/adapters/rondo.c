/* Rondo with its default settings, or with the one change that the variant names. */
#include "common/must_rondo.h"
#include "pool/adapter.h"

static rondo_pool *pool;
static task_fn task;
static bool use_fuller_form;

bool pool_start(const struct pool_setup *setup)
{
    rondo_pool_options options = {
        .name = "race", .core_size = setup->workers, .queue_capacity = setup->capacity};
    if (variant_is(setup, "block"))
        options.when_full = RONDO_BLOCK;
    else if (variant_is(setup, "spin"))
        options.spin = RONDO_FOREVER;
    else if (variant_is(setup, "fuller"))
        use_fuller_form = true;
    else if (!variant_is(setup, "default"))
        return false;

    rondo_runtime *runtime;
    must_rondo(rondo_open(&runtime, NULL));
    must_rondo(rondo_pool_create(runtime, &pool, &options));
    task = setup->task;
    return true;
}

static void clean_up(void *arg)
{
    (void)arg;
}

__attribute__((noinline)) static int submit_fuller_form(void *arg)
{
    rondo_task fuller = {.fn = task,
                         .arg = arg,
                         .name = "race",
                         .cleanup = clean_up,
                         .deadline = rondo_now() + RONDO_S(60)};
    return rondo_submit_task(pool, &fuller);
}

void pool_submit(void *arg)
{
    must_rondo(use_fuller_form ? submit_fuller_form(arg) : rondo_submit(pool, task, arg));
}

uint64_t pool_caller_ran(void)
{
    rondo_pool_stats stats;
    must_rondo(rondo_pool_get_stats(pool, &stats));
    return stats.caller_ran;
}
