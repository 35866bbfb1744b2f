/* Named thread pools. A pool belongs to its runtime, and lasts until rondo_close(). */
#ifndef RONDO_POOL_H
#define RONDO_POOL_H

#include <rondo/base.h>
#include <rondo/task.h>

#ifdef __cplusplus
extern "C" {
#endif

#define RONDO_NO_CORE_THREADS RONDO_ZERO /* .core_size: every thread may time out */
#define RONDO_HAND_OFF RONDO_ZERO       /* .queue_capacity: accept only what a worker is free for */
#define RONDO_UNBOUNDED (INT32_MIN + 1) /* .queue_capacity: limited by memory alone */
#define RONDO_NO_SPIN RONDO_ZERO        /* .spin: an idle worker sleeps at once */
#define RONDO_ADAPTIVE (INT32_MIN + 2)  /* .spin: the default, for rondo_pool_reconfigure() */

#define RONDO_MAX_THREADS 16384             /* in one pool */
#define RONDO_MAX_VIRTUAL_THREADS (1 << 22) /* in one pool */
#define RONDO_MAX_QUEUE_CAPACITY (1 << 24)  /* of a bounded queue */
#define RONDO_MAX_NAME 255                  /* bytes of UTF-8 in the name of a pool or a job */
#define RONDO_MAX_NESTING 64                /* tasks that caller-runs stacks on one thread */

#define RONDO_VIRTUAL_SLOW_AFTER RONDO_MS(100) /* the default .slow_after of virtual threads */

/* What a submit does when the queue is full and the pool has .max_size threads. */
typedef enum rondo_when_full {
    RONDO_CALLER_RUNS = 1, /* run the task on this thread; -EAGAIN past RONDO_MAX_NESTING */
    RONDO_REJECT,          /* return -EAGAIN */
    RONDO_BLOCK,           /* wait for room; the pool's own workers run the task instead */
    RONDO_DISCARD,         /* accept the task, and drop it */
    RONDO_DISCARD_OLDEST,  /* drop the task that has waited longest, and queue this one */
    RONDO_ASK,             /* do what .on_full answers */
} rondo_when_full;

typedef struct rondo_pool_options {
    const char *name;       /* required */
    int core_size;          /* default: the CPUs that the pool may use, at most .max_size */
    int max_size;           /* default: .core_size */
    int64_t queue_capacity; /* exact; default 1,024 */
    rondo_when_full when_full;
    int64_t block_timeout; /* the longest wait under RONDO_BLOCK; default: no limit */
    int64_t keep_alive;    /* the idle time that ends a thread beyond .core_size; default 60 s */
    /* How long one idle worker polls before it sleeps, from RONDO_NO_SPIN to RONDO_FOREVER. By
     * default it polls for 30 us, and only while tasks come closer together than that. */
    int64_t spin;
    bool core_times_out; /* .keep_alive ends core threads too */
    bool grow_first;     /* start threads up to .max_size as soon as a task has to wait */
    /* Each task gets a stack of its own, and gives up its worker while it waits in a call to Rondo.
     * .core_size is then the number of workers, and .max_size the most tasks under way at once, by
     * default 10,000. */
    bool virtual_threads;

    /* A task that runs this long raises an alert; default 60 s. For virtual threads it is the time
     * without a wait or a yield; default 100 ms. */
    int64_t slow_after;

    /* Threads are named PREFIX1, PREFIX2 and so on; the default is "NAME-". The kernel keeps 15
     * bytes, so a long prefix is cut to leave room for the number. */
    const char *thread_prefix;
    /* The defaults of these three come from the thread that creates the pool. */
    const char *cpus;      /* affinity, as taskset writes it: "0-3,8" */
    int nice;              /* -20 to 19, or RONDO_ZERO */
    int realtime_priority; /* 1 to 99, for SCHED_FIFO */
    /* 64 KiB to 1 GiB; default: the process's, or 256 KiB for a virtual thread. */
    size_t stack_size;

    /* Called on each worker, before its first task and after its last. */
    void (*on_thread_start)(void *user);
    void (*on_thread_stop)(void *user);
    /* Called, before its cleanup, for each accepted task that will never run, on the thread that
     * drops it. Without one, drops are logged. */
    rondo_task_handler on_drop;
    /* Called on the submitter's thread to choose another policy for one task. Setting it makes
     * RONDO_ASK the default of .when_full. */
    rondo_when_full (*on_full)(const rondo_task *task, void *user);
    void *user;
} rondo_pool_options;

/* What can change while a pool runs. Here 0 means "as it is", except that a .max_size equal to
 * .core_size follows it, unless the pool is virtual. */
typedef struct rondo_pool_limits {
    int core_size;
    int max_size;
    int64_t queue_capacity; /* a queue cannot change between bounded and unbounded */
    rondo_when_full when_full;
    int64_t block_timeout;
    int64_t keep_alive;
    int64_t spin;
} rondo_pool_limits;

RONDO_API int rondo_pool_create_sized(rondo_runtime *rt, rondo_pool **pool,
                                      const rondo_pool_options *options, size_t options_size);
RONDO_API int rondo_pool_reconfigure_sized(rondo_pool *pool, const rondo_pool_limits *limits,
                                           size_t limits_size);

/* Creates a pool, and starts its core threads. `pool` may be NULL. -EINVAL for bad options,
 * -EEXIST for a name in use, -ESHUTDOWN, or what the system refused. */
static inline int rondo_pool_create(rondo_runtime *rt, rondo_pool **pool,
                                    const rondo_pool_options *options)
{
    return rondo_pool_create_sized(rt, pool, options, sizeof *options);
}

/* Applies all of the changes or, after an error, none. No task is lost: a smaller queue evicts
 * nothing, and surplus threads first finish their tasks. */
static inline int rondo_pool_reconfigure(rondo_pool *pool, const rondo_pool_limits *limits)
{
    return rondo_pool_reconfigure_sized(pool, limits, sizeof *limits);
}

/* NULL if there is no such pool, and rondo_error() then lists those there are. "default" always
 * exists. */
RONDO_API rondo_pool *rondo_pool_find(rondo_runtime *rt, const char *name);

RONDO_API const char *rondo_pool_name(const rondo_pool *pool);

/* Waits for a moment at which every task that the pool has accepted has ended, cleanup included.
 * -ETIMEDOUT, or -EDEADLK from one of the pool's own tasks. */
RONDO_API int rondo_pool_wait_idle(rondo_pool *pool, int64_t timeout);

#ifdef __cplusplus
}
#endif

#endif
