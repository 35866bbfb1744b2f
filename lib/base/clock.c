#include "base/clock.h"

#include "base/compiler.h"

#include <inttypes.h>
#include <sched.h>

#define LOCK_SPINS 200
#define LOCK_YIELDS 4
#define LOCK_NAP RONDO_US(20)
#define SHORTEST_BACK_OFF 250
#define LONGEST_BACK_OFF RONDO_US(8)

int64_t rondo_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return RONDO_S(now.tv_sec) + now.tv_nsec;
}

int rondo__check_duration(const char *field, int64_t time)
{
    if (time >= 0 || time == RONDO_ZERO)
        return 0;
    return rondo_fail(-EINVAL, "%s is %" PRId64 ": use a positive time, such as RONDO_MS(500)",
                      field, time);
}

int rondo__deadline(int64_t timeout, int64_t *deadline)
{
    if (timeout < 0) {
        rondo_fail(-EINVAL, "the time %" PRId64 " is negative: use 0 or more, or RONDO_FOREVER",
                   timeout);
        return -EINVAL;
    }
    *deadline = timeout == RONDO_FOREVER ? RONDO_FOREVER : rondo__after(rondo_now(), timeout);
    return 0;
}

void rondo__block_until(int64_t deadline)
{
    struct timespec until = rondo__timespec(deadline);
    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL) == EINTR)
        continue;
}

int64_t rondo__poll_interval(int64_t start, int64_t now)
{
    return rondo__min(RONDO_US(10) + (now - start) / 16, RONDO_MS(1));
}

static void pause_until(int64_t deadline)
{
    do
        rondo__cpu_relax();
    while (rondo_now() < deadline);
}

void rondo__pause(int64_t duration)
{
    pause_until(rondo_now() + duration);
}

/* It sleeps in the end, since a yield does not let a holder of lower priority run. */
void rondo__wait_for_holder(unsigned tries)
{
    if (tries < LOCK_SPINS)
        rondo__cpu_relax();
    else if (tries < LOCK_SPINS + LOCK_YIELDS)
        sched_yield();
    else
        rondo__nap(LOCK_NAP);
}

void rondo__back_off(void)
{
    static _Thread_local struct {
        int64_t length;
        int64_t end;
    } last;

    int64_t now = rondo_now();
    bool again = now - last.end < 2 * LONGEST_BACK_OFF;
    last.length = again ? rondo__min(2 * last.length, LONGEST_BACK_OFF) : SHORTEST_BACK_OFF;
    last.end = now + last.length;
    pause_until(last.end);
}
