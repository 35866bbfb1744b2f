/* Each statement locks Rondo's row before ShedLock's. $1 is the name, and $2 the owner. */
#include "postgres/postgres.h"

#define UTC_NOW "(statement_timestamp() AT TIME ZONE 'UTC')"
#define MICROSECONDS " * interval '1 microsecond'"

/* clang-format off */
const char rondo__pg_claim_sql[] =
    "WITH before AS ("
    "  SELECT *, last_occurrence <= $5 AND now >= $6 AND running_until <= now AS is_due"
    "  FROM rondo_lock, (SELECT " RONDO__PG_NOW " AS now) clock"
    "  WHERE name = $1 FOR UPDATE OF rondo_lock"
    "), taken AS ("
    "  INSERT INTO shedlock (name, lock_until, locked_at, locked_by)"
    "  SELECT $1, " UTC_NOW " + $3" MICROSECONDS ", " UTC_NOW ", $2 FROM before WHERE is_due"
    "  ON CONFLICT (name) DO UPDATE SET lock_until = excluded.lock_until,"
    "    locked_at = excluded.locked_at, locked_by = excluded.locked_by"
    /* A release that overtook this statement has left a time after its start. */
    "  WHERE shedlock.lock_until <= (clock_timestamp() AT TIME ZONE 'UTC') RETURNING true AS won"
    "), after AS ("
    "  UPDATE rondo_lock SET"
    "    owner = CASE WHEN won THEN $2 ELSE before.owner END,"
    "    fence = CASE WHEN won THEN greatest(before.fence + 1, now) ELSE before.fence END,"
    "    last_occurrence = greatest(before.last_occurrence, CASE WHEN is_due THEN $7 END),"
    "    running_until = CASE WHEN won AND $4 = 1 THEN now + $3 ELSE 0 END"
    "  FROM before LEFT JOIN taken ON true"
    "  WHERE rondo_lock.name = $1 AND (is_due OR before.running_until BETWEEN 1 AND now)"
    "  RETURNING rondo_lock.owner, rondo_lock.fence"
    ") SELECT (coalesce(after.owner, before.owner) = $2)::int::bigint,"
    "  coalesce(after.fence, before.fence), now, last_occurrence, running_until"
    " FROM before LEFT JOIN after ON true";

static const char add_sql[] = "INSERT INTO rondo_lock (name) VALUES ($1) ON CONFLICT DO NOTHING";

static const char renew_sql[] =
    "WITH ours AS ("
    "  SELECT FROM rondo_lock WHERE name = $1 AND owner = $2 FOR UPDATE"
    "), held AS ("
    "  UPDATE shedlock SET lock_until = " UTC_NOW " + $3" MICROSECONDS
    "  WHERE name = $1 AND locked_by = $2 AND lock_until > " UTC_NOW
    "    AND EXISTS (SELECT FROM ours) RETURNING 1"
    ") UPDATE rondo_lock SET running_until = (" RONDO__PG_NOW " + $3) * $4"
    " WHERE name = $1 AND EXISTS (SELECT FROM held) RETURNING 1";

const char rondo__pg_release_sql[] =
    "WITH ours AS ("
    "  UPDATE rondo_lock SET owner = '', running_until = 0,"
    "    last_occurrence = greatest(last_occurrence, $4)"
    "  WHERE name = $1 AND owner = $2 RETURNING 1"
    ") UPDATE shedlock"
    " SET lock_until = greatest(" UTC_NOW ", timestamp 'epoch' + $3" MICROSECONDS ")"
    " WHERE name = $1 AND locked_by = $2 AND EXISTS (SELECT FROM ours)";
/* clang-format on */

static void add_lock(struct rondo__pg_parameters *parameters,
                     const struct rondo__lock_request *lock, int64_t third, int64_t fourth)
{
    parameters->count = 0;
    rondo__pg_add_text(parameters, lock->name);
    rondo__pg_add_text(parameters, lock->owner);
    rondo__pg_add_number(parameters, third);
    rondo__pg_add_number(parameters, fourth);
}

/* -ENOENT if the name has no row yet. */
static int claim(struct rondo__pg *pg, struct rondo__lock_request *lock, int64_t deadline)
{
    struct rondo__pg_parameters parameters;
    add_lock(&parameters, lock, lock->lease, lock->is_run);
    rondo__pg_add_number(&parameters, lock->latest);
    rondo__pg_add_number(&parameters, lock->not_before);
    rondo__pg_add_number(&parameters, lock->occurrence);
    PGresult *result;
    int error = rondo__pg_run(pg, rondo__pg_claim_sql, &parameters, &result, deadline);
    if (error)
        return error;
    bool has_row = PQntuples(result) > 0;
    if (has_row)
        lock->answer = (struct rondo__lock_answer){
            rondo__pg_number(result, 0, 0), rondo__pg_number(result, 0, 1),
            rondo__pg_number(result, 0, 2), rondo__pg_number(result, 0, 3),
            rondo__pg_number(result, 0, 4)};
    PQclear(result);
    return has_row ? 0 : rondo_fail(-ENOENT, "the lock's row in rondo_lock has been deleted");
}

int rondo__pg_claim(void *connection, void *request, int64_t deadline)
{
    struct rondo__lock_request *lock = request;
    int error = claim(connection, lock, deadline);
    if (error != -ENOENT)
        return error;
    struct rondo__pg_parameters name = {0};
    rondo__pg_add_text(&name, lock->name);
    error = rondo__pg_run(connection, add_sql, &name, NULL, deadline);
    return error ? error : claim(connection, lock, deadline);
}

int rondo__pg_renew(void *connection, void *request, int64_t deadline)
{
    struct rondo__lock_request *lock = request;
    struct rondo__pg_parameters parameters;
    add_lock(&parameters, lock, lock->lease, lock->is_run);
    PGresult *result = NULL;
    int error = rondo__pg_run(connection, renew_sql, &parameters, &result, deadline);
    lock->answer.is_owner = PQntuples(result);
    PQclear(result);
    return error;
}

int rondo__pg_release(void *connection, void *request, int64_t deadline)
{
    const struct rondo__lock_request *lock = request;
    struct rondo__pg_parameters parameters;
    add_lock(&parameters, lock, lock->hold_until, lock->occurrence);
    return rondo__pg_run(connection, rondo__pg_release_sql, &parameters, NULL, deadline);
}
