#include "durable/dispatcher.h"

#include "durable/service.h"

#include <string.h>
#include <time.h>

static const rondo_retry back_off = {.attempts = INT32_MAX, .max_delay = RONDO_S(2)};

#define EACH_SERVICE(service, dispatcher)                                                          \
    for (struct rondo__service * (service) = atomic_load(&(dispatcher)->services); (service);      \
         (service) = (service)->older)

/* Returns whether that is news. */
static bool mark(struct rondo__dispatcher *dispatcher, const char *kind)
{
    bool is_news = false;
    EACH_SERVICE (service, dispatcher)
        if (!kind || strcmp(kind, service->kind) == 0)
            is_news |= !atomic_exchange(&service->was_told, true);
    return is_news;
}

void rondo__dispatcher_tell(struct rondo__dispatcher *dispatcher, const char *kind)
{
    if (mark(dispatcher, kind))
        rondo__helper_ring(&dispatcher->helper);
}

struct round {
    rondo_store *store;
    int64_t wake_time;
    int fd;
};

static void heard(const char *kind, void *arg)
{
    struct round *round = arg;
    if (mark(&round->store->dispatcher, kind))
        round->wake_time = 0;
}

/* Last in a round, as the statements before it may have read news off the socket. */
static int listen_for_puts(struct round *round)
{
    struct rondo__listen_request request = {heard, round, -1};
    if (!round->store->address.driver->operations[RONDO__LISTEN])
        return 0;
    int error =
        rondo__store_call(round->store, RONDO__FOR_TASKS,
                          &(struct rondo__call){.operation = RONDO__LISTEN, .request = &request});
    round->fd = error ? -1 : request.fd;
    return error;
}

static bool is_shutting_down(rondo_runtime *rt)
{
    return rondo_shutdown_poll(rt) != -EINVAL;
}

/* One kind's trouble does not hold up the next, unless it is the whole store's. */
static bool goes_on_after(int result, int *error)
{
    *error = result ? result : *error;
    return result != -ETIMEDOUT && result != -ECONNREFUSED;
}

/* Kinds may share a pool, so the one that last got room in it comes last. */
static void fetch_in_turn(struct round *round, int *error)
{
    struct rondo__dispatcher *dispatcher = &round->store->dispatcher;
    struct rondo__service *newest = atomic_load(&dispatcher->services);
    struct rondo__service *last = dispatcher->last_taker ? dispatcher->last_taker : newest;
    for (struct rondo__service *service = last; service;) {
        service = service->older ? service->older : newest;
        if (!goes_on_after(rondo__service_fetch(service, &round->wake_time), error) ||
            service == last)
            return;
    }
}

static int make_round(struct round *round)
{
    bool only_settles = is_shutting_down(round->store->rt);
    int error = 0;
    EACH_SERVICE (service, &round->store->dispatcher)
        if (!goes_on_after(rondo__service_settle(service, only_settles, &round->wake_time), &error))
            return error;
    if (!only_settles)
        fetch_in_turn(round, &error);
    return error || only_settles ? error : listen_for_puts(round);
}

static void log_change(rondo_runtime *rt, int error, int errors_before)
{
    if (error && errors_before == 0)
        rondo_log(rt, RONDO_LOG_ERROR, "durable tasks are held up: %s", rondo_error());
    else if (!error && errors_before > 0)
        rondo_log(rt, RONDO_LOG_INFO, "durable tasks are moving again");
}

static void dispatch(void *arg)
{
    rondo_store *store = arg;
    struct rondo__dispatcher *dispatcher = &store->dispatcher;
    for (int errors = 0;;) {
        bool is_last = atomic_load(&dispatcher->is_stopping);
        bool is_closing = atomic_load(&dispatcher->is_closing);
        struct round round = {store, RONDO_FOREVER, -1};
        int error = is_last && errors > 0 ? -EIO : make_round(&round);
        log_change(store->rt, error, errors);
        errors = error ? (int)rondo__least(errors + 1, 100) : 0;
        atomic_store(&dispatcher->has_closed, is_closing);
        if (is_last)
            return;
        if (error)
            round.wake_time = rondo_now() + rondo_retry_delay(&back_off, errors, -EIO, NULL);
        rondo__helper_wait(&dispatcher->helper, round.wake_time, round.fd);
    }
}

static int add(rondo_store *store, struct rondo__service *fresh)
{
    struct rondo__dispatcher *dispatcher = &store->dispatcher;
    if (is_shutting_down(store->rt))
        return rondo_fail(-ESHUTDOWN, "the runtime is shutting down");
    EACH_SERVICE (service, dispatcher)
        if (strcmp(service->kind, fresh->kind) == 0)
            return rondo_fail(-EEXIST, "kind \"%s\" is already being served", fresh->kind);
    int error = dispatcher->helper.has_started
                    ? 0
                    : rondo__helper_start(&dispatcher->helper, "rondo-durable", dispatch, store);
    if (error)
        return error;
    rondo__lease_begin(&store->leases, &fresh->lease, rondo_now());
    fresh->older = atomic_load(&dispatcher->services);
    atomic_store(&dispatcher->services, fresh);
    rondo__helper_ring(&dispatcher->helper);
    return 0;
}

int rondo_durable_serve_sized(rondo_store *store, const rondo_durable_options *options,
                              size_t options_size)
{
    rondo_durable_options known;
    struct rondo__service *service = NULL;
    int error = rondo__check_durable(store);
    if (error || (error = rondo_copy_sized(&known, sizeof known, options, options_size)) ||
        (error = rondo__service_create(&service, store, &known)))
        return error;
    pthread_mutex_lock(&store->dispatcher.lock);
    error = add(store, service);
    pthread_mutex_unlock(&store->dispatcher.lock);
    if (error)
        rondo__service_free(service);
    return error;
}

int rondo__dispatcher_describe(rondo_snapshot *snapshot, void *store)
{
    int error = 0;
    EACH_SERVICE (service, &((rondo_store *)store)->dispatcher)
        error = error ? error : rondo__service_describe(service, snapshot);
    return error;
}

/* A task that has run but is not settled would run again. */
void rondo__dispatcher_close(void *store)
{
    struct rondo__dispatcher *dispatcher = &((rondo_store *)store)->dispatcher;
    int64_t deadline = rondo_now() + ((rondo_store *)store)->address.timeout;
    if (!atomic_load(&dispatcher->services))
        return;
    atomic_store(&dispatcher->is_closing, true);
    rondo__helper_ring(&dispatcher->helper);
    while (!atomic_load(&dispatcher->has_closed) && rondo_now() < deadline)
        nanosleep(&(struct timespec){.tv_nsec = RONDO_US(200)}, NULL);
}

void rondo__dispatcher_stop(struct rondo__dispatcher *dispatcher)
{
    atomic_store(&dispatcher->is_stopping, true);
    rondo__helper_join(&dispatcher->helper);
}

void rondo__dispatcher_destroy(struct rondo__dispatcher *dispatcher)
{
    for (struct rondo__service *service = atomic_load(&dispatcher->services), *older; service;
         service = older) {
        older = service->older;
        rondo__service_free(service);
    }
}
