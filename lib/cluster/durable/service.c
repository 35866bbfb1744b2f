#include "durable/service.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>

#define DEFAULT_ATTEMPTS 20
#define DEFAULT_KEEP_KEYS RONDO_S(86400)

static int renew(struct rondo__lease *lease)
{
    struct rondo__service *service = (struct rondo__service *)lease;
    struct rondo__extend_request request = {.owner = service->owner,
                                            .lease = rondo__to_us(lease->duration)};
    pthread_mutex_lock(&service->lock);
    int64_t *ids = calloc((size_t)atomic_load(&service->held_count) + 1, sizeof *ids);
    for (const struct rondo__row *row = service->held; row && ids; row = row->next_held)
        ids[request.count++] = row->numbers[RONDO__ID];
    pthread_mutex_unlock(&service->lock);
    request.ids = ids;
    int error = ids ? 0 : -ENOMEM;
    if (request.count > 0)
        error = rondo__store_call(service->store, RONDO__FOR_LEASES,
                                  &(struct rondo__call){.operation = RONDO__EXTEND,
                                                        .request = &request,
                                                        .timeout = lease->duration / 2});
    free(ids);
    return error;
}

static void leave_to_the_dispatcher(struct rondo__lease *lease)
{
    (void)lease;
}

static const struct rondo__lease_kind lease_kind = {.renew = renew,
                                                    .free = leave_to_the_dispatcher};

static int complete_options(rondo_durable_options *options)
{
    if (!options->fn)
        return rondo__fail_for_null("fn");
    if (options->keep_keys < 0 && options->keep_keys != RONDO_ZERO)
        return rondo_fail(-EINVAL,
                          "keep_keys is negative: use a time, RONDO_ZERO or RONDO_FOREVER");
    options->keep_keys =
        options->keep_keys ? rondo__most(options->keep_keys, 0) : DEFAULT_KEEP_KEYS;
    options->retry.attempts = options->retry.attempts ? options->retry.attempts : DEFAULT_ATTEMPTS;
    int error = rondo__check_kind(options->kind);
    if (error || (error = rondo_lease_check("lease", &options->lease)))
        return error;
    return rondo_retry_check(&options->retry);
}

int rondo__service_create(struct rondo__service **service, rondo_store *store,
                          const rondo_durable_options *options)
{
    rondo_durable_options whole = *options;
    int error = complete_options(&whole);
    if (error)
        return error;
    rondo_pool *pool = rondo_pool_find(store->rt, whole.pool ? whole.pool : "default");
    if (!pool)
        return -ENOENT;
    int64_t owner;
    if (getrandom(&owner, sizeof owner, 0) != sizeof owner)
        return rondo_fail(-EIO, "the kernel gave no random bytes for the tasks' owner");
    struct rondo__service *fresh = malloc(sizeof *fresh);
    if (!fresh)
        return rondo__fail_for_memory();
    *fresh = (struct rondo__service){.lease = {.kind = &lease_kind, .duration = whole.lease},
                                     .store = store,
                                     .pool = pool,
                                     .options = whole,
                                     .owner = owner,
                                     .lock = PTHREAD_MUTEX_INITIALIZER};
    snprintf(fresh->kind, sizeof fresh->kind, "%s", whole.kind);
    *service = fresh;
    return 0;
}

/* What it still holds goes to another node when the lease is over. */
void rondo__service_free(struct rondo__service *service)
{
    for (struct rondo__row *row = service->held, *next; row; row = next) {
        next = row->next_held;
        rondo__row_free(row);
    }
    free(service);
}

int rondo__service_describe(const struct rondo__service *service, rondo_snapshot *snapshot)
{
    static const rondo_meter meters[] = {
        {"rondo.durable.backlog", "Durable tasks that have neither finished nor failed for good",
         "tasks", RONDO_GAUGE},
        {"rondo.durable.failed", "Durable tasks that are kept after their last attempt", "tasks",
         RONDO_GAUGE},
        {"rondo.durable.oldest.age", "How long the oldest unclaimed durable task has been due",
         "seconds", RONDO_GAUGE},
        {"rondo.durable.attempts", "Attempts at durable tasks on this node, by outcome", NULL,
         RONDO_COUNTER},
    };
    const struct {
        const rondo_meter *meter;
        const char *outcome;
        double value;
    } series[] = {
        {&meters[0], NULL, (double)service->backlog},
        {&meters[1], NULL, (double)service->failed},
        {&meters[2], NULL, (double)service->oldest_age / 1e6},
        {&meters[3], "completed", (double)service->attempts[0]},
        {&meters[3], "failed", (double)service->attempts[1]},
    };
    int error = 0;
    for (size_t i = 0; i < sizeof series / sizeof *series && !error; i++)
        error = rondo_snapshot_add(
            snapshot, series[i].meter, &(struct rondo_tag){"kind", service->kind},
            series[i].outcome ? &(struct rondo_tag){"outcome", series[i].outcome} : NULL,
            series[i].value);
    return error;
}
