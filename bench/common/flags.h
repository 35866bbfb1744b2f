/* Command-line flags from a table, with --help and the defaults written by argp. */
#ifndef BENCH_FLAGS_H
#define BENCH_FLAGS_H

#include <stdbool.h>
#include <stdint.h>

/* Set exactly one of the pointers. What it points to beforehand is the default, which --help shows
 * unless it is zero or NULL. Negative values are refused. */
struct flag {
    const char *name;
    const char *help;
    bool *on;          /* takes no value */
    int64_t *count;    /* a whole number */
    double *number;    /* any finite number */
    int64_t *duration; /* nanoseconds, written with a unit: 500ns, 5us, 1.5ms, 2s */
    const char **text;
    bool positive; /* refuse zero too */
};

/* `flags` ends with a zeroed entry. Exits with a message after bad input, and after --help. */
void flags_parse(int argc, char **argv, const char *about, const struct flag *flags);

#endif
