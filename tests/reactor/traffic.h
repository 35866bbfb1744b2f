/* Work that a pool gets through only if its reactors sleep, wake and time out as they should. */
#ifndef TESTS_REACTOR_TRAFFIC_H
#define TESTS_REACTOR_TRAFFIC_H

#include "support/test.h"

#define RINGS "[io_uring]"
#define EPOLLS "[eventpoll]"
#define EVENTFDS "[eventfd]"

#define TRAFFIC_CORE 3

/* Leaves the pool with its TRAFFIC_CORE threads asleep. */
static inline void run_traffic(void)
{
    rondo_pool *pool =
        new_pool(.core_size = TRAFFIC_CORE, .max_size = TRAFFIC_CORE + 2, .grow_first = true,
                 .keep_alive = RONDO_MS(2), .spin = RONDO_NO_SPIN);
    for (int round = 0; round < 15; round++) {
        eventually(sum_over_threads("pool", is_asleep) >= TRAFFIC_CORE);
        gate_open(occupy(pool, round % 10 == 0 ? TRAFFIC_CORE + 2 : TRAFFIC_CORE));
        struct probe *probes = submit_probes(pool, 50);
        wait_idle(pool);
        assert_ran(probes, 50);
    }
    eventually(sum_over_threads("pool", NULL) == TRAFFIC_CORE &&
               sum_over_threads("pool", is_asleep) == TRAFFIC_CORE);
}

/* Until the next call. NULL takes it away. */
static inline void set_backend_variable(const char *value)
{
    if (value)
        setenv("RONDO_BACKEND", value, true);
    else
        unsetenv("RONDO_BACKEND");
}

#endif
