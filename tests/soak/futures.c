/* Futures pass between actors on a shelf, so any of them may combine, cancel or wait for any. */
#include "soak.h"

#include <poll.h>

static rondo_future *_Atomic shelf[16];

static void note_end(rondo_future *source, void *arg)
{
    struct ticket *ticket = arg;
    require(rondo_future_wait(source, 0, NULL) == 0);
    require(has_context_of(&ticket->author));
    add(&ticket->runs, 1);
}

static rondo_pool *pool_or_inline(struct actor *actor)
{
    return one_in(actor, 2) ? RONDO_INLINE : one_of(actor, world.pools);
}

static void watch(struct actor *actor, rondo_future *future)
{
    struct ticket *ticket = new_ticket(actor, "when_complete", 1, 1);
    int result = rondo_future_when_complete(future, NULL, pool_or_inline(actor), note_end, ticket);
    note_accepted(ticket, succeeds(result, -ESHUTDOWN));
}

static void shelve(struct actor *actor, rondo_future *future)
{
    if (one_in(actor, 3))
        watch(actor, future);
    rondo_future_release(atomic_exchange(&one_of(actor, shelf), future));
}

/* May be NULL. */
static rondo_future *borrow(struct actor *actor)
{
    rondo_future *future = atomic_exchange(&one_of(actor, shelf), NULL);
    if (future)
        shelve(actor, rondo_future_retain(future));
    return future;
}

rondo_retry random_retry(struct actor *actor)
{
    return (rondo_retry){.attempts = between(actor, 1, 3),
                         .first_delay = one_in(actor, 3) ? RONDO_ZERO : 1 + short_time(actor)};
}

static rondo_async_options random_options(struct actor *actor)
{
    rondo_retry retry = random_retry(actor);
    struct ticket *ticket = new_ticket(actor, "future", 1, retry.attempts);
    int64_t delay = one_in(actor, 4) ? short_time(actor) : 0;
    ticket->has_cleanup = true;
    ticket->not_before = rondo_now() + delay;
    return (rondo_async_options){
        .fn = run_ticket,
        .arg = ticket,
        .cleanup = clean_ticket,
        .deadline = one_in(actor, 4) ? rondo_now() + short_time(actor) : 0,
        .never_wait = one_in(actor, 8),
        .keep_arg = one_in(actor, 4),
        .delay = delay,
        .retry = retry,
    };
}

static rondo_future *start_plainly(struct actor *actor, rondo_pool *pool)
{
    rondo_future *future;
    struct ticket *ticket = new_ticket(actor, "plain future", 1, 1);
    int result = one_in(actor, 3) ? rondo_try_async(pool, &future, run_ticket, ticket)
                                  : rondo_async(pool, &future, run_ticket, ticket);
    return note_accepted(ticket, is_accepted(result)) ? future : NULL;
}

static rondo_future *start_with_options(struct actor *actor, rondo_pool *pool)
{
    rondo_future *future;
    rondo_async_options options = random_options(actor);
    int result = rondo_async_with(pool, &future, &options);
    return note_accepted(options.arg, is_accepted(result)) ? future : NULL;
}

void start_future(struct actor *actor)
{
    rondo_pool *pool = one_of(actor, world.pools);
    rondo_future *future = (one_in(actor, 2) ? start_plainly : start_with_options)(actor, pool);
    if (future)
        shelve(actor, future);
}

static int keep_promise(void *promise)
{
    void *value = malloc(1);
    if (!succeeds(rondo_promise_complete(promise, 0, value, free), -ECANCELED))
        free(value);
    return 0;
}

static void release_promise(void *promise)
{
    rondo_promise_release(promise);
}

void start_promise(struct actor *actor)
{
    rondo_promise *promise;
    rondo_future *future;
    if (!succeeds(rondo_promise_create(world.rt, &promise, &future), -ESHUTDOWN))
        return;
    shelve(actor, future);
    rondo_task task = {
        .fn = keep_promise, .arg = promise, .name = "promise", .cleanup = release_promise};
    if (!is_accepted(rondo_submit_task(one_of(actor, world.pools), &task)))
        rondo_promise_release(promise);
}

static int run_chunk(int64_t begin, int64_t end, void *arg)
{
    struct ticket *ticket = arg;
    require(has_context_of(&ticket->author));
    add(&ticket->runs, (int)(end - begin));
    return begin == 3 ? -EIO : 0;
}

static void check_loop(rondo_future *loop, void *arg)
{
    const struct ticket *ticket = arg;
    require(rondo_future_code(loop) != 0 || ticket->runs == ticket->most_runs);
}

void start_loop(struct actor *actor)
{
    struct ticket *ticket = new_ticket(actor, "loop", 0, between(actor, 0, 20));
    rondo_for_options options = {.end = ticket->most_runs,
                                 .fn = run_chunk,
                                 .arg = ticket,
                                 .chunk_size = between(actor, 0, 5),
                                 .concurrency = between(actor, 0, 3)};
    rondo_future *loop;
    int result = rondo_parallel_for(one_of(actor, world.pools), &loop, &options);
    if (!note_accepted(ticket, succeeds(result, -ESHUTDOWN)))
        return;
    succeeds(rondo_future_when_complete(loop, NULL, RONDO_INLINE, check_loop, ticket), -ESHUTDOWN);
    shelve(actor, loop);
}

