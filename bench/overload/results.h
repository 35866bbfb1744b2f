/* The figures that are drawn from the records. Every form of output is written from these. */
#ifndef OVERLOAD_RESULTS_H
#define OVERLOAD_RESULTS_H

#include "overload/contender.h"
#include "overload/quantity.h"
#include "overload/record.h"

struct result {
    const struct contender *contender;
    struct record *record;
};

struct results {
    const struct scenario *scenario;
    int count;
    struct result each[CONTENDERS];
};

struct figure {
    const char *heading;
    const char *key; /* in JSON */
    const char *about;
    enum quantity quantity;
    double (*of)(const struct record *record);
    bool detail; /* left out of the terminal, which has no room for it */
};

/* Ends with a zeroed entry. */
extern const struct figure figures[];

struct label figure_label(const struct figure *figure, const struct result *result);

/* Writes a sentence, between `before` and `after`, for each safety bound that the trial hit. */
void result_write_notes(const struct result *result, FILE *out, const char *before,
                        const char *after);

/* The processor, the kernel and the library's backend. Release it with free(). */
char *results_machine(const struct results *results);

#endif
