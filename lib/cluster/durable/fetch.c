/* Claiming and settling one kind's tasks. Both are done for many at once, so the price of a commit
 * is shared. A node holds a task for each thread, and as many more as it has lately finished in a
 * tenth of a second: slow tasks are left for other nodes, and quick ones come by the hundred. */
#include "durable/service.h"

#define PACE_INTERVAL RONDO_MS(100)
#define LONGEST_UNSETTLED RONDO_MS(10)
#define PRUNE_PAUSE RONDO_MS(10)
#define FULL_POOL_RETRY RONDO_MS(5)

#define LARGEST_TAKE 2048
#define LARGEST_SETTLING 1024       /* PostgreSQL's work grows with the square of it */
#define MOST_BYTES_AHEAD (32 << 20) /* past that, it holds no more than the threads need */

/* A store that announces puts is still looked at, for claims that have lapsed and news that was
 * lost. */
#define LOOK_SOON RONDO_MS(50)
#define LOOK_INTERVAL RONDO_S(1)

/* Counting reads every row, so it gets at most this share of the time. */
#define COUNT_INTERVAL RONDO_S(1)
#define COUNT_SHARE 50

static int call(const struct rondo__service *service, enum rondo__operation operation,
                void *request)
{
    bool only_reads = operation == RONDO__LOOK || operation == RONDO__COUNT;
    return rondo__store_call(service->store, RONDO__FOR_TASKS,
                             &(struct rondo__call){.operation = operation,
                                                   .request = request,
                                                   .only_reads = only_reads});
}

static void look_within(struct rondo__service *service, int64_t time)
{
    service->look_time = rondo__least(service->look_time, rondo_now() + time);
}

static int update_pace(struct rondo__pace *pace, int more)
{
    int64_t elapsed = rondo_now() - pace->since;
    if (elapsed > PACE_INTERVAL)
        *pace = (struct rondo__pace){pace->since + elapsed, 0,
                                     elapsed > 2 * PACE_INTERVAL ? 0 : pace->current};
    pace->current += more;
    return (int)rondo__most(pace->current, pace->before);
}

static void let_go(struct rondo__service *service, struct rondo__row *row)
{
    *row->held_link = row->next_held;
    if (row->next_held)
        row->next_held->held_link = row->held_link;
    atomic_fetch_sub(&service->held_count, 1);
    service->held_bytes -= row->bytes[RONDO__PAYLOAD].size;
    if (row == service->store->dispatcher.suspect)
        service->store->dispatcher.suspect = NULL;
    int64_t state = row->numbers[RONDO__STATE];
    if (state == RONDO__SUSPECT || row->numbers[RONDO__CRASHES] > 0)
        service->has_due[RONDO__SUSPECT] = true;
    if (state == RONDO__WAITING)
        look_within(service, LOOK_SOON);
    rondo__row_free(row);
}

static void collect_ended(struct rondo__service *service)
{
    int ended = 0;
    for (struct rondo__row *row = atomic_exchange(&service->ended, NULL), *next; row;
         row = next, ended++) {
        next = row->next;
        row->next = service->unsettled;
        service->unsettled = row;
    }
    atomic_fetch_sub(&service->ended_count, ended);
    update_pace(&service->pace, ended);
    service->settled_at = rondo_now();
}

static int settle_some(struct rondo__service *service)
{
    struct rondo__row *last = service->unsettled;
    for (int i = 1; i < LARGEST_SETTLING && last->next; i++)
        last = last->next;
    struct rondo__row *rest = last->next;
    last->next = NULL;
    int error = call(service, RONDO__SETTLE,
                     &(struct rondo__settle_request){service->owner, service->unsettled});
    last->next = rest;
    pthread_mutex_lock(&service->lock);
    for (struct rondo__row *row; !error && (row = service->unsettled) && row != rest;) {
        service->unsettled = row->next;
        let_go(service, row);
    }
    pthread_mutex_unlock(&service->lock);
    return error;
}

static int64_t settle_time(const struct rondo__service *service)
{
    int ended = atomic_load(&service->ended_count);
    if (service->unsettled || (ended > 0 && 2 * ended >= atomic_load(&service->held_count)))
        return 0;
    return ended > 0 ? service->settled_at + LONGEST_UNSETTLED : RONDO_FOREVER;
}

int rondo__service_settle(struct rondo__service *service, bool at_once, int64_t *wake_time)
{
    if (at_once || rondo_now() >= settle_time(service))
        collect_ended(service);
    int error = 0;
    while (service->unsettled && !error)
        error = settle_some(service);
    *wake_time = rondo__least(*wake_time, settle_time(service));
    return error;
}

/* After an outage a node may claim afresh what it is still running. */
static bool is_held(const struct rondo__service *service, const struct rondo__row *row)
{
    const struct rondo__row *other = row->numbers[RONDO__IS_CLAIMED] ? service->held : NULL;
    while (other && other->numbers[RONDO__ID] != row->numbers[RONDO__ID])
        other = other->next_held;
    return other != NULL;
}

static void hold(struct rondo__service *service, struct rondo__row *row)
{
    row->service = service;
    row->next_held = service->held;
    row->held_link = &service->held;
    if (row->next_held)
        row->next_held->held_link = &row->next_held;
    service->held = row;
    atomic_fetch_add(&service->held_count, 1);
    service->held_bytes += row->bytes[RONDO__PAYLOAD].size;
    service->store->dispatcher.last_taker = service;
    if (row->numbers[RONDO__STATE] == RONDO__SUSPECT)
        service->store->dispatcher.suspect = row;
}

