/* A store may hang, so a request that asks it gets a thread of its own. Its connection is suspended
 * meanwhile, and the server's thread leaves it alone. */
#include "http/server.h"

#include <stdlib.h>
#include <string.h>

/* A hung store then ties up few of the server's connections, and only some of its own. */
#define MOST_ERRANDS 4

struct rondo__errand {
    struct rondo__request request;
    rondo__handler *handler;
    pthread_t thread;
    struct rondo__reply reply;
};

/* The lock orders the resume after the suspend. */
static void *run(void *arg)
{
    struct rondo__errand *errand = arg;
    struct rondo__errands *errands = errand->request.errands;
    errand->reply = errand->handler(&errand->request);
    pthread_mutex_lock(&errands->lock);
    MHD_resume_connection(errand->request.connection);
    errands->count--;
    pthread_cond_signal(&errands->one_is_back);
    pthread_mutex_unlock(&errands->lock);
    return NULL;
}

static int start(struct rondo__errands *errands, struct rondo__errand *errand)
{
    if (errands->are_closed)
        return rondo_fail(-ESHUTDOWN, "the endpoint is closing");
    if (errands->count == MOST_ERRANDS)
        return rondo_fail(-EAGAIN, "%d requests are waiting for the store: try later",
                          MOST_ERRANDS);
    int error = pthread_create(&errand->thread, NULL, run, errand);
    if (error)
        return rondo_fail(-EAGAIN, "cannot start a thread: %s", strerror(error));
    errands->count++;
    MHD_suspend_connection(errand->request.connection);
    return 0;
}

struct rondo__reply rondo__errand_start(struct rondo__request *request, rondo__handler *handler)
{
    struct rondo__errand *errand = malloc(sizeof *errand);
    if (!errand)
        return (struct rondo__reply){0};
    *errand = (struct rondo__errand){.request = *request, .handler = handler};
    pthread_mutex_lock(&request->errands->lock);
    int error = start(request->errands, errand);
    pthread_mutex_unlock(&request->errands->lock);
    if (error) {
        free(errand);
        return rondo__reply_failure(error);
    }
    request->errand = errand;
    return (struct rondo__reply){0};
}

struct rondo__reply rondo__errand_finish(struct rondo__errand *errand)
{
    pthread_join(errand->thread, NULL);
    struct rondo__reply reply = errand->reply;
    free(errand);
    return reply;
}

void rondo__errands_close(struct rondo__errands *errands)
{
    pthread_mutex_lock(&errands->lock);
    errands->are_closed = true;
    while (errands->count > 0)
        pthread_cond_wait(&errands->one_is_back, &errands->lock);
    pthread_mutex_unlock(&errands->lock);
}
