/* What a store does for durable tasks; see driver.h for the rules and the units.
 *
 * A task is a row. Its `run_at` is when a node next has to see to it, so a claim only moves that to
 * the end of a lease and sets an owner. A row that comes due with an owner is one whose node has
 * crashed. */
#ifndef RONDO_CLUSTER_DURABLE_REQUESTS_H
#define RONDO_CLUSTER_DURABLE_REQUESTS_H

#include <rondo/durable.h>

/* These numbers are stored. */
enum rondo__task_state {
    RONDO__WAITING = 0,
    RONDO__SUSPECT = 1,  /* it has been in several crashes, so no node runs two such at once */
    RONDO__FINISHED = 2, /* kept for its key, until `run_at` */
    RONDO__GIVEN_UP = 3,
};

struct rondo__bytes {
    const char *data; /* NULL for NULL */
    size_t size;
};

/* A statement that returns rows has these columns, in this order. */
enum rondo__column {
    RONDO__ID,
    RONDO__STATE,
    RONDO__ATTEMPTS,
    RONDO__CRASHES,
    RONDO__RUN_AT,
    RONDO__PUT_AT,
    RONDO__IS_CLAIMED,
    RONDO__SIZE,
    RONDO__NUMBERS,
};

enum rondo__bytes_column {
    RONDO__PAYLOAD,
    RONDO__CONTEXT,
    RONDO__KIND,
    RONDO__KEY,
    RONDO__ERROR,
    RONDO__BYTES,
};

struct rondo__row {
    int64_t numbers[RONDO__NUMBERS];
    struct rondo__bytes bytes[RONDO__BYTES]; /* each has a NUL after it */
    struct rondo__row *next;

    /* While a node has it. */
    struct rondo__service *service;
    struct rondo__row *next_held;
    struct rondo__row **held_link;
    int64_t delay; /* from the settling to its new `run_at` */
    char *new_error;

    _Alignas(max_align_t) char storage[];
};

/* Zero is empty. */
struct rondo__rows {
    struct rondo__row *first;
    struct rondo__row *last;
    int count;
    size_t payload_bytes;
};

int rondo__rows_add(struct rondo__rows *rows, const int64_t numbers[RONDO__NUMBERS],
                    const struct rondo__bytes bytes[RONDO__BYTES]);
void rondo__rows_clear(struct rondo__rows *rows);
void rondo__row_free(struct rondo__row *row);

/* One that has finished leaves nothing behind but its key. */
static inline bool rondo__row_is_to_go(const struct rondo__row *row)
{
    return row->numbers[RONDO__STATE] == RONDO__FINISHED &&
           (!row->bytes[RONDO__KEY].data || row->delay == 0);
}

/* A key that has expired is free, whether or not it has been pruned. */
struct rondo__put_request {
    const rondo_durable_task *tasks; /* no payload is NULL, and delays are nanoseconds */
    size_t count;
    struct rondo__bytes context;
    bool has_company; /* other threads are putting too */
    size_t added;
};

#define RONDO__TAKE_BYTES 8388608
#define RONDO__TAKE_BYTES_SQL "8388608"

/* Claims the longest due, and stops once their payloads have RONDO__TAKE_BYTES. The RONDO__RUN_AT
 * of each row is a `from` that skips nothing due later. */
struct rondo__take_request {
    const char *kind;
    enum rondo__task_state state;
    int64_t from;
    int64_t limit;
    int64_t owner;
    int64_t lease;
    struct rondo__rows rows; /* the caller clears them, even after an error */
};

struct rondo__extend_request {
    int64_t owner;
    int64_t lease;
    const int64_t *ids;
    size_t count;
};

/* Stores each row's state, attempts, crashes, delay and new error, and ends its claim. That of one
 * which has not finished must still be the owner's. */
struct rondo__settle_request {
    int64_t owner;
    const struct rondo__row *first;
};

/* For RONDO__LOOK, RONDO__COUNT and RONDO__PRUNE, which removes some of the expired keys. */
struct rondo__kind_request {
    const char *kind;
    /* For the first of each state: negative if it is overdue, and at most a day. */
    int64_t due_in[RONDO__GIVEN_UP];
    int64_t backlog;
    int64_t failed;
    int64_t pruned;
};

#define RONDO__A_DAY_SQL "86400000000"
#define RONDO__PRUNE_BATCH 2000
#define RONDO__PRUNE_BATCH_SQL "2000"
#define RONDO__SHOWN_BYTES_SQL "256"

struct rondo__list_request {
    const rondo_durable_query *query;
    struct rondo__rows rows; /* likewise */
};

/* For RONDO__RETRY and RONDO__DELETE. */
struct rondo__task_request {
    int64_t id;
    bool was_found;
};

/* Tells of the puts since the last such request, without waiting. A NULL kind means any. */
struct rondo__listen_request {
    void (*heard)(const char *kind, void *arg);
    void *arg;
    int fd; /* turns readable when there may be more */
};

#endif
