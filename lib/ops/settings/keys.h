/* The keys that Rondo knows. A new one is a row in keys.c and, unless an options struct has it
 * already, a field here. */
#ifndef RONDO_OPS_SETTINGS_KEYS_H
#define RONDO_OPS_SETTINGS_KEYS_H

#include "settings/spelling.h"
#include "settings/values.h"

#include <rondo/cluster.h>
#include <rondo/ops.h>

/* What the keys of each scope fill in. A pool's fill a rondo_pool_options. */
struct rondo__runtime_fields {
    rondo_options options;
    rondo_http_options http; /* its port is RONDO_ZERO for any, and 0 or -1 for none */
    const char *hidden_endpoints;
    rondo_store_options store;
    int64_t execution_drain;
    int64_t scheduling_drain;
};

struct rondo__job_fields {
    rondo_job_options options;
    bool is_locked;
};

enum rondo__scope {
    RONDO__OF_RUNTIME,
    RONDO__OF_POOL,
    RONDO__OF_JOB,
    RONDO__SCOPES
};

struct rondo__key {
    const char *path;               /* "*" is a pool's or a job's name, and "**" whatever follows */
    const struct rondo__kind *kind; /* NULL: the value is not read */
    enum rondo__scope scope;
    size_t offset;        /* of the field; keys that share one are names for the same setting */
    size_t size;          /* 0: there is no field */
    const char *pool;     /* whose field it is, if the path does not say */
    const char *implies;  /* the tail of a key that settings.c sets from this one, if it is unset */
    const char *fallback; /* the default, for `rondo check` to show */
    const char *notice;   /* why it has no effect */
    const char *harmless; /* the value that needs no notice */
    bool is_trigger;      /* a job has only one */
};

/* It ends with a row of zeros. */
extern const struct rondo__key rondo__keys[];

/* "rondo.pools" or "rondo.jobs"; "rondo" for the runtime. */
const char *rondo__scope_path(enum rondo__scope scope);

/* What follows the name in a pool's or job's key, and otherwise the whole path. */
const char *rondo__key_tail(const struct rondo__key *key);

bool rondo__same_setting(const struct rondo__key *left, const struct rondo__key *right);

/* These two give NULL for an unknown key, and in `name` the pool or job that it is about. */
const struct rondo__key *rondo__find_key(const char *path, struct rondo__word *name);
const struct rondo__key *rondo__find_variable(struct rondo__word variable,
                                              struct rondo__word *name);

/* A row that lies under `path`, or NULL. */
const struct rondo__key *rondo__find_key_under(const char *path, struct rondo__word *name);

/* Whether it lies where only Rondo's keys do. */
bool rondo__is_ours(const char *path);
bool rondo__is_our_variable(struct rondo__word variable);

/* By its key or its variable. */
bool rondo__is_secret(const char *path);

/* Whether one slip of the hand has taken a key out of Rondo's sections. */
bool rondo__is_nearly_ours(const char *path);

/* Writes the key that was most likely meant, if any was. */
bool rondo__suggest_key(const char *path, char *suggestion, size_t size);

#endif
