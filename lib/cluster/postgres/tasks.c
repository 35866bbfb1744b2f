/* Durable tasks on PostgreSQL. The statements find rows by an array of ids, not by a join, whose
 * plan would depend on how large the table was thought to be. */
#include "durable/requests.h"
#include "postgres/arrays.h"

#include <stdlib.h>

#define NOW RONDO__PG_NOW
#define CHANNEL "rondo_task"

/* clang-format off */
#define ADD(condition) \
    " added AS (" \
    "  INSERT INTO rondo_task (kind, payload, key, context, run_at, put_at)" \
    "  SELECT convert_from(kind, 'UTF8'), payload, key, $1, " NOW " + delay, " NOW \
    "  FROM unnest($2, $3, $4, $5) AS given (kind, payload, key, delay) " condition \
    "  ON CONFLICT DO NOTHING RETURNING kind" \
    ") SELECT count(*), CASE $6 WHEN 0 THEN pg_notify('" CHANNEL "', kind) END FROM added GROUP BY kind"

static const char announce_sql[] = "SELECT pg_notify('" CHANNEL "', $1)";

static const char put_sql[] = "WITH" ADD("");

/* The ORDER BY leaves the planner no index but that of the keys, and the count makes the DELETE
 * come first. */
static const char put_with_keys_sql[] =
    "WITH expired AS ("
    "  DELETE FROM rondo_task WHERE id = ANY (ARRAY (SELECT ("
    "      SELECT CASE WHEN state = 2 AND run_at <= " NOW " THEN id END FROM rondo_task"
    "      WHERE kind = convert_from(given.kind, 'UTF8') COLLATE \"C\""
    "        AND key BETWEEN given.key AND given.key ORDER BY key LIMIT 1"
    "    ) FROM unnest($2, $4) AS given (kind, key) WHERE key IS NOT NULL)) RETURNING 1"
    ")," ADD("WHERE (SELECT count(*) FROM expired) >= 0");

static const char take_sql[] =
    "WITH locked AS ("
    "  SELECT id, run_at, owner, length(payload) AS size FROM rondo_task"
    "  WHERE kind = $1 AND state = $2 AND run_at BETWEEN $3 AND " NOW
    "  ORDER BY run_at LIMIT $4 FOR UPDATE SKIP LOCKED"
    "), due AS ("
    "  SELECT * FROM (SELECT *, sum(size) OVER (ROWS UNBOUNDED PRECEDING) AS bytes FROM locked) AS _"
    "  WHERE bytes - size < " RONDO__TAKE_BYTES_SQL
    ") UPDATE rondo_task"
    " SET owner = $5, run_at = " NOW " + $6, crashes = crashes + (owner IS NOT NULL)::int"
    " WHERE id = ANY (ARRAY (SELECT id FROM due))"
    " RETURNING id, state::bigint, attempts::bigint, crashes::bigint, (SELECT max(run_at) FROM due),"
    "  put_at, (SELECT count(*) FROM due WHERE owner = $5), 0::bigint, payload, context, NULL, key, NULL";

/* It never waits for a row, so it cannot deadlock with a settling. */
static const char extend_sql[] =
    "UPDATE rondo_task SET run_at = " NOW " + $2 WHERE id = ANY (ARRAY ("
    "  SELECT id FROM rondo_task WHERE id = ANY ($3) AND owner = $1 FOR UPDATE SKIP LOCKED))";

static const char settle_sql[] =
    "WITH gone AS (DELETE FROM rondo_task WHERE id = ANY ($2))"
    " UPDATE rondo_task SET owner = NULL,"
    "  (state, attempts, crashes, run_at, error, payload, context) = ("
    "    SELECT $4[i], $5[i], $6[i], " NOW " + $7[i], coalesce($8[i], error),"
    "      CASE WHEN $4[i] = 2 THEN '' ELSE payload END, CASE WHEN $4[i] = 2 THEN '' ELSE context END"
    "    FROM array_position($3, id) AS i)"
    " WHERE id = ANY ($3) AND (owner = $1 OR $4[array_position($3, id)] = 2)";

