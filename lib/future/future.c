/* A future's end, its listeners and its memory. */
#include "future/future.h"

#include "base/memory.h"
#include "future/hold.h"

#include <limits.h>

/* Ending a future runs its listeners, which end others. Past this depth they queue instead. */
#define DEEPEST_REACTION 8

/* Copies, since the report may come after the task's name and even its pool are gone. */
struct rondo__failure {
    size_t size;
    rondo_context *context;
    const char *pool;
    const char *name;
    char message[];
};

int rondo__future_new(struct rondo__futures *futures, rondo_future **future, enum rondo__form form)
{
    if (RONDO__IS_INHERITED(futures->generation))
        return RONDO__FAIL_INHERITED("the future's runtime");
    if (unlikely(atomic_load(&futures->is_abandoned)))
        return RONDO__FAIL(-ESHUTDOWN, "the future's runtime has been closed");
    struct rondo__future_stripe *stripe = rondo__futures_stripe(futures);
    rondo_future *fresh = rondo__slab_take(&stripe->memory);
    if (!fresh)
        return -ENOMEM;
    /* Line by line: gcc clears a larger block with an instruction that is slow to start. */
    for (size_t line = 0; line < sizeof *fresh; line += RONDO__CACHE_LINE) {
        memset((char *)fresh + line, 0, RONDO__CACHE_LINE);
        __asm__("" ::: "memory");
    }
    atomic_init(&fresh->references, 1);
    fresh->form = (uint8_t)form;
    fresh->stripe = stripe;
    *future = fresh;
    return 0;
}

void rondo__future_announce(rondo_future *future, uint32_t bits)
{
    if (likely(!(atomic_fetch_or(&future->state, bits) & RONDO__SLEEPERS)))
        return;
    /* In this order, so that the word changes for good for everyone whose mark is cleared. */
    atomic_fetch_and(&future->state, ~(uint32_t)RONDO__SLEEPERS);
    atomic_fetch_add(&future->state, RONDO__ONE_WAKE);
    rondo__word_wake(&future->state, INT_MAX);
}

void rondo__future_lock(rondo_future *future)
{
    for (unsigned tries = 0; atomic_fetch_or(&future->state, RONDO__LOCKED) & RONDO__LOCKED;)
        rondo__wait_for_holder(tries++);
}

void rondo__future_unlock(rondo_future *future)
{
    atomic_fetch_and(&future->state, ~(uint32_t)RONDO__LOCKED);
}

rondo_future *rondo__future_swap_source(rondo_future *future, rondo_future *source)
{
    rondo__future_lock(future);
    rondo_future *old = future->source;
    future->source = source;
    rondo__future_unlock(future);
    return old;
}

rondo_future *rondo__future_get_source(rondo_future *future)
{
    if (!rondo__future_has_source(future))
        return NULL;
    rondo__future_lock(future);
    rondo_future *source = rondo_future_retain(future->source);
    rondo__future_unlock(future);
    return source;
}

static void react_all(rondo_future *first)
{
    for (rondo_future *listener = first, *next; listener; listener = next) {
        next = listener->next_listener;
        listener->react(listener);
    }
}

void rondo__future_catch_up(struct rondo__local *thread)
{
    for (rondo_future *first; (first = thread->first_reaction);) {
        thread->first_reaction = NULL;
        react_all(first);
    }
}

/* `newest` starts a list that is to run in reverse. The deepest level runs what those below it
 * would have. */
static void react_in_order(rondo_future *newest)
{
    struct rondo__local *thread = rondo__this_thread();
    rondo_future *oldest = NULL;
    for (rondo_future *listener = newest, *next; listener; listener = next) {
        next = listener->next_listener;
        listener->next_listener = oldest;
        oldest = listener;
    }
    if (thread->reaction_depth == DEEPEST_REACTION) {
        *(thread->first_reaction ? &thread->last_reaction->next_listener
                                 : &thread->first_reaction) = oldest;
        thread->last_reaction = newest;
        return;
    }
    thread->reaction_depth++;
    react_all(oldest);
    rondo__future_catch_up(thread);
    thread->reaction_depth--;
}

void rondo__future_listen(rondo_future *listener, rondo_future *source,
                          void (*react)(rondo_future *listener))
{
    rondo_future_retain(listener)->react = react;
    rondo_future *before = rondo__future_swap_source(listener, rondo_future_retain(source));
    if (before) {
        rondo__future_announce(listener, 0); /* a helping waiter has a new source to go to */
        rondo_future_release(before);
    }
    rondo_future *newest = atomic_load(&source->listeners);
    do {
        listener->next_listener = newest == source ? NULL : newest;
        if (newest == source) {
            react_in_order(listener);
            return;
        }
    } while (!atomic_compare_exchange_weak(&source->listeners, &newest, listener));
}

static char *append(char *to, const char *text, size_t length)
{
    *(char *)mempcpy(to, text, length) = '\0';
    return to + length + 1;
}

