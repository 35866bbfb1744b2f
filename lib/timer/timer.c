/* Creating, arming and cancelling a timer. */
#include "timer/timer.h"

#include "pool/suspend.h"

#include <inttypes.h>

_Static_assert(sizeof(rondo_timer) <= 56, "with its share of the slab, a timer is under 64 bytes");

static int refuse_in_shutdown(void)
{
    return RONDO__FAIL(-ESHUTDOWN, "the runtime is shutting down, and its timers have stopped");
}

static int create(rondo_timer **timer, rondo_timer model)
{
    if (RONDO__IS_INHERITED(model.pool->host->generation))
        return RONDO__FAIL_INHERITED("the pool");
    if (rondo__timer_is_stopped(&model))
        return refuse_in_shutdown();
    struct rondo__timers *timers = rondo__timer_owner(&model);
    unsigned index;
    int error = rondo__timers_local_shard(timers, &index);
    if (error)
        return error;
    *timer = rondo__slab_take(&atomic_load(&timers->shards[index])->memory);
    if (!*timer)
        return -ENOMEM;
    model.shard = (uint8_t)index;
    model.precise &= !timers->clocks.is_test;
    **timer = model;
    return 0;
}

int rondo__timer_create(rondo_pool *pool, rondo_timer **timer, const struct rondo__timer_role *role,
                        void *arg, bool precise)
{
    return create(
        timer, (rondo_timer){
                   .pool = pool, .role = role, .arg = arg, .has_role = true, .precise = precise});
}

int rondo_timer_create(rondo_pool *pool, rondo_timer **timer, rondo_fn fn, void *arg,
                       unsigned flags)
{
    if (!timer)
        return RONDO__FAIL_NULL("timer");
    *timer = NULL;
    if (!pool || !fn)
        return RONDO__FAIL_NULL(pool ? "the timer's function" : "the pool");
    if (flags & ~RONDO_PRECISE)
        return RONDO__FAIL(-EINVAL, "flags is %#x: use 0 or RONDO_PRECISE", flags);
    return create(timer, (rondo_timer){.pool = pool, .fn = fn, .arg = arg, .precise = flags != 0});
}

/* True if that prevented a firing. A task that is already in the pool will find nothing to do. */
RONDO__INLINE bool disarm(rondo_timer *timer, struct rondo__shard *shard)
{
    bool prevented = timer->armed || timer->pending;
    if (timer->armed)
        rondo__wheel_remove(&shard->wheels[timer->on_wall_clock], &timer->node);
    timer->armed = timer->pending = false;
    return prevented;
}

bool rondo__timer_set(rondo_timer *timer, enum rondo__clock clock, int64_t time)
{
    if (rondo__timer_is_stopped(timer))
        return false;
    struct rondo__timers *timers = rondo__timer_owner(timer);
    struct rondo__shard *shard = rondo__timer_lock(timer);
    disarm(timer, shard);
    bool wake = false;
    if (likely(time != RONDO_FOREVER)) {
        /* A past time would make the wheel sort all its timers again. It becomes the present, on
         * the clock that no step can take back. */
        if (unlikely(time < shard->wheels[clock].base) &&
            time <= rondo__clocks_read(&timers->clocks, clock)) {
            clock = RONDO__MONOTONIC;
            time = rondo__clocks_read(&timers->clocks, clock);
        }
        timer->on_wall_clock = clock == RONDO__WALL;
        timer->node.time = rondo__max(time - rondo__timer_head_start(timer), 0);
        wake = rondo__timer_link(timer, shard);
    }
    rondo__brief_unlock(&shard->lock);
    if (unlikely(wake))
        rondo__reactor_wake(&timers->reactor);
    return true;
}

int rondo_timer_arm(rondo_timer *timer, int64_t delay)
{
    if (unlikely(!timer))
        return RONDO__FAIL_NULL("the timer");
    if (RONDO__IS_INHERITED(timer->pool->host->generation))
        return RONDO__FAIL_INHERITED("the timer");
    if (unlikely(delay < 0))
        return RONDO__FAIL(-EINVAL, "the delay %" PRId64 " is negative: use 0 or more", delay);
    int64_t now = rondo__clocks_read(&rondo__timer_owner(timer)->clocks, RONDO__MONOTONIC);
    return rondo__timer_set(timer, RONDO__MONOTONIC, rondo__after(now, delay))
               ? 0
               : refuse_in_shutdown();
}

int rondo_timer_arm_at(rondo_timer *timer, int64_t wall_time)
{
    if (!timer)
        return RONDO__FAIL_NULL("the timer");
    if (RONDO__IS_INHERITED(timer->pool->host->generation))
        return RONDO__FAIL_INHERITED("the timer");
    return rondo__timer_set(timer, RONDO__WALL, wall_time) ? 0 : refuse_in_shutdown();
}

/* While it waits, no other run can start, even if the function arms its own timer. */
RONDO__SLOW_PATH static int await_run(rondo_timer *timer, struct rondo__shard *shard,
                                      int64_t timeout, bool *prevented)
{
    if (rondo__timer_is_caller(timer))
        return RONDO__FAIL(-EDEADLK, "a timer's function cannot wait for itself");
    int64_t deadline = 0;
    rondo__deadline(timeout, &deadline);
    timer->cancellers++;
    for (bool in_time = true; timer->running && in_time;) {
        uint32_t ended = atomic_load(&shard->awaited_runs);
        rondo__brief_unlock(&shard->lock);
        in_time = rondo__word_wait(&shard->awaited_runs, ended, deadline, RONDO__KEEP_WAITING) == 0;
        rondo__brief_lock(&shard->lock);
    }
    timer->cancellers--;
    *prevented |= disarm(timer, shard);
    return timer->running ? RONDO__FAIL(-ETIMEDOUT, "the timer's function is still running") : 0;
}

int rondo_timer_cancel(rondo_timer *timer, int64_t timeout)
{
    if (unlikely(!timer))
        return RONDO__FAIL_NULL("the timer");
    if (RONDO__IS_INHERITED(timer->pool->host->generation))
        return RONDO__FAIL_INHERITED("the timer");
    if (unlikely(timeout < 0))
        return rondo__deadline(timeout, &timeout);
    struct rondo__shard *shard = rondo__timer_lock(timer);
    bool prevented = disarm(timer, shard);
    int error = unlikely(timer->running) ? await_run(timer, shard, timeout, &prevented) : 0;
    rondo__brief_unlock(&shard->lock);
    if (likely(prevented) || error)
        return error;
    return rondo__fail_with(-EALREADY, "the timer had fired, or was not armed");
}

void rondo_timer_release(rondo_timer *timer)
{
    if (!timer || RONDO__IS_INHERITED(timer->pool->host->generation))
        return;
    struct rondo__shard *shard = rondo__timer_lock(timer);
    bool prevented = disarm(timer, shard);
    if (timer->running && !timer->has_role && !rondo__timer_is_caller(timer))
        await_run(timer, shard, RONDO_FOREVER, &prevented);
    timer->released = true;
    const struct rondo__timer_role *role = timer->has_role && !timer->running ? timer->role : NULL;
    void *arg = timer->arg;
    if (!timer->in_flight)
        rondo__slab_give(&shard->memory, NULL, timer);
    rondo__brief_unlock(&shard->lock);
    if (role)
        role->released(arg);
}
