/* What surrounds every test: a runtime that records what it reports, and a check at the end that
 * its counters add up and that memory, threads and descriptors are back. Main thread only. */
#ifndef TESTS_SUPPORT_FIXTURE_H
#define TESTS_SUPPORT_FIXTURE_H

#include <rondo/rondo.h>

/* The test's runtime, opened with default options if none is open. */
rondo_runtime *runtime(void);

/* Opens it. Unless the options have their own, the callbacks record what they are given. Alerts
 * come when the machine is slow, so they go to the log only if that is the test's own. */
int open_runtime(rondo_options options);
int open_runtime_by(int (*opener)(rondo_runtime **, const rondo_options *), rondo_options options);

/* Shuts it down, checks the counters and closes it. The end of the test does this too. */
void close_runtime(void);

/* Hands it to a test that closes it in a way of its own. */
rondo_runtime *take_runtime(void);

/* Waits until nothing is left of any runtime. */
void assert_nothing_is_left(void);

/* new_pool(.core_size = 1): a pool that gets a name if it has none, and has its drops recorded. */
#define new_pool(...) new_pool_with((rondo_pool_options){__VA_ARGS__})
rondo_pool *new_pool_with(rondo_pool_options options);
int try_new_pool(rondo_pool **pool, rondo_pool_options options);

#define reconfigure(pool, ...) rondo_pool_reconfigure(pool, &(rondo_pool_limits){__VA_ARGS__})

/* From any thread. */
rondo_pool_stats stats_of(rondo_pool *pool);
uint64_t ended_in(const rondo_pool_stats *stats);

void wait_idle(rondo_pool *pool);

/* What the callbacks were given. The first RECORDS_KEPT of each kind are kept, and all counted. */
#define RECORDS_KEPT 256
int log_lines_with(const char *part);
rondo_log_level level_of_line_with(const char *part);
int alerts_told(rondo_alert_kind kind, bool begins);
rondo_alert last_alert(rondo_alert_kind kind);
int failures_reported(void);
int drops_reported(void);
rondo_task_report failure_report(int index);
rondo_task_report drop_report(int index);

/* Zeroed memory that outlasts the runtime, even when an assertion ends the test early. */
void *test_memory(size_t size);

/* Has fn(arg) called when the test ends, in the order of these calls. */
void before_closing(void (*fn)(void *arg), void *arg);

/* For main(). */
void fixture_take_baseline(void);
void fixture_set_up(void);
void fixture_tear_down(void);

#endif
