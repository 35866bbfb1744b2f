/* Opening a SQLite file, and making its tables. */
#include "sqlite/sqlite.h"

#include "schemas.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define BUSY_STEP RONDO_US(100)
#define LONGEST_BUSY_WAIT RONDO_MS(2)

const char *rondo__lite_path(const char *url)
{
    const char *path = url + strlen("sqlite:");
    return strncmp(path, "//", 2) == 0 ? path + 2 : path;
}

static int check_url(const char *url)
{
    const char *path = rondo__lite_path(url);
    if (!*path || strcmp(path, ":memory:") == 0 || strncmp(path, "file:", 5) == 0)
        return rondo_fail(-EINVAL,
                          "sqlite: needs the path of a file that the processes share, as in "
                          "sqlite:/var/lib/shop/rondo.db");
    return 0;
}

/* A connection that is made after a chdir() must find the same file. */
static char *copy_url(const char *url)
{
    char *directory = *rondo__lite_path(url) == '/' ? NULL : getcwd(NULL, 0);
    if (!directory)
        return strdup(url);
    char *copy;
    int length = asprintf(&copy, "sqlite://%s/%s", directory, rondo__lite_path(url));
    free(directory);
    return length < 0 ? NULL : copy;
}

/* SQLite's own handler soon waits 100 ms at a time, and would lose every race with a busy process.
 */
static int wait_while_busy(void *connection, int tries)
{
    const struct rondo__lite *lite = connection;
    nanosleep(
        &(struct timespec){.tv_nsec = rondo__least((tries + 1) * BUSY_STEP, LONGEST_BUSY_WAIT)},
        NULL);
    return rondo_now() < lite->deadline;
}

/* Returns the first row's first column, 0 without one, or an error. */
static int64_t read_number(struct rondo__lite *lite, const char *sql)
{
    sqlite3_stmt *statement;
    int64_t result = rondo__lite_run(lite, &statement, sql, "");
    if (result > 0)
        result = rondo__most(sqlite3_column_int64(statement, 0), 0);
    sqlite3_reset(statement);
    return result;
}

static int check_format(struct rondo__lite *lite)
{
    int64_t version = read_number(lite, "SELECT max(version) FROM rondo_format");
    return version < 0 ? (int)version : rondo__check_format(version);
}

/* A change of journal mode gives up at once if another process is making it too. */
static int use_write_ahead_log(struct rondo__lite *lite)
{
    int error;
    for (int tries = 0;
         (error = rondo__lite_exec(lite->database,
                                   "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL")) ==
             -ETIMEDOUT &&
         wait_while_busy(lite, tries);)
        tries++;
    return error;
}

static int prepare_session(struct rondo__lite *lite)
{
    sqlite3_busy_handler(lite->database, wait_while_busy, lite);
    int64_t has_tables =
        read_number(lite, "SELECT 1 FROM sqlite_master WHERE name = 'rondo_format'");
    int error = has_tables > 0 ? check_format(lite) : (int)has_tables;
    if (error || (error = use_write_ahead_log(lite)) || has_tables)
        return error;
    error = rondo__lite_exec(lite->database, "BEGIN IMMEDIATE;" RONDO__SQLITE_SCHEMA "COMMIT");
    return error ? error : check_format(lite);
}

/* That rolls back whatever has failed. */
static void disconnect(void *connection)
{
    rondo__lite_unlist_connection(connection);
    rondo__lite_close(connection);
}

static int connect_to(void **connection, const char *url, int64_t timeout, int64_t deadline)
{
    (void)timeout;
    struct rondo__lite *lite = calloc(1, sizeof *lite);
    if (!lite)
        return rondo__fail_for_memory();
    lite->deadline = deadline;
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    int error = rondo__lite_list_connection(lite);
    if (!error)
        error = sqlite3_open_v2(rondo__lite_path(url), &lite->database, flags, NULL) == SQLITE_OK
                    ? prepare_session(lite)
                    : rondo__lite_fail(lite->database);
    if (error) {
        disconnect(lite);
        return rondo_fail(error, "%s: %s", rondo__lite_path(url), rondo_error());
    }
    *connection = lite;
    return 0;
}

static int begin(void *connection, void *request, int64_t deadline)
{
    (void)request;
    ((struct rondo__lite *)connection)->deadline = deadline;
    return rondo__lite_run(connection, NULL, "BEGIN IMMEDIATE", "");
}

static int commit(void *connection, void *request, int64_t deadline)
{
    (void)request;
    (void)deadline;
    return rondo__lite_run(connection, NULL, "COMMIT", "");
}

const struct rondo__driver rondo__sqlite = {
    .name = "SQLite",
    .check_url = check_url,
    .copy_url = copy_url,
    .connect = connect_to,
    .disconnect = disconnect,
    .operations =
        {
            [RONDO__CLAIM] = rondo__lite_claim,
            [RONDO__RENEW] = rondo__lite_renew,
            [RONDO__RELEASE] = rondo__lite_release,
            [RONDO__PUT] = rondo__lite_put,
            [RONDO__TAKE] = rondo__lite_take,
            [RONDO__EXTEND] = rondo__lite_extend,
            [RONDO__SETTLE] = rondo__lite_settle,
            [RONDO__LOOK] = rondo__lite_look,
            [RONDO__COUNT] = rondo__lite_count,
            [RONDO__PRUNE] = rondo__lite_prune,
            [RONDO__LIST] = rondo__lite_list,
            [RONDO__RETRY] = rondo__lite_retry,
            [RONDO__DELETE] = rondo__lite_delete,
        },
    .put_on = rondo__lite_put_on,
    .begin = begin,
    .commit = commit,
    .bar_forks = rondo__lite_bar_forks,
    .allow_forks = rondo__lite_allow_forks,
};
