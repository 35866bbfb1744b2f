#include "pool/record.h"

#include "pool/run.h"

struct record {
    struct rondo__task task;
    void (*cleanup)(void *arg);
    rondo_context *context;
    void *decoration[]; /* one, if there is a decorator */
};

_Static_assert(sizeof(struct record) == RONDO__CACHE_LINE, "a queued task's memory is promised");

size_t rondo__record_size(const struct rondo__host *host)
{
    return sizeof(struct record) * (host->decorator.is_set ? 2 : 1);
}

static const struct rondo__decorator *decorator_of(const rondo_pool *pool)
{
    return unlikely(pool->host->decorator.is_set) ? &pool->host->decorator : NULL;
}

static bool enter(struct rondo__task *task, struct rondo__runner *runner)
{
    struct record *record = RONDO__CONTAINER(task, struct record, task);
    const struct rondo__decorator *decorator = decorator_of(runner->pool);
    rondo__context_enter(runner->thread, &runner->outer_context, record->context, decorator,
                         decorator ? *record->decoration : NULL);
    return true;
}

RONDO__INLINE void give_back(rondo_pool *pool, struct record *record, struct rondo__local *thread,
                             struct rondo__returns *returns)
{
    const struct rondo__decorator *decorator = decorator_of(pool);
    if (decorator)
        rondo__decorator_release(decorator, *record->decoration);
    rondo__context_return(thread, record->context, returns != NULL);
    rondo__slab_give(&pool->records, returns, record);
}

static void end(struct rondo__task *task, struct rondo__runner *runner, rondo_outcome outcome,
                int code)
{
    (void)outcome;
    (void)code;
    struct record *record = RONDO__CONTAINER(task, struct record, task);
    if (record->cleanup)
        record->cleanup(task->arg);
    rondo__context_leave(runner->thread, &runner->outer_context);
    give_back(runner->pool, record, runner->thread, runner->returns);
}

struct rondo__task *rondo__record_new(rondo_pool *pool, const rondo_task *task,
                                      struct rondo__local *thread)
{
    static const struct rondo__task_kind kind = {.claim = enter, .end = end};
    struct record *record = rondo__slab_take(&pool->records);
    if (!record)
        return NULL;
    rondo__task_init(&record->task, &kind, task);
    record->cleanup = task->cleanup;
    record->context = rondo__context_capture(thread);
    const struct rondo__decorator *decorator = decorator_of(pool);
    if (decorator)
        *record->decoration = rondo__decorator_capture(decorator);
    return &record->task;
}

void rondo__record_free(rondo_pool *pool, struct rondo__task *task)
{
    give_back(pool, RONDO__CONTAINER(task, struct record, task), rondo__this_thread(), NULL);
}
