/* Monotonic time, and short waits that keep the CPU. */
#ifndef RONDO_BASE_CLOCK_H
#define RONDO_BASE_CLOCK_H

#include <rondo/base.h>
#include <time.h>

static inline struct timespec rondo__timespec(int64_t time)
{
    return (struct timespec){.tv_sec = time / RONDO_S(1), .tv_nsec = time % RONDO_S(1)};
}

/* Saturates, so that RONDO_FOREVER stays for ever. */
static inline int64_t rondo__after(int64_t time, int64_t duration)
{
    int64_t sum;
    return __builtin_add_overflow(time, duration, &sum) ? RONDO_FOREVER : sum;
}

static inline int64_t rondo__min(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t rondo__max(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/* Refuses a negative time in an options struct, where RONDO_ZERO is allowed. */
int rondo__check_duration(const char *field, int64_t time);

/* Turns a caller's time limit into a deadline, or refuses a negative one. */
int rondo__deadline(int64_t timeout, int64_t *deadline);

/* How long to leave between looks at something that began at `start` and sends no signal: the
 * answer comes at most a sixteenth, or a millisecond, late. */
int64_t rondo__poll_interval(int64_t start, int64_t now);

/* These block the thread, even under a virtual one. */
void rondo__block_until(int64_t deadline);

static inline void rondo__nap(int64_t duration)
{
    rondo__block_until(rondo_now() + duration);
}

/* Waits without touching shared memory. */
void rondo__pause(int64_t duration);

/* For a thread that has found a brief lock held, `tries` times before. */
void rondo__wait_for_holder(unsigned tries);

/* For a thread that has lost a compare-and-swap. Repeated losses lengthen the pause, so that the
 * winner keeps the cache line for a run of operations. */
void rondo__back_off(void);

#endif
