/* The measurements, kept as the JSON that is written out:
 * {scenario: {contender: [the figures of each repeat]}}. */
#ifndef BENCH_PEERS_RESULTS_H
#define BENCH_PEERS_RESULTS_H

#include "common/summary.h"
#include "peers/catalog.h"

#include <jansson.h>

/* Takes over `figures`. */
void results_add(json_t *results, const char *scenario, const char *contender, json_t *figures);

/* The array of repeats, or NULL if the contender did not run. The calls below accept NULL. */
const json_t *results_find(const json_t *results, const char *scenario, const char *contender);

size_t count_errors(const json_t *repeats, const char *error);

/* Of the repeats that have the figure; NaN if none has. */
struct summary summarize_figure(const json_t *repeats, const struct figure *figure);

/* Divides within each repeat, whose two runs are close in time and so met much the same machine.
 * Without `divisors` it is summarize_figure(). */
struct summary summarize_ratio(const json_t *repeats, const json_t *divisors,
                               const struct figure *figure);

/* "median (min to max)" */
struct label spread_label(struct summary summary, struct label (*format)(double value));

#endif
