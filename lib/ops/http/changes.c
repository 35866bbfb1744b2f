/* What an operator may change. The name is a parameter, since a path cannot hold every name. */
#include "http/server.h"

static int read_name(const struct rondo__request *request, const char *const *known,
                     const char **name)
{
    *name = rondo__request_parameter(request, "name");
    int error = rondo__request_check_parameters(request, known);
    return error || *name ? error : rondo_fail(-EINVAL, "name is missing: add ?name=NAME");
}

struct rondo__reply rondo__conclude_change(const struct rondo__request *request, int error)
{
    if (!error)
        return rondo__reply_json(MHD_HTTP_OK, json_pack("{ss}", "status", "done"));
    struct rondo__reply reply = rondo__reply_failure(error);
    rondo__request_log(request, RONDO_LOG_WARNING, "failed at %s: %s", request->path,
                       rondo_error());
    return reply;
}

/* In rondo_pool_limits, 0 means "as it is". */
static int as_limit(int number)
{
    if (number < 0)
        return 0;
    return number ? number : RONDO_ZERO;
}

static int read_limits(const struct rondo__request *request, rondo_pool_limits *limits)
{
    int core = -1;
    int max = -1;
    int capacity = -1;
    if (rondo__request_number(request, "core-size", &core) ||
        rondo__request_number(request, "max-size", &max) ||
        rondo__request_number(request, "queue-capacity", &capacity))
        return -EINVAL;
    if (core < 0 && max < 0 && capacity < 0)
        return rondo_fail(-EINVAL, "nothing to change: give core-size, max-size or queue-capacity");
    *limits = (rondo_pool_limits){.core_size = as_limit(core),
                                  .max_size = as_limit(max),
                                  .queue_capacity = as_limit(capacity)};
    return max ? 0 : rondo_fail(-EINVAL, "max-size is 0: use 1 or more");
}

static void describe_size(rondo_pool *pool, char *text, size_t size)
{
    rondo_pool_stats stats;
    rondo_pool_get_stats(pool, &stats);
    char capacity[24] = "unbounded";
    if (stats.queue_capacity != INT64_MAX)
        snprintf(capacity, sizeof capacity, "%d", (int)stats.queue_capacity);
    snprintf(text, size, "core %d, max %d, queue %s", stats.core_size, stats.max_size, capacity);
}

static int resize(const struct rondo__request *request, rondo_pool *pool,
                  const rondo_pool_limits *limits)
{
    char before[80];
    char after[80];
    describe_size(pool, before, sizeof before);
    int error = rondo_pool_reconfigure(pool, limits);
    if (error)
        return error;
    describe_size(pool, after, sizeof after);
    rondo__request_log(request, RONDO_LOG_INFO, "resized pool \"%s\" from %s to %s",
                       rondo_pool_name(pool), before, after);
    return 0;
}

struct rondo__reply rondo__resize_pool(const struct rondo__request *request)
{
    static const char *const known[] = {"name", "core-size", "max-size", "queue-capacity", NULL};
    rondo_runtime *rt = request->server->rt;
    const char *name;
    rondo_pool_limits limits;
    int error = read_name(request, known, &name);
    if (error || (error = read_limits(request, &limits)))
        return rondo__conclude_change(request, error);
    rondo_pool *pool = rondo_pool_find(rt, rondo__pool_meant_by(rt, name));
    return rondo__conclude_change(request, pool ? resize(request, pool, &limits) : -ENOENT);
}

static struct rondo__reply change_job(const struct rondo__request *request,
                                      int (*change)(rondo_job *job), const char *deed)
{
    static const char *const known[] = {"name", NULL};
    const char *name;
    rondo_job *job;
    int error = read_name(request, known, &name);
    if (error || (error = rondo_job_find(request->server->rt, &job, name)))
        return rondo__conclude_change(request, error);
    error = change(job);
    if (!error)
        rondo__request_log(request, RONDO_LOG_INFO, "%s job \"%s\"", deed, name);
    struct rondo__reply reply = rondo__conclude_change(request, error);
    rondo_job_release(job);
    return reply;
}

struct rondo__reply rondo__pause_job(const struct rondo__request *request)
{
    return change_job(request, rondo_job_pause, "paused");
}

struct rondo__reply rondo__resume_job(const struct rondo__request *request)
{
    return change_job(request, rondo_job_resume, "resumed");
}

struct rondo__reply rondo__run_job(const struct rondo__request *request)
{
    return change_job(request, rondo_job_run_now, "asked for a run of");
}
