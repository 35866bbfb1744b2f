/* libyaml's own loader has no limit on nesting, refuses an anchor that is defined again, and finds
 * anchors by a linear search. So the nodes are built here, from its events. */
#include "settings/reader.h"

#include <string.h>
#include <yaml.h>

/* A sign for private use, put before Maven's @name@, with which no YAML value may start. */
#define MASK "\xef\xa3\xb0"
#define MASK_LENGTH (sizeof MASK - 1)
#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"
#define MAX_TAG_DIRECTIVES 100

struct anchor {
    const char *name;
    const struct rondo__node *node;
};

struct builder {
    struct rondo__arena *arena;
    struct rondo__origin at;
    struct rondo__word text;
    yaml_parser_t parser;
    void *anchors;
    int depth;
    struct rondo__node **ends[RONDO__MAX_DEPTH + 1]; /* where each open level's next node goes */
};

static bool starts_maven_name(const char *at)
{
    size_t length = *at == '@' ? strspn(at + 1, NAME_LETTERS) : 0;
    return length > 2 && at[length + 1] == '@';
}

static int mask_maven_names(struct rondo__arena *arena, struct rondo__word *text)
{
    char *masked = rondo__arena_alloc(arena, 2 * text->length + 1);
    if (!masked)
        return -ENOMEM;
    char *end = masked;
    for (size_t i = 0; i < text->length; i++) {
        if (starts_maven_name(text->start + i))
            end = mempcpy(end, MASK, MASK_LENGTH);
        *end++ = text->start[i];
    }
    *text = (struct rondo__word){masked, (size_t)(end - masked)};
    return 0;
}

static char *unmasked(struct rondo__arena *arena, const char *text)
{
    char *copy = rondo__arena_alloc(arena, strlen(text) + 1);
    for (char *end = copy; copy && *text; *end++ = *text++)
        if (strncmp(text, MASK "@", MASK_LENGTH + 1) == 0)
            text += MASK_LENGTH;
    return copy;
}

static const char *cure_for(const char *problem)
{
    static const char *const cures[][2] = {
        {"cannot start any token", "indent with spaces, not tabs, and put a value that starts "
                                   "with @, ` or % in quotes"},
        {"tab character", "indent with spaces"},
        {"alphabetic or numeric", "put a value that starts with * or & in quotes"},
        {"escape", "put a value with backslashes in single quotes"},
        {"end of stream", "close the quotes"},
        {"expected ','", "close the bracket, and put a placeholder inside brackets in quotes"},
        {"not allowed in this", "check the indentation, put a space after each key's colon, and "
                                "put a value that is - or holds \": \" in quotes"},
    };
    for (size_t i = 0; i < sizeof cures / sizeof *cures; i++)
        if (strstr(problem, cures[i][0]))
            return cures[i][1];
    return "check the indentation, the quotes and the space after each key's colon";
}

static int line_at(struct rondo__word text, size_t offset)
{
    int line = 1;
    for (size_t i = 0; i < offset && i < text.length; i++)
        line += text.start[i] == '\n';
    return line;
}

static int explain_syntax(struct builder *builder)
{
    const yaml_parser_t *parser = &builder->parser;
    if (parser->error == YAML_MEMORY_ERROR || !parser->problem)
        return rondo__out_of_memory();
    if (parser->error == YAML_READER_ERROR) {
        builder->at.line = line_at(builder->text, parser->problem_offset);
        return RONDO__REFUSE(&builder->at, "%s: save the file as UTF-8 text", parser->problem);
    }
    builder->at.line = (int)parser->problem_mark.line + 1;
    if (!parser->context || parser->context_mark.line == parser->problem_mark.line)
        return RONDO__REFUSE(&builder->at, "%s: %s", parser->problem, cure_for(parser->problem));
    return RONDO__REFUSE(&builder->at, "%s %s from line %zu: %s", parser->problem, parser->context,
                         parser->context_mark.line + 1, cure_for(parser->problem));
}

static int add_anchor(struct builder *builder, const yaml_char_t *name,
                      const struct rondo__node *node)
{
    struct anchor *anchor = rondo__arena_alloc(builder->arena, sizeof *anchor);
    if (!anchor || !(anchor->name = rondo__arena_print(builder->arena, "%s", (const char *)name)))
        return -ENOMEM;
    anchor->node = node;
    return rondo__index_put(&builder->anchors, anchor, rondo__by_name);
}

static struct rondo__node *add_node(struct builder *builder, const yaml_char_t *anchor)
{
    struct rondo__node *node = rondo__arena_alloc(builder->arena, sizeof *node);
    if (!node || (anchor && add_anchor(builder, anchor, node)))
        return NULL;
    *node = (struct rondo__node){.line = builder->at.line, .text = ""};
    *builder->ends[builder->depth] = node;
    builder->ends[builder->depth] = &node->next;
    return node;
}

static bool is_null(const yaml_event_t *event)
{
    const char *text = (const char *)event->data.scalar.value;
    return event->data.scalar.plain_implicit && (!strcmp(text, "~") || !strcasecmp(text, "null"));
}

