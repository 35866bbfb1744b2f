/* What must hold for any settings file. properties.c and fuzz/run feed it. */
#ifndef TESTS_OPS_SETTINGS_TARGET_H
#define TESTS_OPS_SETTINGS_TARGET_H

#include <stddef.h>
#include <stdint.h>

#define FILE_NAME "/nonexistent/app.yml"

/* What `rondo check` would say of a file, notices last, in `report`, which the caller frees. */
int report_on(const char *yaml, size_t size, char *const *environment, char **report);

/* Aborts if it does not hold, and returns 0, as libFuzzer wants. */
int fuzz_settings(const uint8_t *bytes, size_t size);

#endif
