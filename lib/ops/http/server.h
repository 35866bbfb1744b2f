/* What the server, its routes and their handlers share. Handlers run on the server's one thread,
 * but for those that ask a store. */
#ifndef RONDO_OPS_HTTP_SERVER_H
#define RONDO_OPS_HTTP_SERVER_H

#include "http/reply.h"

#include <microhttpd.h>
#include <pthread.h>
#include <rondo/metrics.h>
#include <rondo/ops.h>

#define RONDO__LONGEST_TOKEN 1024

struct rondo__errands {
    pthread_mutex_t lock;
    pthread_cond_t one_is_back;
    int count;
    bool are_closed;
};

struct rondo__server {
    rondo_runtime *rt;
    struct MHD_Daemon *daemon;
    unsigned connections;
    struct rondo__errands errands;
    uint64_t exposed; /* a bit for each route */
    bool on_loopback;
    char token[RONDO__LONGEST_TOKEN + 1]; /* "" while changes are off */
};

struct rondo__request {
    const struct rondo__server *server;
    struct MHD_Connection *connection;
    const char *method;
    const char *path;
    const char *rest;         /* of the path, where the route ends in a star */
    rondo_snapshot *snapshot; /* where the route asks for one */
    struct rondo__errands *errands;
    struct rondo__errand *errand; /* set if the reply is to come from there */
};

/* routes.c */
uint64_t rondo__routes_exposed_by(const char *list);
struct rondo__reply rondo__route(struct rondo__request *request);

/* request.c. The first two give NULL for what is absent. */
const char *rondo__request_header(const struct rondo__request *request, const char *name);
const char *rondo__request_parameter(const struct rondo__request *request, const char *name);
/* -1 if it is absent. */
int rondo__request_number(const struct rondo__request *request, const char *name, int *number);
int rondo__request_up_to(const struct rondo__request *request, const char *name, int64_t most,
                         int64_t *number);
/* Refuses a parameter that comes twice, or is not in `known`, which ends with NULL. */
int rondo__request_check_parameters(const struct rondo__request *request, const char *const *known);
void rondo__request_log(const struct rondo__request *request, rondo_log_level level,
                        const char *format, ...) __attribute__((format(printf, 3, 4)));

/* access.c */
int rondo__check_token(const char *token);
bool rondo__request_has_token(const struct rondo__request *request);
bool rondo__request_has_safe_host(const struct rondo__request *request);

/* meters.c: the name of the pool that Spring calls `name`, unless a pool has that very name. */
const char *rondo__pool_meant_by(rondo_runtime *rt, const char *name);

typedef struct rondo__reply rondo__handler(const struct rondo__request *request);

/* errands.c. The first sets request->errand and suspends the connection, or else returns a refusal.
 * The second is for when it has been resumed. The third waits until none is suspended. */
struct rondo__reply rondo__errand_start(struct rondo__request *request, rondo__handler *handler);
struct rondo__reply rondo__errand_finish(struct rondo__errand *errand);
void rondo__errands_close(struct rondo__errands *errands);

/* changes.c: the reply to a change. It logs one that has failed. */
struct rondo__reply rondo__conclude_change(const struct rondo__request *request, int error);

/* durable.c */
rondo__handler rondo__get_task_kinds, rondo__get_failed_tasks, rondo__retry_task;
/* meters.c and tasks.c */
rondo__handler rondo__get_meter_names, rondo__get_meter, rondo__get_prometheus;
rondo__handler rondo__get_scheduled_tasks;
/* status.c */
rondo__handler rondo__get_health, rondo__get_service, rondo__get_pools, rondo__get_jobs;
/* changes.c */
rondo__handler rondo__resize_pool, rondo__pause_job, rondo__resume_job, rondo__run_job;
/* page.c */
rondo__handler rondo__get_page, rondo__get_page_file, rondo__lead_to_page;

/* A lock that is held elsewhere is as it should be. A store that does not answer is not. */
static inline bool rondo__went_wrong(const rondo_job_run *run)
{
    return run->outcome == RONDO_FAILED || (run->outcome == RONDO_DISCARDED && run->code != -EBUSY);
}

#endif
