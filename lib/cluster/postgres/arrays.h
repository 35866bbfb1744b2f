/* Arrays in PostgreSQL's binary form, so that one statement takes a whole batch. */
#ifndef RONDO_CLUSTER_POSTGRES_ARRAYS_H
#define RONDO_CLUSTER_POSTGRES_ARRAYS_H

#include "postgres/postgres.h"

#include <stdio.h>

/* Of bigint or of bytea. A failure to grow shows when it is added to the parameters. */
struct rondo__pg_array {
    bool has_bytes;
    uint32_t count;
    FILE *stream;
    char *data;
    size_t size;
};

void rondo__pg_array_open(struct rondo__pg_array *array, bool has_bytes);

/* NULL is NULL. */
void rondo__pg_array_add(struct rondo__pg_array *array, const void *data, size_t size);
void rondo__pg_array_add_text(struct rondo__pg_array *array, const char *text);
void rondo__pg_array_add_number(struct rondo__pg_array *array, int64_t number);

/* Closes them. They must be freed in any case, once the statement has been sent. */
int rondo__pg_add_arrays(struct rondo__pg_parameters *parameters, struct rondo__pg_array *arrays,
                         size_t count);
void rondo__pg_arrays_free(struct rondo__pg_array *arrays, size_t count);

#endif
