#include "settings/reader.h"

#include <string.h>

struct binder {
    struct rondo__reader *reader;
    struct rondo__settings *settings;
    int layer;
};

/* The groups outlast the properties, and so need their own copy. */
static int keep_origin(struct binder *binder, const struct rondo__origin *origin,
                       struct rondo__origin *kept)
{
    *kept = *origin;
    kept->key = rondo__arena_print(&binder->settings->arena, "%s", origin->key ? origin->key : "");
    return kept->key ? 0 : -ENOMEM;
}

static struct rondo__group *add_group(struct binder *binder, enum rondo__scope scope,
                                      const char *name, const struct rondo__origin *origin)
{
    struct rondo__groups *groups = &binder->settings->groups[scope];
    struct rondo__group *group = rondo__arena_alloc(&binder->settings->arena, sizeof *group);
    if (!group || !(group->name = rondo__arena_print(&binder->settings->arena, "%s", name)) ||
        keep_origin(binder, origin, &group->origin) ||
        rondo__index_put(&groups->by_name, group, rondo__by_name))
        return NULL;
    group->scope = scope;
    *(groups->last ? &groups->last->next : &groups->first) = group;
    return groups->last = group;
}

/* A variable cannot spell every name, so it goes to the first that it is like. */
static struct rondo__group *find_for_variable(const struct rondo__groups *groups, char *name)
{
    for (char *c = name; *c; c++)
        *c = (char)(*c >= 'A' && *c <= 'Z' ? *c - 'A' + 'a' : *c);
    for (char *c = name; (c = strchr(c, '_'));)
        *c = '-';
    struct rondo__group *group = rondo__index_get(&groups->by_name, name, rondo__by_name);
    for (struct rondo__group *each = groups->first; each && !group; each = each->next)
        group = rondo__spells(rondo__whole(name), rondo__whole(each->name)) ? each : NULL;
    return group;
}

static int find_or_add_group(struct binder *binder, enum rondo__scope scope,
                             struct rondo__word name, const struct rondo__origin *origin,
                             struct rondo__group **group)
{
    const struct rondo__groups *groups = &binder->settings->groups[scope];
    *group = groups->first;
    if (scope == RONDO__OF_RUNTIME)
        return 0;
    if (name.length == 0 || name.length > RONDO_MAX_NAME)
        return RONDO__REFUSE(origin, "a name has 1 to %d bytes", RONDO_MAX_NAME);
    char text[RONDO_MAX_NAME + 1];
    snprintf(text, sizeof text, "%.*s", RONDO__WORD(name));
    *group = origin->file ? rondo__index_get(&groups->by_name, text, rondo__by_name)
                          : find_for_variable(groups, text);
    return *group || (*group = add_group(binder, scope, text, origin)) ? 0 : -ENOMEM;
}

static struct rondo__setting **link_to(struct rondo__group *group, const struct rondo__key *key)
{
    struct rondo__setting **link = &group->settings;
    while (*link && !rondo__same_setting((*link)->key, key))
        link = &(*link)->next;
    return link;
}

static int refuse_repeat(const struct rondo__origin *origin, const struct rondo__origin *earlier)
{
    if (!earlier->file)
        return RONDO__REFUSE(origin, "%s sets this too: keep one", earlier->key);
    return RONDO__REFUSE(origin, "line %d sets this too: keep one", earlier->line);
}

/* Values are read afterwards, so a placeholder in one that is overridden needs no value. */
static int bind(struct binder *binder, const struct rondo__key *key, struct rondo__word name,
                const struct rondo__property *property)
{
    struct rondo__group *group;
    int error = find_or_add_group(binder, key->scope, name, &property->origin, &group);
    if (error)
        return error;
    struct rondo__setting **link = link_to(group, key);
    bool is_repeat = *link && (*link)->layer == binder->layer;
    if (is_repeat && (property->is_merged || !key->kind))
        return 0;
    if (is_repeat && !(*link)->source->is_merged)
        return refuse_repeat(&property->origin, &(*link)->origin);
    if (!*link && !(*link = rondo__arena_alloc(&binder->settings->arena, sizeof **link)))
        return -ENOMEM;
    (*link)->key = key;
    (*link)->layer = binder->layer;
    (*link)->source = property;
    return keep_origin(binder, &property->origin, &(*link)->origin);
}

/* Where a value, and perhaps a secret, has been read as more of the key, it is cut off. */
static int refuse_value_in_key(const struct rondo__origin *origin)
{
    char key[RONDO__MESSAGE_SIZE];
    struct rondo__origin cut = {key, origin->file, origin->line};
    snprintf(key, sizeof key, "%s", origin->key);
    for (char *end = key; *(end += strcspn(end, ".:= ")); end++) {
        char sign = *end;
        *end = '\0';
        bool is_section = sign == '.' && rondo__find_key_under(key, &(struct rondo__word){0});
        if (!is_section && rondo__find_key(key, &(struct rondo__word){0}))
            return RONDO__REFUSE(&cut, "write a colon, a space and one value after this key, and "
                                       "put a value with braces in quotes");
        *end = sign;
    }
    return 0;
}

static int refuse_unknown(const struct rondo__origin *origin)
{
    char suggestion[RONDO__MESSAGE_SIZE];
    if (refuse_value_in_key(origin))
        return -EINVAL;
    if (rondo__suggest_key(origin->key, suggestion, sizeof suggestion))
        return RONDO__REFUSE(origin, "unknown key: did you mean %s?", suggestion);
    return RONDO__REFUSE(origin, "unknown key: check the indentation, and write a name that has "
                                 "dots as \"[a.b]\"; docs/settings.md lists the keys");
}

