/* /actuator/scheduledtasks, in Spring's shape. */
#include "http/server.h"

#include <string.h>

static const char *list_for(const rondo_job_summary *job)
{
    if (job->cron)
        return "cron";
    if (job->fixed_rate)
        return "fixedRate";
    return job->fixed_delay ? "fixedDelay" : "custom";
}

/* Whole, as Spring's are, unless that would lose something. */
static json_t *milliseconds(int64_t time)
{
    return time % RONDO_MS(1) ? json_real((double)time / 1e6) : json_integer(time / RONDO_MS(1));
}

static json_t *with_trigger(json_t *task, const rondo_job_summary *job)
{
    int64_t interval = job->fixed_rate ? job->fixed_rate : job->fixed_delay;
    if (job->cron)
        return rondo__json_put(task, "expression", rondo__json_text(job->cron));
    if (!interval)
        return rondo__json_put(task, "trigger", json_string("custom"));
    task = rondo__json_put(task, "initialDelay", milliseconds(job->initial_delay));
    return rondo__json_put(task, "interval", milliseconds(interval));
}

/* Spring has no status for a run whose lock was another's: there, the method just returns. */
static json_t *last_execution(const rondo_job_run *run)
{
    bool failed = rondo__went_wrong(run);
    json_t *execution = json_pack("{so ss}", "time", rondo__json_time(run->start), "status",
                                  failed ? "ERROR" : "SUCCESS");
    if (!failed)
        return execution;
    return rondo__json_put(execution, "exception",
                           json_pack("{so ss*}", "message", rondo__json_text(run->message), "type",
                                     strerrorname_np(-run->code)));
}

static json_t *describe(const rondo_job_summary *job)
{
    json_t *task = with_trigger(json_pack("{s{ss}}", "runnable", "target", job->name), job);
    if (job->next_due != RONDO_FOREVER)
        task = rondo__json_put(task, "nextExecution",
                               json_pack("{so}", "time", rondo__json_time(job->next_due)));
    return job->last ? rondo__json_put(task, "lastExecution", last_execution(job->last)) : task;
}

struct rondo__reply rondo__get_scheduled_tasks(const struct rondo__request *request)
{
    json_t *lists = json_pack("{s[] s[] s[] s[]}", "cron", "fixedDelay", "fixedRate", "custom");
    const rondo_job_summary *job;
    for (size_t i = 0; lists && (job = rondo_snapshot_job(request->snapshot, i)); i++) {
        json_t *list = json_incref(json_object_get(lists, list_for(job)));
        lists = rondo__json_put(lists, list_for(job), rondo__json_append(list, describe(job)));
    }
    return rondo__reply_json(MHD_HTTP_OK, lists);
}
