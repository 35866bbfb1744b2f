#include "future/rounds.h"

#include "common/clock.h"
#include "future/adapter.h"

#include <err.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>

enum {
    CALLS_BETWEEN_CLOCK_READINGS = 64
};

/* Each future has a result of its own, so that a stale or a neighbour's one is noticed. */
static int answer(void *number)
{
    return (int)((uintptr_t)number & INT_MAX);
}

static void check(uintptr_t number, int result)
{
    if (result != answer((void *)number))
        errx(EXIT_FAILURE, "future %" PRIuPTR " has the wrong result, %d", number, result);
}

static size_t call_in_turn(uintptr_t first, size_t count)
{
    for (size_t i = 0; i < count; i++)
        check(first + i, futures_call((void *)(first + i)));
    return count;
}

static size_t fan_out(uintptr_t first, size_t count)
{
    for (size_t i = 0; i < count; i++)
        futures_launch(i, (void *)(first + i));
    futures_join();
    for (size_t i = 0; i < count; i++)
        check(first + i, futures_take(i));
    return count;
}

void start_contender(const struct settings *settings)
{
    struct futures_setup setup = {.task = answer,
                                  .workers = (int)settings->workers,
                                  .count = (size_t)settings->fan_out,
                                  .variant = settings->variant};
    if (!futures_start(&setup))
        errx(EXIT_FAILURE, "this contender has no variant '%s'", setup.variant);
}

uint64_t run_round(const struct settings *settings, int64_t duration)
{
    static uintptr_t next = 1;
    uintptr_t first = next;
    int64_t end = clock_now() + duration;
    do {
        next += settings->fan_out > 0 ? fan_out(next, (size_t)settings->fan_out)
                                      : call_in_turn(next, CALLS_BETWEEN_CLOCK_READINGS);
    } while (clock_now() < end);
    return next - first;
}
