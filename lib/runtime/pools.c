/* A runtime's pools by name, and the two that it always has. */
#include "runtime/runtime.h"

#include "pool/run.h"

#include <stdio.h>
#include <string.h>

#define SCHEDULING_THREADS 64
#define SCHEDULING_QUEUE 8000 /* jobs tend to be due in the same second */

/* The link that holds the pool of that name or, if there is none, the list's end. */
static _Atomic(rondo_pool *) *link_to(rondo_runtime *rt, const char *name, rondo_pool **pool)
{
    _Atomic(rondo_pool *) *link = &rt->host.pools;
    while ((*pool = atomic_load(link)) && strcmp((*pool)->name, name) != 0)
        link = &(*pool)->next;
    return link;
}

static void explain_unknown_pool(rondo_runtime *rt, const char *name)
{
    char known[RONDO__ERROR_SIZE] = "";
    size_t length = 0;
    RONDO__EACH_POOL (pool, &rt->host)
        if (length < sizeof known)
            length += (size_t)snprintf(known + length, sizeof known - length, "%s\"%s\"",
                                       length ? ", " : "", pool->name);
    rondo_fail(-ENOENT, "there is no pool \"%.*s\"; the pools are %s", RONDO_MAX_NAME, name, known);
}

rondo_pool *rondo_pool_find(rondo_runtime *rt, const char *name)
{
    if (rondo__check_runtime(rt))
        return NULL;
    if (!name) {
        (void)RONDO__FAIL_NULL("the pool's name");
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

/* A job that blocks must not hold up another, so a firing that has to wait starts a thread. Firings
 * leave early enough to cover a wake-up, so it need not spin; but a test clock's come back to back.
 */
static void fit_for_jobs(rondo_pool_options *options, bool has_test_clock)
{
    options->grow_first = true;
    if (options->spin == 0 && !has_test_clock)
        options->spin = RONDO_NO_SPIN;
    if (options->queue_capacity == 0)
        options->queue_capacity = SCHEDULING_QUEUE;
    if (options->max_size == 0 && !options->virtual_threads)
        options->max_size = (int)rondo__max(options->core_size, SCHEDULING_THREADS);
}

static struct rondo__pool_defaults fit_to_name(rondo_pool_options *options, bool has_test_clock)
{
    if (strcmp(options->name, "default") == 0)
        return (struct rondo__pool_defaults){
            .threads_per_cpu = 2, .fewest_threads = 8, .starts_lazily = true};
    if (strcmp(options->name, RONDO__SCHEDULING_POOL) != 0)
        return (struct rondo__pool_defaults){.threads_per_cpu = 1};
    fit_for_jobs(options, has_test_clock);
    return (struct rondo__pool_defaults){.fewest_threads = 1, .starts_lazily = true};
}

/* `name`, unless NULL, replaces that in the options. */
static int read_options(rondo_pool_options *known, const rondo_pool_options *options, size_t size,
                        const char *name)
{
    int error = rondo_copy_sized(known, sizeof *known, options, size);
    known->name = name ? name : known->name;
    return error ? error : rondo_name_check(known->name);
}

static int add_pool(rondo_runtime *rt, rondo_pool **pool, const rondo_pool_options *options,
                    size_t size, const char *name)
{
    rondo_pool_options known;
    int error = read_options(&known, options, size, name);
    if (error)
        return error;
    name = known.name;
    rondo__this_thread()->error.code = 0;
    error = rt->adjust_pool ? rt->adjust_pool(&known, rt->host.log.user) : 0;
    if (error < 0)
        return RONDO__FAIL(error, "pool \"%s\": %s", name,
                           rondo__failure_text(rondo__this_thread(), error));
    known.name = name;
    struct rondo__pool_defaults defaults = fit_to_name(&known, rt->timers.clocks.is_test);
    rondo_pool *unwanted;
    pthread_mutex_lock(&rt->lock);
    error = add_pool_locked(rt, pool ? pool : &unwanted, &known, &defaults);
    pthread_mutex_unlock(&rt->lock);
    return error;
}

int rondo_pool_create_sized(rondo_runtime *rt, rondo_pool **pool, const rondo_pool_options *options,
                            size_t options_size)
{
    if (pool)
        *pool = NULL;
    if (!rt || !options)
        return RONDO__FAIL_NULL(rt ? "options" : "the runtime");
    if (RONDO__IS_INHERITED(rt->host.generation))
        return RONDO__FAIL_INHERITED("the runtime");
    return add_pool(rt, pool, options, options_size, NULL);
}

int rondo__add_built_in_pools(rondo_runtime *rt, const rondo_options *options,
                              size_t pool_options_size)
{
    int error = add_pool(rt, NULL, options->default_pool, pool_options_size, "default");
    return error ? error
                 : add_pool(rt, &rt->host.futures->time_out_pool, options->scheduling_pool,
                            pool_options_size, RONDO__SCHEDULING_POOL);
}

int rondo_pool_check_sized(const rondo_pool_options *options, rondo_pool_limits *limits,
                           size_t options_size, size_t limits_size)
{
    rondo_pool_options known;
    int error =
        options ? read_options(&known, options, options_size, NULL) : RONDO__FAIL_NULL("options");
    if (error)
        return error;
    struct rondo__pool_defaults defaults = fit_to_name(&known, false);
    struct rondo__placement placement;
    struct rondo__limits resolved = {0};
    error = rondo__pool_resolve(&known, &defaults, &placement, &resolved);
    if (error || !limits)
        return error;
    rondo_pool_limits whole = rondo__limits_as_given(&resolved);
    rondo__return_sized(limits, limits_size, &whole, sizeof whole);
    return 0;
}
