/* Rondo's timers, on the default pool of a runtime with default settings. */
#include "common/must_rondo.h"
#include "timer/adapter.h"

const bool timers_may_be_early = false;

static rondo_pool *pool;
static fired_fn fired;
static unsigned flags;

bool timers_start(const struct timers_setup *setup)
{
    rondo_runtime *runtime;
    must_rondo(rondo_open(&runtime, NULL));
    pool = rondo_pool_find(runtime, "default");
    fired = setup->fired;
    flags = wants_variant(setup, "precise") ? RONDO_PRECISE : 0;
    return flags != 0 || wants_variant(setup, "default");
}

void *timers_create(size_t index)
{
    rondo_timer *timer;
    must_rondo(rondo_timer_create(pool, &timer, fired, (void *)index, flags));
    return timer;
}

void timers_arm(void *timer, int64_t delay)
{
    must_rondo(rondo_timer_arm(timer, delay));
}

void timers_cancel(void *timer)
{
    must_rondo(rondo_timer_cancel(timer, RONDO_FOREVER));
}
