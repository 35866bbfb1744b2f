/* The runtime's wall clock, and moving the test clock. */
#include "runtime/runtime.h"

#include "pool/run.h"

#include <inttypes.h>

#define SETTLING_LIMIT RONDO_S(30)
#define SETTLING_SPIN RONDO_US(200) /* most stops take microseconds, and a year has many */

int64_t rondo_wall_time(const rondo_runtime *rt)
{
    int error = rondo__check_runtime(rt);
    return error ? error : rondo__clocks_read_wall(&rt->timers.clocks);
}

static int check_move(rondo_runtime *rt, int64_t time)
{
    int error = rondo__check_runtime(rt);
    if (error)
        return error;
    if (!rt->timers.clocks.is_test)
        return RONDO__FAIL(-EINVAL, "the runtime goes by the real clock: open it with .test_clock");
    if (time < 0)
        return RONDO__FAIL(-EINVAL, "the time %" PRId64 " is negative", time);
    return 0;
}

static int check_duration(rondo_runtime *rt, int64_t duration)
{
    int error = check_move(rt, duration);
    if (!error &&
        rondo__after(rondo__max(rondo_wall_time(rt), atomic_load(&rt->timers.clocks.test_time)),
                     duration) == RONDO_FOREVER)
        return RONDO__FAIL(-EINVAL, "that would take the test clock past the year 2262");
    return error;
}

/* The timer thread never wakes by itself for a test's time. */
static int tell_timer_thread(rondo_runtime *rt, int result)
{
    rondo__reactor_wake(&rt->timers.reactor);
    return result;
}

/* Runs all that is due, and what that makes due, and gives the time until the next timer. */
static int settle(rondo_runtime *rt, int64_t *wait)
{
    for (int64_t start = rondo_now(), now = start; now - start < SETTLING_LIMIT;
         now = rondo_now()) {
        rondo__timers_fire_due(&rt->timers);
        /* Nothing can have fired or been armed between two equal counts. */
        uint64_t ended = rondo__host_ended(&rt->host);
        *wait = rondo__timers_until_next(&rt->timers);
        if (*wait > 0 && ended == rondo__host_accepted(&rt->host))
            return 0;
        if (now - start < SETTLING_SPIN)
            sched_yield();
        else
            rondo__nap(rondo__poll_interval(start, now));
    }
    return RONDO__FAIL(-ETIMEDOUT, "the test clock has waited 30 s for the pools to be idle");
}

int rondo_test_clock_advance(rondo_runtime *rt, int64_t duration)
{
    int error = check_duration(rt, duration);
    if (error)
        return error;
    if (rondo__inside_host(&rt->host))
        return RONDO__FAIL(
            -EDEADLK, "a task cannot wait for its pool to be idle: use rondo_test_clock_jump()");
    _Atomic int64_t *time = &rt->timers.clocks.test_time;
    int64_t end = atomic_load(time) + duration;
    for (int64_t wait; (error = settle(rt, &wait)) == 0 && atomic_load(time) < end;)
        atomic_fetch_add(time, rondo__min(wait, end - atomic_load(time)));
    return tell_timer_thread(rt, error);
}

int rondo_test_clock_jump(rondo_runtime *rt, int64_t duration)
{
    int error = check_duration(rt, duration);
    if (error)
        return error;
    atomic_fetch_add(&rt->timers.clocks.test_time, duration);
    return tell_timer_thread(rt, 0);
}

int rondo_test_clock_set(rondo_runtime *rt, int64_t wall_time)
{
    int error = check_move(rt, wall_time);
    if (error)
        return error;
    struct rondo__clocks *clocks = &rt->timers.clocks;
    atomic_store(&clocks->wall_offset, wall_time - atomic_load(&clocks->test_time));
    rt->timers.on_step(rt->timers.on_step_arg);
    return tell_timer_thread(rt, 0);
}
