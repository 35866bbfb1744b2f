#include "sqlite/sqlite.h"

#include <stdarg.h>
#include <stdlib.h>
#include <sys/time.h>

int64_t rondo__lite_now(void)
{
    struct timeval now;
    gettimeofday(&now, NULL);
    return now.tv_sec * INT64_C(1000000) + now.tv_usec;
}

static int code_of(sqlite3 *database)
{
    switch (sqlite3_errcode(database) & 0xff) {
    case SQLITE_BUSY:
        return -ETIMEDOUT;
    case SQLITE_FULL:
        return -ENOSPC;
    case SQLITE_NOMEM:
        return -ENOMEM;
    case SQLITE_READONLY:
    case SQLITE_PERM:
        return -EACCES;
    default:
        return -EIO;
    }
}

int rondo__lite_fail(sqlite3 *database)
{
    int code = code_of(database);
    rondo_fail(code, "%s", sqlite3_errmsg(database));
    return code;
}

int rondo__lite_exec(sqlite3 *database, const char *sql)
{
    return sqlite3_exec(database, sql, NULL, NULL, NULL) == SQLITE_OK ? 0
                                                                      : rondo__lite_fail(database);
}

void rondo__lite_forget_statements(struct rondo__lite *lite)
{
    while (lite->prepared_count > 0)
        sqlite3_finalize(lite->prepared[--lite->prepared_count].statement);
}

void rondo__lite_close(struct rondo__lite *lite)
{
    rondo__lite_forget_statements(lite);
    sqlite3_close(lite->database);
    free(lite);
}

static sqlite3_stmt *prepare(struct rondo__lite *lite, const char *sql)
{
    for (size_t i = 0; i < lite->prepared_count; i++)
        if (lite->prepared[i].sql == sql)
            return lite->prepared[i].statement;
    sqlite3_stmt *statement = NULL;
    if (sqlite3_prepare_v2(lite->database, sql, -1, &statement, NULL) == SQLITE_OK) {
        lite->prepared[lite->prepared_count].sql = sql;
        lite->prepared[lite->prepared_count++].statement = statement;
    }
    return statement;
}

int rondo__lite_step(sqlite3_stmt *statement)
{
    int status = sqlite3_step(statement);
    if (status == SQLITE_ROW)
        return 1;
    int error = status == SQLITE_DONE ? 0 : rondo__lite_fail(sqlite3_db_handle(statement));
    sqlite3_reset(statement);
    return error;
}

int rondo__lite_run(struct rondo__lite *lite, sqlite3_stmt **statement, const char *sql,
                    const char *types, ...)
{
    sqlite3_stmt *prepared = prepare(lite, sql);
    if (statement)
        *statement = prepared;
    if (!prepared)
        return rondo__lite_fail(lite->database);
    va_list values;
    va_start(values, types);
    int status = SQLITE_OK;
    for (int i = 0; types[i] && status == SQLITE_OK; i++) {
        if (types[i] == 'i') {
            status = sqlite3_bind_int64(prepared, i + 1, va_arg(values, int64_t));
            continue;
        }
        const char *bytes = va_arg(values, const char *);
        status = types[i] == 't' ? sqlite3_bind_text(prepared, i + 1, bytes, -1, SQLITE_STATIC)
                                 : sqlite3_bind_blob64(prepared, i + 1, bytes,
                                                       va_arg(values, size_t), SQLITE_STATIC);
    }
    va_end(values);
    return status == SQLITE_OK ? rondo__lite_step(prepared) : rondo__lite_fail(lite->database);
}
