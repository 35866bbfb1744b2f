/* libuv's timers. Only a loop's own thread may touch them, so the caller is that thread. */
#include "common/clock.h"
#include "common/must.h"
#include "timer/adapter.h"

#include <uv.h>

/* A delay counts from the loop's last reading of the clock, in whole milliseconds. */
const bool timers_may_be_early = true;

static uv_loop_t loop;
static uv_timer_t *timers;
static fired_fn fired;
static bool time_is_stale = true;

static void on_timer(uv_timer_t *timer)
{
    fired((void *)(timer - timers));
}

bool timers_start(const struct timers_setup *setup)
{
    timers = must_calloc(setup->count, sizeof *timers);
    fired = setup->fired;
    must(uv_loop_init(&loop), "uv_loop_init");
    return wants_variant(setup, "default");
}

void *timers_create(size_t index)
{
    must(uv_timer_init(&loop, &timers[index]), "uv_timer_init");
    return &timers[index];
}

void timers_arm(void *timer, int64_t delay)
{
    /* Once for all that is armed between two runs of the loop, as a turn of it would. */
    if (time_is_stale)
        uv_update_time(&loop);
    time_is_stale = false;
    uint64_t milliseconds = (uint64_t)((delay + MILLISECOND - 1) / MILLISECOND);
    must(uv_timer_start(timer, on_timer, milliseconds, 0), "uv_timer_start");
}

void timers_cancel(void *timer)
{
    uv_timer_stop(timer);
}

void timers_run_loop(void)
{
    uv_run(&loop, UV_RUN_DEFAULT);
    time_is_stale = true;
}
