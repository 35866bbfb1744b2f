/* The calls about jobs that start from the runtime. */
#include "runtime/runtime.h"

static int adjust_and_add(rondo_runtime *rt, rondo_job **job, rondo_job_options *options)
{
    int error = rondo__extensions_adjust_job(rt, options);
    if (error)
        return error;
    rondo_pool *pool = rondo_pool_find(rt, options->pool ? options->pool : RONDO__SCHEDULING_POOL);
    return pool ? rondo__scheduler_add(&rt->scheduler, job, pool, options) : -ENOENT;
}

int rondo_schedule_sized(rondo_runtime *rt, rondo_job **job, const rondo_job_options *options,
                         size_t options_size)
{
    if (job)
        *job = NULL;
    if (!rt || !options)
        return RONDO__FAIL_NULL(rt ? "options" : "the runtime");
    if (RONDO__IS_INHERITED(rt->host.generation))
        return RONDO__FAIL_INHERITED("the runtime");
    rondo_job_options known;
    int error = rondo_copy_sized(&known, sizeof known, options, options_size);
    if (error)
        return error;
    const char *name = known.name;
    atomic_fetch_add(&rt->schedulers, 1);
    error = adjust_and_add(rt, job, &known);
    atomic_fetch_sub(&rt->schedulers, 1);
    return error ? rondo__fail_in_job(error, name) : 0;
}

int rondo_job_find(rondo_runtime *rt, rondo_job **job, const char *name)
{
    if (!rt || !job || !name)
        return RONDO__FAIL_NULL(!rt ? "the runtime" : !job ? "job" : "the job's name");
    if (RONDO__IS_INHERITED(rt->host.generation))
        return RONDO__FAIL_INHERITED("the runtime");
    return rondo__scheduler_find(&rt->scheduler, job, name);
}
