/* Reads settings from a string, and from the variables that follow it. */
#ifndef TESTS_OPS_SETTINGS_READING_H
#define TESTS_OPS_SETTINGS_READING_H

#include "support/test.h"
#include "target.h"

#define VARIABLES(...) ((char *const[]){"HOME=/", ##__VA_ARGS__, NULL})

/* What `rondo check` would print, or "error: " and why not. It lasts until the test ends. */
#define report(yaml, ...) report_with(yaml, strlen(yaml), VARIABLES(__VA_ARGS__))
const char *report_with(const char *yaml, size_t size, char *const *environment);

/* assert_gives("a.core-size: 2", yaml, "X=1"): a line of the report ends so, but for its comment.
 */
#define assert_gives(line, ...) assert_contains(report(__VA_ARGS__), line "  #")

#define assert_error(words, ...) assert_contains(error_in(report(__VA_ARGS__)), words)
const char *error_in(const char *report);

int count_in(const char *text, const char *part);
const char *sample(const char *path);

/* `before`, then `count` times `part`, then `after`. */
const char *repeated(const char *before, const char *part, int count, const char *after);

#endif
