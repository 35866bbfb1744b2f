/* The service that is modelled, and the load that it gets. Times are nanoseconds, and rates are
 * tasks a second. */
#ifndef OVERLOAD_SCENARIO_H
#define OVERLOAD_SCENARIO_H

#include <stdint.h>
#include <stdio.h>

enum phase_id {
    STEADY,
    BURST,
    SETTLE,
    OVERLOAD,
    RECOVERY,
    PHASES
};

struct phase {
    const char *name;
    int64_t begin; /* since the start of the trial */
    int64_t end;
    double rate;
};

struct scenario {
    /* A task */
    int64_t compute;
    int64_t wait;
    int64_t payload; /* bytes */
    int64_t deadline;

    /* The service */
    int64_t threads;
    int64_t max_threads;
    int64_t queue;
    int64_t connections;
    double capacity;

    /* The load */
    double rate;
    double peak_rate;
    int64_t burst; /* tasks */
    int64_t overload;
    int64_t duration;
    struct phase phases[PHASES];

    /* Safety */
    int64_t thread_cap;
    int64_t memory_limit; /* megabytes */
};

#define MEGABYTE INT64_C(1000000)

/* The settings that depend on no other. The rest are zero. */
struct scenario scenario_defaults(void);

/* Derives the settings that are still zero, and lays out the phases. Exits with a message if the
 * settings make no sense. */
void scenario_complete(struct scenario *scenario);

/* The time at which unfinished work is abandoned, so that a trial ends whatever its backlog. */
int64_t scenario_cut_off(const struct scenario *scenario);

/* A few sentences, for the terminal and the report. */
void scenario_describe(const struct scenario *scenario, FILE *out);

#endif
