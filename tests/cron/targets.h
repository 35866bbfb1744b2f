/* What must hold for any input to the two parsers. Both abort if it does not, and return 0, as
 * libFuzzer wants. mutations.c and fuzz/run feed them. */
#ifndef TESTS_CRON_TARGETS_H
#define TESTS_CRON_TARGETS_H

#include <stddef.h>
#include <stdint.h>

int fuzz_expression(const uint8_t *bytes, size_t size);
int fuzz_tzif(const uint8_t *bytes, size_t size);

#endif
