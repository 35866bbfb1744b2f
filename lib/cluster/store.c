#include "store.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define EXTENSION "rondo-cluster"
#define DEFAULT_TIMEOUT RONDO_S(5)
#define DEFAULT_CONNECTIONS 8

static const struct rondo__driver *driver_of(const char *url)
{
    static const struct {
        const char *start;
        const struct rondo__driver *driver;
    } schemes[] = {
        {"sqlite:", &rondo__sqlite},       {"postgresql://", &rondo__postgres},
        {"postgres://", &rondo__postgres}, {"redis://", &rondo__redis},
        {"rediss://", &rondo__redis},
    };
    for (size_t i = 0; i < sizeof schemes / sizeof *schemes; i++)
        if (strncmp(url, schemes[i].start, strlen(schemes[i].start)) == 0)
            return schemes[i].driver;
    return NULL;
}

int rondo__check_credentials(const char *url)
{
    const char *authority = strstr(url, "://") + 3;
    const char *at = strrchr(authority, '@');
    const char *query = strchr(authority, '?');
    bool is_in_parameter = at && query && query + strcspn(query, "=") < at;
    if (is_in_parameter || (at && authority + strcspn(authority, "@/") != at))
        return rondo_fail(-EINVAL, "the store's URL has an @ out of place: in a password or a "
                                   "parameter, write @ as %%40, / as %%2F and ? as %%3F");
    return 0;
}

/* No message repeats the URL, which may hold a password. */
int rondo_store_check_url(const char *url)
{
    if (!url || !*url)
        return rondo_fail(-EINVAL, "the store's URL is missing: give one, such as sqlite:rondo.db");
    const struct rondo__driver *driver = driver_of(url);
    if (!driver)
        return rondo_fail(-EINVAL,
                          "the store's URL must start with sqlite:, postgresql://, redis:// "
                          "or rediss://%s",
                          strncmp(url, "jdbc:", 5) == 0 ? ": leave out jdbc:" : "");
    return driver->check_url(url);
}

static int check_options(const rondo_store_options *options)
{
    if (options->timeout != 0 &&
        (options->timeout < RONDO_MS(10) || options->timeout > RONDO_S(3600)))
        return rondo_fail(-EINVAL,
                          "timeout is %lld nanoseconds: use 10 ms to an hour, such as RONDO_S(5)",
                          (long long)options->timeout);
    if (options->connections < 0 || options->connections > RONDO__MOST_CONNECTIONS)
        return rondo_fail(-EINVAL, "connections is %d: use 1 to %d", options->connections,
                          RONDO__MOST_CONNECTIONS);
    return rondo_store_check_url(options->url);
}

/* Where there is one writer at a time, all write on one connection, and take their turns in order.
 */
int rondo__store_call(rondo_store *store, enum rondo__route route, const struct rondo__call *call)
{
    int error = rondo_runtime_check(store->rt);
    if (error)
        return error;
    bool has_one_writer = store->address.driver->begin && !call->only_reads;
    return rondo__channel_call(&store->channels[has_one_writer ? RONDO__FOR_CALLERS : route], call);
}

int rondo__store_reach(rondo_store *store)
{
    int error = atomic_load(&store->was_reached)
                    ? 0
                    : rondo__store_call(store, RONDO__FOR_CALLERS, &(struct rondo__call){0});
    if (!error)
        atomic_store(&store->was_reached, true);
    return error;
}

int rondo__check_durable(const rondo_store *store)
{
    if (!store)
        return rondo__fail_for_null("the store");
    if (store->address.driver->put_on)
        return rondo_runtime_check(store->rt);
    return rondo_fail(-ENOTSUP,
                      "%s cannot hold durable tasks, as it may forget what it has acknowledged: "
                      "use PostgreSQL or SQLite",
                      store->address.driver->name);
}

