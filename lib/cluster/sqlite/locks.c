/* One row holds both the lock and its record. ?1 is the name, and ?2 the owner. */
#include "sqlite/sqlite.h"

const char rondo__lite_read_sql[] =
    "SELECT owner = ?2, fence, last_occurrence, running_until, held_until"
    " FROM rondo_lock WHERE name = ?1";

const char rondo__lite_take_sql[] =
    "REPLACE INTO rondo_lock (name, owner, held_until, fence, last_occurrence, running_until)"
    " VALUES (?1, ?2, ?3, ?4, ?5, ?3 * ?6)";

const char rondo__lite_release_sql[] =
    "UPDATE rondo_lock SET owner = '', held_until = ?3, running_until = 0,"
    " last_occurrence = max(last_occurrence, ?4) WHERE name = ?1 AND owner = ?2";

static int read_record(struct rondo__lite *lite, struct rondo__lock_request *lock,
                       int64_t *held_until)
{
    sqlite3_stmt *row;
    int found = rondo__lite_run(lite, &row, rondo__lite_read_sql, "tt", lock->name, lock->owner);
    lock->answer = (struct rondo__lock_answer){.now = rondo__lite_now()};
    if (found <= 0)
        return found;
    lock->answer.is_owner = sqlite3_column_int64(row, 0);
    lock->answer.fence = sqlite3_column_int64(row, 1);
    lock->answer.last = sqlite3_column_int64(row, 2);
    lock->answer.running_until = sqlite3_column_int64(row, 3);
    *held_until = sqlite3_column_int64(row, 4);
    sqlite3_reset(row);
    return 0;
}

static int take(struct rondo__lite *lite, struct rondo__lock_request *lock)
{
    struct rondo__lock_answer *answer = &lock->answer;
    answer->is_owner = true;
    answer->fence = rondo__most(answer->fence + 1, answer->now);
    return rondo__lite_run(lite, NULL, rondo__lite_take_sql, "ttiiii", lock->name, lock->owner,
                           answer->now + lock->lease, answer->fence,
                           rondo__most(answer->last, lock->occurrence), (int64_t)lock->is_run);
}

int rondo__lite_claim(void *connection, void *request, int64_t deadline)
{
    (void)deadline;
    struct rondo__lock_request *lock = request;
    const struct rondo__lock_answer *before = &lock->answer;
    int64_t held_until = 0;
    int error = read_record(connection, lock, &held_until);
    if (error || before->running_until > before->now)
        return error;
    bool is_due = before->last <= lock->latest && before->now >= lock->not_before;
    if (is_due && held_until <= before->now)
        return take(connection, lock);
    int64_t last = is_due ? rondo__most(before->last, lock->occurrence) : before->last;
    if (last == before->last && before->running_until == 0)
        return 0;
    return rondo__lite_run(
        connection, NULL,
        "UPDATE rondo_lock SET last_occurrence = ?2, running_until = 0 WHERE name = ?1", "ti",
        lock->name, last);
}

int rondo__lite_renew(void *connection, void *request, int64_t deadline)
{
    (void)deadline;
    struct rondo__lite *lite = connection;
    struct rondo__lock_request *lock = request;
    int error = rondo__lite_run(
        lite, NULL,
        "UPDATE rondo_lock SET held_until = ?3 + ?4, running_until = (?3 + ?4) * ?5"
        " WHERE name = ?1 AND owner = ?2 AND held_until > ?3",
        "ttiii", lock->name, lock->owner, rondo__lite_now(), lock->lease, (int64_t)lock->is_run);
    lock->answer.is_owner = sqlite3_changes(lite->database);
    return error;
}

int rondo__lite_release(void *connection, void *request, int64_t deadline)
{
    (void)deadline;
    const struct rondo__lock_request *lock = request;
    return rondo__lite_run(connection, NULL, rondo__lite_release_sql, "ttii", lock->name,
                           lock->owner, lock->hold_until, lock->occurrence);
}
