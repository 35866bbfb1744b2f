/* Durations as Spring writes them. */
#ifndef RONDO_OPS_SETTINGS_DURATION_H
#define RONDO_OPS_SETTINGS_DURATION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A whole number with ns, us, ms, s, m, h or d in any case, milliseconds without a unit, or
 * ISO-8601 as in PT0.5S. False for anything else, which includes negative and overlong ones. */
bool rondo__parse_duration(const char *text, int64_t *nanoseconds);

/* In the largest unit that keeps it exact. */
void rondo__format_duration(char *text, size_t size, int64_t nanoseconds);

#endif
