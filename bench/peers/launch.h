/* Runs one measurement in a process of its own. */
#ifndef BENCH_PEERS_LAUNCH_H
#define BENCH_PEERS_LAUNCH_H

#include "peers/catalog.h"

#include <jansson.h>
#include <stdint.h>

bool is_built(const struct contender *contender);

/* The figures, or {"error": "stalled"} or {"error": "failed"}. The caller owns them. */
json_t *launch(const struct scenario *scenario, const struct contender *contender,
               int64_t duration);

#endif