/* A section may be empty, and a pool's then asks for the defaults. */
static int bind_section(struct binder *binder, const struct rondo__property *property)
{
    struct rondo__word name;
    const struct rondo__key *inner = rondo__find_key_under(property->origin.key, &name);
    struct rondo__group *group;
    if (!inner || (name.start && !inner->pool && *property->value &&
                   rondo__suggest_key(property->origin.key, NULL, 0)))
        return refuse_unknown(&property->origin);
    if (*property->value || property->flaw)
        return RONDO__REFUSE(&property->origin,
                             "this is a section: under it write keys such as \"%.*s: VALUE\", with "
                             "a space after the colon and no dash before",
                             RONDO__WORD(rondo__last_segment(inner->path)));
    return name.start ? find_or_add_group(binder, inner->scope, name, &property->origin, &group)
                      : 0;
}

static int pass_over(struct binder *binder, const struct rondo__origin *origin)
{
    char suggestion[RONDO__MESSAGE_SIZE];
    if (binder->settings->notice_count > RONDO__MAX_NOTICES ||
        !rondo__is_nearly_ours(origin->key) ||
        !rondo__suggest_key(origin->key, suggestion, sizeof suggestion))
        return 0;
    return rondo__add_notice(binder->settings, origin, "ignored: did you mean %s?", suggestion);
}

static int bind_property(struct binder *binder, const struct rondo__property *property)
{
    struct rondo__word name;
    const struct rondo__key *key = rondo__find_key(property->origin.key, &name);
    if (key)
        return bind(binder, key, name, property);
    return rondo__is_ours(property->origin.key) ? bind_section(binder, property)
                                                : pass_over(binder, &property->origin);
}

static int bind_variable(struct binder *binder, struct rondo__word variable, const char *value)
{
    struct rondo__word name;
    const struct rondo__key *key = rondo__find_variable(variable, &name);
    if (!key && !rondo__is_our_variable(variable))
        return 0;
    struct rondo__arena *scratch = &binder->reader->scratch;
    struct rondo__property *property = rondo__arena_alloc(scratch, sizeof *property);
    if (!property ||
        !(property->origin.key = rondo__arena_print(scratch, "%.*s", RONDO__WORD(variable))))
        return -ENOMEM;
    property->value = value;
    return key ? bind(binder, key, name, property)
               : rondo__add_notice(binder->settings, &property->origin,
                                   "ignored, as there is no such key: check its spelling");
}

static int bind_all(struct binder *binder)
{
    int error = 0;
    for (const struct rondo__document *document = binder->reader->documents; document;
         document = document->next, binder->layer++)
        for (const struct rondo__property *each = document->properties; each && !error;
             each = each->next)
            error = bind_property(binder, each);
    for (char *const *entry = binder->reader->environment; *entry && !error; entry++) {
        struct rondo__word name;
        const char *value;
        if (rondo__read_variable(*entry, &name, &value))
            error = bind_variable(binder, name, value);
    }
    return error;
}

/* An empty list of endpoints means none. Any other empty value means the default. */
static int read_value(struct binder *binder, struct rondo__setting *setting)
{
    const struct rondo__kind *kind = setting->key->kind;
    const char *text = "";
    int error = rondo__resolve(binder->reader, setting->source, &text);
    if (error)
        return error;
    if (setting->source->is_list && kind->form != RONDO__LIST)
        return RONDO__REFUSE(&setting->origin, "this takes one value, not a list");
    setting->is_empty =
        !*text && !(kind->form == RONDO__LIST && setting->key->scope == RONDO__OF_RUNTIME);
    if (setting->is_empty || rondo__value_parse(kind, text, &setting->value))
        return 0;
    if (kind->form == RONDO__SECRET)
        return RONDO__REFUSE(&setting->origin, "this secret will not do: use %s", kind->advice);
    return RONDO__REFUSE(&setting->origin, "\"%.60s\" will not do: use %s", text, kind->advice);
}

static bool needs_notice(const struct rondo__setting *setting)
{
    const struct rondo__key *key = setting->key;
    union rondo__value harmless;
    if (!key->notice || setting->is_empty)
        return false;
    if (!key->kind || !rondo__value_parse(key->kind, key->harmless, &harmless))
        return true;
    return key->kind->form == RONDO__TEXT ? strcmp(setting->value.text, harmless.text) != 0
                                          : setting->value.number != harmless.number;
}

static int read_values(struct binder *binder, const struct rondo__group *group)
{
    int error = 0;
    for (struct rondo__setting *each = group->settings; each && !error; each = each->next) {
        error = each->key->kind ? read_value(binder, each) : 0;
        each->source = NULL;
        if (!error && needs_notice(each))
            error = rondo__add_notice(binder->settings, &each->origin, "no effect: %s",
                                      each->key->notice);
    }
    return error;
}

int rondo__bind(struct rondo__reader *reader)
{
    struct binder binder = {.reader = reader, .settings = reader->settings};
    struct rondo__origin file = {.file = reader->settings->file};
    if (!add_group(&binder, RONDO__OF_RUNTIME, "", &file) ||
        !add_group(&binder, RONDO__OF_POOL, "default", &file) ||
        !add_group(&binder, RONDO__OF_POOL, "scheduling", &file))
        return -ENOMEM;
    int error = bind_all(&binder);
    for (int scope = 0; scope < RONDO__SCOPES; scope++)
        for (const struct rondo__group *group = reader->settings->groups[scope].first;
             group && !error; group = group->next)
            error = read_values(&binder, group);
    return error;
}
