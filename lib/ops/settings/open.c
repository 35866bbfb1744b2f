/* rondo_open_config(), and the settings' life beside the runtime. */
#include "settings/settings.h"

#include <rondo/extend.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#define TIME_TO_CLAIM RONDO_S(60)
#define IN_RUNTIME(field) offsetof(struct rondo__runtime_fields, field)

struct config {
    struct rondo__settings settings;
    rondo_runtime *rt;
    rondo_timer *reminder;
    rondo_locker *locker;                   /* of rondo.store */
    struct rondo__group *jobs_of_variables; /* those that no file names; they come last */
};

/* The runtime's options, with the two structs that they point to. */
struct whole_options {
    struct rondo__runtime_fields fields;
    rondo_pool_options default_pool;
    rondo_pool_options scheduling_pool;
};

static struct rondo__group *first_of(const struct config *config, enum rondo__scope scope)
{
    return config->settings.groups[scope].first;
}

static struct rondo__group *find_job(const struct config *config, const char *name)
{
    struct rondo__group *job =
        rondo__index_get(&config->settings.groups[RONDO__OF_JOB].by_name, name, rondo__by_name);
    for (struct rondo__group *each = config->jobs_of_variables; each && !job; each = each->next)
        job = rondo__spells(rondo__whole(each->name), rondo__whole(name)) ? each : NULL;
    return job;
}

static int check_pool_of(const struct config *config, const struct rondo__group *job)
{
    const struct rondo__setting *pool =
        rondo__setting_at(job, offsetof(struct rondo__job_fields, options.pool));
    if (!pool || rondo_pool_find(config->rt, pool->value.text))
        return 0;
    return RONDO__FAIL_AT(-ENOENT, &pool->origin, "%s", rondo_error());
}

static int adjust_job(rondo_job_options *options, void *user)
{
    struct rondo__group *job = options->name ? find_job(user, options->name) : NULL;
    if (!job)
        return 0;
    atomic_store(&job->is_accounted_for, true);
    struct rondo__job_fields fields = {.options = *options};
    int error = rondo__apply_to_job(job, &fields);
    *options = fields.options;
    if (fields.is_locked && !options->lock)
        options->lock = ((const struct config *)user)->locker;
    return error ? error : check_pool_of(user, job);
}

static int report_unclaimed_jobs(void *user)
{
    struct config *config = user;
    for (struct rondo__group *job = first_of(config, RONDO__OF_JOB); job; job = job->next) {
        if (atomic_exchange(&job->is_accounted_for, true))
            continue;
        char message[RONDO__MESSAGE_SIZE];
        rondo__describe(message, &job->origin,
                        "no job named \"%s\" has been scheduled: check the name", job->name);
        rondo_log(config->rt, RONDO_LOG_WARNING, "%s", message);
    }
    return 0;
}

static void free_config(struct config *config)
{
    rondo__settings_free(&config->settings);
    free(config);
}

static void close_config(void *user)
{
    struct config *config = user;
    rondo_timer_release(config->reminder);
    report_unclaimed_jobs(config);
    free_config(config);
}

/* After this has succeeded, the runtime owns the config. */
static int watch_jobs(struct config *config)
{
    struct rondo__group *job = first_of(config, RONDO__OF_JOB);
    int error = job ? rondo_timer_create(rondo_pool_find(config->rt, "scheduling"),
                                         &config->reminder, report_unclaimed_jobs, config, 0)
                    : 0;
    if (job && !error)
        error = rondo_timer_arm(config->reminder, TIME_TO_CLAIM);
    while (job && job->origin.file)
        job = job->next;
    config->jobs_of_variables = job;
    rondo_extension hooks = {.adjust_job = adjust_job, .close = close_config, .user = config};
    return error ? error : rondo_extend(config->rt, &hooks);
}

static int lay_over_pool(const struct rondo__group *group, rondo_pool_options *copy,
                         const rondo_pool_options **given, size_t given_size)
{
    int error = rondo_copy_sized(copy, sizeof *copy, *given, given_size);
    *given = copy;
    return error ? error : rondo__apply_to_pool(group, copy, NULL);
}

