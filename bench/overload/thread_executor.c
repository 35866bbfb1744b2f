/* Runs each request on a thread of its own. */
#include "overload/contender.h"

#include "common/must.h"

#include <sys/param.h>

/* Thousands of default stacks would ask for gigabytes of address space. */
static const size_t stack_size = (size_t)256 * 1024;

static const struct scenario *scenario;
static pthread_attr_t attributes;
static _Atomic int64_t threads;

static void open_threads(const struct contender *contender, struct service *service)
{
    (void)contender;
    scenario = service->scenario;
    must(pthread_attr_init(&attributes), "pthread_attr_init");
    must(pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED), "detaching threads");
    must(pthread_attr_setstacksize(&attributes, stack_size), "setting the stack size");
}

static void *run_one(void *request)
{
    request_run(request);
    request_end(request);
    threads--;
    return NULL;
}

static bool start_thread(struct request *request)
{
    pthread_t thread;
    if (threads < scenario->thread_cap) {
        threads++;
        if (pthread_create(&thread, &attributes, run_one, request) == 0)
            return true;
        threads--;
    }
    request->service->record->hit_thread_cap = true;
    return false;
}

/* There is no queue, but the threads that have no connection yet are waiting all the same. */
static struct gauges read_thread_gauges(void)
{
    int64_t now = threads;
    return (struct gauges){.depth = MAX(now - scenario->connections, 0), .threads = now};
}

static void close_threads(void)
{
    pthread_attr_destroy(&attributes);
}

const struct executor thread_executor = {open_threads, start_thread, read_thread_gauges,
                                         close_threads};
