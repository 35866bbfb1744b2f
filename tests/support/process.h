/* What the kernel says about this process. */
#ifndef TESTS_SUPPORT_PROCESS_H
#define TESTS_SUPPORT_PROCESS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

int count_threads(void);

/* The open descriptors whose description, such as "anon_inode:[io_uring]", contains `kind`. */
int count_descriptors(const char *kind);

/* The sum of measure(thread) over the threads whose names start with `prefix`. A NULL `measure`
 * counts them. */
int64_t sum_over_threads(const char *prefix, int64_t (*measure)(pid_t thread));

/* Two measures: 1 or 0, and nanoseconds. */
int64_t is_asleep(pid_t thread);
int64_t time_on_cpu(pid_t thread);

/* What follows "FIELD:" in the thread's status file, until the next call; "" if it has ended. */
const char *thread_status(pid_t thread, const char *field);

/* Whether the kernel sets up the kind of ring that the library needs. */
bool kernel_allows_io_uring(void);

#endif
