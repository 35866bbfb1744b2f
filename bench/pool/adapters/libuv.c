/* libuv's thread pool. Only a loop's own thread may queue work, so each submitter has a loop. */
#include "common/must.h"
#include "common/units.h"
#include "pool/adapter.h"

#include <err.h>
#include <stdlib.h>
#include <uv.h>

/* A turn of the loop costs system calls, so finished requests are collected in batches. */
enum {
    SUBMITS_PER_TURN = 1024
};

static task_fn task;
static _Thread_local uv_loop_t *loop;
static _Thread_local uv_work_t *spare_requests; /* linked through their data */
static _Thread_local unsigned submits;

static void run_task(uv_work_t *request)
{
    task(request->data);
}

static void recycle(uv_work_t *request, int status)
{
    (void)status;
    request->data = spare_requests;
    spare_requests = request;
}

static uv_work_t *new_request(void *arg)
{
    uv_work_t *request = spare_requests;
    if (request)
        spare_requests = request->data;
    else
        request = malloc(sizeof *request);
    if (!request)
        err(EXIT_FAILURE, "allocating a request");
    request->data = arg;
    return request;
}

bool pool_start(const struct pool_setup *setup)
{
    task = setup->task;
    must(uv_os_setenv("UV_THREADPOOL_SIZE", label_of("%d", setup->workers).text), "setenv");
    return asks_for_defaults(setup);
}

void pool_submit(void *arg)
{
    if (!loop) {
        loop = must_calloc(1, sizeof *loop);
        must(uv_loop_init(loop), "uv_loop_init");
    }
    must(uv_queue_work(loop, new_request(arg), run_task, recycle), "uv_queue_work");
    if (++submits % SUBMITS_PER_TURN == 0)
        uv_run(loop, UV_RUN_NOWAIT);
}
