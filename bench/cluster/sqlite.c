#include "cluster/client.h"
#include "common/must.h"
#include "common/must_rondo.h"

#include "sqlite/sqlite.h"

#include <stdatomic.h>

#define SHEDLOCK_TABLE                                                                             \
    "CREATE TABLE IF NOT EXISTS shedlock (name TEXT PRIMARY KEY, lock_until, locked_at,"           \
    " locked_by) WITHOUT ROWID;"                                                                   \
    "REPLACE INTO shedlock VALUES ('" SHEDLOCK_NAME "', 0, 0, '')"

enum statement {
    BEGIN,
    COMMIT,
    READ,
    TAKE,
    RELEASE,
    SHEDLOCK_ACQUIRE,
    SHEDLOCK_RELEASE,
    STATEMENTS
};

static const char *const texts[STATEMENTS] = {
    "BEGIN IMMEDIATE",
    "COMMIT",
    rondo__lite_read_sql,
    rondo__lite_take_sql,
    rondo__lite_release_sql,
    [SHEDLOCK_ACQUIRE] = "UPDATE shedlock SET lock_until = ?3 + ?4, locked_at = ?3, locked_by = ?2"
                         " WHERE name = ?1 AND lock_until <= ?3",
    [SHEDLOCK_RELEASE] = "UPDATE shedlock SET lock_until = max(?3, locked_at + ?4)"
                         " WHERE name = ?1 AND locked_by = ?2",
};

struct sqlite {
    void *opened;
    sqlite3 *database;
    sqlite3_stmt *statements[STATEMENTS];
};

static _Atomic int64_t commits;

static int note_commit(void *arg)
{
    (void)arg;
    commits++;
    return 0;
}

static int watch_commits(sqlite3 *database, char **error, const sqlite3_api_routines *routines)
{
    (void)error, (void)routines;
    sqlite3_commit_hook(database, note_commit, NULL);
    return SQLITE_OK;
}

void count_sqlite_commits(void)
{
    sqlite3_auto_extension((void (*)(void))watch_commits);
}

int64_t sqlite_commits(void)
{
    return commits;
}

/* Takes the first step, with as many of the numbers as the statement has room for. */
static sqlite3_stmt *start(sqlite3_stmt *statement, const char *name, const char *owner,
                           const int64_t numbers[4])
{
    sqlite3_bind_text(statement, 1, name, -1, SQLITE_STATIC);
    sqlite3_bind_text(statement, 2, owner, -1, SQLITE_STATIC);
    for (int i = 3; i <= sqlite3_bind_parameter_count(statement) && i < 3 + 4; i++)
        sqlite3_bind_int64(statement, i, numbers[i - 3]);
    must_rondo(rondo__lite_step(statement));
    return statement;
}

static bool change(const struct sqlite *sqlite, enum statement which, const char *name,
                   const char *owner, const int64_t numbers[4])
{
    start(sqlite->statements[which], name, owner, numbers);
    return sqlite3_changes(sqlite->database) == 1;
}

static void step(const struct sqlite *sqlite, enum statement which)
{
    must_rondo(rondo__lite_step(sqlite->statements[which]));
}

static bool claim(void *connection, const char *name, const char *owner)
{
    const struct sqlite *sqlite = connection;
    step(sqlite, BEGIN);
    int64_t now = rondo__lite_now();
    sqlite3_stmt *row = start(sqlite->statements[READ], name, owner, (int64_t[4]){0});
    bool is_free = sqlite3_column_int64(row, 4) <= now;
    sqlite3_reset(row);
    bool is_taken = is_free && change(sqlite, TAKE, name, owner, (int64_t[4]){now + LEASE_US, now});
    step(sqlite, COMMIT);
    return is_taken;
}

static bool release(void *sqlite, const char *name, const char *owner)
{
    step(sqlite, BEGIN);
    bool was_ours = change(sqlite, RELEASE, name, owner, (int64_t[4]){0});
    step(sqlite, COMMIT);
    return was_ours;
}

static bool acquire_as_shedlock(void *sqlite, const char *name, const char *owner)
{
    return change(sqlite, SHEDLOCK_ACQUIRE, name, owner, (int64_t[4]){rondo__lite_now(), LEASE_US});
}

static bool release_as_shedlock(void *sqlite, const char *name, const char *owner)
{
    return change(sqlite, SHEDLOCK_RELEASE, name, owner, (int64_t[4]){rondo__lite_now()});
}

/* By Rondo's driver, so that commits are as durable. */
static void *connect_to(const char *url)
{
    struct sqlite *sqlite = must_calloc(1, sizeof *sqlite);
    must_rondo(rondo__sqlite.connect(&sqlite->opened, url, CONNECT_TIMEOUT,
                                     rondo_now() + CONNECT_TIMEOUT));
    sqlite->database = ((struct rondo__lite *)sqlite->opened)->database;
    must_rondo(rondo__lite_exec(sqlite->database, SHEDLOCK_TABLE));
    for (int i = 0; i < STATEMENTS; i++)
        if (sqlite3_prepare_v2(sqlite->database, texts[i], -1, &sqlite->statements[i], NULL))
            must_rondo(rondo__lite_fail(sqlite->database));
    return sqlite;
}

static void disconnect(void *connection)
{
    struct sqlite *sqlite = connection;
    for (int i = 0; i < STATEMENTS; i++)
        sqlite3_finalize(sqlite->statements[i]);
    rondo__sqlite.disconnect(sqlite->opened);
    free(sqlite);
}

const struct client sqlite_client = {
    "SQLite", connect_to, disconnect, {claim, release}, {acquire_as_shedlock, release_as_shedlock}};
