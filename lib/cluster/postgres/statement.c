#include "postgres/postgres.h"

#include <endian.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>

#define BINARY 1

void rondo__pg_add(struct rondo__pg_parameters *parameters, Oid type, const void *value,
                   size_t size)
{
    int i = parameters->count++;
    parameters->types[i] = type;
    parameters->values[i] = value;
    parameters->lengths[i] = (int)size;
    parameters->formats[i] = BINARY;
}

void rondo__pg_add_text(struct rondo__pg_parameters *parameters, const char *text)
{
    rondo__pg_add(parameters, RONDO__PG_TEXT, text, text ? strlen(text) : 0);
}

void rondo__pg_add_number(struct rondo__pg_parameters *parameters, int64_t number)
{
    uint64_t *kept = &parameters->numbers[parameters->count];
    *kept = htobe64((uint64_t)number);
    rondo__pg_add(parameters, RONDO__PG_BIGINT, kept, sizeof *kept);
}

int64_t rondo__pg_number(const PGresult *result, int row, int column)
{
    uint64_t number = 0;
    if (PQgetlength(result, row, column) == sizeof number)
        memcpy(&number, PQgetvalue(result, row, column), sizeof number);
    return (int64_t)be64toh(number);
}

static int code_of(const char *state)
{
    static const struct {
        const char *state;
        int code;
    } codes[] = {{"42501", -EACCES}, {"53100", -ENOSPC}, {"57014", -ETIMEDOUT}};
    for (size_t i = 0; state && i < sizeof codes / sizeof *codes; i++)
        if (strcmp(state, codes[i].state) == 0)
            return codes[i].code;
    return -EIO;
}

int rondo__pg_check(const PGconn *connection, const PGresult *result)
{
    if (PQresultStatus(result) == PGRES_COMMAND_OK || PQresultStatus(result) == PGRES_TUPLES_OK)
        return 0;
    const char *message = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
    message = message ? message : PQerrorMessage(connection);
    int code = code_of(PQresultErrorField(result, PG_DIAG_SQLSTATE));
    rondo_fail(code, "%.*s", (int)strcspn(message, "\n"), message);
    return code;
}

/* The server may not take more until its own output has been read. */
static int await_result(PGconn *connection, int64_t deadline)
{
    for (int unsent; (unsent = PQflush(connection)) != 0 || PQisBusy(connection);) {
        int ready = unsent < 0 ? 0
                               : rondo__await_server(PQsocket(connection),
                                                     POLLIN | (unsent ? POLLOUT : 0), deadline);
        if (ready < 0)
            return ready;
        if (unsent < 0 || !PQconsumeInput(connection))
            return rondo__pg_check(connection, NULL);
    }
    return 0;
}

/* Only the end of the results says that the commit has been made. */
static int collect(PGconn *connection, bool is_sent, PGresult **result, int64_t deadline)
{
    PGresult *last = NULL;
    int error = is_sent ? 0 : rondo__pg_check(connection, NULL);
    for (PGresult *next; !error && !(error = await_result(connection, deadline)) &&
                         (next = PQgetResult(connection));) {
        PQclear(last);
        last = next;
        error = rondo__pg_check(connection, last);
    }
    if (error || !result)
        PQclear(last);
    else
        *result = last;
    return error;
}

int rondo__pg_run_text(struct rondo__pg *pg, const char *sql, PGresult **result, int64_t deadline)
{
    return collect(pg->connection, PQsendQuery(pg->connection, sql), result, deadline);
}

int rondo__pg_run(struct rondo__pg *pg, const char *sql,
                  const struct rondo__pg_parameters *parameters, PGresult **result,
                  int64_t deadline)
{
    size_t index = 0;
    while (index < pg->prepared_count && pg->prepared[index] != sql)
        index++;
    const char name[] = {'r', 'o', 'n', 'd', 'o', '_', (char)('a' + index), '\0'};
    if (index == pg->prepared_count) {
        int error =
            collect(pg->connection,
                    PQsendPrepare(pg->connection, name, sql, parameters->count, parameters->types),
                    NULL, deadline);
        if (error)
            return error;
        pg->prepared[pg->prepared_count++] = sql;
    }
    return collect(pg->connection,
                   PQsendQueryPrepared(pg->connection, name, parameters->count, parameters->values,
                                       parameters->lengths, parameters->formats, BINARY),
                   result, deadline);
}

int rondo__pg_run_on(PGconn *connection, const char *sql,
                     const struct rondo__pg_parameters *parameters, PGresult **result)
{
    *result = PQexecParams(connection, sql, parameters->count, parameters->types,
                           parameters->values, parameters->lengths, parameters->formats, BINARY);
    return rondo__pg_check(connection, *result);
}
