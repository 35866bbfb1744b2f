#include "overload/service.h"

#include "common/clock.h"
#include "common/must.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* The most that a queue adds to a task. */
enum {
    QUEUE_BYTES = 128
};

/* The allocator rounds sizes up, so ask it. */
static int64_t footprint(int64_t payload)
{
    void *probe = must_calloc(1, (size_t)payload);
    int64_t bytes = (int64_t)malloc_usable_size(probe);
    free(probe);
    return bytes + QUEUE_BYTES;
}

void service_init(struct service *service, struct record *record)
{
    const struct scenario *scenario = record->scenario;
    *service = (struct service){
        .scenario = scenario,
        .record = record,
        .most_requests = scenario->memory_limit * MEGABYTE / footprint(scenario->payload),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .free_at = must_calloc((size_t)scenario->connections, sizeof *service->free_at),
    };
}

void service_destroy(struct service *service)
{
    free(service->free_at);
}

int64_t service_time(const struct service *service)
{
    return clock_now() - service->start;
}

/* Returns when the reply will come. Calls take equal times, so handing out the connections in turn
 * is first come, first served. A semaphore would let new threads overtake those that wait. */
static int64_t call_dependency(struct service *service)
{
    pthread_mutex_lock(&service->lock);
    int64_t now = service_time(service);
    int64_t turn = service->next_connection++ % service->scenario->connections;
    int64_t reply = MAX(now, service->free_at[turn]) + service->scenario->wait;
    service->free_at[turn] = reply;
    pthread_mutex_unlock(&service->lock);
    return reply;
}

/* By the thread's own clock, or a task would get its work done while it is preempted. */
static void compute(const struct service *service, int64_t cut_off)
{
    int64_t done = clock_read(CLOCK_THREAD_CPUTIME_ID) + service->scenario->compute;
    while (clock_read(CLOCK_THREAD_CPUTIME_ID) < done && service_time(service) < cut_off)
        continue;
}

struct request *request_create(struct service *service, int64_t number, int64_t intended)
{
    size_t size = (size_t)service->scenario->payload;
    struct request *request = service->requests < service->most_requests ? malloc(size) : NULL;
    if (!request) {
        service->record->hit_memory_limit = true;
        return NULL;
    }
    service->requests++;
    memset(request, 'x', size); /* or its pages would not be resident */
    *request = (struct request){.service = service, .number = number, .intended = intended};
    return request;
}

int request_run(void *arg)
{
    struct request *request = arg;
    struct service *service = request->service;
    int64_t cut_off = scenario_cut_off(service->scenario);

    if (service->scenario->compute)
        compute(service, cut_off);
    if (service->scenario->wait) {
        int64_t reply = call_dependency(service);
        sleep_until(service->start + MIN(reply, cut_off));
    }

    int64_t time = service_time(service);
    request->finished = time < cut_off;
    if (request->finished)
        record_finished(service->record, request->intended, time);
    else
        service->record->hit_cut_off = true;
    return 0;
}

static void request_free(struct request *request)
{
    struct service *service = request->service;
    free(request);
    service->requests--; /* last: at zero the trial may end */
}

void request_end(void *arg)
{
    struct request *request = arg;
    if (!request->finished)
        record_dropped(request->service->record, request->intended);
    request_free(request);
}

void request_reject(struct request *request)
{
    record_rejected(request->service->record, request->intended);
    request_free(request);
}
