/* One task on its pool. Its row comes back with what is to become of it; unchanged, it is given
 * back. */
#include "durable/service.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* A crash takes all that the node held, and does not say which task caused it. Those that have been
 * in two run one at a time, so that the blame for later ones is theirs. */
#define CRASHES_TO_SUSPECT 2
#define CRASHES_TO_GIVE_UP 5

static int set_number(const char *key, int64_t number)
{
    char text[24];
    snprintf(text, sizeof text, "%" PRId64, number);
    int error = rondo_context_set(key, text);
    /* The user's own keys come first. The number of the task that put this one must not stay. */
    return error == -E2BIG ? rondo_context_set(key, NULL) : error;
}

static int restore_context(const struct rondo__row *row)
{
    const struct rondo__bytes *context = &row->bytes[RONDO__CONTEXT];
    int error = 0;
    for (size_t key = 0, value; key < context->size && !error;
         key = value + strlen(context->data + value) + 1) {
        value = key + strlen(context->data + key) + 1;
        if (value > context->size)
            break;
        error = rondo_context_set(context->data + key, context->data + value);
    }
    if (error || (error = set_number("rondo.task", row->numbers[RONDO__ID])))
        return error;
    return set_number("rondo.attempt", row->numbers[RONDO__ATTEMPTS] + 1);
}

static void give_up(struct rondo__row *row)
{
    row->numbers[RONDO__STATE] = RONDO__GIVEN_UP;
    rondo_log(row->service->store->rt, RONDO_LOG_ERROR,
              "durable task %" PRId64 " of kind \"%s\" has failed for good, and is kept: %s",
              row->numbers[RONDO__ID], row->service->kind,
              row->new_error ? row->new_error : "out of memory");
}

static void note_failure(struct rondo__row *row, int code)
{
    const rondo_durable_options *options = &row->service->options;
    row->new_error = strdup(rondo_error_for(code));
    int64_t delay = rondo_retry_delay(&options->retry, (int)++row->numbers[RONDO__ATTEMPTS], code,
                                      options->arg);
    row->numbers[RONDO__CRASHES] = 0;
    row->numbers[RONDO__STATE] = RONDO__WAITING;
    if (delay == RONDO_FOREVER)
        give_up(row);
    else
        row->delay = rondo__to_us(delay);
    if (row->new_error) /* for the error handler, after whatever the callbacks have done */
        rondo_fail(code, "%s", row->new_error);
}

static int run(void *arg)
{
    struct rondo__row *row = arg;
    struct rondo__service *service = row->service;
    const struct rondo__bytes *payload = &row->bytes[RONDO__PAYLOAD];
    int code = restore_context(row);
    if (code == 0)
        code = service->options.fn(payload->data, payload->size, service->options.arg);
    if (code == -ECANCELED && rondo_cancel_requested())
        return 0; /* the shutdown's doing, so no attempt has been used up */
    atomic_fetch_add_explicit(&service->attempts[code < 0], 1, memory_order_relaxed);
    if (code < 0) {
        note_failure(row, code);
    } else {
        row->numbers[RONDO__STATE] = RONDO__FINISHED;
        row->delay = rondo__to_us(service->options.keep_keys);
    }
    return code;
}

/* The dispatcher hears of the first, so that it can set a time, and of half: a trip's worth. */
static void hand_back(void *arg)
{
    struct rondo__row *row = arg;
    struct rondo__service *service = row->service;
    row->next = atomic_load(&service->ended);
    while (!atomic_compare_exchange_weak(&service->ended, &row->next, row))
        continue;
    int count = atomic_fetch_add(&service->ended_count, 1) + 1;
    if (count == 1 || count == (atomic_load(&service->held_count) + 1) / 2)
        rondo__helper_ring(&service->store->dispatcher.helper);
}

/* Only the crashes that a task has been in as a suspect count beyond those that made it one. */
static bool set_aside(struct rondo__row *row)
{
    int64_t *numbers = row->numbers;
    if (numbers[RONDO__STATE] == RONDO__WAITING && numbers[RONDO__CRASHES] >= CRASHES_TO_SUSPECT) {
        numbers[RONDO__STATE] = RONDO__SUSPECT;
        numbers[RONDO__CRASHES] = CRASHES_TO_SUSPECT;
        return true;
    }
    if (numbers[RONDO__CRASHES] < CRASHES_TO_GIVE_UP)
        return false;
    row->new_error = strdup("its process crashed, or lost its lease, each time that it ran");
    give_up(row);
    return true;
}

bool rondo__attempt_start(struct rondo__row *row)
{
    rondo_task task = {.fn = run,
                       .arg = row,
                       .name = row->service->kind,
                       .cleanup = hand_back,
                       .never_wait = true};
    bool is_set_aside = set_aside(row);
    if (!is_set_aside && rondo_submit_task(row->service->pool, &task) == 0)
        return true;
    hand_back(row);
    return is_set_aside;
}