static void start_all(struct rondo__service *service, struct rondo__row *first)
{
    pthread_mutex_lock(&service->lock);
    for (struct rondo__row *row = first; row; row = row->next)
        if (!is_held(service, row))
            hold(service, row);
    pthread_mutex_unlock(&service->lock);
    for (struct rondo__row *row = first, *next; row; row = next) {
        next = row->next;
        if (!row->service)
            rondo__row_free(row);
        else if (!rondo__attempt_start(row))
            service->take_time = rondo_now() + FULL_POOL_RETRY;
    }
}

/* The cursor spares PostgreSQL a walk over the index entries of all that has been done since its
 * last vacuum. */
static int take(struct rondo__service *service, enum rondo__task_state state, int64_t limit)
{
    struct rondo__take_request request = {.kind = service->kind,
                                          .state = state,
                                          .from = state == RONDO__WAITING ? service->cursor : 0,
                                          .limit = limit,
                                          .owner = service->owner,
                                          .lease = rondo__to_us(service->lease.duration)};
    int error = call(service, RONDO__TAKE, &request);
    if (error) {
        rondo__rows_clear(&request.rows);
        return error;
    }
    bool is_full = request.rows.count == limit || request.rows.payload_bytes >= RONDO__TAKE_BYTES;
    service->has_due[state] = is_full || request.from != 0;
    if (!is_full)
        look_within(service, LOOK_SOON);
    if (state == RONDO__WAITING)
        service->cursor =
            is_full && request.rows.first ? request.rows.first->numbers[RONDO__RUN_AT] : 0;
    start_all(service, request.rows.first);
    return 0;
}

/* How many submits would be accepted. A quarter of the queue is left to the pool's other users. */
static int64_t room_in(const rondo_pool_stats *pool)
{
    int64_t threads =
        pool->virtual_threads || pool->queue_capacity == 0 ? pool->active : pool->threads;
    int64_t capacity = rondo__least(pool->queue_capacity, INT32_MAX);
    return pool->max_size - threads + capacity - capacity / 4 - pool->queued;
}

static int64_t wanted_by(struct rondo__service *service, const rondo_pool_stats *pool)
{
    int ahead = service->held_bytes < MOST_BYTES_AHEAD ? update_pace(&service->pace, 0) : 0;
    return rondo__least(pool->max_size + ahead - atomic_load(&service->held_count), LARGEST_TAKE);
}

static int take_what_fits(struct rondo__service *service, int64_t *wake_time)
{
    bool takes_suspect = service->has_due[RONDO__SUSPECT] && !service->store->dispatcher.suspect;
    rondo_pool_stats pool;
    if ((!takes_suspect && !service->has_due[RONDO__WAITING]) ||
        rondo_pool_get_stats(service->pool, &pool) < 0)
        return 0;
    int64_t wanted = wanted_by(service, &pool);
    if (wanted <= 0) /* the end of a task will change that */
        return 0;
    int64_t room = rondo_now() < service->take_time ? 0 : room_in(&pool);
    *wake_time = rondo__least(*wake_time, room > 0 ? 0 : rondo_now() + FULL_POOL_RETRY);
    if (room <= 0)
        return 0;
    return takes_suspect ? take(service, RONDO__SUSPECT, 1)
                         : take(service, RONDO__WAITING, rondo__least(wanted, room));
}

static int prune(struct rondo__service *service, struct rondo__kind_request *request)
{
    int error = call(service, RONDO__PRUNE, request);
    if (!error && request->pruned == RONDO__PRUNE_BATCH)
        look_within(service, PRUNE_PAUSE);
    return error;
}

/* The same for every kind, so that one wake serves them all. */
static int64_t next_regular_look(const struct rondo__service *service)
{
    bool is_told = service->store->address.driver->operations[RONDO__LISTEN];
    int64_t interval = is_told ? LOOK_INTERVAL : LOOK_SOON;
    return (rondo_now() / interval + 1) * interval;
}

static int look(struct rondo__service *service)
{
    struct rondo__kind_request request = {.kind = service->kind};
    int error = call(service, RONDO__LOOK, &request);
    if (error)
        return error;
    service->look_time = next_regular_look(service);
    for (size_t state = 0; state < RONDO__GIVEN_UP; state++) {
        service->has_due[state] = request.due_in[state] <= 0;
        if (request.due_in[state] > 0 && state != RONDO__FINISHED)
            look_within(service, RONDO_US(request.due_in[state]));
    }
    int64_t first = rondo__least(request.due_in[RONDO__WAITING], request.due_in[RONDO__SUSPECT]);
    atomic_store(&service->oldest_age, rondo__most(-first, 0));
    service->cursor = 0;
    return service->has_due[RONDO__FINISHED] ? prune(service, &request) : 0;
}

static int count(struct rondo__service *service)
{
    struct rondo__kind_request request = {.kind = service->kind};
    int64_t start = rondo_now();
    int error = call(service, RONDO__COUNT, &request);
    service->count_time =
        start + rondo__most(COUNT_INTERVAL, error ? 0 : COUNT_SHARE * (rondo_now() - start));
    if (error == -ETIMEDOUT)
        service->count_time += COUNT_SHARE / 5 * service->store->address.timeout;
    if (!error) {
        atomic_store(&service->backlog, request.backlog);
        atomic_store(&service->failed, request.failed);
    }
    return error;
}

int rondo__service_fetch(struct rondo__service *service, int64_t *wake_time)
{
    int error = rondo_now() >= service->look_time ? look(service) : 0;
    service->has_due[RONDO__WAITING] |= atomic_exchange(&service->was_told, false);
    if (error || (error = take_what_fits(service, wake_time)) ||
        (rondo_now() >= service->count_time && (error = count(service))))
        return error;
    *wake_time = rondo__least(*wake_time, rondo__least(service->look_time, service->count_time));
    return 0;
}
