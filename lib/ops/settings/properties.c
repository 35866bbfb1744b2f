#include "settings/reader.h"

#include <stdio.h>
#include <string.h>

struct walk {
    struct rondo__reader *reader;
    struct rondo__property **end;
    struct rondo__origin at; /* its key is `key` */
    int depth;
    int merges; /* those that it is inside */
    char key[RONDO__MAX_TEXT + 1];
};

int rondo__spend(struct rondo__reader *reader, const struct rondo__origin *origin, size_t bytes)
{
    reader->bytes += bytes;
    if (++reader->steps <= RONDO__MAX_STEPS && reader->bytes <= RONDO__MAX_BYTES)
        return 0;
    return RONDO__REFUSE(origin,
                         "keys, aliases and placeholders expand too far: the limits are %d values "
                         "and %d MiB",
                         RONDO__MAX_STEPS, RONDO__MAX_BYTES >> 20);
}

static const struct rondo__node *followed(const struct rondo__node *node)
{
    return node->type == RONDO__ALIAS ? node->target : node;
}

static int add_property(struct walk *walk, struct rondo__property content)
{
    struct rondo__arena *arena = &walk->reader->scratch;
    struct rondo__property *property = rondo__arena_alloc(arena, sizeof *property);
    if (!property)
        return -ENOMEM;
    *property = content;
    property->origin = walk->at;
    property->origin.key = rondo__arena_print(arena, "%s", walk->key);
    property->is_merged = walk->merges > 0;
    *walk->end = property;
    walk->end = &property->next;
    return property->origin.key ? 0 : -ENOMEM;
}

static int measure_list(struct walk *walk, const struct rondo__node *list, size_t *size)
{
    int error = 0;
    for (const struct rondo__node *item = list->first; item && !error; item = item->next) {
        size_t length = strlen(followed(item)->text) + 1;
        *size += length;
        error = rondo__spend(walk->reader, &walk->at, length);
    }
    return error;
}

/* No key of ours lies inside a list, so its items are not entered. */
static int add_list(struct walk *walk, const struct rondo__node *list)
{
    size_t size = 1;
    int error = measure_list(walk, list, &size);
    char *end = error ? NULL : rondo__arena_alloc(&walk->reader->scratch, size);
    if (!end)
        return error ? error : -ENOMEM;
    struct rondo__property property = {.value = end, .is_list = true};
    for (const struct rondo__node *item = list->first; item; item = item->next) {
        end = stpcpy(stpcpy(end, followed(item)->text), item->next ? "," : "");
        if (followed(item)->type != RONDO__SCALAR)
            property.flaw = "this list holds more than plain values: take out the dashes";
        else if (followed(item)->flaw)
            property.flaw = followed(item)->flaw;
    }
    return add_property(walk, property);
}

/* NOLINTBEGIN(misc-no-recursion): RONDO__MAX_DEPTH bounds it. */
static int add_mapping(struct walk *walk, const struct rondo__node *mapping, void **taken);

static int add_section(struct walk *walk, const struct rondo__node *mapping)
{
    void *taken = NULL;
    int error = add_mapping(walk, mapping, &taken);
    rondo__index_clear(&taken);
    return error;
}

static int add_value(struct walk *walk, const struct rondo__node *value)
{
    if (value->type == RONDO__SEQUENCE)
        return add_list(walk, value);
    if (value->first)
        return add_section(walk, value);
    return add_property(walk, (struct rondo__property){.value = value->text, .flaw = value->flaw});
}

static int add_pair(struct walk *walk, const struct rondo__node *key)
{
    size_t length = strlen(walk->key);
    size_t room = sizeof walk->key - length;
    walk->at.line = key->line;
    if ((size_t)snprintf(walk->key + length, room, "%s%s", length ? "." : "",
                         followed(key)->text) >= room)
        return RONDO__REFUSE(&walk->at, "the key is too long: the limit is %d bytes",
                             RONDO__MAX_TEXT);
    int error = rondo__spend(walk->reader, &walk->at, strlen(walk->key));
    if (!error)
        error = add_value(walk, followed(key->next));
    walk->key[length] = '\0';
    return error;
}

static bool is_merge(const struct rondo__node *key)
{
    return strcmp(key->text, "<<") == 0;
}

