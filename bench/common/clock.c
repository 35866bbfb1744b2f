#include "common/clock.h"

#include <errno.h>

void sleep_until(int64_t moment)
{
    struct timespec until = {.tv_sec = moment / SECOND, .tv_nsec = moment % SECOND};
    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL) == EINTR)
        continue;
}

int64_t spin_until(int64_t moment)
{
    int64_t now = clock_now();
    while (now < moment)
        now = clock_now();
    return now;
}
