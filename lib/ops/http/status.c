/* Health, and the data that the page shows. Durations are in seconds. */
#include "http/server.h"

#include <rondo/extend.h>
#include <string.h>

#define JOBS_ON_A_PAGE 50

static bool is_shutting_down(const struct rondo__request *request)
{
    return rondo_shutdown_poll(request->server->rt) != -EINVAL;
}

struct rondo__reply rondo__get_health(const struct rondo__request *request)
{
    bool up = !is_shutting_down(request);
    return rondo__reply_json(up ? MHD_HTTP_OK : MHD_HTTP_SERVICE_UNAVAILABLE,
                             json_pack("{ss}", "status", up ? "UP" : "OUT_OF_SERVICE"));
}

struct rondo__reply rondo__get_service(const struct rondo__request *request)
{
    bool has_ring = rondo_get_backend(request->server->rt) == RONDO_IO_URING;
    // clang-format off
    return rondo__reply_json(MHD_HTTP_OK, json_pack("{so ss ss sI sb sb}",
        "program", rondo__json_text(program_invocation_short_name),
        "version", rondo_version(),
        "backend", has_ring ? "io_uring" : "epoll",
        "memory", (json_int_t)rondo_memory_used(),
        "shuttingDown", is_shutting_down(request),
        "changesAllowed", *request->server->token != 0));
    // clang-format on
}

static double seconds(int64_t time)
{
    return (double)time / 1e9;
}

static json_int_t times_found_full(const rondo_pool_stats *stats)
{
    uint64_t count = 0;
    for (size_t policy = RONDO_CALLER_RUNS; policy < RONDO_ASK; policy++)
        count += stats->found_full[policy];
    return (json_int_t)count;
}

static json_t *describe_pool(const rondo_pool_summary *pool)
{
    const rondo_pool_stats *stats = &pool->stats;
    bool is_bounded = stats->queue_capacity != INT64_MAX;
    // clang-format off
    return json_pack("{ss ss sb si si so si si sI sI sI sI sI sI sf sI sf}",
        "name", pool->name,
        "whenFull", rondo_when_full_name(stats->when_full),
        "virtualThreads", stats->virtual_threads,
        "coreSize", stats->core_size,
        "maxSize", stats->max_size,
        "queueCapacity", is_bounded ? json_integer(stats->queue_capacity) : json_null(),
        "threads", stats->threads,
        "active", stats->active,
        "queued", (json_int_t)stats->queued,
        "deferred", (json_int_t)stats->deferred,
        "completed", (json_int_t)stats->completed,
        "failed", (json_int_t)stats->failed,
        "foundFull", times_found_full(stats),
        "turnedAway", (json_int_t)stats->rejected + (json_int_t)stats->discarded,
        "oldestWait", seconds(stats->oldest_wait),
        "waitCount", (json_int_t)stats->queue_wait.count,
        "waitTotal", stats->queue_wait.sum / 1e9);
    // clang-format on
}

struct rondo__reply rondo__get_pools(const struct rondo__request *request)
{
    json_t *pools = json_array();
    const rondo_pool_summary *pool;
    for (size_t i = 0; (pool = rondo_snapshot_pool(request->snapshot, i)); i++)
        pools = rondo__json_append(pools, describe_pool(pool));
    return rondo__reply_json(MHD_HTTP_OK,
                             json_pack("{sf so}", "clock", seconds(rondo_now()), "pools", pools));
}

enum state {
    ALL,
    FAILING,
    RUNNING,
    PAUSED,
    STATES
};

static const char *const state_names[STATES] = {"all", "failing", "running", "paused"};

struct selection {
    const char *search;
    enum state state;
    int offset;
    int counts[STATES]; /* of the jobs that the search finds */
    json_t *jobs;
};

static const char *outcome_of(const rondo_job_run *run)
{
    if (run->outcome == RONDO_DISCARDED)
        return rondo__went_wrong(run) ? "store-error" : "held-elsewhere";
    return run->outcome == RONDO_FAILED ? "failed" : "completed";
}

static json_t *describe_run(const rondo_job_run *run)
{
    if (!run)
        return json_null();
    return json_pack("{so sf ss so}", "start", rondo__json_time(run->start), "duration",
                     seconds(run->end - run->start), "outcome", outcome_of(run), "message",
                     rondo__json_text(run->message));
}

static json_t *describe_job(const rondo_job_summary *job)
{
    // clang-format off
    return json_pack("{ss ss so so sf sf so so sb sb sI sI sI}",
        "name", job->name,
        "pool", job->pool,
        "cron", rondo__json_text(job->cron ? job->cron : ""),
        "zone", rondo__json_text(job->zone),
        "fixedRate", seconds(job->fixed_rate),
        "fixedDelay", seconds(job->fixed_delay),
        "next", rondo__json_time(job->next_due),
        "last", describe_run(job->last),
        "running", job->running,
        "paused", job->paused,
        "completed", (json_int_t)job->completed.count,
        "failed", (json_int_t)job->failed.count,
        "missed", (json_int_t)job->missed);
    // clang-format on
}

static void consider(struct selection *selection, const rondo_job_summary *job)
{
    const bool is[STATES] = {[ALL] = true,
                             [FAILING] = job->last && rondo__went_wrong(job->last),
                             [RUNNING] = job->running,
                             [PAUSED] = job->paused};
    int place = selection->counts[selection->state] - selection->offset;
    if (is[selection->state] && place >= 0 && place < JOBS_ON_A_PAGE)
        selection->jobs = rondo__json_append(selection->jobs, describe_job(job));
    for (enum state state = ALL; state < STATES; state++)
        selection->counts[state] += is[state];
}

static int parse_state(const char *name, enum state *state)
{
    for (*state = ALL; *state < STATES; ++*state)
        if (!name || strcmp(name, state_names[*state]) == 0)
            return 0;
    return rondo_fail(-EINVAL, "state is \"%.40s\": use all, failing, running or paused", name);
}

static int read_selection(const struct rondo__request *request, struct selection *selection)
{
    static const char *const known[] = {"search", "state", "offset", NULL};
    int error = rondo__request_check_parameters(request, known);
    if (error || (error = rondo__request_number(request, "offset", &selection->offset)))
        return error;
    selection->offset = selection->offset < 0 ? 0 : selection->offset;
    selection->search = rondo__request_parameter(request, "search");
    return parse_state(rondo__request_parameter(request, "state"), &selection->state);
}

static json_t *describe_selection(const struct selection *selection, int64_t now)
{
    json_t *counts = json_object();
    for (enum state state = ALL; state < STATES; state++)
        counts =
            rondo__json_put(counts, state_names[state], json_integer(selection->counts[state]));
    return json_pack("{so so si so}", "now", rondo__json_time(now), "counts", counts, "pageSize",
                     JOBS_ON_A_PAGE, "jobs", selection->jobs);
}

struct rondo__reply rondo__get_jobs(const struct rondo__request *request)
{
    struct selection selection = {0};
    int error = read_selection(request, &selection);
    if (error)
        return rondo__reply_failure(error);
    selection.jobs = json_array();
    const rondo_job_summary *job;
    for (size_t i = 0; (job = rondo_snapshot_job(request->snapshot, i)); i++)
        if (!selection.search || strcasestr(job->name, selection.search))
            consider(&selection, job);
    return rondo__reply_json(MHD_HTTP_OK,
                             describe_selection(&selection, rondo_wall_time(request->server->rt)));
}
