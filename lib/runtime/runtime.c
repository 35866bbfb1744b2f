/* Opening and freeing a runtime. */
#include "runtime/runtime.h"

#include "base/memory.h"

#include <unistd.h>

#define CLOSE_TIMEOUT RONDO_S(30)

const char *rondo_version(void)
{
    return RONDO__VERSION;
}

rondo_backend rondo_get_backend(const rondo_runtime *rt)
{
    return rt ? rt->host.backend.kind : (rondo_backend)0;
}

void rondo__runtime_free(void *runtime)
{
    rondo_runtime *rt = runtime;
    rondo__fork_unwatch(rt);
    rondo__extensions_free(rt);
    rondo__timers_destroy(&rt->timers);
    rondo__scheduler_destroy(&rt->scheduler);
    rondo__futures_abandon(rt->host.futures);
    for (rondo_pool *pool = atomic_load(&rt->host.pools), *next; pool; pool = next) {
        next = atomic_load(&pool->next);
        rondo__pool_free(pool);
    }
    if (rt->shutdown.event_fd >= 0)
        close(rt->shutdown.event_fd);
    pthread_mutex_destroy(&rt->lock);
    rondo__free(rt, sizeof *rt);
}

static int choose_backend(void *arg)
{
    struct rondo__backend *backend = arg;
    return rondo__backend_choose(backend, backend->kind);
}

static int start(rondo_runtime *rt, const rondo_options *options, size_t pool_options_size)
{
    struct rondo__host *host = &rt->host;
    int error = rondo__shutdown_init(&rt->shutdown);
    if (!error)
        error = rondo__fork_watch(rt);
    if (!error)
        error = rondo__futures_create(host);
    if (!error)
        error = rondo__keeper_start(&host->keeper);
    if (error) {
        rondo__runtime_free(rt);
        return error;
    }
    error = rondo__keeper_call(&host->keeper, choose_backend, &host->backend);
    if (!error)
        error = rondo__add_built_in_pools(rt, options, pool_options_size);
    if (error)
        rondo__keeper_stop(&host->keeper, rondo__runtime_free, rt);
    else
        rondo__monitor_start(&rt->monitor, host, &rt->scheduler, options);
    return error;
}

static int check_options(const rondo_options *options)
{
    if (options->log_interval != 0 && options->log_interval != RONDO_ZERO &&
        options->log_interval < RONDO_MS(10))
        return RONDO__FAIL(-EINVAL,
                           "log_interval is under 10 ms: write it as RONDO_S(60), or leave it out");
    return rondo__check_duration("close_timeout", options->close_timeout);
}

int rondo_open_sized(rondo_runtime **rt, const rondo_options *options, size_t options_size,
                     size_t pool_options_size)
{
    if (!rt)
        return RONDO__FAIL_NULL("rt");
    *rt = NULL;
    rondo_options known;
    int error = rondo_copy_sized(&known, sizeof known, options, options_size);
    if (!error)
        error = check_options(&known);
    if (error)
        return error;
    rondo_runtime *fresh = rondo__alloc(sizeof *fresh);
    if (!fresh)
        return -ENOMEM;
    fresh->host.generation = rondo__generation;
    fresh->host.log.write = known.log;
    fresh->host.log.user = known.user;
    fresh->host.backend.kind = known.backend;
    fresh->host.on_error = known.on_error;
    fresh->host.on_alert = known.on_alert;
    fresh->host.decorator = (struct rondo__decorator){
        known.decorator != NULL, known.decorator ? *known.decorator : (rondo_decorator){0},
        known.user};
    fresh->adjust_pool = known.adjust_pool;
    fresh->close_timeout = known.close_timeout ? rondo__max(known.close_timeout, 0) : CLOSE_TIMEOUT;
    pthread_mutex_init(&fresh->lock, NULL);
    rondo__timers_init(&fresh->timers, &fresh->host, known.test_clock);
    rondo__scheduler_init(&fresh->scheduler, &fresh->timers);
    error = start(fresh, &known, pool_options_size);
    if (error)
        return error;
    rondo__backend_report(&fresh->host.backend, &fresh->host.log);
    *rt = fresh;
    return 0;
}