static void free_store(void *arg)
{
    rondo_store *store = arg;
    rondo__dispatcher_stop(&store->dispatcher);
    rondo__leases_stop(&store->leases);
    rondo__dispatcher_destroy(&store->dispatcher);
    for (size_t route = 0; route < RONDO__ROUTES; route++)
        rondo__channel_destroy(&store->channels[route]);
    if (store->address.url)
        explicit_bzero(store->address.url, strlen(store->address.url));
    free(store->address.url);
    free(store);
}

static int connect_first(rondo_store *store)
{
    int error = rondo__store_reach(store);
    bool may_pass = error == -ETIMEDOUT ||
                    (!store->address.driver->begin && (error == -ECONNREFUSED || error == -EIO));
    if (may_pass)
        rondo_log(store->rt, RONDO_LOG_WARNING, "the store is not there yet: %s", rondo_error());
    return may_pass ? 0 : error;
}

static int set_up(rondo_store *store, const rondo_store_options *options)
{
    const struct rondo__driver *driver = driver_of(options->url);
    store->locker = rondo__locker;
    pthread_mutex_init(&store->dispatcher.lock, NULL);
    char *url = driver && driver->copy_url ? driver->copy_url(options->url) : strdup(options->url);
    store->address =
        (struct rondo__address){driver, url, options->timeout ? options->timeout : DEFAULT_TIMEOUT};
    gethostname(store->host_name, sizeof store->host_name - 1);
    int shared = options->connections ? options->connections : DEFAULT_CONNECTIONS;
    int error = store->address.url && driver ? 0 : rondo__fail_for_memory();
    for (size_t route = 0; route < RONDO__ROUTES && !error; route++)
        error = rondo__channel_init(&store->channels[route], &store->address,
                                    route == RONDO__FOR_CALLERS && !driver->begin ? shared : 1);
    if (error || (error = connect_first(store)) || (error = rondo__leases_start(&store->leases)))
        return error;
    return rondo_extend(store->rt, &(rondo_extension){.name = EXTENSION,
                                                      .close = rondo__dispatcher_close,
                                                      .free = free_store,
                                                      .describe = rondo__dispatcher_describe,
                                                      .user = store});
}

int rondo_store_open_with_sized(rondo_runtime *rt, rondo_store **store,
                                const rondo_store_options *options, size_t options_size)
{
    if (store)
        *store = NULL;
    if (!rt || !store)
        return rondo__fail_for_null(rt ? "store" : "the runtime");
    rondo_store_options known;
    int error = rondo_runtime_check(rt);
    if (error || (error = rondo_copy_sized(&known, sizeof known, options, options_size)) ||
        (error = check_options(&known)))
        return error;
    rondo_store *fresh = calloc(1, sizeof *fresh);
    if (!fresh)
        return rondo__fail_for_memory();
    fresh->rt = rt;
    error = set_up(fresh, &known);
    if (error)
        free_store(fresh);
    else
        *store = fresh;
    return error;
}

int rondo_store_open(rondo_runtime *rt, rondo_store **store, const char *url)
{
    return rondo_store_open_with(rt, store, &(rondo_store_options){.url = url});
}

rondo_store *rondo_store_find(rondo_runtime *rt)
{
    if (rondo_runtime_check(rt))
        return NULL;
    rondo_store *store = rondo_extension_find(rt, EXTENSION, 0);
    if (!store)
        rondo_fail(-ENOENT, "no store is open: set rondo.store.url, or call rondo_store_open()");
    return store;
}

rondo_store *rondo_store_find_durable(rondo_runtime *rt)
{
    if (rondo_runtime_check(rt))
        return NULL;
    rondo_store *store;
    for (size_t i = 0; (store = rondo_extension_find(rt, EXTENSION, i)); i++)
        if (rondo__check_durable(store) == 0)
            return store;
    rondo_fail(-ENOENT, "no store that can hold durable tasks is open");
    return NULL;
}

/* NULL would mean no lock, and the job would run on every node. */
rondo_locker *rondo_store_locker(rondo_store *store)
{
    static rondo_locker without_a_store;
    return store ? &store->locker : &without_a_store;
}