#define DUE_IN(state) \
    "least((SELECT run_at FROM rondo_task WHERE kind = $1 AND state = " #state \
    " ORDER BY run_at LIMIT 1) - " NOW ", " RONDO__A_DAY_SQL ")"

static const char look_sql[] = "SELECT " DUE_IN(0) ", " DUE_IN(1) ", " DUE_IN(2);

static const char count_sql[] =
    "SELECT count(*) FILTER (WHERE state < 2), count(*) FILTER (WHERE state = 3)"
    " FROM rondo_task WHERE kind = $1 AND state IN (0, 1, 3)";

static const char prune_sql[] =
    "WITH gone AS (DELETE FROM rondo_task WHERE id = ANY (ARRAY ("
    "  SELECT id FROM rondo_task WHERE kind = $1 AND state = 2 AND run_at <= " NOW
    "  ORDER BY run_at LIMIT " RONDO__PRUNE_BATCH_SQL " FOR UPDATE SKIP LOCKED)) RETURNING 1"
    ") SELECT count(*) FROM gone";

#define LIST(condition) \
    "SELECT id, state::bigint, attempts::bigint, crashes::bigint, run_at, put_at," \
    " (owner IS NOT NULL)::int::bigint, length(payload)::bigint," \
    " substr(payload, 1, " RONDO__SHOWN_BYTES_SQL "), NULL, kind, key, error FROM rondo_task" \
    " WHERE " condition " AND ($1 IS NULL OR kind = $1) AND id > $2 ORDER BY id LIMIT $3"

static const char list_sql[] = LIST("state <> 2");
static const char list_failed_sql[] = LIST("state = 3");

static const char retry_sql[] =
    "UPDATE rondo_task SET state = 0, attempts = 0, crashes = 0, run_at = " NOW
    " WHERE id = $1 AND state = 3 RETURNING pg_notify('" CHANNEL "', kind)";

static const char delete_sql[] = "DELETE FROM rondo_task WHERE id = $1 RETURNING 1";
/* clang-format on */

static const char *sql_for(const struct rondo__put_request *put)
{
    for (size_t i = 0; i < put->count; i++)
        if (put->tasks[i].key)
            return put_with_keys_sql;
    return put_sql;
}

/* A commit that notifies holds a lock of the whole server's while it waits for the disk, so no two
 * share a flush. A put among others therefore notifies afterwards, in a commit that has nothing to
 * flush. If that fails, the task is in all the same, and is found at the next look. */
static void announce(struct rondo__pg *pg, const char *kind, int64_t deadline)
{
    struct rondo__pg_parameters parameters = {0};
    rondo__pg_add_text(&parameters, kind);
    rondo__pg_run(pg, announce_sql, &parameters, NULL, deadline);
}

static int put_with(struct rondo__pg *pg, PGconn *callers, struct rondo__put_request *put,
                    int64_t deadline)
{
    enum {
        KINDS,
        PAYLOADS,
        KEYS,
        DELAYS,
        ARRAYS
    };
    struct rondo__pg_array arrays[ARRAYS];
    for (size_t i = 0; i < ARRAYS; i++)
        rondo__pg_array_open(&arrays[i], i != DELAYS);
    for (const rondo_durable_task *task = put->tasks; task < put->tasks + put->count; task++) {
        rondo__pg_array_add_text(&arrays[KINDS], task->kind);
        rondo__pg_array_add(&arrays[PAYLOADS], task->payload, task->size);
        rondo__pg_array_add_text(&arrays[KEYS], task->key);
        rondo__pg_array_add_number(&arrays[DELAYS], task->delay / RONDO_US(1));
    }
    struct rondo__pg_parameters parameters = {0};
    rondo__pg_add(&parameters, RONDO__PG_BYTEA, put->context.data, put->context.size);
    PGresult *result = NULL;
    int error = rondo__pg_add_arrays(&parameters, arrays, ARRAYS);
    bool announces_later = put->has_company && put->count == 1;
    rondo__pg_add_number(&parameters, announces_later);
    if (!error)
        error = pg ? rondo__pg_run(pg, sql_for(put), &parameters, &result, deadline)
                   : rondo__pg_run_on(callers, sql_for(put), &parameters, &result);
    rondo__pg_arrays_free(arrays, ARRAYS);
    put->added = 0;
    for (int row = 0; row < PQntuples(result); row++)
        put->added += (size_t)rondo__pg_number(result, row, 0);
    PQclear(result);
    if (announces_later && put->added > 0)
        announce(pg, put->tasks->kind, deadline);
    return error;
}

