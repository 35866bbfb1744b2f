/* Statements on PostgreSQL, with a deadline. Parameters and results are binary. */
#ifndef RONDO_CLUSTER_POSTGRES_H
#define RONDO_CLUSTER_POSTGRES_H

#include "driver.h"

#include <libpq-fe.h>

#define RONDO__PG_MOST_PARAMETERS 8
#define RONDO__PG_MOST_STATEMENTS 24

/* Types, by their numbers in pg_type. */
#define RONDO__PG_BYTEA 17
#define RONDO__PG_BIGINT 20
#define RONDO__PG_TEXT 25

#define RONDO__PG_NOW "(extract(epoch FROM statement_timestamp()) * 1000000)::bigint"

struct rondo__pg {
    PGconn *connection;
    bool is_listening;
    size_t prepared_count;
    const char *prepared[RONDO__PG_MOST_STATEMENTS];
};

struct rondo__pg_parameters {
    int count;
    Oid types[RONDO__PG_MOST_PARAMETERS];
    const char *values[RONDO__PG_MOST_PARAMETERS];
    int lengths[RONDO__PG_MOST_PARAMETERS];
    int formats[RONDO__PG_MOST_PARAMETERS];
    uint64_t numbers[RONDO__PG_MOST_PARAMETERS];
};

void rondo__pg_add(struct rondo__pg_parameters *parameters, Oid type, const void *value,
                   size_t size);
void rondo__pg_add_text(struct rondo__pg_parameters *parameters, const char *text);
void rondo__pg_add_number(struct rondo__pg_parameters *parameters, int64_t number);

/* `sql` must be static: each connection prepares it once. The caller clears `*result`, which may be
 * NULL if it is not wanted. */
int rondo__pg_run(struct rondo__pg *pg, const char *sql,
                  const struct rondo__pg_parameters *parameters, PGresult **result,
                  int64_t deadline);

/* The same on a connection of the user's, for as long as that takes. */
int rondo__pg_run_on(PGconn *connection, const char *sql,
                     const struct rondo__pg_parameters *parameters, PGresult **result);

/* 0, or the error of a result that may be NULL. */
int rondo__pg_check(const PGconn *connection, const PGresult *result);

/* Of a bigint column; 0 for NULL. */
int64_t rondo__pg_number(const PGresult *result, int row, int column);

/* The benchmark sends these too. */
extern const char rondo__pg_claim_sql[], rondo__pg_release_sql[];

rondo__operation_fn rondo__pg_claim, rondo__pg_renew, rondo__pg_release;
rondo__operation_fn rondo__pg_put, rondo__pg_take, rondo__pg_extend, rondo__pg_settle,
    rondo__pg_look, rondo__pg_count, rondo__pg_prune, rondo__pg_list, rondo__pg_retry,
    rondo__pg_delete, rondo__pg_listen, rondo__pg_put_on;

/* Several statements, or one that is not worth preparing. `*result` is the last one's, as text. */
int rondo__pg_run_text(struct rondo__pg *pg, const char *sql, PGresult **result, int64_t deadline);

#endif
