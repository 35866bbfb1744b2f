/* Who races, in what, and for which targets. A new one of each is an entry in contenders.c,
 * scenarios.c or targets.c; each array there ends with a zeroed entry.
 *
 * Entries refer to each other by selectors, as the flags do: a selector is a list of names, tags or
 * shell patterns, with commas between them. */
#ifndef BENCH_PEERS_CATALOG_H
#define BENCH_PEERS_CATALOG_H

#include "common/units.h"

#include <stdbool.h>

/* A program that takes a scenario's flags, and prints its figures as one JSON object. */
struct contender {
    const char *name;
    const char *title;
    const char *tags;
    const char *program; /* under bench/ in the build directory; a .jar runs on a JVM */
    const char *variant;
};

struct figure {
    const char *key; /* in the contenders' JSON */
    const char *heading;
    struct label (*format)(double value);
    bool higher_is_better;
    bool median_only;
    const struct figure *aside; /* shown in the same cell, by the contenders that have it */
};

/* One table of the report, with a column for each figure of each of its scenarios. */
struct race {
    const char *title;
    const char *tags;
    const char *flags;
    int duration_factor;                 /* times --duration */
    const struct figure *const *figures; /* ends with NULL */
    const char *entrants;                /* a selector */
    bool on_request; /* the others also have the tag "usual", which is the default */
};

struct scenario {
    const char *name;
    const struct race *race;
    const char *heading;
    const char *flags;
};

enum relation {
    FOR_INFORMATION,
    AT_LEAST,
    AT_MOST
};

/* Judged once for each of its subjects in each of its scenarios. With rivals, the bound is on the
 * ratio to the best of them, and otherwise on the figure itself. */
struct target {
    const char *scenarios;
    const char *subjects;
    const struct figure *figure;
    enum relation relation;
    double bound;
    const char *rivals;
    const char *rivals_scenario; /* a name, if the rivals' figure comes from another scenario */
};

extern const struct contender contenders[];
extern const struct scenario scenarios[];
extern const struct target targets[];

extern const struct figure task_rate, delay_p50, delay_p99, cpu_use, bytes_per_task;
extern const struct figure hot_pair, random_pair, bytes_each, fired_early, lost_firings, wake_ups;
extern const struct figure time_each, allocations_each;
extern const struct figure cold_time, warm_time, warm_cpu, resident_each, reply_rate;

bool selects_contender(const char *selector, const struct contender *contender);
bool selects_scenario(const char *selector, const struct scenario *scenario);

/* Exits if a word of either stands for nothing. */
void check_selectors(const char *of_scenarios, const char *of_contenders);

void print_catalog(void);

#endif
