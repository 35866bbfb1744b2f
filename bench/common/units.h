/* Numbers as people write them. */
#ifndef BENCH_UNITS_H
#define BENCH_UNITS_H

#include <stdbool.h>
#include <stdint.h>

/* Short text that is returned by value, so that nobody has to free it. */
struct label {
    char text[96];
};

struct label label_of(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Three significant digits, and never an exponent: "0.0421", "4.20", "12345". NaN is "-". */
struct label number_label(double value);

/* In the largest unit that fits: "340 ns", "1.25 ms". */
struct label duration_label(double nanoseconds);

/* Reads "500ns", "5 us", "1.5ms" or "2s". False if it is negative, too long or has no unit. */
bool parse_duration(const char *text, int64_t *nanoseconds);

#endif
