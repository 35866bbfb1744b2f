/* A kind of task whose payload starts with a number, and a record of its runs. */
#ifndef TESTS_CLUSTER_DURABLE_DESK_H
#define TESTS_CLUSTER_DURABLE_DESK_H

#include "cluster/durable/own.h"
#include "cluster/stores.h"

#define KIND "mail"
#define NUMBERS 4096
#define AN_HOUR RONDO_S(3600)

struct desk {
    struct gate *gate;
    int (*then)(const void *payload, size_t size, struct desk *desk); /* gives the result */
    void *arg;

    atomic_int count; /* of runs that have started */
    atomic_int runs[NUMBERS];
};

/* The store of the test's runtime. */
rondo_store *store(void);

/* That of one more runtime, which is closed when the test ends. Call it before runtime(). */
rondo_store *other_node(void);

#define new_desk(...) new_desk_with(&(struct desk){__VA_ARGS__})
struct desk *new_desk_with(const struct desk *model);

/* Returns the desk, for which NULL means a new one. The kind is KIND by default. */
#define serve(store, desk, ...) serve_with(store, desk, (rondo_durable_options){__VA_ARGS__})
struct desk *serve_with(rondo_store *store, struct desk *desk, rondo_durable_options options);

/* put(1, .key = "a") returns how many were added. */
#define put(number, ...) put_with(number, (rondo_durable_task){__VA_ARGS__})
size_t put_with(int number, rondo_durable_task task);

/* Tasks of that size, numbered from 0. */
rondo_durable_task *numbered(const char *kind, int count, size_t size);
void put_many(const char *kind, int count);

struct own *new_own(void);
int rows_where(const char *condition);

/* Of the first series with that value in a tag. */
double meter(const char *name, const char *tag);

/* Waits until nothing is left to do. Tasks 0 to `count` - 1, and no others, have then run once. */
void assert_each_ran_once(const struct desk *desk, int count);

struct listing {
    int count;
    rondo_durable_entry entries[8]; /* the first ones */
};

#define list(...) list_with((rondo_durable_query){__VA_ARGS__})
struct listing list_with(rondo_durable_query query);

#endif