static int after_success(rondo_future *source, void *ticket)
{
    require(rondo_future_code(source) >= 0);
    note_end(source, ticket);
    return rondo_return_value(malloc(1), free);
}

static int after_failure(rondo_future *source, void *ticket)
{
    require(rondo_future_code(source) < 0);
    note_end(source, ticket);
    return 0;
}

static int start_next(rondo_future *source, void *arg, rondo_future **next)
{
    rondo_pool *pool = ((struct ticket *)arg)->object;
    int result = rondo_try_async(pool, next, do_nothing, NULL);
    note_end(source, arg);
    return result;
}

/* It leaves no failure of its source, so one of its own would mean that a policy dropped it. */
static void check_recovery(rondo_future *recovery, void *arg)
{
    (void)arg;
    require(rondo_future_code(recovery) >= 0 || rondo_future_code(recovery) == -ECANCELED);
}

static int recover(rondo_future *source, rondo_future **next, rondo_pool *pool, void *ticket)
{
    int error = rondo_future_recover(source, next, pool, after_failure, ticket);
    if (!error)
        succeeds(rondo_future_when_complete(*next, NULL, RONDO_INLINE, check_recovery, NULL),
                 -ESHUTDOWN);
    return error;
}

static int add_step(struct actor *actor, rondo_future *source, rondo_future **next,
                    struct ticket *ticket)
{
    switch (between(actor, 0, 3)) {
    case 0:
        return rondo_future_then(source, next, pool_or_inline(actor), after_success, ticket);
    case 1:
        return recover(source, next, pool_or_inline(actor), ticket);
    case 2:
        ticket->object = one_of(actor, world.pools);
        return rondo_future_chain(source, next, pool_or_inline(actor), start_next, ticket);
    default:
        return rondo_future_time_out(source, next, short_time(actor));
    }
}

void continue_future(struct actor *actor)
{
    rondo_future *source = borrow(actor);
    rondo_future *next;
    if (!source)
        return;
    struct ticket *ticket = new_ticket(actor, "step", 0, 1);
    if (note_accepted(ticket, succeeds(add_step(actor, source, &next, ticket), -ESHUTDOWN)))
        shelve(actor, next);
    rondo_future_release(source);
}

void combine_futures(struct actor *actor)
{
    rondo_future *inputs[4];
    rondo_future *group;
    size_t count = 0;
    while (count < COUNT(inputs) && (inputs[count] = borrow(actor)))
        count++;
    int result = count && one_in(actor, 2) ? rondo_future_any(world.rt, &group, inputs, count)
                                           : rondo_future_all(world.rt, &group, inputs, count);
    if (succeeds(result, -ESHUTDOWN))
        shelve(actor, group);
    while (count)
        rondo_future_release(inputs[--count]);
}

void cancel_future(struct actor *actor)
{
    rondo_future *future = borrow(actor);
    if (future && succeeds(rondo_future_cancel(future), -EINPROGRESS, -EALREADY))
        require(rondo_future_code(future) == -ECANCELED);
    rondo_future_release(future);
}

static void wait_and_release(rondo_future *future, int64_t timeout)
{
    int code;
    if (future &&
        succeeds(rondo_future_wait(future, timeout, &code), -ETIMEDOUT, -EDEADLK, -ECANCELED))
        require(code == rondo_future_code(future) && (code >= 0 || *rondo_future_message(future)));
    rondo_future_release(future);
}

/* Nothing waits for a driver, so it can wait for good. */
void wait_for_future(struct actor *actor)
{
    bool for_good = actor->depth == 0 && one_in(actor, 4);
    wait_and_release(borrow(actor), for_good ? RONDO_FOREVER : short_time(actor));
}

void wait_for_child(struct actor *actor)
{
    rondo_pool *pool = pool_of_this_worker();
    if (pool)
        wait_and_release(start_plainly(actor, pool), RONDO_FOREVER);
}

void deliver_future(struct actor *actor)
{
    rondo_inbox *inbox;
    rondo_future *future = actor->depth ? NULL : borrow(actor);
    if (!future)
        return;
    require(rondo_inbox_create(&inbox) == 0);
    struct ticket *ticket = new_ticket(actor, "delivery", 1, 1);
    int result = rondo_future_deliver(future, inbox, note_end, ticket);
    rondo_future_release(future);
    if (note_accepted(ticket, succeeds(result, -ESHUTDOWN))) {
        require(rondo_wait_fd(rondo_inbox_fd(inbox), POLLIN, RONDO_FOREVER) == POLLIN);
        require(rondo_inbox_run(inbox) == 1);
    }
    require(rondo_inbox_destroy(inbox) == 0);
}

/* When the runtime's threads have gone. */
void audit_futures(void)
{
    for (int i = 0; i < COUNT(shelf); i++) {
        rondo_future *future = atomic_exchange(&shelf[i], NULL);
        require(!future || rondo_future_wait(future, 0, NULL) == 0);
        rondo_future_release(future);
    }
}
