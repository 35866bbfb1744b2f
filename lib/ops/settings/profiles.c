#include "settings/reader.h"

#include <stdio.h>
#include <string.h>

#define MAX_PROFILES 64
#define MAX_NESTING 16
#define OPERATORS "!&|(),"
#define BLANKS " \t\n"

struct profiles {
    struct rondo__reader *reader;
    struct rondo__document **end; /* of reader->documents */
    int count;
    struct rondo__word names[MAX_PROFILES];
};

struct expression {
    const struct profiles *profiles;
    const char *rest;
    int depth;
    bool is_bad;
};

static bool is_active(const struct profiles *profiles, struct rondo__word name)
{
    for (int i = 0; i < profiles->count; i++)
        if (profiles->names[i].length == name.length &&
            memcmp(profiles->names[i].start, name.start, name.length) == 0)
            return true;
    return false;
}

static bool take_sign(struct expression *expression, char sign)
{
    expression->rest += strspn(expression->rest, BLANKS);
    bool found = *expression->rest == sign;
    expression->rest += found;
    return found;
}

/* NOLINTBEGIN(misc-no-recursion): MAX_NESTING and MAX_PROFILES bound it. */
static bool take_chain(struct expression *expression);

static bool take_operand(struct expression *expression)
{
    bool negated = false;
    while (take_sign(expression, '!'))
        negated = !negated;
    if (expression->depth < MAX_NESTING && take_sign(expression, '(')) {
        expression->depth++;
        bool holds = take_chain(expression);
        expression->depth--;
        expression->is_bad |= !take_sign(expression, ')');
        return holds != negated;
    }
    struct rondo__word name = {expression->rest, strcspn(expression->rest, OPERATORS BLANKS)};
    expression->rest += name.length;
    expression->is_bad |= name.length == 0;
    return is_active(expression->profiles, name) != negated;
}

/* As in Spring, & and | do not mix without brackets. */
static bool take_chain(struct expression *expression)
{
    bool holds = take_operand(expression);
    bool needs_all = false;
    for (; take_sign(expression, '&'); needs_all = true)
        holds &= take_operand(expression);
    while (!needs_all && take_sign(expression, '|'))
        holds |= take_operand(expression);
    return holds;
}

static int activate_those_of(struct profiles *profiles, const char *key);

static int activate(struct profiles *profiles, struct rondo__word name,
                    const struct rondo__origin *origin)
{
    if (name.length == 0 || is_active(profiles, name))
        return 0;
    if (profiles->count == MAX_PROFILES)
        return RONDO__REFUSE(origin, "too many profiles: the limit is %d", MAX_PROFILES);
    if (strcspn(name.start, OPERATORS BLANKS "/") < name.length)
        return RONDO__REFUSE(origin, "\"%.*s\" is not a profile: write names, with commas between",
                             RONDO__WORD(name));
    profiles->names[profiles->count++] = name;
    const char *group = rondo__arena_print(&profiles->reader->scratch, "spring.profiles.group.%.*s",
                                           RONDO__WORD(name));
    return group ? activate_those_of(profiles, group) : -ENOMEM;
}

static int activate_those_of(struct profiles *profiles, const char *key)
{
    struct rondo__property property;
    if (!rondo__look_up(profiles->reader, key, &property))
        return 0;
    const char *list = "";
    int error = rondo__resolve(profiles->reader, &property, &list);
    while (!error && *list)
        error = activate(profiles, rondo__take_item(&list), &property.origin);
    return error;
}
/* NOLINTEND(misc-no-recursion) */

static int activate_all(struct profiles *profiles)
{
    int error = activate_those_of(profiles, "spring.profiles.include");
    if (!error)
        error = activate_those_of(profiles, "spring.profiles.active");
    if (!error && !profiles->count)
        error = activate_those_of(profiles, "spring.profiles.default");
    if (!error && !profiles->count)
        error = activate(profiles, rondo__whole("default"), &(struct rondo__origin){0});
    return error;
}

