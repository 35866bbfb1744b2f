/* Statements on SQLite. Those that write run inside the channel's transaction. */
#ifndef RONDO_CLUSTER_SQLITE_H
#define RONDO_CLUSTER_SQLITE_H

#include "driver.h"

#include <sqlite3.h>

#define RONDO__LITE_MOST_STATEMENTS 24

struct rondo__lite {
    sqlite3 *database;
    int64_t deadline;          /* for the wait for other processes */
    struct rondo__lite *older; /* in the list of fork.c */
    size_t prepared_count;
    struct {
        const char *sql;
        sqlite3_stmt *statement;
    } prepared[RONDO__LITE_MOST_STATEMENTS];
};

/* Binds, and takes the first step: 1 with a row, which the caller reads and then resets, 0 without,
 * or an error. `sql` must be static. Each letter of `types` is a parameter: i an int64_t, t a
 * string, and b a pointer and a size_t. NULL pointers are NULL. */
int rondo__lite_run(struct rondo__lite *lite, sqlite3_stmt **statement, const char *sql,
                    const char *types, ...);

/* The next step, likewise. */
int rondo__lite_step(sqlite3_stmt *statement);

/* For a call that has just failed. */
int rondo__lite_fail(sqlite3 *database);

int rondo__lite_exec(sqlite3 *database, const char *sql);
void rondo__lite_forget_statements(struct rondo__lite *lite);

void rondo__lite_close(struct rondo__lite *lite);

/* See fork.c. Forks must be barred for the other two. A connection is listed before it is opened,
 * even if that fails. */
void rondo__lite_bar_forks(void);
void rondo__lite_allow_forks(void);
int rondo__lite_list_connection(struct rondo__lite *lite);
void rondo__lite_unlist_connection(const struct rondo__lite *lite);

/* Of a URL that starts with sqlite:. */
const char *rondo__lite_path(const char *url);

/* The store's clock is the host's. */
int64_t rondo__lite_now(void);

/* The benchmark sends these too. */
extern const char rondo__lite_read_sql[], rondo__lite_take_sql[], rondo__lite_release_sql[];

rondo__operation_fn rondo__lite_claim, rondo__lite_renew, rondo__lite_release;
rondo__operation_fn rondo__lite_put, rondo__lite_take, rondo__lite_extend, rondo__lite_settle,
    rondo__lite_look, rondo__lite_count, rondo__lite_prune, rondo__lite_list, rondo__lite_retry,
    rondo__lite_delete, rondo__lite_put_on;

#endif
