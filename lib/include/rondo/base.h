/* Times, errors and the handles that every other header uses. */
#ifndef RONDO_BASE_H
#define RONDO_BASE_H

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define RONDO_API __attribute__((visibility("default")))

/* Times are int64_t nanoseconds. */
#define RONDO_US(n) ((int64_t)((n)*INT64_C(1000)))
#define RONDO_MS(n) ((int64_t)((n)*INT64_C(1000000)))
#define RONDO_S(n) ((int64_t)((n)*INT64_C(1000000000)))
#define RONDO_FOREVER INT64_MAX

/* In an options struct 0 means the default, and this means a real zero. It is far from -1, so that
 * a negative number from a slip in arithmetic is refused. */
#define RONDO_ZERO INT32_MIN

typedef struct rondo_runtime rondo_runtime;
typedef struct rondo_pool rondo_pool;

/* A task. It fails by returning a negative errno. */
typedef int (*rondo_fn)(void *arg);

/* Why this thread's last call failed. Never NULL; valid until the thread's next call to Rondo. */
RONDO_API const char *rondo_error(void);

/* Sets this thread's rondo_error() and returns `code`. A task attaches a message to its failure
 * with `return rondo_fail(-EIO, "order %d: no reply", id);`. Text past 511 bytes is cut. */
RONDO_API int rondo_fail(int code, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* CLOCK_MONOTONIC, which deadlines refer to. */
RONDO_API int64_t rondo_now(void);

/* Suspends a virtual thread, or blocks any other, for at least `duration`, whatever signals arrive.
 * -EINVAL if that is negative. A virtual thread that has been asked to stop gets -ECANCELED. */
RONDO_API int rondo_sleep(int64_t duration);

/* Lets the worker's other virtual threads run, or the CPU's other threads. -ECANCELED likewise. */
RONDO_API int rondo_yield(void);

/* The version of the library that is loaded, as "MAJOR.MINOR.PATCH". */
RONDO_API const char *rondo_version(void);

#ifdef __cplusplus
}
#endif

#endif
