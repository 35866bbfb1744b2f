/* The calls about jobs that start from the runtime. */
#include "runtime/runtime.h"

int rondo_schedule_sized(rondo_runtime *rt, rondo_job **job, const rondo_job_options *options,
                         size_t options_size)
{
    if (job)
        *job = NULL;
    if (!rt || !options)
        return RONDO__FAIL_NULL(rt ? "options" : "the runtime");
    rondo_job_options known;
    int error = rondo__copy_sized(&known, sizeof known, options, options_size);
    if (error)
        return error;
    rondo_pool *pool = rondo_pool_find(rt, known.pool ? known.pool : RONDO__SCHEDULING_POOL);
    error = pool ? rondo__scheduler_add(&rt->scheduler, job, pool, &known) : -ENOENT;
    return error ? rondo__fail_in_job(error, known.name) : 0;
}

int rondo_job_find(rondo_runtime *rt, rondo_job **job, const char *name)
{
    if (!rt || !job || !name)
        return RONDO__FAIL_NULL(!rt ? "the runtime" : !job ? "job" : "the job's name");
    return rondo__scheduler_find(&rt->scheduler, job, name);
}
