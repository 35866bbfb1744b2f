/* What a file and the environment ask for, read and checked. */
#ifndef RONDO_OPS_SETTINGS_SETTINGS_H
#define RONDO_OPS_SETTINGS_SETTINGS_H

#include "settings/arena.h"
#include "settings/keys.h"

#define RONDO__MESSAGE_SIZE 512
#define RONDO__MAX_NOTICES 100

struct rondo__origin {
    const char *key;  /* as it was written, or the variable's name; may be NULL */
    const char *file; /* NULL for the environment */
    int line;         /* 0 for none */
};

struct rondo__setting {
    const struct rondo__key *key;
    struct rondo__origin origin;
    int layer; /* its document's rank; the environment's is the highest */
    bool is_empty;
    union rondo__value value;
    const struct rondo__property *source; /* until the value has been read */
    struct rondo__setting *next;
};

/* The settings of the runtime, of one pool or of one job. */
struct rondo__group {
    const char *name;
    enum rondo__scope scope;
    struct rondo__origin origin;   /* its first mention */
    _Atomic bool is_accounted_for; /* a job has claimed it, or the log has said that none did */
    struct rondo__setting *settings;
    struct rondo__group *next;
};

struct rondo__groups {
    struct rondo__group *first;
    struct rondo__group *last;
    void *by_name;
};

struct rondo__notice {
    const char *text;
    struct rondo__notice *next;
};

struct rondo__settings {
    struct rondo__arena arena;
    const char *file;
    const char *profiles; /* the active ones */
    /* There is one group for the runtime. The pools start with "default" and "scheduling". */
    struct rondo__groups groups[RONDO__SCOPES];
    struct rondo__notice *notices;
    int notice_count;
};

/* `environment` is as `environ`. `text`, unless NULL, stands in for what the file holds, and has a
 * NUL after it. Free the settings after an error too. */
int rondo__settings_read(struct rondo__settings *settings, const char *file,
                         const struct rondo__word *text, char *const *environment);
void rondo__settings_free(struct rondo__settings *settings);

/* Finds what would be wrong with the jobs, whatever the code gives. */
int rondo__check_jobs(const struct rondo__settings *settings);

/* Checks them, and prints them as YAML with the origin of each in a comment. It adds notices of
 * what only the code can settle. After an error, part of them may have been printed. */
int rondo__settings_print(struct rondo__settings *settings, FILE *out);

/* Each of these lays a group over what the code gave, and checks the result. `limits` may be NULL.
 */
void rondo__apply_to_runtime(const struct rondo__group *group,
                             struct rondo__runtime_fields *fields);
int rondo__apply_to_pool(const struct rondo__group *group, rondo_pool_options *options,
                         rondo_pool_limits *limits);
int rondo__apply_to_job(const struct rondo__group *group, struct rondo__job_fields *fields);

/* The same over a job that suits any settings, for when the code's is not known. */
int rondo__apply_to_any_job(const struct rondo__group *group, struct rondo__job_fields *fields);

/* The setting of that field, or NULL. */
const struct rondo__setting *rondo__setting_at(const struct rondo__group *group, size_t offset);

/* Whether `setting` is there, and comes from a higher layer than `other`, if that is. */
bool rondo__outranks(const struct rondo__setting *setting, const struct rondo__setting *other);

/* The setting that decides whether a job is locked: `lock`, or a time that implies it; or NULL. */
const struct rondo__setting *rondo__lock_setting(const struct rondo__group *job);

/* Settles `is_locked` once the job's settings are stored. An error is yet to be blamed. */
int rondo__apply_lock(const struct rondo__group *job, struct rondo__job_fields *fields);

/* Checks the URL, and that there is one if a job is locked. It connects to nothing. */
int rondo__check_store(const struct rondo__settings *settings);

/* Does nothing if the settings name no store. */
int rondo__open_store(const struct rondo__settings *settings, rondo_runtime *rt,
                      const rondo_store_options *options, rondo_locker **locker);

/* Turns the core's rondo_error() about the group into one about a line of the file. */
int rondo__blame(const struct rondo__group *group, int error);

/* One line of RONDO__MESSAGE_SIZE: "FILE:LINE: KEY: " and the rest. */
void rondo__describe(char *message, const struct rondo__origin *origin, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#define RONDO__FAIL_AT(code, origin, ...) (rondo__fail_at(code, origin, __VA_ARGS__), (code))
#define RONDO__REFUSE(...) (rondo__fail_at(-EINVAL, __VA_ARGS__), -EINVAL)
void rondo__fail_at(int code, const struct rondo__origin *origin, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

int rondo__add_notice(struct rondo__settings *settings, const struct rondo__origin *origin,
                      const char *format, ...) __attribute__((format(printf, 3, 4)));

#endif
