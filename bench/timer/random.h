/* Numbers that are the same for every contender, and cheap enough to draw while the clock runs. */
#ifndef BENCH_TIMER_RANDOM_H
#define BENCH_TIMER_RANDOM_H

#include <stdint.h>

/* From 0 to just under `bound`. Knuth's linear congruence, whose high bits are the good ones. */
static inline int64_t random_below(uint64_t *state, int64_t bound)
{
    *state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (int64_t)(((unsigned __int128)*state * (uint64_t)bound) >> 64);
}

#endif
