/* The runtime: it owns the pools, and shuts them down together. */
#ifndef RONDO_RUNTIME_H
#define RONDO_RUNTIME_H

#include <rondo/alert.h>
#include <rondo/base.h>
#include <rondo/context.h>
#include <rondo/pool.h>
#include <rondo/task.h>

#ifdef __cplusplus
extern "C" {
#endif

/* What the library's threads sleep in. By default the environment's RONDO_BACKEND decides
 * ("io_uring" or "epoll"); without it, io_uring is used wherever the kernel allows it. */
typedef enum rondo_backend {
    RONDO_IO_URING = 1, /* Linux 6.1 */
    RONDO_EPOLL,
} rondo_backend;

typedef enum rondo_log_level {
    RONDO_LOG_INFO = 1,
    RONDO_LOG_WARNING,
    RONDO_LOG_ERROR,
} rondo_log_level;

/* Gets one line without its newline, in which control characters are escaped. It may be called on
 * threads that serve every pool, so it must not block for long. */
typedef void (*rondo_log_fn)(rondo_log_level level, const char *line, void *user);

/* The callbacks may be called from several threads at once, until the runtime is closed and its
 * last future released. */
typedef struct rondo_options {
    rondo_backend backend; /* demands one: rondo_open() fails if it cannot be had */
    rondo_log_fn log; /* default: stderr, 10 lines a second of each level after the first 100 */
    rondo_task_handler on_error; /* gets each failed task, before its cleanup; default: log it */
    rondo_alert_fn on_alert;     /* default: log it */
    /* May change any pool's options, but for the name, just before the pool is created. That
     * includes the runtime's own, and those from a file. An error fails the creation. */
    int (*adjust_pool)(rondo_pool_options *options, void *user);
    void *user;
    int64_t log_interval;  /* logs a line for each pool this often; default: never */
    int64_t close_timeout; /* how long rondo_close() drains; default 30 s */
    /* Options for the pool "default", whose .name is ignored. Its default .core_size is two
     * threads a CPU and at least 8, started as they are needed. */
    const rondo_pool_options *default_pool;
    /* The same for "scheduling", where jobs run. It keeps 1 thread, grows first to 64, queues
     * 8,000 tasks, and does not spin. */
    const rondo_pool_options *scheduling_pool;
    const rondo_decorator *decorator;
    bool test_clock; /* see rondo_test_clock_advance() */
} rondo_options;

RONDO_API int rondo_open_sized(rondo_runtime **rt, const rondo_options *options,
                               size_t options_size, size_t pool_options_size);

/* `options` may be NULL. */
static inline int rondo_open(rondo_runtime **rt, const rondo_options *options)
{
    return rondo_open_sized(rt, options, sizeof *options, sizeof(rondo_pool_options));
}

RONDO_API rondo_backend rondo_get_backend(const rondo_runtime *rt);

/* Refuses outside work and drains; the runtime's own tasks may still submit to any of its pools.
 * If work is left after `timeout`, it cancels what is queued, logs what still runs, and returns
 * -ETIMEDOUT. A later call waits again for those tasks. From a task it only begins the shutdown,
 * and returns -EDEADLK. */
RONDO_API int rondo_shutdown(rondo_runtime *rt, int64_t timeout);

/* The same for event loops: begins the shutdown, and returns at once. Of several deadlines, the
 * earliest holds. */
RONDO_API int rondo_shutdown_begin(rondo_runtime *rt, int64_t timeout);

/* -EINPROGRESS until the shutdown has ended, then 0 or -ETIMEDOUT. -EINVAL if none has begun. */
RONDO_API int rondo_shutdown_poll(rondo_runtime *rt);

/* A descriptor that turns readable, and stays so, when the shutdown ends. The runtime closes it. */
RONDO_API int rondo_shutdown_fd(const rondo_runtime *rt);

/* Frees the runtime, after a shutdown of up to .close_timeout, unless an earlier one has set a
 * deadline. If tasks still run, the caller's own included, everything is freed when the last of
 * them ends. Submitters that are blocked get -ESHUTDOWN. Other calls from outside the runtime's
 * tasks must have returned, and none may follow. NULL is allowed. */
RONDO_API void rondo_close(rondo_runtime *rt);

#ifdef __cplusplus
}
#endif

#endif
