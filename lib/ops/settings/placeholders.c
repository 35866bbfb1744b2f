#include "settings/reader.h"

#include <string.h>

#define MAX_NESTING 16

struct expansion {
    struct rondo__reader *reader;
    const struct rondo__origin *origin;
    int depth;
    size_t length;
    char text[RONDO__MAX_TEXT + 1];
};

static int by_key(const void *left, const void *right)
{
    return rondo__compare_relaxed(rondo__whole(*(const char *const *)left),
                                  rondo__whole(*(const char *const *)right));
}

int rondo__make_visible(struct rondo__reader *reader, const struct rondo__document *document)
{
    int error = 0;
    for (struct rondo__property *each = document->properties; each && !error; each = each->next)
        error = rondo__index_put(&reader->visible, each, by_key);
    return error;
}

bool rondo__read_variable(const char *entry, struct rondo__word *name, const char **value)
{
    *name = (struct rondo__word){entry, strcspn(entry, "=")};
    *value = entry + name->length + 1;
    return entry[name->length] == '=';
}

/* A variable of exactly that name beats one that only spells it. */
static bool find_variable(char *const *environment, const char *key, struct rondo__property *found)
{
    struct rondo__word wanted = rondo__whole(key);
    *found = (struct rondo__property){.origin.key = key};
    for (char *const *entry = environment; *entry; entry++) {
        struct rondo__word name;
        const char *value;
        if (rondo__read_variable(*entry, &name, &value) && **entry != '_' &&
            (found->value ? rondo__is_exactly(name, key) : rondo__spells(name, wanted)))
            found->value = value;
    }
    return found->value != NULL;
}

bool rondo__look_up(const struct rondo__reader *reader, const char *key,
                    struct rondo__property *found)
{
    if (find_variable(reader->environment, key, found))
        return true;
    const struct rondo__property *property = rondo__index_get(&reader->visible, key, by_key);
    if (property)
        *found = *property;
    return property != NULL;
}

/* The offset of the first `sign` outside braces, or the text's length. */
static size_t find_outside_braces(struct rondo__word text, char sign)
{
    size_t i = 0;
    for (int open = 0; i < text.length && (open || text.start[i] != sign); i++)
        open += (text.start[i] == '{') - (text.start[i] == '}');
    return i;
}

static struct rondo__word after(struct rondo__word text, size_t count)
{
    return (struct rondo__word){text.start + count, text.length - count};
}

static bool starts_with(struct rondo__word text, const char *start)
{
    return text.length >= strlen(start) && memcmp(text.start, start, strlen(start)) == 0;
}

static int append(struct expansion *expansion, char c)
{
    if (expansion->length == RONDO__MAX_TEXT)
        return RONDO__REFUSE(expansion->origin, "the value is too long: the limit is %d bytes",
                             RONDO__MAX_TEXT);
    expansion->text[expansion->length++] = c;
    return 0;
}

static int explain_missing(const struct expansion *expansion, const char *name)
{
    /* What looks like a placeholder may be part of the secret itself. */
    if (rondo__is_secret(expansion->origin->key))
        return RONDO__REFUSE(expansion->origin, "its placeholder has no value: set that in the "
                                                "environment, or write \\${ for a plain ${");
    return RONDO__REFUSE(expansion->origin,
                         "${%.100s} has no value: set it in the environment, or give a default, as "
                         "in ${%.100s:VALUE}",
                         name, name);
}

/* NOLINTBEGIN(misc-no-recursion): MAX_NESTING bounds it. */
static int expand(struct expansion *expansion, struct rondo__word text);

/* The name may hold placeholders too, so it is put together where its value will go. */
static int expand_name(struct expansion *expansion, struct rondo__word text, const char **name)
{
    size_t start = expansion->length;
    int error = expand(expansion, rondo__trimmed(text));
    expansion->text[expansion->length] = '\0';
    expansion->length = start;
    *name = expansion->text + start;
    return error;
}

static int expand_placeholder(struct expansion *expansion, struct rondo__word inside)
{
    size_t colon = find_outside_braces(inside, ':');
    const char *name;
    int error = expand_name(expansion, (struct rondo__word){inside.start, colon}, &name);
    if (error)
        return error;
    if (rondo__is_secret(name) && !rondo__is_secret(expansion->origin->key))
        return RONDO__REFUSE(expansion->origin, "${%s} is a secret, which this key would show",
                             name);
    struct rondo__property found;
    if (!rondo__look_up(expansion->reader, name, &found))
        return colon < inside.length ? expand(expansion, after(inside, colon + 1))
                                     : explain_missing(expansion, name);
    if (found.flaw)
        return RONDO__REFUSE(&found.origin, "%s", found.flaw);
    return expand(expansion, rondo__whole(found.value));
}

/* Takes a placeholder or one character off the text. */
static int expand_next(struct expansion *expansion, struct rondo__word *text)
{
    if (!starts_with(*text, "${")) {
        *text = after(*text, starts_with(*text, "\\${") ? 2 : 1);
        return append(expansion, text->start[-1]);
    }
    struct rondo__word rest = after(*text, 2);
    struct rondo__word inside = {rest.start, find_outside_braces(rest, '}')};
    if (inside.length == rest.length)
        return RONDO__REFUSE(expansion->origin,
                             "a ${ is not closed: add the }, or write \\${ for a plain ${");
    *text = after(rest, inside.length + 1);
    return expand_placeholder(expansion, inside);
}

static int expand(struct expansion *expansion, struct rondo__word text)
{
    if (expansion->depth > MAX_NESTING)
        return RONDO__REFUSE(expansion->origin,
                             "placeholders refer to each other in a circle, or more than %d deep",
                             MAX_NESTING);
    int error = rondo__spend(expansion->reader, expansion->origin, text.length);
    expansion->depth++;
    while (text.length && !error)
        error = expand_next(expansion, &text);
    expansion->depth--;
    return error;
}
/* NOLINTEND(misc-no-recursion) */

int rondo__resolve(struct rondo__reader *reader, const struct rondo__property *property,
                   const char **value)
{
    if (property->flaw)
        return RONDO__REFUSE(&property->origin, "%s", property->flaw);
    struct expansion expansion = {.reader = reader, .origin = &property->origin};
    int error = expand(&expansion, rondo__whole(property->value));
    if (error)
        return error;
    struct rondo__word text =
        rondo__trimmed((struct rondo__word){expansion.text, expansion.length});
    *value = rondo__arena_print(&reader->settings->arena, "%.*s", RONDO__WORD(text));
    return *value ? 0 : -ENOMEM;
}