int rondo__pg_put(void *connection, void *request, int64_t deadline)
{
    return put_with(connection, NULL, request, deadline);
}

int rondo__pg_put_on(void *connection, void *request, int64_t deadline)
{
    return put_with(NULL, connection, request, deadline);
}

static int add_row(struct rondo__rows *rows, const PGresult *result, int row)
{
    int64_t numbers[RONDO__NUMBERS];
    struct rondo__bytes bytes[RONDO__BYTES] = {0};
    for (int i = 0; i < RONDO__NUMBERS; i++)
        numbers[i] = rondo__pg_number(result, row, i);
    for (int i = 0, column = RONDO__NUMBERS; i < RONDO__BYTES; i++, column++)
        if (!PQgetisnull(result, row, column))
            bytes[i] = (struct rondo__bytes){PQgetvalue(result, row, column),
                                             (size_t)PQgetlength(result, row, column)};
    return rondo__rows_add(rows, numbers, bytes);
}

static int fetch_rows(struct rondo__pg *pg, const char *sql,
                      const struct rondo__pg_parameters *parameters, struct rondo__rows *rows,
                      int64_t deadline)
{
    PGresult *result = NULL;
    rondo__rows_clear(rows);
    int error = rondo__pg_run(pg, sql, parameters, &result, deadline);
    for (int row = 0; row < PQntuples(result) && !error; row++)
        error = add_row(rows, result, row);
    PQclear(result);
    return error;
}

int rondo__pg_take(void *connection, void *request, int64_t deadline)
{
    struct rondo__take_request *take = request;
    struct rondo__pg_parameters parameters = {0};
    rondo__pg_add_text(&parameters, take->kind);
    rondo__pg_add_number(&parameters, take->state);
    rondo__pg_add_number(&parameters, take->from);
    rondo__pg_add_number(&parameters, take->limit);
    rondo__pg_add_number(&parameters, take->owner);
    rondo__pg_add_number(&parameters, take->lease);
    return fetch_rows(connection, take_sql, &parameters, &take->rows, deadline);
}

int rondo__pg_list(void *connection, void *request, int64_t deadline)
{
    struct rondo__list_request *list = request;
    struct rondo__pg_parameters parameters = {0};
    rondo__pg_add_text(&parameters, list->query->kind);
    rondo__pg_add_number(&parameters, list->query->after_id);
    rondo__pg_add_number(&parameters, list->query->limit);
    return fetch_rows(connection, list->query->only_failed ? list_failed_sql : list_sql,
                      &parameters, &list->rows, deadline);
}

static int run_with_arrays(struct rondo__pg *pg, const char *sql,
                           struct rondo__pg_parameters *parameters, struct rondo__pg_array *arrays,
                           size_t count, int64_t deadline)
{
    int error = rondo__pg_add_arrays(parameters, arrays, count);
    if (!error)
        error = rondo__pg_run(pg, sql, parameters, NULL, deadline);
    rondo__pg_arrays_free(arrays, count);
    return error;
}

int rondo__pg_extend(void *connection, void *request, int64_t deadline)
{
    const struct rondo__extend_request *extend = request;
    struct rondo__pg_array ids;
    rondo__pg_array_open(&ids, false);
    for (size_t i = 0; i < extend->count; i++)
        rondo__pg_array_add_number(&ids, extend->ids[i]);
    struct rondo__pg_parameters parameters = {0};
    rondo__pg_add_number(&parameters, extend->owner);
    rondo__pg_add_number(&parameters, extend->lease);
    return run_with_arrays(connection, extend_sql, &parameters, &ids, 1, deadline);
}

