/* A task that does not fit in a slot of the queue. It is embedded in whatever owns it. */
#ifndef RONDO_POOL_TASK_H
#define RONDO_POOL_TASK_H

#include <rondo/task.h>

struct rondo__runner;
struct rondo__task;

/* Only `end` is required. */
struct rondo__task_kind {
    /* Called before the task is run or dropped. False says that it has been dealt with, and
     * counted, in some other way; the pool then does not touch it again. */
    bool (*claim)(struct rondo__task *task, struct rondo__runner *runner);
    /* Called once and last, however the task ends. The pool does not touch it again. */
    void (*end)(struct rondo__task *task, struct rondo__runner *runner, rondo_outcome outcome,
                int code);
    void (*deferred)(struct rondo__task *task); /* it is about to wait outside the queue */
    bool (*cancel_requested)(const struct rondo__task *task);
    /* The rondo_now() time from which that holds by itself. Any other change needs a rouse. */
    int64_t (*stop_time)(const struct rondo__task *task);
    bool essential;     /* no when-full policy drops it */
    bool keeps_error;   /* a failure does not go to the error handler */
    bool drops_quietly; /* a drop does not go to the drop callback */
};

struct rondo__task {
    const struct rondo__task_kind *kind;
    struct rondo__task *next; /* while it waits outside the queue */
    rondo_fn fn;
    void *arg;
    const char *name;
    int64_t deadline; /* 0 for none */
};

/* Field by field: a whole struct would be built on the stack, and stall as it was copied. */
static inline void rondo__task_init(struct rondo__task *task, const struct rondo__task_kind *kind,
                                    const rondo_task *given)
{
    task->kind = kind;
    task->fn = given->fn;
    task->arg = given->arg;
    task->name = given->name;
    task->deadline = given->deadline;
}

/* Submits `record` as rondo_submit_task() would `task`. After an error it is untouched. */
int rondo__pool_submit(rondo_pool *pool, const rondo_task *task, struct rondo__task *record);

/* Makes room, by dropping tasks from the head of the queue for as long as their claim would fail.
 * See rondo__queue_pop_if(). */
void rondo__pool_sweep(rondo_pool *pool, bool (*is_spent)(const void *task));

/* Submits an essential task without blocking, running user code or waiting for a thread. If the
 * queue is full it waits outside. False, with the task untouched, once the pool has ended. */
bool rondo__pool_post(rondo_pool *pool, struct rondo__task *task);

#endif
