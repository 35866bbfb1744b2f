/* The kinds of value that a key may take, between text and the field of a struct. */
#ifndef RONDO_OPS_SETTINGS_VALUES_H
#define RONDO_OPS_SETTINGS_VALUES_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

struct rondo__named_value {
    const char *name;
    int64_t number;
};

struct rondo__kind {
    enum rondo__form {
        RONDO__TEXT,   /* const char * */
        RONDO__LIST,   /* the same, with commas between */
        RONDO__SECRET, /* the same, and never shown */
        RONDO__REAL,   /* double */
        RONDO__CHOICE, /* this and the rest: a bool, an int or an int64_t */
        RONDO__INTEGER,
        RONDO__DURATION,
        RONDO__BYTES,
    } form;
    const char *advice;                /* what to write instead of a bad value */
    bool (*accepts)(const char *text); /* narrows down a text */
    int64_t least;
    int64_t most;
    const struct rondo__named_value *names; /* the first for a number is the one that is shown */
};

/* As options structs hold it: a zero that is not a choice is RONDO_ZERO. */
union rondo__value {
    const char *text;
    double real;
    int64_t number;
};

/* The value may point to `text`. */
bool rondo__value_parse(const struct rondo__kind *kind, const char *text,
                        union rondo__value *value);

void rondo__value_store(const struct rondo__kind *kind, union rondo__value value, void *field,
                        size_t size);
union rondo__value rondo__value_load(const struct rondo__kind *kind, const void *field,
                                     size_t size);

/* As YAML that reads back the same, unless it is a secret. */
void rondo__value_print(const struct rondo__kind *kind, union rondo__value value, FILE *out);

#endif
