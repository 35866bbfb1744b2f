/* The results, as Markdown on standard output. */
#ifndef BENCH_PEERS_REPORT_H
#define BENCH_PEERS_REPORT_H

#include <jansson.h>

/* A table for each race that ran. */
void report_races(const json_t *results);

/* A table of the targets that these results can judge. Returns the same as a JSON array. */
json_t *report_verdicts(const json_t *results);

#endif
