/* Runs requests on a Rondo pool. */
#include "overload/contender.h"

#include "common/must.h"

#include <err.h>
#include <stdlib.h>

static rondo_runtime *runtime;
static rondo_pool *pool;
static int64_t time_to_live; /* 0: for ever */

static rondo_when_full keep_one_in_ten(const rondo_task *task, void *user)
{
    (void)user;
    const struct request *request = task->arg;
    return request->number % 10 == 0 ? RONDO_BLOCK : RONDO_DISCARD;
}

/* The cleanup counts drops. This keeps them out of the log. */
static void ignore_drop(const rondo_task_report *task, void *user)
{
    (void)task;
    (void)user;
}

static void open_pool(const struct contender *contender, struct service *service)
{
    const struct scenario *scenario = service->scenario;
    rondo_pool_options options = {
        .name = contender->name,
        .core_size = (int)scenario->threads,
        /* A queue that never fills never makes its pool grow. */
        .max_size = (int)(contender->unbounded ? scenario->threads : scenario->max_threads),
        .queue_capacity = contender->unbounded ? RONDO_UNBOUNDED : scenario->queue,
        .when_full = contender->when_full,
        .on_full = contender->when_full == RONDO_ASK ? keep_one_in_ten : NULL,
        .on_drop = ignore_drop,
    };
    if (rondo_open(&runtime, NULL) < 0 || rondo_pool_create(runtime, &pool, &options) < 0)
        errx(EXIT_FAILURE, "%s", rondo_error());
    time_to_live = contender->expires ? scenario->deadline / 2 : 0;
    service->record->backend = rondo_get_backend(runtime);
}

static bool submit_to_pool(struct request *request)
{
    rondo_task task = {.fn = request_run, .arg = request, .cleanup = request_end};
    if (time_to_live)
        task.deadline = request->service->start + request->intended + time_to_live;
    int code = rondo_submit_task(pool, &task);
    if (code < 0 && code != -EAGAIN)
        errx(EXIT_FAILURE, "%s", rondo_error());
    return code == 0;
}

static struct gauges read_pool_gauges(void)
{
    rondo_pool_stats stats;
    must(rondo_pool_get_stats(pool, &stats), "reading the pool's statistics");
    return (struct gauges){.depth = stats.queued, .threads = stats.threads};
}

static void close_pool(void)
{
    rondo_close(runtime);
}

const struct executor pool_executor = {open_pool, submit_to_pool, read_pool_gauges, close_pool};
