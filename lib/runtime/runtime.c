/* Opening a runtime, and its pools by name. */
#include "runtime/runtime.h"

#include "base/memory.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define SCHEDULING_THREADS 64

const char *rondo_version(void)
{
    return RONDO__VERSION;
}

rondo_backend rondo_get_backend(const rondo_runtime *rt)
{
    return rt ? rt->host.backend.kind : (rondo_backend)0;
}

/* The link that holds the pool of that name or, if there is none, the list's end. */
static _Atomic(rondo_pool *) *link_to(rondo_runtime *rt, const char *name, rondo_pool **pool)
{
    _Atomic(rondo_pool *) *link = &rt->pools;
    while ((*pool = atomic_load(link)) && strcmp((*pool)->name, name) != 0)
        link = &(*pool)->next;
    return link;
}

static void explain_unknown_pool(rondo_runtime *rt, const char *name)
{
    char known[RONDO__ERROR_SIZE] = "";
    size_t length = 0;
    RONDO__EACH_POOL (pool, rt)
        if (length < sizeof known)
            length += (size_t)snprintf(known + length, sizeof known - length, "%s\"%s\"",
                                       length ? ", " : "", pool->name);
    rondo_fail(-ENOENT, "there is no pool \"%.*s\"; the pools are %s", RONDO_MAX_NAME, name, known);
}

rondo_pool *rondo_pool_find(rondo_runtime *rt, const char *name)
{
    if (!rt || !name) {
        (void)RONDO__FAIL_NULL(rt ? "the pool's name" : "the runtime");
        return NULL;
    }
    rondo_pool *pool;
    link_to(rt, name, &pool);
    if (!pool)
        explain_unknown_pool(rt, name);
    return pool;
}

static int add_pool_locked(rondo_runtime *rt, rondo_pool **pool, const rondo_pool_options *options,
                           const struct rondo__pool_defaults *defaults)
{
    if (atomic_load(&rt->shutdown.phase) != RONDO__RUNNING)
        return RONDO__FAIL(-ESHUTDOWN, "pool \"%s\": the runtime is shutting down", options->name);
    rondo_pool *namesake;
    _Atomic(rondo_pool *) *end = link_to(rt, options->name, &namesake);
    if (namesake)
        return RONDO__FAIL(-EEXIST,
                           "name \"%s\" is taken: choose another, or use rondo_pool_find()",
                           options->name);
    int error = rondo__pool_new(&rt->host, pool, options, defaults);
    if (!error)
        atomic_store(end, *pool);
    return error;
}

static int add_pool(rondo_runtime *rt, rondo_pool **pool, const rondo_pool_options *options,
                    const struct rondo__pool_defaults *defaults)
{
    rondo_pool *unwanted;
    pthread_mutex_lock(&rt->lock);
    int error = add_pool_locked(rt, pool ? pool : &unwanted, options, defaults);
    pthread_mutex_unlock(&rt->lock);
    return error;
}

int rondo_pool_create_sized(rondo_runtime *rt, rondo_pool **pool, const rondo_pool_options *options,
                            size_t options_size)
{
    static const struct rondo__pool_defaults defaults = {.threads_per_cpu = 1};
    if (pool)
        *pool = NULL;
    if (!rt || !options)
        return RONDO__FAIL_NULL(rt ? "options" : "the runtime");
    rondo_pool_options known;
    int error = rondo__copy_sized(&known, sizeof known, options, options_size);
    if (!error)
        error = rondo__check_name(known.name);
    return error ? error : add_pool(rt, pool, &known, &defaults);
}

static int add_default_pool(rondo_runtime *rt, const rondo_pool_options *options, size_t size)
{
    static const struct rondo__pool_defaults defaults = {
        .threads_per_cpu = 2, .fewest_threads = 8, .starts_lazily = true};
    rondo_pool_options known;
    int error = rondo__copy_sized(&known, sizeof known, options, size);
    known.name = "default";
    return error ? error : add_pool(rt, NULL, &known, &defaults);
}

/* A job that blocks must not hold up another, so a firing that has to wait starts a thread. */
static int add_scheduling_pool(rondo_runtime *rt, const rondo_pool_options *options, size_t size)
{
    static const struct rondo__pool_defaults defaults = {.fewest_threads = 1,
                                                         .starts_lazily = true};
    rondo_pool_options known;
    int error = rondo__copy_sized(&known, sizeof known, options, size);
    known.name = RONDO__SCHEDULING_POOL;
    known.grow_first = true;
    /* Its tasks leave early enough to cover a wake-up. A test clock's come back to back. */
    if (known.spin == 0 && !rt->timers.clocks.is_test)
        known.spin = RONDO_NO_SPIN;
    if (known.max_size == 0)
        known.max_size = (int)rondo__max(known.core_size, SCHEDULING_THREADS);
    return error ? error : add_pool(rt, NULL, &known, &defaults);
}

uint64_t rondo__runtime_ended(rondo_runtime *rt)
{
    uint64_t sum = 0;
    RONDO__EACH_POOL (pool, rt)
        sum += rondo__pool_ended(pool);
    return sum;
}

uint64_t rondo__runtime_accepted(rondo_runtime *rt)
{
    uint64_t sum = 0;
    RONDO__EACH_POOL (pool, rt)
        sum += rondo__pool_accepted(pool);
    return sum;
}

void rondo__runtime_free(void *runtime)
{
    rondo_runtime *rt = runtime;
    rondo__timers_destroy(&rt->timers);
    rondo__scheduler_destroy(&rt->scheduler);
    rondo__futures_abandon(rt->host.futures);
    for (rondo_pool *pool = atomic_load(&rt->pools), *next; pool; pool = next) {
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
        error = rondo__futures_create(host);
    if (!error)
        error = rondo__keeper_start(&host->keeper);
    if (error) {
        rondo__runtime_free(rt);
        return error;
    }
    error = rondo__keeper_call(&host->keeper, choose_backend, &host->backend);
    if (!error)
        error = add_default_pool(rt, options->default_pool, pool_options_size);
    if (!error)
        error = add_scheduling_pool(rt, options->scheduling_pool, pool_options_size);
    if (error)
        rondo__keeper_stop(&host->keeper, rondo__runtime_free, rt);
    else
        host->futures->time_out_pool = rondo_pool_find(rt, RONDO__SCHEDULING_POOL);
    return error;
}

int rondo_open_sized(rondo_runtime **rt, const rondo_options *options, size_t options_size,
                     size_t pool_options_size)
{
    if (!rt)
        return RONDO__FAIL_NULL("rt");
    *rt = NULL;
    rondo_options known;
    int error = rondo__copy_sized(&known, sizeof known, options, options_size);
    if (error)
        return error;
    rondo_runtime *fresh = rondo__alloc(sizeof *fresh);
    if (!fresh)
        return -ENOMEM;
    fresh->host.log.write = known.log;
    fresh->host.log.user = known.user;
    fresh->host.backend.kind = known.backend;
    fresh->host.on_error = known.on_error;
    fresh->host.decorator = (struct rondo__decorator){
        known.decorator != NULL, known.decorator ? *known.decorator : (rondo_decorator){0},
        known.user};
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
