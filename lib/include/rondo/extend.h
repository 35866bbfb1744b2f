/* What librondo-ops, or a library of your own, needs to build on a runtime. */
#ifndef RONDO_EXTEND_H
#define RONDO_EXTEND_H

#include <rondo/job.h>
#include <rondo/metrics.h>
#include <rondo/runtime.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Any field may be NULL. */
typedef struct rondo_extension {
    const char *name; /* not copied; for rondo_extension_find() */
    /* Called by rondo_schedule(), which fails as it does. Strings that it puts in the options must
     * last until `close`. */
    int (*adjust_job)(rondo_job_options *options, void *user);
    /* Called by rondo_close(), on its thread, newest first. The shutdown has ended by then, unless
     * a task is the caller, and the runtime still answers. */
    void (*close)(void *user);
    /* Called after that, on any thread, once no task is left. The runtime still takes log lines. */
    void (*free)(void *user);
    /* Called by rondo_snapshot_take(), until `free`, to add series. It must not wait. */
    int (*describe)(rondo_snapshot *snapshot, void *user);
    void *user;
} rondo_extension;

RONDO_API int rondo_extend_sized(rondo_runtime *rt, const rondo_extension *extension,
                                 size_t extension_size);
RONDO_API int rondo_pool_check_sized(const rondo_pool_options *options, rondo_pool_limits *limits,
                                     size_t options_size, size_t limits_size);
RONDO_API int rondo_job_check_sized(const rondo_job_options *options, size_t options_size);

/* -ESHUTDOWN once a shutdown has begun. */
static inline int rondo_extend(rondo_runtime *rt, const rondo_extension *extension)
{
    return rondo_extend_sized(rt, extension, sizeof *extension);
}

/* The `user` of an extension of that name, oldest first; NULL past the last. */
RONDO_API void *rondo_extension_find(rondo_runtime *rt, const char *name, size_t index);

/* For `describe`: adds a gauge's or a counter's series, with one tag or, unless NULL, two. The
 * meter and the keys must be static. */
RONDO_API int rondo_snapshot_add(rondo_snapshot *snapshot, const rondo_meter *meter,
                                 const struct rondo_tag *first, const struct rondo_tag *second,
                                 double value);

/* Says what creating a pool on this thread would, short of asking the system for anything.
 * `limits`, unless NULL, gets those that it would have. The names "default" and "scheduling" get
 * their own defaults. The text of an error starts with the field at fault. */
static inline int rondo_pool_check(const rondo_pool_options *options, rondo_pool_limits *limits)
{
    return rondo_pool_check_sized(options, limits, sizeof *options, sizeof *limits);
}

/* The same for the fields of a job from .cron to .catch_up_limit. */
static inline int rondo_job_check(const rondo_job_options *options)
{
    return rondo_job_check_sized(options, sizeof *options);
}

/* Refuses a runtime that is NULL or, with -ESHUTDOWN, that this process got through fork(). */
RONDO_API int rondo_runtime_check(const rondo_runtime *rt);

/* Refuses a name that is missing, empty, too long or not UTF-8. */
RONDO_API int rondo_name_check(const char *name);

RONDO_API int rondo_retry_check(const rondo_retry *policy);

/* The wait after attempt number `attempt`, from 1, has failed with `code`; RONDO_FOREVER if that
 * was the last. */
RONDO_API int64_t rondo_retry_delay(const rondo_retry *policy, int attempt, int code, void *arg);

/* The message for a code that a function has just returned, if it was called at the start of a
 * task: what it gave to rondo_fail(), or else the code in words. */
RONDO_API const char *rondo_error_for(int code);

/* Returns fn(arg), with asynchronous signals blocked meanwhile, and so in any thread that it
 * starts. */
RONDO_API int rondo_without_signals(rondo_fn fn, void *arg);

/* Copies a caller's struct, built against any version of the headers, into this version's. Fields
 * that the caller lacks are zero; ones that this version lacks must be. `given` may be NULL. */
RONDO_API int rondo_copy_sized(void *known, size_t known_size, const void *given,
                               size_t given_size);

/* Writes to the runtime's log, as the library does. */
RONDO_API void rondo_log(rondo_runtime *rt, rondo_log_level level, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* "caller-runs", "reject", "block", "discard", "discard-oldest" or "ask"; NULL for no policy. */
RONDO_API const char *rondo_when_full_name(rondo_when_full policy);

#ifdef __cplusplus
}
#endif

#endif
