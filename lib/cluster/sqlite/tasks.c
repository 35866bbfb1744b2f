/* Durable tasks on SQLite. */
#include "durable/requests.h"
#include "sqlite/sqlite.h"

#include <string.h>

static size_t length_of(const char *text)
{
    return text ? strlen(text) : 0;
}

static int put_one(struct rondo__lite *lite, const rondo_durable_task *task,
                   const struct rondo__bytes *context, int64_t now)
{
    int error = task->key ? rondo__lite_run(lite, NULL,
                                            "DELETE FROM rondo_task INDEXED BY rondo_task_key"
                                            " WHERE kind = ? AND key = ? AND state = 2"
                                            " AND run_at <= ?",
                                            "tbi", task->kind, task->key, strlen(task->key), now)
                          : 0;
    if (error)
        return error;
    return rondo__lite_run(lite, NULL,
                           "INSERT INTO rondo_task (kind, payload, key, context, run_at, put_at)"
                           " VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
                           "tbbbii", task->kind, task->payload, task->size, task->key,
                           length_of(task->key), context->data, context->size,
                           now + task->delay / RONDO_US(1), now);
}

int rondo__lite_put(void *connection, void *request, int64_t deadline)
{
    (void)deadline;
    struct rondo__lite *lite = connection;
    struct rondo__put_request *put = request;
    int64_t now = rondo__lite_now();
    int error = 0;
    put->added = 0;
    for (size_t i = 0; i < put->count && !error; i++) {
        error = put_one(lite, &put->tasks[i], &put->context, now);
        put->added += (size_t)sqlite3_changes(lite->database);
    }
    return error;
}

/* The savepoint makes a batch all or nothing, inside a transaction or not. The caller may be about
 * to ask for the id of its own last row. */
int rondo__lite_put_on(void *connection, void *request, int64_t deadline)
{
    struct rondo__lite lite = {.database = connection};
    bool is_in_transaction = !sqlite3_get_autocommit(connection);
    sqlite3_int64 callers_row = sqlite3_last_insert_rowid(connection);
    int error = rondo__lite_exec(connection, "SAVEPOINT rondo_put");
    if (error)
        return error;
    error = rondo__lite_put(&lite, request, deadline);
    rondo__lite_forget_statements(&lite);
    if (error || (error = rondo__lite_exec(connection, "RELEASE rondo_put")))
        sqlite3_exec(connection,
                     is_in_transaction ? "ROLLBACK TO rondo_put; RELEASE rondo_put" : "ROLLBACK",
                     NULL, NULL, NULL);
    sqlite3_set_last_insert_rowid(connection, callers_row);
    return error;
}

static int add_row(struct rondo__rows *rows, sqlite3_stmt *statement)
{
    int64_t numbers[RONDO__NUMBERS];
    struct rondo__bytes bytes[RONDO__BYTES] = {0};
    for (int i = 0; i < RONDO__NUMBERS; i++)
        numbers[i] = sqlite3_column_int64(statement, i);
    for (int i = 0, column = RONDO__NUMBERS; i < RONDO__BYTES; i++, column++) {
        if (sqlite3_column_type(statement, column) == SQLITE_NULL)
            continue;
        const char *data = sqlite3_column_blob(statement, column); /* NULL if it is empty */
        bytes[i] = (struct rondo__bytes){
            data ? data : "", data ? (size_t)sqlite3_column_bytes(statement, column) : 0};
        if (!data && sqlite3_errcode(sqlite3_db_handle(statement)) == SQLITE_NOMEM)
            return rondo__fail_for_memory();
    }
    return rondo__rows_add(rows, numbers, bytes);
}

/* `step` is what the statement's first gave. */
static int collect_rows(struct rondo__rows *rows, sqlite3_stmt *statement, int step)
{
    rondo__rows_clear(rows);
    while (step > 0 && (step = add_row(rows, statement)) == 0)
        step = rondo__lite_step(statement);
    sqlite3_reset(statement);
    return step;
}

/* RETURNING sees only the new row, so any that has crashed is said to have been this owner's. */
int rondo__lite_take(void *connection, void *request, int64_t deadline)
{
    (void)deadline;
    struct rondo__take_request *take = request;
    sqlite3_stmt *statement;
    int step = rondo__lite_run(
        connection, &statement,
        "WITH due AS (SELECT id, length(payload) AS size FROM rondo_task"
        "  WHERE kind = ?1 AND state = ?2 AND run_at <= ?6 ORDER BY run_at LIMIT ?3),"
        " summed AS (SELECT *, sum(size) OVER (ROWS UNBOUNDED PRECEDING) AS bytes FROM due)"
        " UPDATE rondo_task"
        " SET owner = ?4, run_at = ?6 + ?5, crashes = crashes + (owner IS NOT NULL)"
        " WHERE id IN (SELECT id FROM summed WHERE bytes - size < " RONDO__TAKE_BYTES_SQL ")"
        " RETURNING id, state, attempts, crashes, 0, put_at, crashes > 0, 0,"
        " payload, context, NULL, key, NULL",
        "tiiiii", take->kind, (int64_t)take->state, take->limit, take->owner, take->lease,
        rondo__lite_now());
    return collect_rows(&take->rows, statement, step);
}

#define LIST(condition)                                                                            \
    "SELECT id, state, attempts, crashes, run_at, put_at, owner IS NOT NULL, length(payload),"     \
    " substr(payload, 1, " RONDO__SHOWN_BYTES_SQL "), NULL, kind, key, error FROM rondo_task"      \
    " WHERE " condition " AND (?1 IS NULL OR kind = ?1) AND id > ?2 ORDER BY id LIMIT ?3"

