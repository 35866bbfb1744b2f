/* Finds rows of the table in keys.c, by what people write. */
#include "settings/keys.h"

#include <limits.h>
#include <string.h>

#define EACH_KEY(key) for (const struct rondo__key *(key) = rondo__keys; (key)->path; (key)++)

static const char *const our_sections[] = {
    "rondo",
    "spring.task",
    "spring.threads",
    "spring.config.activate",
    "management.server",
    "management.endpoints.web.exposure",
    NULL,
};

const char *rondo__scope_path(enum rondo__scope scope)
{
    static const char *const paths[] = {"rondo", "rondo.pools", "rondo.jobs"};
    return paths[scope];
}

const char *rondo__key_tail(const struct rondo__key *key)
{
    const char *name = strstr(key->path, ".*.");
    return name ? name + 3 : key->path;
}

static bool takes_name(const struct rondo__key *key)
{
    return key->scope != RONDO__OF_RUNTIME && !key->pool;
}

bool rondo__same_setting(const struct rondo__key *left, const struct rondo__key *right)
{
    return left == right || (left->size && right->size && left->scope == right->scope &&
                             left->offset == right->offset);
}

/* Takes segments off both for as long as they agree. */
static void take_common(const char **pattern, const char **path, struct rondo__word *name)
{
    while (**pattern && **path) {
        const char *pattern_rest = *pattern;
        const char *path_rest = *path;
        struct rondo__word wanted = rondo__take_segment(&pattern_rest);
        struct rondo__word given = rondo__take_segment(&path_rest);
        if (rondo__is_exactly(wanted, "**"))
            path_rest = "";
        else if (rondo__is_exactly(wanted, "*"))
            *name = given;
        else if (rondo__compare_relaxed(wanted, given) != 0)
            return;
        *pattern = pattern_rest;
        *path = path_rest;
    }
}

static const struct rondo__key *find(const char *path, struct rondo__word *name, bool under)
{
    EACH_KEY(key)
    {
        const char *pattern = key->path;
        const char *rest = path;
        *name = (struct rondo__word){key->pool, key->pool ? strlen(key->pool) : 0};
        take_common(&pattern, &rest, name);
        if (!*rest && (*pattern != '\0') == under)
            return key;
    }
    return NULL;
}

const struct rondo__key *rondo__find_key(const char *path, struct rondo__word *name)
{
    return find(path, name, false);
}

const struct rondo__key *rondo__find_key_under(const char *path, struct rondo__word *name)
{
    return find(path, name, true);
}

bool rondo__is_ours(const char *path)
{
    for (const char *const *each = our_sections; *each; each++) {
        const char *section = *each;
        const char *rest = path;
        take_common(&section, &rest, &(struct rondo__word){0});
        if (!*section)
            return true;
    }
    return false;
}

/* Takes the words that spell `section` off a variable's name, and the underscore after them. */
static bool take_section(struct rondo__word *variable, struct rondo__word section)
{
    for (size_t i = 0; i < variable->length; i++)
        if (variable->start[i] == '_' &&
            rondo__spells((struct rondo__word){variable->start, i}, section)) {
            *variable = (struct rondo__word){variable->start + i + 1, variable->length - i - 1};
            return true;
        }
    return false;
}

static bool spells_key(struct rondo__word variable, const struct rondo__key *key,
                       struct rondo__word *name)
{
    const char *star = strchr(key->path, '*');
    *name = (struct rondo__word){key->pool, key->pool ? strlen(key->pool) : 0};
    if (!star)
        return rondo__spells(variable, rondo__whole(key->path));
    if (!take_section(&variable, (struct rondo__word){key->path, (size_t)(star - key->path)}))
        return false;
    for (size_t i = 1; takes_name(key) && i < variable.length; i++) {
        struct rondo__word tail = {variable.start + i, variable.length - i};
        *name = (struct rondo__word){variable.start, i};
        if (*tail.start == '_' && rondo__spells(tail, rondo__whole(rondo__key_tail(key))))
            return true;
    }
    return !takes_name(key);
}

/* The shortest name wins, so X_RETRY_JITTER is the retry.jitter of "x". */
const struct rondo__key *rondo__find_variable(struct rondo__word variable, struct rondo__word *name)
{
    const struct rondo__key *best = NULL;
    struct rondo__word its_name;
    EACH_KEY(key)
    if (spells_key(variable, key, &its_name) && (!best || its_name.length < name->length)) {
        best = key;
        *name = its_name;
    }
    return best;
}

/* Not all of RONDO_, where Kubernetes puts the address of a service named "rondo". */
bool rondo__is_our_variable(struct rondo__word variable)
{
    return take_section(&variable, rondo__whole("spring.task")) ||
           take_section(&variable, rondo__whole(rondo__scope_path(RONDO__OF_POOL))) ||
           take_section(&variable, rondo__whole(rondo__scope_path(RONDO__OF_JOB)));
}

bool rondo__is_secret(const char *path)
{
    struct rondo__word given = rondo__whole(path);
    EACH_KEY(key)
    if (key->kind && key->kind->form == RONDO__SECRET &&
        rondo__spells(given, rondo__whole(key->path)))
        return true;
    return false;
}

static bool is_one_slip_from(const char *path, const char *pattern)
{
    struct rondo__word name;
    take_common(&pattern, &path, &name);
    struct rondo__word wanted = rondo__take_segment(&pattern);
    struct rondo__word given = rondo__take_segment(&path);
    bool goes_on = *pattern;
    take_common(&pattern, &path, &name);
    return goes_on && !*pattern && !*path && rondo__slips_between(wanted, given) == 1;
}

bool rondo__is_nearly_ours(const char *path)
{
    EACH_KEY(key)
    if (key->size && is_one_slip_from(path, key->path))
        return true;
    return false;
}

/* The key in full, with the name that `path` has in that place. */
static void spell_out(const struct rondo__key *key, const char *path, char *text, size_t size)
{
    rondo__take_segment(&path);
    rondo__take_segment(&path);
    struct rondo__word name = rondo__take_segment(&path);
    if (takes_name(key))
        snprintf(text, size, "%s.%.*s.%s", rondo__scope_path(key->scope),
                 RONDO__WORD(*path ? name : rondo__whole("NAME")), rondo__key_tail(key));
    else
        snprintf(text, size, "%s", key->path);
}

/* The last word weighs most, as a key at the wrong indentation has that right. INT_MAX for a key
 * that cannot have been meant. */
static int unlikeness(const char *path, const char *candidate)
{
    struct rondo__word given = rondo__last_segment(path);
    struct rondo__word wanted = rondo__last_segment(candidate);
    int in_last = rondo__slips_between(given, wanted);
    int in_all = rondo__slips_between(rondo__whole(path), rondo__whole(candidate));
    bool is_close = 2 * (size_t)in_last <= (given.length > wanted.length ? given : wanted).length;
    return is_close && in_all <= in_last + 8 ? in_all + in_last : INT_MAX;
}

bool rondo__suggest_key(const char *path, char *suggestion, size_t size)
{
    int least = INT_MAX;
    EACH_KEY(key)
    {
        char candidate[2 * RONDO_MAX_NAME];
        spell_out(key, path, candidate, sizeof candidate);
        int score = strstr(key->path, "**") ? INT_MAX : unlikeness(path, candidate);
        if (score < least) {
            least = score;
            snprintf(suggestion, size, "%s", candidate);
        }
    }
    return least != INT_MAX;
}
