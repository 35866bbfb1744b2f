/* Random numbers that a seed reproduces. */
#ifndef TESTS_SUPPORT_RANDOM_H
#define TESTS_SUPPORT_RANDOM_H

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

struct random {
    uint64_t state;
};

/* One of many streams. RONDO_TEST_SEED in the environment changes them all. */
static inline struct random random_stream(int number)
{
    const char *seed = getenv("RONDO_TEST_SEED");
    uint64_t family = seed ? strtoull(seed, NULL, 0) : 1;
    return (struct random){(family << 32) + (uint64_t)number};
}

/* SplitMix64. */
static inline uint64_t random_bits(struct random *random)
{
    uint64_t bits = random->state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

/* Both ends are included. */
static inline int random_between(struct random *random, int low, int high)
{
    return low + (int)(random_bits(random) % (uint64_t)(high - low + 1));
}

static inline bool random_one_in(struct random *random, int chances)
{
    return random_between(random, 1, chances) == 1;
}

#endif
