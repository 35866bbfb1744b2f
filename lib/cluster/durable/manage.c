/* What an operator does with tasks. */
#include "durable/requests.h"
#include "store.h"

#define DEFAULT_LIMIT 100
#define LARGEST_LIMIT 1000

static rondo_durable_entry entry_of(const struct rondo__row *row)
{
    return (rondo_durable_entry){
        .id = row->numbers[RONDO__ID],
        .kind = row->bytes[RONDO__KIND].data,
        .key = row->bytes[RONDO__KEY].data,
        .error = row->bytes[RONDO__ERROR].data ? row->bytes[RONDO__ERROR].data : "",
        .payload = row->bytes[RONDO__PAYLOAD].data ? row->bytes[RONDO__PAYLOAD].data : "",
        .size = (size_t)row->numbers[RONDO__SIZE],
        .failed = row->numbers[RONDO__STATE] == RONDO__GIVEN_UP,
        .claimed = row->numbers[RONDO__IS_CLAIMED],
        .attempts = (int)row->numbers[RONDO__ATTEMPTS],
        .put_at = RONDO_US(row->numbers[RONDO__PUT_AT]),
        .time = RONDO_US(rondo__least(row->numbers[RONDO__RUN_AT], rondo__to_us(RONDO_FOREVER))),
    };
}

static int read_query(rondo_durable_query *known, const rondo_durable_query *query,
                      size_t query_size)
{
    int error = rondo_copy_sized(known, sizeof *known, query, query_size);
    if (error || (known->kind && (error = rondo__check_kind(known->kind))))
        return error;
    if (known->limit < 0 || known->limit > LARGEST_LIMIT)
        return rondo_fail(-EINVAL, "limit is %d: use 1 to %d", known->limit, LARGEST_LIMIT);
    known->limit = known->limit ? known->limit : DEFAULT_LIMIT;
    return 0;
}

int rondo_durable_list_sized(rondo_store *store, const rondo_durable_query *query,
                             size_t query_size)
{
    rondo_durable_query known;
    int error = rondo__check_durable(store);
    if (error || (error = read_query(&known, query, query_size)))
        return error;
    struct rondo__list_request request = {.query = &known};
    error = rondo__store_call(
        store, RONDO__FOR_CALLERS,
        &(struct rondo__call){.operation = RONDO__LIST, .request = &request, .only_reads = true});
    int count = request.rows.count;
    for (const struct rondo__row *row = request.rows.first; row && known.each && !error;
         row = row->next) {
        rondo_durable_entry entry = entry_of(row);
        known.each(&entry, known.user);
    }
    rondo__rows_clear(&request.rows);
    return error ? error : count;
}

static int change(rondo_store *store, enum rondo__operation operation, int64_t id,
                  const char *which)
{
    struct rondo__task_request request = {.id = id};
    int error = rondo__check_durable(store);
    if (error || (error = rondo__store_call(
                      store, RONDO__FOR_CALLERS,
                      &(struct rondo__call){.operation = operation, .request = &request})))
        return error;
    return request.was_found ? 0 : rondo_fail(-ENOENT, "there is no %s %lld", which, (long long)id);
}

int rondo_durable_retry(rondo_store *store, int64_t id)
{
    int error = change(store, RONDO__RETRY, id, "failed task");
    if (!error)
        rondo__dispatcher_tell(&store->dispatcher, NULL);
    return error;
}

int rondo_durable_delete(rondo_store *store, int64_t id)
{
    return change(store, RONDO__DELETE, id, "task");
}
