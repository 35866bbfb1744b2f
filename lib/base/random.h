/* Random numbers for jitter. They are not for secrets. */
#ifndef RONDO_BASE_RANDOM_H
#define RONDO_BASE_RANDOM_H

#include <rondo/base.h>

/* Differs between processes, which is the point of jitter among replicas. */
static inline uint64_t rondo__random_seed(const void *object)
{
    return (uint64_t)rondo_now() ^ (uintptr_t)object << 16;
}

/* From 0 up to, but not including, `bound`; 0 if that is 0. */
static inline int64_t rondo__random_below(uint64_t *state, int64_t bound)
{
    __extension__ typedef unsigned __int128 wide;
    /* Knuth's linear congruence. Its high bits are the good ones, and the product uses those. */
    *state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (int64_t)((wide)(*state) * (uint64_t)bound >> 64);
}

#endif
