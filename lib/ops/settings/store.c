/* rondo.store, and the jobs that lock in it. */
#include "settings/settings.h"

#include <rondo/locker.h>
#include <string.h>

#define IN_JOB(field) offsetof(struct rondo__job_fields, field)
#define IN_STORE(field) offsetof(struct rondo__runtime_fields, store.field)

#ifdef RONDO__HAS_CLUSTER
static int check_support(const struct rondo__setting *setting)
{
    (void)setting;
    return 0;
}

static int check_url(const char *url)
{
    return rondo_store_check_url(url);
}

static int open_store(rondo_runtime *rt, const rondo_store_options *options, rondo_locker **locker)
{
    rondo_store *store;
    int error = rondo_store_open_with(rt, &store, options);
    *locker = rondo_store_locker(store);
    return error;
}
#else
static int check_url(const char *url)
{
    (void)url;
    return rondo_fail(-EINVAL, "this Rondo was built without librondo-cluster: build it with "
                               "-Dcluster=enabled, or remove the key");
}

static int check_support(const struct rondo__setting *setting)
{
    return setting && check_url(NULL) ? RONDO__REFUSE(&setting->origin, "%s", rondo_error()) : 0;
}

static int open_store(rondo_runtime *rt, const rondo_store_options *options, rondo_locker **locker)
{
    (void)rt, (void)locker;
    return check_url(options->url);
}
#endif

static const struct rondo__setting *of_store(const struct rondo__settings *settings, size_t offset)
{
    return rondo__setting_at(settings->groups[RONDO__OF_RUNTIME].first, offset);
}

/* Within one layer, `lock` itself has the last word. */
const struct rondo__setting *rondo__lock_setting(const struct rondo__group *job)
{
    const size_t offsets[] = {IN_JOB(is_locked), IN_JOB(options.at_most_for),
                              IN_JOB(options.at_least_for)};
    const struct rondo__setting *strongest = NULL;
    for (size_t i = 0; i < sizeof offsets / sizeof *offsets; i++) {
        const struct rondo__setting *each = rondo__setting_at(job, offsets[i]);
        strongest = rondo__outranks(each, strongest) ? each : strongest;
    }
    return strongest;
}

/* A time of zero is held as RONDO_ZERO, so only `lock: false` is 0. */
static bool asks_for_lock(const struct rondo__setting *setting)
{
    return setting && setting->value.number != 0;
}

int rondo__apply_lock(const struct rondo__group *job, struct rondo__job_fields *fields)
{
    const struct rondo__setting *setting = rondo__lock_setting(job);
    rondo_job_options *options = &fields->options;
    fields->is_locked = asks_for_lock(setting);
    if (setting && !fields->is_locked) {
        options->lock = NULL;
        options->at_most_for = options->at_least_for = 0;
    }
    int64_t at_most_for = options->at_most_for;
    int64_t at_least_for = options->at_least_for;
    int error = fields->is_locked ? rondo_lock_check(job->name, &at_most_for, &at_least_for) : 0;
    bool is_about_time = error && strncmp(rondo_error(), "at_", strlen("at_")) == 0;
    return is_about_time ? rondo_fail(error, "lock.%s", rondo_error()) : error;
}

static int check_locks_have_store(const struct rondo__settings *settings)
{
    for (const struct rondo__group *job = settings->groups[RONDO__OF_JOB].first; job;
         job = job->next) {
        const struct rondo__setting *lock = rondo__lock_setting(job);
        if (asks_for_lock(lock))
            return check_support(lock)
                       ? -EINVAL
                       : RONDO__REFUSE(&lock->origin,
                                       "a lock needs a store that the replicas share: set "
                                       "rondo.store.url, such as postgresql://db/shop or, on one "
                                       "host, sqlite:rondo.db");
    }
    return 0;
}

int rondo__check_store(const struct rondo__settings *settings)
{
    const struct rondo__setting *url = of_store(settings, IN_STORE(url));
    if (url)
        return check_url(url->value.text) ? RONDO__REFUSE(&url->origin, "%s", rondo_error()) : 0;
    if (check_support(of_store(settings, IN_STORE(timeout))) ||
        check_support(of_store(settings, IN_STORE(connections))))
        return -EINVAL;
    return check_locks_have_store(settings);
}

int rondo__open_store(const struct rondo__settings *settings, rondo_runtime *rt,
                      const rondo_store_options *options, rondo_locker **locker)
{
    const struct rondo__setting *url = of_store(settings, IN_STORE(url));
    int error = url ? open_store(rt, options, locker) : 0;
    return error ? RONDO__FAIL_AT(error, &url->origin, "%s", rondo_error()) : 0;
}