static int check_profiles(const struct profiles *profiles, const struct rondo__property *condition,
                          bool *holds)
{
    struct expression expression = {.profiles = profiles, .rest = ""};
    int error = rondo__resolve(profiles->reader, condition, &expression.rest);
    if (error || !*expression.rest)
        return error;
    *holds = take_chain(&expression);
    while (take_sign(&expression, ','))
        *holds |= take_chain(&expression);
    if (!expression.is_bad && !*expression.rest)
        return 0;
    return RONDO__REFUSE(&condition->origin, "this is not a profile expression: write one such as "
                                             "prod, \"!dev\" or \"prod & (eu | us)\"");
}

static bool is_on_platform(const struct rondo__reader *reader, const char *platform)
{
    struct rondo__property found;
    if (rondo__look_up(reader, "spring.main.cloud-platform", &found))
        return rondo__same_relaxed(platform, found.value);
    bool in_kubernetes = rondo__look_up(reader, "KUBERNETES_SERVICE_HOST", &found);
    return rondo__same_relaxed(platform, in_kubernetes ? "kubernetes" : "none");
}

/* The second is how Spring Boot wrote it before 2.4. */
static bool names_profiles(const struct rondo__property *property)
{
    return rondo__same_relaxed(property->origin.key, "spring.config.activate.on-profile") ||
           rondo__same_relaxed(property->origin.key, "spring.profiles");
}

static bool names_platform(const struct rondo__property *property)
{
    return rondo__same_relaxed(property->origin.key, "spring.config.activate.on-cloud-platform");
}

static bool has_condition(const struct rondo__document *document)
{
    for (const struct rondo__property *each = document->properties; each; each = each->next)
        if ((names_profiles(each) || names_platform(each)) && (*each->value || each->flaw))
            return true;
    return false;
}

static int check_conditions(const struct profiles *profiles, const struct rondo__document *document,
                            bool *hold)
{
    int error = 0;
    for (const struct rondo__property *each = document->properties; each && *hold && !error;
         each = each->next)
        if (names_profiles(each))
            error = check_profiles(profiles, each, hold);
        else if (names_platform(each) && *each->value)
            *hold = is_on_platform(profiles->reader, each->value);
    return error;
}

static int add_active(struct profiles *profiles, struct rondo__document *documents)
{
    int error = 0;
    for (struct rondo__document *each = documents, *next; each && !error; each = next) {
        bool counts = true;
        next = each->next;
        each->next = NULL;
        error = check_conditions(profiles, each, &counts);
        if (error || !counts)
            continue;
        *profiles->end = each;
        profiles->end = &each->next;
        error = rondo__make_visible(profiles->reader, each);
    }
    return error;
}

/* application-prod.yml, beside application.yml. */
static int add_file_of(struct profiles *profiles, struct rondo__word profile)
{
    struct rondo__settings *settings = profiles->reader->settings;
    const char *path = settings->file;
    const char *suffix = strrchr(basename(path), '.');
    if (!suffix)
        return 0;
    const char *file = rondo__arena_print(&settings->arena, "%.*s-%.*s%s", (int)(suffix - path),
                                          path, RONDO__WORD(profile), suffix);
    struct rondo__document *documents = NULL;
    int error = file ? rondo__read_documents(profiles->reader, file, &documents) : -ENOMEM;
    if (error)
        return error == -ENOENT || error == -ENAMETOOLONG ? 0 : error;
    return add_active(profiles, documents);
}

static int record_name(struct rondo__settings *settings, struct rondo__word name)
{
    const char *earlier = settings->profiles;
    settings->profiles = rondo__arena_print(&settings->arena, "%s%s%.*s", earlier ? earlier : "",
                                            earlier ? ", " : "", RONDO__WORD(name));
    return settings->profiles ? 0 : -ENOMEM;
}

int rondo__choose_documents(struct rondo__reader *reader, struct rondo__document *documents)
{
    struct profiles profiles = {.reader = reader, .end = &reader->documents};
    int error = 0;
    for (const struct rondo__document *each = documents; each && !error; each = each->next)
        error = has_condition(each) ? 0 : rondo__make_visible(reader, each);
    if (!error)
        error = activate_all(&profiles);
    if (!error)
        error = add_active(&profiles, documents);
    for (int i = 0; i < profiles.count && !error; i++) {
        error = record_name(reader->settings, profiles.names[i]);
        if (!error)
            error = add_file_of(&profiles, profiles.names[i]);
    }
    return error;
}
