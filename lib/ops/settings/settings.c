#include "settings/reader.h"

#include <rondo/extend.h>
#include <sys/param.h>

#define IN_JOB(field) offsetof(struct rondo__job_fields, options.field)

static int read_all(struct rondo__reader *reader, const struct rondo__word *text)
{
    const char *file = reader->settings->file;
    struct rondo__document *documents = NULL;
    int error = text ? rondo__parse_documents(reader, file, *text, &documents)
                     : rondo__read_documents(reader, file, &documents);
    if (!error)
        error = rondo__choose_documents(reader, documents);
    if (!error)
        error = rondo__bind(reader);
    return error ? error : rondo__check_store(reader->settings);
}

int rondo__settings_read(struct rondo__settings *settings, const char *file,
                         const struct rondo__word *text, char *const *environment)
{
    static char *const empty[] = {NULL};
    *settings = (struct rondo__settings){0};
    settings->file = rondo__arena_print(&settings->arena, "%s", file);
    struct rondo__reader reader = {
        .settings = settings,
        .environment = environment ? environment : empty,
    };
    int error = settings->file ? read_all(&reader, text) : -ENOMEM;
    rondo__index_clear(&reader.visible);
    rondo__arena_free(&reader.scratch);
    return error;
}

void rondo__settings_free(struct rondo__settings *settings)
{
    for (int scope = 0; scope < RONDO__SCOPES; scope++)
        rondo__index_clear(&settings->groups[scope].by_name);
    rondo__arena_free(&settings->arena);
}

const struct rondo__setting *rondo__setting_at(const struct rondo__group *group, size_t offset)
{
    for (const struct rondo__setting *each = group->settings; each; each = each->next)
        if (each->key->size && each->key->offset == offset && !each->is_empty)
            return each;
    return NULL;
}

static void store(const struct rondo__setting *setting, void *fields)
{
    const struct rondo__key *key = setting->key;
    rondo__value_store(key->kind, setting->value, (char *)fields + key->offset, key->size);
}

static void store_all(const struct rondo__group *group, void *fields)
{
    for (const struct rondo__setting *each = group->settings; each; each = each->next)
        if (each->key->size && !each->is_empty)
            store(each, fields);
}

/* One shutdown drains both of Spring's pools, so it gets the longer of their times. */
void rondo__apply_to_runtime(const struct rondo__group *group, struct rondo__runtime_fields *fields)
{
    store_all(group, fields);
    int64_t execution = fields->execution_drain;
    int64_t scheduling = fields->scheduling_drain;
    int64_t drain = execution && scheduling ? MAX(execution, scheduling) : execution + scheduling;
    if (drain &&
        !rondo__setting_at(group, offsetof(struct rondo__runtime_fields, options.close_timeout)))
        fields->options.close_timeout = drain;
}

/* Spring's scheduler has exactly pool.size threads. Virtual ones are not limited by it. */
static void fix_scheduler_size(const struct rondo__group *group, rondo_pool_options *options)
{
    const struct rondo__setting *size =
        rondo__setting_at(group, offsetof(rondo_pool_options, core_size));
    if (size && size->key->implies && !options->virtual_threads &&
        !rondo__setting_at(group, offsetof(rondo_pool_options, max_size)))
        options->max_size = options->core_size;
}

static rondo_when_full stand_in_for_on_full(const rondo_task *task, void *user)
{
    (void)task, (void)user;
    return RONDO_REJECT;
}

int rondo__apply_to_pool(const struct rondo__group *group, rondo_pool_options *options,
                         rondo_pool_limits *limits)
{
    options->name = group->name;
    store_all(group, options);
    fix_scheduler_size(group, options);
    rondo_pool_options checked = *options;
    if (checked.when_full == RONDO_ASK) /* .adjust_pool is yet to give the callback */
        checked.on_full = stand_in_for_on_full;
    int error = rondo_pool_check(&checked, limits);
    return error ? rondo__blame(group, error) : 0;
}

/* That of the highest layer, so that a profile can replace a cron expression with a rate. */
static int find_trigger(const struct rondo__group *group, const struct rondo__setting **trigger)
{
    const struct rondo__setting *rival = NULL;
    for (const struct rondo__setting *each = group->settings; each; each = each->next)
        if (each->key->is_trigger && !each->is_empty &&
            (!*trigger || each->layer >= (*trigger)->layer)) {
            rival = *trigger;
            *trigger = each;
        }
    if (!rival || rival->layer < (*trigger)->layer)
        return 0;
    return RONDO__REFUSE(&(*trigger)->origin, "%s is set too, and a job has one trigger: keep one",
                         rondo__key_tail(rival->key));
}

bool rondo__outranks(const struct rondo__setting *setting, const struct rondo__setting *other)
{
    return setting && (!other || setting->layer > other->layer);
}

static void replace_trigger(const struct rondo__group *group, const struct rondo__setting *trigger,
                            struct rondo__job_fields *fields)
{
    rondo_job_options *options = &fields->options;
    options->cron = NULL;
    options->fixed_rate = options->fixed_delay = 0;
    options->trigger = NULL;
    store(trigger, fields);
    if (!options->cron && rondo__outranks(trigger, rondo__setting_at(group, IN_JOB(zone))))
        options->zone = NULL;
}

/* rondo_job_check() leaves the retry out. */
static int check_job(const rondo_job_options *options)
{
    if (options->retry.max_delay > 0 && options->retry.max_delay < options->retry.first_delay)
        return rondo_fail(-EINVAL, "retry.max_delay is below first_delay: raise it");
    return rondo_job_check(options);
}

int rondo__apply_to_job(const struct rondo__group *group, struct rondo__job_fields *fields)
{
    const struct rondo__setting *trigger = NULL;
    int error = find_trigger(group, &trigger);
    if (error)
        return error;
    store_all(group, fields);
    if (trigger)
        replace_trigger(group, trigger, fields);
    if (fields->options.when_missed != RONDO_CATCH_UP &&
        rondo__outranks(rondo__setting_at(group, IN_JOB(when_missed)),
                        rondo__setting_at(group, IN_JOB(catch_up_limit))))
        fields->options.catch_up_limit = 0;
    error = rondo__apply_lock(group, fields);
    if (!error)
        error = check_job(&fields->options);
    return error ? rondo__blame(group, error) : 0;
}

int rondo__apply_to_any_job(const struct rondo__group *group, struct rondo__job_fields *fields)
{
    *fields = (struct rondo__job_fields){
        .options = {.cron = "-", .when_missed = RONDO_CATCH_UP},
    };
    return rondo__apply_to_job(group, fields);
}

int rondo__check_jobs(const struct rondo__settings *settings)
{
    int error = 0;
    struct rondo__job_fields fields;
    for (const struct rondo__group *job = settings->groups[RONDO__OF_JOB].first; job && !error;
         job = job->next)
        error = rondo__apply_to_any_job(job, &fields);
    return error;
}
