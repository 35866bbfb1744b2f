/* One-shot timers, and the clock that they and jobs go by. */
#ifndef RONDO_TIMER_H
#define RONDO_TIMER_H

#include <rondo/base.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct rondo_timer rondo_timer;

/* Flags for rondo_timer_create(). */
#define RONDO_PRECISE 1U /* a worker wakes early, and spins for up to 0.1 ms to start on time */

/* Creates a timer that is not armed. Each time that it fires, fn(arg) runs on the pool: never
 * early, never beside an earlier run, and never dropped for want of room. It lasts until it is
 * released, or until rondo_close(). */
RONDO_API int rondo_timer_create(rondo_pool *pool, rondo_timer **timer, rondo_fn fn, void *arg,
                                 unsigned flags);

/* Arms the timer, or moves it: a firing whose function has not started is replaced. These neither
 * allocate nor wait. -ESHUTDOWN once the shutdown has begun, from when no more leave for their
 * pools. */
RONDO_API int rondo_timer_arm(rondo_timer *timer, int64_t delay);

/* At a rondo_wall_time(), wherever that clock is set meanwhile. A past time fires at once. */
RONDO_API int rondo_timer_arm_at(rondo_timer *timer, int64_t wall_time);

/* Disarms the timer, and waits up to `timeout` for a run that is under way.
 *   0           a firing was prevented
 *   -EALREADY   there was none to prevent
 * After either, the function is not running, and will not until the timer is armed again.
 *   -ETIMEDOUT  it is disarmed, but the function is still running
 *   -EDEADLK    it is disarmed, and the caller is that function */
RONDO_API int rondo_timer_cancel(rondo_timer *timer, int64_t timeout);

/* Cancels and frees the timer. Unless its own function calls this, that has returned by the end, so
 * `arg` may be freed. NULL is allowed. */
RONDO_API void rondo_timer_release(rondo_timer *timer);

/* The runtime's wall clock, in nanoseconds since 1970: CLOCK_REALTIME, or the test clock. */
RONDO_API int64_t rondo_wall_time(const rondo_runtime *rt);

/* The test clock. In a runtime opened with .test_clock, timers and jobs go by a clock that only
 * these calls move; elsewhere they give -EINVAL. It starts at the real time. rondo_now(), time
 * limits on waits, and tasks' deadlines stay real. */

/* Lets time pass. It stops at each due time until every pool is idle, so on return all that was due
 * has run. -ETIMEDOUT if a stop takes 30 real seconds, and -EDEADLK from a task. */
RONDO_API int rondo_test_clock_advance(rondo_runtime *rt, int64_t duration);

/* Moves the time at a stroke, as a suspend does, and waits for nothing. A job can call it to take
 * that long. */
RONDO_API int rondo_test_clock_jump(rondo_runtime *rt, int64_t duration);

/* Steps the wall clock alone, forward or back, and waits for nothing. */
RONDO_API int rondo_test_clock_set(rondo_runtime *rt, int64_t wall_time);

#ifdef __cplusplus
}
#endif

#endif
