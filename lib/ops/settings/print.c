/* The effective settings, for `rondo check`. */
#include "settings/settings.h"

#include <string.h>

static void print_path(const struct rondo__group *group, const char *tail, FILE *out)
{
    static const struct rondo__kind text = {.form = RONDO__TEXT};
    const char *plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_";
    bool bracketed = strpbrk(group->name, ".[") != NULL;
    char path[RONDO__MESSAGE_SIZE];
    snprintf(path, sizeof path, "%s.%s%s%s.%s", rondo__scope_path(group->scope),
             bracketed ? "[" : "", group->name, bracketed ? "]" : "", tail);
    if (group->name[strspn(group->name, plain)])
        rondo__value_print(&text, (union rondo__value){.text = path}, out);
    else
        fputs(group->scope == RONDO__OF_RUNTIME ? tail : path, out);
}

static void print_line(const struct rondo__group *group, const struct rondo__key *key,
                       union rondo__value value, const struct rondo__setting *setting, FILE *out)
{
    print_path(group, rondo__key_tail(key), out);
    fputs(": ", out);
    rondo__value_print(key->kind, value, out);
    char place[RONDO__MESSAGE_SIZE] = "default: ";
    if (setting) {
        struct rondo__origin origin = setting->origin;
        origin.key = origin.file && setting->key == key ? NULL : origin.key;
        rondo__describe(place, &origin, "%s", "");
    }
    fprintf(out, "  # %.*s\n", (int)strlen(place) - 2, place);
}

static bool is_first_name(const struct rondo__key *key)
{
    const struct rondo__key *first = rondo__keys;
    while (!rondo__same_setting(first, key))
        first++;
    return first == key;
}

/* The key of Spring's that gave a field its value, where that has no setting of its own. */
static const struct rondo__setting *source_of(const struct rondo__group *group,
                                              const struct rondo__key *key, int64_t number)
{
    for (const struct rondo__setting *each = group->settings; each; each = each->next)
        if (each->key->implies && strcmp(each->key->implies, rondo__key_tail(key)) == 0 &&
            each->value.number == number)
            return each;
    return NULL;
}

/* What a job's settings leave out is the code's to say, so it is not shown. */
static void print_key(const struct rondo__group *group, const struct rondo__key *key,
                      const void *fields, FILE *out)
{
    union rondo__value value =
        rondo__value_load(key->kind, (const char *)fields + key->offset, key->size);
    const struct rondo__setting *setting = rondo__setting_at(group, key->offset);
    if (group->scope == RONDO__OF_JOB &&
        key->offset == offsetof(struct rondo__job_fields, is_locked))
        setting = rondo__lock_setting(group);
    bool has_value = value.number || key->size == sizeof(bool);
    if (!setting && group->scope == RONDO__OF_JOB)
        return;
    if (has_value)
        print_line(group, key, value, setting ? setting : source_of(group, key, value.number), out);
    else if (key->fallback && rondo__value_parse(key->kind, key->fallback, &value))
        print_line(group, key, value, NULL, out);
}

static void print_group(const struct rondo__group *group, const void *fields, FILE *out)
{
    fputc('\n', out);
    for (const struct rondo__key *key = rondo__keys; key->path; key++)
        if (key->size && key->scope == group->scope && !key->implies && is_first_name(key))
            print_key(group, key, fields, out);
}

static int print_pool(const struct rondo__group *group, FILE *out)
{
    rondo_pool_options options = {0};
    rondo_pool_limits limits = {0};
    int error = rondo__apply_to_pool(group, &options, &limits);
    if (error)
        return error;
    options.core_size = limits.core_size;
    options.max_size = limits.max_size;
    options.queue_capacity = limits.queue_capacity;
    options.when_full = limits.when_full;
    options.block_timeout = limits.block_timeout;
    options.keep_alive = limits.keep_alive;
    options.spin = limits.spin;
    options.grow_first |= strcmp(group->name, "scheduling") == 0;
    if (options.virtual_threads && !options.slow_after)
        options.slow_after = RONDO_VIRTUAL_SLOW_AFTER;
    print_group(group, &options, out);
    return 0;
}

static int print_job(struct rondo__settings *settings, const struct rondo__group *group, FILE *out)
{
    struct rondo__job_fields fields;
    int error = rondo__apply_to_any_job(group, &fields);
    if (error)
        return error;
    print_group(group, &fields, out);
    const struct rondo__setting *pool =
        rondo__setting_at(group, offsetof(struct rondo__job_fields, options.pool));
    if (!pool || rondo__index_get(&settings->groups[RONDO__OF_POOL].by_name, pool->value.text,
                                  rondo__by_name))
        return 0;
    return rondo__add_notice(settings, &pool->origin,
                             "rondo.pools has no \"%.100s\", so the program must create it",
                             pool->value.text);
}

int rondo__settings_print(struct rondo__settings *settings, FILE *out)
{
    static const struct rondo__kind text = {.form = RONDO__TEXT};
    fputs("spring.profiles.active: ", out);
    rondo__value_print(&text, (union rondo__value){.text = settings->profiles}, out);
    struct rondo__runtime_fields fields = {0};
    rondo__apply_to_runtime(settings->groups[RONDO__OF_RUNTIME].first, &fields);
    print_group(settings->groups[RONDO__OF_RUNTIME].first, &fields, out);
    int error = 0;
    for (const struct rondo__group *pool = settings->groups[RONDO__OF_POOL].first; pool && !error;
         pool = pool->next)
        error = print_pool(pool, out);
    for (const struct rondo__group *job = settings->groups[RONDO__OF_JOB].first; job && !error;
         job = job->next)
        error = print_job(settings, job, out);
    return error;
}
