/* Times as RFC 3339 writes them: 2027-03-13T23:10:05-05:00. Here they are seconds since 1970. */
#ifndef TOOLS_RONDO_TIMESTAMP_H
#define TOOLS_RONDO_TIMESTAMP_H

#include <stdbool.h>
#include <stdint.h>

/* The offset is required, and may be Z. A fraction of a second is dropped. */
bool parse_timestamp(const char *text, int64_t *time);

/* On a line of stdout. An offset that is not whole minutes, as before 1972, gets its seconds. */
void print_timestamp(int64_t time, int offset);

#endif
