/* The work that is measured: calls one after another, or fan-outs. Every result is checked. */
#ifndef BENCH_FUTURE_ROUNDS_H
#define BENCH_FUTURE_ROUNDS_H

#include <stdint.h>

struct settings {
    const char *variant;
    int64_t workers;
    int64_t fan_out; /* 0: one call at a time */
    int64_t duration;
};

/* Exits if the contender cannot be set up so. */
void start_contender(const struct settings *settings);

/* Runs for at least `duration`, and at least one whole fan-out. Returns how many futures ended. */
uint64_t run_round(const struct settings *settings, int64_t duration);

#endif