static const char *flaw_of(const yaml_event_t *event)
{
    const char *text = (const char *)event->data.scalar.value;
    if (event->data.scalar.tag && event->data.scalar.tag[0] == '!')
        return "YAML reads the ! as a tag, which Rondo cannot apply: put the value in quotes";
    if (strlen(text) != event->data.scalar.length)
        return "the value holds a NUL: take it out";
    if (strncmp(text, MASK, MASK_LENGTH) == 0 && event->data.scalar.plain_implicit)
        return "the value is an @name@ that no build has filled in: write the value itself, or "
               "set it in the environment";
    return NULL;
}

static int add_scalar(struct builder *builder, const yaml_event_t *event)
{
    struct rondo__node *node = add_node(builder, event->data.scalar.anchor);
    if (!node)
        return -ENOMEM;
    node->flaw = flaw_of(event);
    if (!is_null(event))
        node->text = unmasked(builder->arena, (const char *)event->data.scalar.value);
    return node->text ? 0 : -ENOMEM;
}

/* The message leaves the name out, as it may be a secret that starts with a star. */
static int add_alias(struct builder *builder, const yaml_char_t *name)
{
    struct anchor *anchor = rondo__index_get(&builder->anchors, (const char *)name, rondo__by_name);
    if (!anchor)
        return RONDO__REFUSE(&builder->at, "this alias has no anchor above it in its document: "
                                           "add one, or put a value that starts with * in quotes");
    struct rondo__node *node = add_node(builder, NULL);
    if (!node)
        return -ENOMEM;
    node->type = RONDO__ALIAS;
    node->target = anchor->node;
    return 0;
}

static int open_level(struct builder *builder, const yaml_char_t *anchor, bool is_mapping)
{
    if (builder->depth == RONDO__MAX_DEPTH)
        return RONDO__REFUSE(&builder->at, "nested too deeply: the limit is %d levels",
                             RONDO__MAX_DEPTH);
    struct rondo__node *node = add_node(builder, anchor);
    if (!node)
        return -ENOMEM;
    node->type = is_mapping ? RONDO__MAPPING : RONDO__SEQUENCE;
    builder->ends[++builder->depth] = &node->first;
    return 0;
}

static int add_event(struct builder *builder, const yaml_event_t *event)
{
    builder->at.line = (int)event->start_mark.line + 1;
    switch (event->type) {
    case YAML_SCALAR_EVENT:
        return add_scalar(builder, event);
    case YAML_ALIAS_EVENT:
        return add_alias(builder, event->data.alias.anchor);
    case YAML_SEQUENCE_START_EVENT:
        return open_level(builder, event->data.sequence_start.anchor, false);
    case YAML_MAPPING_START_EVENT:
        return open_level(builder, event->data.mapping_start.anchor, true);
    case YAML_SEQUENCE_END_EVENT:
    case YAML_MAPPING_END_EVENT:
        builder->depth--;
        return 0;
    case YAML_DOCUMENT_END_EVENT:
        rondo__index_clear(&builder->anchors);
        return 0;
    default:
        return 0;
    }
}

static int add_events(struct builder *builder)
{
    int error = 0;
    for (bool ended = false; !ended && !error;) {
        yaml_event_t event;
        if (!yaml_parser_parse(&builder->parser, &event))
            return explain_syntax(builder);
        error = add_event(builder, &event);
        ended = event.type == YAML_STREAM_END_EVENT;
        yaml_event_delete(&event);
    }
    return error;
}

/* libyaml compares each with all before it. NULs are passed over, for the sake of UTF-16. */
static int check_tag_directives(const struct builder *builder)
{
    uint32_t last_four = 0;
    int count = 0;
    for (size_t i = 0; i < builder->text.length; i++)
        if (builder->text.start[i]) {
            last_four = last_four << 8 | (unsigned char)builder->text.start[i];
            count += last_four == ('%' << 24 | 'T' << 16 | 'A' << 8 | 'G');
        }
    if (count <= MAX_TAG_DIRECTIVES)
        return 0;
    return RONDO__REFUSE(&builder->at, "too many %%TAG directives: the limit is %d",
                         MAX_TAG_DIRECTIVES);
}

int rondo__parse_yaml(struct rondo__arena *arena, const char *file, struct rondo__word text,
                      struct rondo__node **roots)
{
    struct builder builder = {.arena = arena, .at.file = file, .text = text, .ends = {roots}};
    *roots = NULL;
    int error = check_tag_directives(&builder);
    if (error || (error = mask_maven_names(arena, &builder.text)))
        return error;
    if (!yaml_parser_initialize(&builder.parser))
        return rondo__out_of_memory();
    yaml_parser_set_input_string(&builder.parser, (const yaml_char_t *)builder.text.start,
                                 builder.text.length);
    error = add_events(&builder);
    yaml_parser_delete(&builder.parser);
    rondo__index_clear(&builder.anchors);
    return error;
}