void rondo__future_note_failure(rondo_future *future, const char *message)
{
    const char *pool = future->pool ? future->pool->name : "";
    const char *name = future->task.name ? future->task.name : "";
    message = message ? message : rondo__code_in_words(future->code);
    size_t lengths[] = {strlen(message), strlen(pool), strnlen(name, RONDO_MAX_NAME)};
    size_t size = sizeof(struct rondo__failure) + lengths[0] + lengths[1] + lengths[2] + 3;
    struct rondo__failure *failure = future->failure = rondo__alloc(size);
    if (!failure)
        return; /* the code alone is still reported */
    failure->size = size;
    failure->context = rondo__context_capture(rondo__this_thread());
    char *end = append(failure->message, message, lengths[0]);
    failure->pool = end;
    end = append(end, pool, lengths[1]);
    failure->name = end;
    append(end, name, lengths[2]);
}

void rondo__future_end(rondo_future *future)
{
    rondo__future_announce(future, RONDO__DONE);
    rondo_future *newest = atomic_exchange(&future->listeners, future);
    if (newest)
        react_in_order(newest);
    /* Last, so that a shutdown goes on waiting until the continuations are in their pools. */
    if (unlikely(future->hold))
        rondo__hold_end(future);
}

void rondo__future_end_quietly(rondo_future *future, int code)
{
    future->code = code;
    atomic_fetch_or(&future->state, RONDO__SEEN);
    rondo__future_end(future);
}

static rondo_future *origin_of(rondo_future *future)
{
    return future->is_echo ? future->value : future;
}

void rondo__future_see(rondo_future *future)
{
    if (future->code < 0)
        atomic_fetch_or(&origin_of(future)->state, RONDO__SEEN);
}

static void destroy_value(rondo_future *future)
{
    if (future->destroy)
        future->destroy(future->value);
    future->destroy = NULL;
}

/* An echo points straight to the origin, so the futures in between can be freed. The origin
 * outlives its echoes, and reports its failure if nobody has seen it through any of them. */
void rondo__future_echo(rondo_future *future, rondo_future *source)
{
    destroy_value(future);
    future->code = source->code;
    future->is_echo = true;
    future->value = rondo_future_retain(origin_of(source));
    rondo__future_end(future);
}

static const char *message_of(rondo_future *future)
{
    const struct rondo__failure *failure = origin_of(future)->failure;
    return failure ? failure->message : rondo__code_in_words(future->code);
}

int rondo_future_code(rondo_future *future)
{
    if (!future)
        return RONDO__FAIL_NULL("the future");
    if (rondo__future_is_inherited(future))
        return RONDO__FAIL_INHERITED("the future");
    if (!rondo__future_is_done(future))
        return rondo__fail_with(-EINPROGRESS, "the future has not ended yet");
    if (likely(future->code >= 0))
        return future->code;
    rondo__future_see(future);
    return rondo__fail_with(future->code, message_of(future));
}

void *rondo_future_value(rondo_future *future)
{
    return future && rondo__future_is_done(future) ? origin_of(future)->value : NULL;
}

const char *rondo_future_message(rondo_future *future)
{
    if (!future || !rondo__future_is_done(future) || future->code >= 0)
        return "";
    rondo__future_see(future);
    return message_of(future);
}

RONDO__SLOW_PATH static void report_unseen(rondo_future *future)
{
    const struct rondo__failure *failure = future->failure;
    bool is_step = future->task.arg == future;
    rondo_task_report report = {
        .pool = failure ? failure->pool : "",
        .name = failure ? failure->name : "",
        .fn = is_step ? (rondo_fn)(void (*)(void))future->step : future->task.fn,
        .arg = is_step ? future->user_arg : future->task.arg,
        .outcome = RONDO_FAILED,
        .code = future->code,
        .message = message_of(future),
    };
    struct rondo__local *thread = rondo__this_thread();
    struct rondo__error error = thread->error; /* a release is no failure of the caller's */
    struct rondo__outer outer;
    rondo__context_enter(thread, &outer, failure ? failure->context : NULL, NULL, NULL);
    struct rondo__futures *futures = rondo__future_owner(future);
    rondo__report_to(futures->on_error, &futures->log, &report);
    rondo__context_leave(thread, &outer);
    thread->error = error;
}

/* Returns the origin of an echo, whose reference the caller must drop. */
static rondo_future *free_future(rondo_future *future)
{
    if (unlikely(future->code < 0) && !future->is_echo &&
        !(atomic_load(&future->state) & RONDO__SEEN))
        report_unseen(future);
    rondo_future *origin = future->is_echo ? future->value : NULL;
    destroy_value(future);
    if (unlikely(future->keep_arg))
        future->cleanup(future->task.arg);
    if (unlikely(future->arg_size > RONDO__INLINE_ARG_SIZE))
        rondo__free(future->task.arg, future->arg_size);
    if (unlikely(future->failure)) {
        rondo_context_release(future->failure->context);
        rondo__free(future->failure, future->failure->size);
    }
    if (unlikely(future->hold))
        rondo__hold_free(future);
    rondo__stripe_give(future->stripe, future);
    return origin;
}

rondo_future *rondo_future_retain(rondo_future *future)
{
    if (future)
        atomic_fetch_add_explicit(&future->references, 1, memory_order_relaxed);
    return future;
}

void rondo_future_release(rondo_future *future)
{
    while (future && !rondo__future_is_inherited(future) &&
           atomic_fetch_sub(&future->references, 1) == 1)
        future = free_future(future);
}