int rondo__pg_settle(void *connection, void *request, int64_t deadline)
{
    const struct rondo__settle_request *settle = request;
    enum {
        GONE,
        IDS,
        STATES,
        ATTEMPTS,
        CRASHES,
        DELAYS,
        ERRORS,
        ARRAYS
    };
    struct rondo__pg_array arrays[ARRAYS];
    for (size_t i = 0; i < ARRAYS; i++)
        rondo__pg_array_open(&arrays[i], i == ERRORS);
    for (const struct rondo__row *row = settle->first; row; row = row->next) {
        rondo__pg_array_add_number(&arrays[rondo__row_is_to_go(row) ? GONE : IDS],
                                   row->numbers[RONDO__ID]);
        if (rondo__row_is_to_go(row))
            continue;
        rondo__pg_array_add_number(&arrays[STATES], row->numbers[RONDO__STATE]);
        rondo__pg_array_add_number(&arrays[ATTEMPTS], row->numbers[RONDO__ATTEMPTS]);
        rondo__pg_array_add_number(&arrays[CRASHES], row->numbers[RONDO__CRASHES]);
        rondo__pg_array_add_number(&arrays[DELAYS], row->delay);
        rondo__pg_array_add_text(&arrays[ERRORS], row->new_error);
    }
    struct rondo__pg_parameters parameters = {0};
    rondo__pg_add_number(&parameters, settle->owner);
    return run_with_arrays(connection, settle_sql, &parameters, arrays, ARRAYS, deadline);
}

/* The columns of the one row go to `answers`, which ends with NULL. */
static int ask_of_kind(struct rondo__pg *pg, const char *sql, const char *kind,
                       int64_t *const *answers, int64_t deadline)
{
    struct rondo__pg_parameters parameters = {0};
    rondo__pg_add_text(&parameters, kind);
    PGresult *result = NULL;
    int error = rondo__pg_run(pg, sql, &parameters, &result, deadline);
    for (int i = 0; answers[i] && !error; i++)
        *answers[i] = rondo__pg_number(result, 0, i);
    PQclear(result);
    return error;
}

int rondo__pg_look(void *connection, void *request, int64_t deadline)
{
    struct rondo__kind_request *look = request;
    return ask_of_kind(connection, look_sql, look->kind,
                       (int64_t *[]){&look->due_in[0], &look->due_in[1], &look->due_in[2], NULL},
                       deadline);
}

int rondo__pg_count(void *connection, void *request, int64_t deadline)
{
    struct rondo__kind_request *count = request;
    return ask_of_kind(connection, count_sql, count->kind,
                       (int64_t *[]){&count->backlog, &count->failed, NULL}, deadline);
}

int rondo__pg_prune(void *connection, void *request, int64_t deadline)
{
    struct rondo__kind_request *prune = request;
    return ask_of_kind(connection, prune_sql, prune->kind, (int64_t *[]){&prune->pruned, NULL},
                       deadline);
}

static int change_task(struct rondo__pg *pg, const char *sql, struct rondo__task_request *task,
                       int64_t deadline)
{
    struct rondo__pg_parameters parameters = {0};
    rondo__pg_add_number(&parameters, task->id);
    PGresult *result = NULL;
    int error = rondo__pg_run(pg, sql, &parameters, &result, deadline);
    task->was_found = PQntuples(result) > 0;
    PQclear(result);
    return error;
}

int rondo__pg_retry(void *connection, void *request, int64_t deadline)
{
    return change_task(connection, retry_sql, request, deadline);
}

int rondo__pg_delete(void *connection, void *request, int64_t deadline)
{
    return change_task(connection, delete_sql, request, deadline);
}

/* A new connection has missed whatever came before it. */
int rondo__pg_listen(void *connection, void *request, int64_t deadline)
{
    struct rondo__pg *pg = connection;
    struct rondo__listen_request *listen = request;
    if (!pg->is_listening) {
        int error = rondo__pg_run_text(pg, "LISTEN " CHANNEL, NULL, deadline);
        if (error)
            return error;
        pg->is_listening = true;
        listen->heard(NULL, listen->arg);
    }
    if (!PQconsumeInput(pg->connection))
        return rondo__pg_check(pg->connection, NULL);
    for (PGnotify *news; (news = PQnotifies(pg->connection)); PQfreemem(news))
        listen->heard(news->extra, listen->arg);
    listen->fd = PQsocket(pg->connection);
    return 0;
}
