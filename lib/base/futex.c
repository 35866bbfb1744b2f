#include "base/futex.h"

#include "base/clock.h"

#include <limits.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

bool rondo__futex_wait(_Atomic uint32_t *word, uint32_t expected, int64_t deadline)
{
    /* Only the bitset form takes an absolute time. */
    struct timespec until = rondo__timespec(deadline);
    long result = syscall(SYS_futex, word, FUTEX_WAIT_BITSET_PRIVATE, expected,
                          deadline == RONDO_FOREVER ? NULL : &until, NULL, FUTEX_BITSET_MATCH_ANY);
    return result == 0 || errno != ETIMEDOUT;
}

void rondo__futex_wake(_Atomic uint32_t *word, int count)
{
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, count);
}

void rondo__latch_raise(struct rondo__latch *latch)
{
    atomic_store(&latch->raised, 1);
    /* A private wake only hashes the address, so the latch may be gone by now. */
    rondo__futex_wake(&latch->raised, INT_MAX);
}

bool rondo__latch_wait(struct rondo__latch *latch, int64_t deadline)
{
    while (!atomic_load(&latch->raised))
        if (!rondo__futex_wait(&latch->raised, 0, deadline))
            return atomic_load(&latch->raised);
    return true;
}
