#include "timer/clocks.h"

#define MEASUREMENTS 3

static int64_t system_wall_time(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return RONDO_S(now.tv_sec) + now.tv_nsec;
}

/* A preemption between the two readings can only make the difference smaller. */
void rondo__clocks_measure_offset(struct rondo__clocks *clocks)
{
    int64_t offset = INT64_MIN;
    for (int i = 0; i < MEASUREMENTS; i++) {
        int64_t wall = system_wall_time();
        offset = rondo__max(offset, wall - rondo_now());
    }
    atomic_store(&clocks->wall_offset, offset);
}

void rondo__clocks_init(struct rondo__clocks *clocks, bool is_test)
{
    clocks->is_test = is_test;
    atomic_init(&clocks->test_time, rondo_now());
    rondo__clocks_measure_offset(clocks);
}

int64_t rondo__clocks_read_wall(const struct rondo__clocks *clocks)
{
    if (clocks->is_test)
        return rondo__after(atomic_load(&clocks->test_time), atomic_load(&clocks->wall_offset));
    return system_wall_time();
}