static int merge_one(struct walk *walk, const struct rondo__node *source, void **taken)
{
    walk->at.line = source->line;
    if (followed(source)->type != RONDO__MAPPING)
        return RONDO__REFUSE(&walk->at, "<< merges only mappings: give it an alias of one");
    walk->merges++;
    int error = rondo__spend(walk->reader, &walk->at, 0);
    if (!error)
        error = add_mapping(walk, followed(source), taken);
    walk->merges--;
    return error;
}

static int merge(struct walk *walk, const struct rondo__node *sources, void **taken)
{
    if (followed(sources)->type != RONDO__SEQUENCE)
        return merge_one(walk, sources, taken);
    int error = rondo__spend(walk->reader, &walk->at, 0);
    for (const struct rondo__node *each = followed(sources)->first; each && !error;
         each = each->next)
        error = merge_one(walk, each, taken);
    return error;
}

static int add_own_pair(struct walk *walk, struct rondo__node *key, void **taken)
{
    const char *name = followed(key)->text;
    if (walk->merges && rondo__index_get(taken, name, rondo__by_name))
        return rondo__spend(walk->reader, &walk->at, strlen(name));
    key->text = name;
    int error = rondo__index_put(taken, &key->text, rondo__by_name);
    return error ? error : add_pair(walk, key);
}

/* A merge adds only keys that are not yet `taken`, so the mapping's own go first. */
static int add_mapping(struct walk *walk, const struct rondo__node *mapping, void **taken)
{
    if (walk->depth == RONDO__MAX_DEPTH)
        return RONDO__REFUSE(&walk->at,
                             "aliases nest too deeply, or one is inside its own anchor: the limit "
                             "is %d levels",
                             RONDO__MAX_DEPTH);
    int error = 0;
    walk->depth++;
    for (struct rondo__node *key = mapping->first; key && !error; key = key->next->next)
        error = is_merge(key) ? 0 : add_own_pair(walk, key, taken);
    for (struct rondo__node *key = mapping->first; key && !error; key = key->next->next)
        error = is_merge(key) ? merge(walk, key->next, taken) : 0;
    walk->depth--;
    return error;
}
/* NOLINTEND(misc-no-recursion) */

static int flatten(struct walk *walk, const struct rondo__node *root,
                   struct rondo__document **document)
{
    walk->at.line = root->line;
    if (root->type != RONDO__MAPPING && (root->first || *root->text))
        return RONDO__REFUSE(&walk->at, "this is not a mapping: write \"key: value\", with a colon "
                                        "and a space");
    *document = rondo__arena_alloc(&walk->reader->scratch, sizeof **document);
    if (!*document)
        return -ENOMEM;
    walk->end = &(*document)->properties;
    return add_section(walk, root);
}

int rondo__parse_documents(struct rondo__reader *reader, const char *file, struct rondo__word text,
                           struct rondo__document **documents)
{
    struct walk walk = {.reader = reader, .at = {.key = walk.key, .file = file}};
    struct rondo__node *root;
    *documents = NULL;
    int error = rondo__parse_yaml(&reader->scratch, file, text, &root);
    for (; root && !error; root = root->next) {
        error = flatten(&walk, root, documents);
        documents = error ? NULL : &(*documents)->next;
    }
    return error;
}

static int cannot_read(const char *file)
{
    int error = errno ? -errno : -EIO;
    rondo_fail(error, "%s: %m", file);
    return error;
}

int rondo__read_documents(struct rondo__reader *reader, const char *file,
                          struct rondo__document **documents)
{
    char *text = rondo__arena_alloc(&reader->scratch, RONDO__MAX_FILE_SIZE + 1);
    FILE *stream = text ? fopen(file, "re") : NULL;
    if (!stream)
        return cannot_read(file);
    size_t size = fread(text, 1, RONDO__MAX_FILE_SIZE + 1, stream);
    int error = ferror(stream) ? cannot_read(file) : 0;
    fclose(stream);
    if (size > RONDO__MAX_FILE_SIZE)
        return RONDO__REFUSE(&(struct rondo__origin){.file = file},
                             "the file is too large: the limit is 1 MiB");
    return error
               ? error
               : rondo__parse_documents(reader, file, (struct rondo__word){text, size}, documents);
}
