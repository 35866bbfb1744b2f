/* A task that does not fit in a slot of the queue. It is embedded in whatever owns it. */
#ifndef RONDO_POOL_TASK_H
#define RONDO_POOL_TASK_H

#include <rondo/task.h>

struct rondo__runner;
struct rondo__task;

struct rondo__task_kind {
    /* Called once and last, however the task ends. The pool does not touch it again. */
    void (*end)(struct rondo__task *task, struct rondo__runner *runner, rondo_outcome outcome,
                int code);
    bool essential; /* no when-full policy drops it */
};

struct rondo__task {
    const struct rondo__task_kind *kind;
    struct rondo__task *next; /* while it waits outside the queue */
    rondo_fn fn;
    void *arg;
    const char *name;
    int64_t deadline; /* 0 for none */
};

/* Submits an essential task without blocking, running user code or waiting for a thread. If the
 * queue is full it waits outside. False, with the task untouched, once the pool has ended. */
bool rondo__pool_post(rondo_pool *pool, struct rondo__task *task);

#endif
