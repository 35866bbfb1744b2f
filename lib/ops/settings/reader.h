/* The steps from files to settings, and what they share while they last:
 *
 *     tree.c          YAML text to nodes
 *     properties.c    nodes to dotted keys with values, as Spring flattens them
 *     profiles.c      which documents and files count
 *     placeholders.c  ${NAME:default}
 *     bind.c          properties and the environment to settings, by the table in keys.c */
#ifndef RONDO_OPS_SETTINGS_READER_H
#define RONDO_OPS_SETTINGS_READER_H

#include "settings/settings.h"

#define RONDO__MAX_FILE_SIZE (1 << 20)
#define RONDO__MAX_DEPTH 64        /* of mappings and lists, aliases followed */
#define RONDO__MAX_TEXT 4096       /* bytes in any key, and in a value of ours */
#define RONDO__MAX_STEPS 250000    /* keys, list items and placeholders, aliases followed */
#define RONDO__MAX_BYTES (1 << 24) /* of those, each key at its full length */

struct rondo__node {
    enum {
        RONDO__SCALAR,
        RONDO__SEQUENCE,
        RONDO__MAPPING,
        RONDO__ALIAS
    } type;
    int line;
    const char *text;                 /* of a scalar; "" for null */
    const char *flaw;                 /* why that cannot be used, should it be wanted */
    const struct rondo__node *target; /* of an alias */
    struct rondo__node *first;        /* a mapping's keys and values take turns */
    struct rondo__node *next;
};

struct rondo__property {
    struct rondo__origin origin;
    const char *value; /* a list's items have commas between */
    const char *flaw;
    bool is_list;
    bool is_merged; /* it came by "<<", and so yields to the document's own */
    struct rondo__property *next;
};

struct rondo__document {
    struct rondo__property *properties;
    struct rondo__document *next;
};

struct rondo__reader {
    struct rondo__settings *settings;
    char *const *environment;
    struct rondo__arena scratch;
    struct rondo__document *documents; /* those that count, weakest first */
    void *visible;                     /* an index of the properties that placeholders see */
    size_t steps;
    size_t bytes;
};

/* `roots` gets a node for each document. */
int rondo__parse_yaml(struct rondo__arena *arena, const char *file, struct rondo__word text,
                      struct rondo__node **roots);

int rondo__parse_documents(struct rondo__reader *reader, const char *file, struct rondo__word text,
                           struct rondo__document **documents);
int rondo__read_documents(struct rondo__reader *reader, const char *file,
                          struct rondo__document **documents);

/* Counts a step of expansion against the limits. */
int rondo__spend(struct rondo__reader *reader, const struct rondo__origin *origin, size_t bytes);

/* Fills reader->documents from those of the main file, and the files of the active profiles. */
int rondo__choose_documents(struct rondo__reader *reader, struct rondo__document *documents);

/* Lets placeholders see a document, above those before it. */
int rondo__make_visible(struct rondo__reader *reader, const struct rondo__document *document);

/* From the environment, or else the visible documents. False if neither has it. */
bool rondo__look_up(const struct rondo__reader *reader, const char *key,
                    struct rondo__property *found);

/* Splits an entry of the environment. False if it has no "=". */
bool rondo__read_variable(const char *entry, struct rondo__word *name, const char **value);

/* Its value with the placeholders filled in, and without blanks at either end. */
int rondo__resolve(struct rondo__reader *reader, const struct rondo__property *property,
                   const char **value);

int rondo__bind(struct rondo__reader *reader);

#endif