static int lay_over_options(const struct config *config, struct whole_options *whole,
                            size_t pool_options_size)
{
    rondo_options *options = &whole->fields.options;
    const struct rondo__group *pool = first_of(config, RONDO__OF_POOL);
    rondo__apply_to_runtime(first_of(config, RONDO__OF_RUNTIME), &whole->fields);
    int error =
        lay_over_pool(pool, &whole->default_pool, &options->default_pool, pool_options_size);
    return error ? error
                 : lay_over_pool(pool->next, &whole->scheduling_pool, &options->scheduling_pool,
                                 pool_options_size);
}

static int create_pools(const struct config *config)
{
    int error = 0;
    for (const struct rondo__group *pool = first_of(config, RONDO__OF_POOL)->next->next;
         pool && !error; pool = pool->next) {
        rondo_pool_options options = {0};
        error = rondo__apply_to_pool(pool, &options, NULL);
        if (!error && (error = rondo_pool_create(config->rt, NULL, &options)))
            rondo__blame(pool, error);
    }
    return error;
}

static bool lists(const char *list, const char *endpoint)
{
    while (*list) {
        struct rondo__word item = rondo__take_item(&list);
        if (rondo__is_exactly(item, "*") || rondo__spells(item, rondo__whole(endpoint)))
            return true;
    }
    return false;
}

static int serve(const struct config *config, const struct rondo__runtime_fields *fields)
{
    static const char *const endpoints[] = {"health",         "metrics", "prometheus",
                                            "scheduledtasks", "rondo",   NULL};
    const struct rondo__setting *port =
        rondo__setting_at(first_of(config, RONDO__OF_RUNTIME), IN_RUNTIME(http.port));
    if (!port || fields->http.port == -1)
        return 0;
    char exposed[64] = "";
    char *end = exposed;
    for (const char *const *each = endpoints; *each; each++)
        if (lists(fields->http.expose ? fields->http.expose : "*", *each) &&
            !lists(fields->hidden_endpoints ? fields->hidden_endpoints : "", *each))
            end = stpcpy(stpcpy(end, *each), ",");
    rondo_http_options options = fields->http;
    options.port = options.port == RONDO_ZERO ? 0 : options.port;
    options.expose = exposed;
    int bound;
    int error = rondo_http_serve(config->rt, &options, &bound);
    if (!error && options.port == 0)
        rondo_log(config->rt, RONDO_LOG_INFO, "the endpoint is on port %d", bound);
    return error ? RONDO__FAIL_AT(error, &port->origin, "%s", rondo_error()) : 0;
}

static int start(struct config *config, const struct rondo__runtime_fields *fields)
{
    for (const struct rondo__notice *each = config->settings.notices; each; each = each->next)
        rondo_log(config->rt, RONDO_LOG_WARNING, "%s", each->text);
    int error = create_pools(config);
    if (!error)
        error = rondo__open_store(&config->settings, config->rt, &fields->store, &config->locker);
    if (!error)
        error = serve(config, fields);
    return error ? error : watch_jobs(config);
}

static int abandon(struct config *config, int error)
{
    char message[RONDO__MESSAGE_SIZE];
    snprintf(message, sizeof message, "%s", rondo_error());
    rondo_timer_release(config->reminder);
    rondo_close(config->rt);
    free_config(config);
    return rondo_fail(error, "%s", message);
}

/* As with secure_getenv(), a set-user-ID program does not trust its environment. */
static int read_settings(struct config *config, const char *path)
{
    int error =
        rondo__settings_read(&config->settings, path, NULL, getauxval(AT_SECURE) ? NULL : environ);
    return error ? error : rondo__check_jobs(&config->settings);
}

int rondo_open_config_sized(rondo_runtime **rt, const char *yaml_path, const rondo_options *options,
                            size_t options_size, size_t pool_options_size)
{
    if (rt)
        *rt = NULL;
    if (!rt || !yaml_path)
        return rondo_fail(-EINVAL, "%s is NULL", rt ? "yaml_path" : "rt");
    struct config *config = calloc(1, sizeof *config);
    if (!config)
        return rondo__out_of_memory();
    struct whole_options whole = {0};
    rondo_options *known = &whole.fields.options;
    int error = rondo_copy_sized(known, sizeof *known, options, options_size);
    if (error || (error = read_settings(config, yaml_path)) ||
        (error = lay_over_options(config, &whole, pool_options_size)) ||
        (error = rondo_open(&config->rt, known)) || (error = start(config, &whole.fields)))
        return abandon(config, error);
    *rt = config->rt;
    return 0;
}
