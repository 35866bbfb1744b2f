/* The two clocks that timers and jobs go by: the system's, or a test's. */
#ifndef RONDO_TIMER_CLOCKS_H
#define RONDO_TIMER_CLOCKS_H

#include "base/clock.h"
#include "base/compiler.h"

#include <stdatomic.h>

enum rondo__clock {
    RONDO__MONOTONIC,
    RONDO__WALL,
    RONDO__CLOCKS,
};

struct rondo__clocks {
    bool is_test;
    _Atomic int64_t test_time; /* monotonic */
    /* The wall clock less the monotonic one. Only a step changes it: NTP slews both alike. */
    _Atomic int64_t wall_offset;
};

void rondo__clocks_init(struct rondo__clocks *clocks, bool is_test);

/* After a step of the system's wall clock. */
void rondo__clocks_measure_offset(struct rondo__clocks *clocks);

int64_t rondo__clocks_read_wall(const struct rondo__clocks *clocks);

RONDO__INLINE int64_t rondo__clocks_read(const struct rondo__clocks *clocks,
                                         enum rondo__clock clock)
{
    if (clock == RONDO__WALL)
        return rondo__clocks_read_wall(clocks);
    return unlikely(clocks->is_test) ? atomic_load(&clocks->test_time) : rondo_now();
}

/* What the wall clock shows at a time on either clock. */
static inline int64_t rondo__clocks_to_wall(const struct rondo__clocks *clocks,
                                            enum rondo__clock clock, int64_t time)
{
    bool as_it_is = clock == RONDO__WALL || time == RONDO_FOREVER;
    return as_it_is ? time : rondo__after(time, atomic_load(&clocks->wall_offset));
}

#endif