int rondo__lite_list(void *connection, void *request, int64_t deadline)
{
    struct rondo__lite *lite = connection;
    struct rondo__list_request *list = request;
    const rondo_durable_query *query = list->query;
    sqlite3_stmt *statement;
    lite->deadline = deadline;
    int step = rondo__lite_run(lite, &statement,
                               query->only_failed ? LIST("state = 3") : LIST("state <> 2"), "tii",
                               query->kind, query->after_id, (int64_t)query->limit);
    return collect_rows(&list->rows, statement, step);
}

int rondo__lite_extend(void *connection, void *request, int64_t deadline)
{
    (void)deadline;
    const struct rondo__extend_request *extend = request;
    int64_t end = rondo__lite_now() + extend->lease;
    int error = 0;
    for (size_t i = 0; i < extend->count && !error; i++)
        error = rondo__lite_run(connection, NULL,
                                "UPDATE rondo_task SET run_at = ? WHERE id = ? AND owner = ?",
                                "iii", end, extend->ids[i], extend->owner);
    return error;
}

static int delete_row(struct rondo__lite *lite, int64_t id)
{
    return rondo__lite_run(lite, NULL, "DELETE FROM rondo_task WHERE id = ?", "i", id);
}

static int update_row(struct rondo__lite *lite, const struct rondo__row *row, int64_t owner)
{
    return rondo__lite_run(
        lite, NULL,
        "UPDATE rondo_task SET owner = NULL, state = ?3, attempts = ?4, crashes = ?5, run_at = ?6,"
        " error = coalesce(?7, error), payload = iif(?3 = 2, x'', payload), context = iif(?3 = 2, "
        "x'', context)"
        " WHERE id = ?1 AND (owner = ?2 OR ?3 = 2)",
        "iiiiiib", row->numbers[RONDO__ID], owner, row->numbers[RONDO__STATE],
        row->numbers[RONDO__ATTEMPTS], row->numbers[RONDO__CRASHES], rondo__lite_now() + row->delay,
        row->new_error, length_of(row->new_error));
}

int rondo__lite_settle(void *connection, void *request, int64_t deadline)
{
    (void)deadline;
    const struct rondo__settle_request *settle = request;
    int error = 0;
    for (const struct rondo__row *row = settle->first; row && !error; row = row->next)
        error = rondo__row_is_to_go(row) ? delete_row(connection, row->numbers[RONDO__ID])
                                         : update_row(connection, row, settle->owner);
    return error;
}

/* The columns of the one row go to `answers`, which ends with NULL. */
static int read_answers(sqlite3_stmt *statement, int step, int64_t *const *answers)
{
    for (int i = 0; answers[i] && step > 0; i++)
        *answers[i] = sqlite3_column_int64(statement, i);
    sqlite3_reset(statement);
    return step < 0 ? step : 0;
}

#define DUE_IN(state)                                                                              \
    "(SELECT min(ifnull(min(run_at) - ?2, " RONDO__A_DAY_SQL "), " RONDO__A_DAY_SQL ")"            \
    " FROM rondo_task WHERE kind = ?1 AND state = " #state ")"

int rondo__lite_look(void *connection, void *request, int64_t deadline)
{
    struct rondo__kind_request *look = request;
    sqlite3_stmt *statement;
    ((struct rondo__lite *)connection)->deadline = deadline;
    int step =
        rondo__lite_run(connection, &statement, "SELECT " DUE_IN(0) ", " DUE_IN(1) ", " DUE_IN(2),
                        "ti", look->kind, rondo__lite_now());
    return read_answers(statement, step,
                        (int64_t *[]){&look->due_in[0], &look->due_in[1], &look->due_in[2], NULL});
}

int rondo__lite_count(void *connection, void *request, int64_t deadline)
{
    struct rondo__kind_request *count = request;
    sqlite3_stmt *statement;
    ((struct rondo__lite *)connection)->deadline = deadline;
    int step =
        rondo__lite_run(connection, &statement,
                        "SELECT (SELECT count(*) FROM rondo_task WHERE kind = ?1 AND state < 2),"
                        " (SELECT count(*) FROM rondo_task WHERE kind = ?1 AND state = 3)",
                        "t", count->kind);
    return read_answers(statement, step, (int64_t *[]){&count->backlog, &count->failed, NULL});
}

int rondo__lite_prune(void *connection, void *request, int64_t deadline)
{
    (void)deadline;
    struct rondo__lite *lite = connection;
    struct rondo__kind_request *prune = request;
    int error = rondo__lite_run(
        lite, NULL,
        "DELETE FROM rondo_task WHERE id IN (SELECT id FROM rondo_task"
        " WHERE kind = ? AND state = 2 AND run_at <= ? LIMIT " RONDO__PRUNE_BATCH_SQL ")",
        "ti", prune->kind, rondo__lite_now());
    prune->pruned = sqlite3_changes(lite->database);
    return error;
}

int rondo__lite_retry(void *connection, void *request, int64_t deadline)
{
    (void)deadline;
    struct rondo__lite *lite = connection;
    struct rondo__task_request *task = request;
    int error = rondo__lite_run(lite, NULL,
                                "UPDATE rondo_task SET state = 0, attempts = 0, crashes = 0, "
                                "run_at = ? WHERE id = ? AND state = 3",
                                "ii", rondo__lite_now(), task->id);
    task->was_found = sqlite3_changes(lite->database) > 0;
    return error;
}

int rondo__lite_delete(void *connection, void *request, int64_t deadline)
{
    (void)deadline;
    struct rondo__lite *lite = connection;
    struct rondo__task_request *task = request;
    int error = delete_row(lite, task->id);
    task->was_found = sqlite3_changes(lite->database) > 0;
    return error;
}
