/* What a process can do to the library in it: forks, and signals. Main thread only. */
#ifndef TESTS_SUPPORT_HAZARDS_H
#define TESTS_SUPPORT_HAZARDS_H

#include "support/test.h"

/* Runs body(arg) in a child, which is killed if it hangs. From any thread. */
pid_t fork_child(void (*body)(void *arg), void *arg);
bool child_succeeded(pid_t child);
#define assert_in_child(body, arg) assert_true(child_succeeded(fork_child(body, arg)))

/* A child's assertions, since cmocka's would go on to the next test there. */
#define require(condition) require_that(condition, #condition, __FILE__, __LINE__)
#define require_ok(call) require((call) == 0)
#define require_refused(call) require((call) == -ESHUTDOWN && blames_the_fork())
void require_that(bool holds, const char *condition, const char *file, int line);
bool blames_the_fork(void);

/* A sanitizer's own locks may be held at a fork, and ThreadSanitizer allows no thread after one. */
#define skip_if_sanitized() (SANITIZED ? skip() : (void)0)

/* Until the test ends, this thread keeps getting a signal whose handler lacks SA_RESTART. */
void start_signal_storm(void);
int signals_handled(void);

#endif
