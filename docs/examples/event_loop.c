/* A libuv service. Slow work runs on a pool, and its results come back on the loop's own thread,
 * each with the context of the request that started it. */
#include <rondo/rondo.h>

#include <stdio.h>
#include <uv.h>

#define REQUESTS 3

struct service {
    rondo_inbox *inbox;
    uv_poll_t watcher;
    uv_thread_t loop_thread;
    int unanswered;
};

static int price_order(void *order)
{
    rondo_sleep(RONDO_MS(10));
    return 100 * *(int *)order;
}

static void answer(rondo_future *price, void *arg)
{
    struct service *service = arg;
    uv_thread_t self = uv_thread_self();
    printf("request %s: %d cents, on %s thread\n", rondo_context_get("request"),
           rondo_future_code(price),
           uv_thread_equal(&self, &service->loop_thread) ? "the loop's" : "another");
    if (--service->unanswered == 0)
        uv_close((uv_handle_t *)&service->watcher, NULL);
}

static void on_readable(uv_poll_t *watcher, int status, int events)
{
    (void)status;
    (void)events;
    rondo_inbox_run(((struct service *)watcher->data)->inbox);
}

/* A full pool is an error to answer with: a loop must neither wait nor do the work itself. */
static int handle_request(struct service *service, rondo_pool *pool, int order)
{
    rondo_async_options work = {
        .fn = price_order, .arg = &order, .arg_size = sizeof order, .never_wait = true};
    rondo_future *price = NULL;
    int error = rondo_context_set("request", (char[]){(char)('0' + order), '\0'});
    if (!error)
        error = rondo_async_with(pool, &price, &work);
    if (!error)
        error = rondo_future_deliver(price, service->inbox, answer, service);
    service->unanswered += !error;
    rondo_future_release(price);
    rondo_context_clear();
    return error;
}

static int serve(struct service *service, rondo_pool *pool)
{
    for (int order = 1; order <= REQUESTS; order++)
        if (handle_request(service, pool, order) < 0)
            fprintf(stderr, "order %d was refused: %s\n", order, rondo_error());
    if (service->unanswered == 0)
        return -EAGAIN;
    uv_poll_init(uv_default_loop(), &service->watcher, rondo_inbox_fd(service->inbox));
    service->watcher.data = service;
    uv_poll_start(&service->watcher, UV_READABLE, on_readable);
    uv_run(uv_default_loop(), UV_RUN_DEFAULT);
    return uv_loop_close(uv_default_loop());
}

int main(void)
{
    struct service service = {.loop_thread = uv_thread_self()};
    rondo_runtime *rt = NULL;
    bool failed = rondo_open(&rt, NULL) < 0 || rondo_inbox_create(&service.inbox) < 0 ||
                  serve(&service, rondo_pool_find(rt, "default")) < 0;
    if (failed)
        fprintf(stderr, "%s\n", rondo_error());
    rondo_close(rt);
    rondo_inbox_destroy(service.inbox);
    return failed;
}
