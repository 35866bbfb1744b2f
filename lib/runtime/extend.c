/* What other libraries build on. */
#include "runtime/runtime.h"

#include "base/memory.h"
#include "metrics/snapshot.h"
#include "pool/run.h"

#include <stdarg.h>
#include <string.h>

struct rondo__extension {
    rondo_extension hooks;
    struct rondo__extension *older;
};

static int add_extension(rondo_runtime *rt, const rondo_extension *hooks)
{
    int error = rondo__scheduler_check_open(&rt->scheduler);
    if (error)
        return error;
    struct rondo__extension *fresh = rondo__alloc(sizeof *fresh);
    if (!fresh)
        return -ENOMEM;
    fresh->hooks = *hooks;
    fresh->older = atomic_load(&rt->extensions);
    while (!atomic_compare_exchange_weak(&rt->extensions, &fresh->older, fresh))
        continue;
    return 0;
}

int rondo_extend_sized(rondo_runtime *rt, const rondo_extension *extension, size_t extension_size)
{
    if (!rt || !extension)
        return RONDO__FAIL_NULL(rt ? "extension" : "the runtime");
    if (RONDO__IS_INHERITED(rt->host.generation))
        return RONDO__FAIL_INHERITED("the runtime");
    rondo_extension hooks;
    int error = rondo_copy_sized(&hooks, sizeof hooks, extension, extension_size);
    if (error)
        return error;
    atomic_fetch_add(&rt->schedulers, 1); /* one added after the others have closed never would */
    error = add_extension(rt, &hooks);
    atomic_fetch_sub(&rt->schedulers, 1);
    return error;
}

static int adjust_job(const rondo_extension *hooks, rondo_job_options *options)
{
    struct rondo__local *thread = rondo__this_thread();
    thread->error.code = 0;
    int error = hooks->adjust_job ? hooks->adjust_job(options, hooks->user) : 0;
    return error < 0 ? RONDO__FAIL(error, "%s", rondo__failure_text(thread, error)) : 0;
}

/* A stuck task may still call rondo_schedule() after the extensions have closed. It is counted in
 * before it looks at the shutdown, which closing comes after. */
int rondo__extensions_adjust_job(rondo_runtime *rt, rondo_job_options *options)
{
    int error = rondo__scheduler_check_open(&rt->scheduler);
    for (struct rondo__extension *each = atomic_load(&rt->extensions); each && !error;
         each = each->older)
        error = adjust_job(&each->hooks, options);
    return error;
}

void rondo__extensions_close(rondo_runtime *rt)
{
    for (int64_t start = rondo_now(); atomic_load(&rt->schedulers) > 0;)
        rondo__nap(rondo__poll_interval(start, rondo_now()));
    for (struct rondo__extension *each = atomic_load(&rt->extensions); each; each = each->older)
        if (each->hooks.close)
            each->hooks.close(each->hooks.user);
}

void rondo__extensions_free(rondo_runtime *rt)
{
    for (struct rondo__extension *each; (each = atomic_load(&rt->extensions));) {
        atomic_store(&rt->extensions, each->older);
        if (each->hooks.free)
            each->hooks.free(each->hooks.user);
        rondo__free(each, sizeof *each);
    }
}

static bool is_named(const struct rondo__extension *extension, const char *name)
{
    return name && extension->hooks.name && strcmp(extension->hooks.name, name) == 0;
}

void *rondo_extension_find(rondo_runtime *rt, const char *name, size_t index)
{
    const struct rondo__extension *newest = rt ? atomic_load(&rt->extensions) : NULL;
    size_t older = 0;
    for (const struct rondo__extension *each = newest; each; each = each->older)
        older += is_named(each, name);
    for (const struct rondo__extension *each = newest; each; each = each->older)
        if (is_named(each, name) && --older == index)
            return each->hooks.user;
    return NULL;
}

const char *rondo_error_for(int code)
{
    return rondo__failure_text(rondo__this_thread(), code);
}

void rondo_log(rondo_runtime *rt, rondo_log_level level, const char *format, ...)
{
    if (!rt || !format || level < RONDO_LOG_INFO || level > RONDO_LOG_ERROR ||
        RONDO__IS_INHERITED(rt->host.generation))
        return;
    va_list arguments;
    va_start(arguments, format);
    rondo__log_list(&rt->host.log, level, format, arguments);
    va_end(arguments);
}

int rondo_snapshot_take(rondo_runtime *rt, rondo_snapshot **snapshot)
{
    if (!rt || !snapshot)
        return RONDO__FAIL_NULL(rt ? "snapshot" : "the runtime");
    *snapshot = NULL;
    int error = rondo__check_runtime(rt);
    if (!error)
        error = rondo__snapshot_take(&rt->monitor, snapshot);
    for (struct rondo__extension *each = atomic_load(&rt->extensions); each && !error;
         each = each->older)
        error = each->hooks.describe ? each->hooks.describe(*snapshot, each->hooks.user) : 0;
    if (error) {
        rondo_snapshot_free(*snapshot);
        *snapshot = NULL;
    }
    return error;
}

int rondo_job_check_sized(const rondo_job_options *options, size_t options_size)
{
    rondo_job_options known;
    int error = options ? rondo_copy_sized(&known, sizeof known, options, options_size)
                        : RONDO__FAIL_NULL("options");
    if (error)
        return error;
    struct rondo__zones zones = {.lock = PTHREAD_MUTEX_INITIALIZER};
    struct rondo__trigger trigger;
    error = rondo__trigger_init(&trigger, &known, &zones,
                                rondo__clocks_read_wall(&(struct rondo__clocks){0}));
    if (!error)
        rondo__trigger_destroy(&trigger);
    rondo__zones_destroy(&zones);
    return error;
}
