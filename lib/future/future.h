/* A future, of whatever form.
 *
 *   future.c   its end, its listeners, its memory     wait.c     waiting, and helping
 *   task.c     one that runs a function               cancel.c   cancelling
 *   async.c    one that is submitted                  hold.c     one that waits outside the pools
 *   step.c     continuations                          retry.c    delays and retries
 *   all.c      waiting for many                       race.c     "any", and time-outs
 *
 * Whoever sets TAKEN first decides a future: a worker, a helping waiter, a canceller, a promise's
 * owner. Each who may try holds a reference, as does each handle, and a source holds one to each of
 * its listeners. */
#ifndef RONDO_FUTURE_FUTURE_H
#define RONDO_FUTURE_FUTURE_H

#include "future/futures.h"
#include "pool/run.h"
#include "pool/suspend.h"

/* The state word. Waiters sleep on it. */
enum {
    RONDO__TAKEN = 1 << 0,
    RONDO__DONE = 1 << 1,      /* its result is final, and may be read */
    RONDO__SLEEPERS = 1 << 2,  /* someone must be woken when the word changes */
    RONDO__QUEUED = 1 << 3,    /* its pool has accepted it, and expects its end to be counted */
    RONDO__UNCOUNTED = 1 << 4, /* it was cancelled before that, so whoever pops it counts it */
    RONDO__TIMED = 1 << 5,     /* only its timer may start it, not an item in the queue */
    RONDO__STOP = 1 << 6,      /* a cancel has been requested */
    RONDO__SEEN = 1 << 7,      /* its failure needs no report; an echo's is its origin's */
    RONDO__LOCKED = 1 << 8,    /* guards `source`, and the timer of its hold */
    RONDO__ONE_WAKE =
        1 << 9, /* the rest counts wakes, so that the word never comes back the same */
};

enum rondo__form {
    RONDO__ASYNC,
    RONDO__PROMISE,
    /* These have a source. The first four may run on a pool. */
    RONDO__THEN,
    RONDO__RECOVER,
    RONDO__CHAIN,
    RONDO__WHEN_COMPLETE,
    RONDO__DELIVERY,
    RONDO__TIME_OUT,
    RONDO__ALL,
    RONDO__ANY,
    RONDO__ENTRANT, /* listens to one input for an "any" */
};

#define RONDO__INLINE_ARG_SIZE 48

struct rondo_future {
    struct rondo__task task;
    _Atomic uint32_t state;
    atomic_int references;
    rondo_pool *pool; /* NULL if it runs inline, or nothing */

    _Atomic(rondo_future *) listeners; /* newest first; itself, once it has ended */
    int code;
    uint8_t form;
    bool is_echo : 1;  /* `value` is the future whose result this one repeats */
    bool keep_arg : 1; /* the cleanup is still to come */
    uint16_t arg_size;
    void *value;
    void (*destroy)(void *value);
    struct rondo__failure *failure;
    void (*cleanup)(void *arg);
    rondo_context *context;
    struct rondo__future_stripe *stripe;

    void *decoration;
    struct rondo__hold *hold;
    union {
        _Alignas(16) char arg_copy[RONDO__INLINE_ARG_SIZE];
        struct {
            rondo_future *source;
            rondo_future *next_listener;
            /* Called once the source has ended. It takes over the source's reference to it. */
            void (*react)(rondo_future *listener);
            union {
                rondo_step_fn step;
                int (*chain)(rondo_future *source, void *arg, rondo_future **next);
                void (*observer)(rondo_future *source, void *arg);
                void (*conclude)(rondo_future *all, void *arg);
            };
            void *user_arg;
            union {
                rondo_future *next; /* of a chain */
                rondo_future *any;  /* of an entrant */
                struct rondo__inputs *inputs;
                rondo_inbox *inbox;
            };
        };
    };
};

_Static_assert(sizeof(rondo_future) == RONDO__FUTURE_SIZE, "a future is one record");

static inline struct rondo__futures *rondo__future_owner(const rondo_future *future)
{
    return future->stripe->futures;
}

RONDO__INLINE bool rondo__future_is_inherited(const rondo_future *future)
{
    return RONDO__IS_INHERITED(rondo__future_owner(future)->generation);
}

/* NULL if its runtime has none. */
static inline const struct rondo__decorator *rondo__future_decorator(const rondo_future *future)
{
    const struct rondo__decorator *decorator = &rondo__future_owner(future)->decorator;
    return unlikely(decorator->is_set) ? decorator : NULL;
}

static inline bool rondo__future_is_done(const rondo_future *future)
{
    return atomic_load(&future->state) & RONDO__DONE;
}

static inline bool rondo__future_take(rondo_future *future)
{
    return !(atomic_fetch_or(&future->state, RONDO__TAKEN) & RONDO__TAKEN);
}

static inline bool rondo__future_has_source(const rondo_future *future)
{
    return future->form >= RONDO__THEN;
}

/* Gives the caller's reference to the user, or drops it if the user does not want it. */
static inline int rondo__future_hand_over(rondo_future *future, rondo_future **handle)
{
    if (handle)
        *handle = future;
    else
        rondo_future_release(future);
    return 0;
}

/* future.c */

/* With one reference, the caller's. */
int rondo__future_new(struct rondo__futures *futures, rondo_future **future, enum rondo__form form);

/* Sets state bits, and wakes those who sleep on the word. */
void rondo__future_announce(rondo_future *future, uint32_t bits);

/* For a few instructions only. */
void rondo__future_lock(rondo_future *future);
void rondo__future_unlock(rondo_future *future);

/* Sets `source`, and returns the old one with its reference. */
rondo_future *rondo__future_swap_source(rondo_future *future, rondo_future *source);

/* A new reference to its source, or NULL. */
rondo_future *rondo__future_get_source(rondo_future *future);

/* Has `react` called once `source` has ended. The caller keeps its references to both. */
void rondo__future_listen(rondo_future *listener, rondo_future *source,
                          void (*react)(rondo_future *listener));

/* Keeps what a report of its failure will need. `message` may be NULL. */
void rondo__future_note_failure(rondo_future *future, const char *message);

/* These end a future that the caller has taken: with its `code`, with a code that needs no report,
 * or as another future has ended. */
void rondo__future_end(rondo_future *future);
void rondo__future_end_quietly(rondo_future *future, int code);
void rondo__future_echo(rondo_future *future, rondo_future *source);

/* Somebody knows how it has ended. */
void rondo__future_see(rondo_future *future);

/* Runs the reactions that this thread has put off to keep its stack shallow. */
void rondo__future_catch_up(struct rondo__local *thread);

/* async.c: refuses what is not a pool, and a missing function. */
int rondo__future_check_target(const rondo_pool *pool, bool has_function);

/* task.c */

extern const struct rondo__task_kind rondo__async_kind;
extern const struct rondo__task_kind rondo__essential_kind;

/* Captures this thread's context for it; the other gives that up. */
void rondo__future_capture(rondo_future *future);
void rondo__future_uncapture(rondo_future *future, struct rondo__local *thread, bool later);

/* These take over a reference to a future that the caller has taken, and run or drop it here.
 * `pool` is the one that it counts as running on, or NULL. The caller counts the outcome. */
rondo_outcome rondo__future_run(rondo_future *future, rondo_pool *pool);
void rondo__future_drop(rondo_future *future, rondo_pool *pool, bool quietly);

/* Sends it to its pool as an essential task, with a reference. False if the pool has ended. */
bool rondo__future_post(rondo_future *future);

/* Clears the head of the pool's queue of futures that someone else has taken. */
void rondo__future_sweep(rondo_pool *pool);

/* step.c */

/* A continuation that is not listening yet. */
int rondo__step_new(rondo_future *source, rondo_future **future, enum rondo__form form, void *arg);

/* Ends a continuation whose function is over, or goes on to what that has chained. */
void rondo__step_finish(rondo_future *future);

/* Whether this thread is running a continuation of theirs as it ends the source. */
bool rondo__inside_step(const struct rondo__futures *futures);

/* all.c */

/* One that is not listening yet. Its `conclude`, if the caller sets one, decides its result. */
int rondo__all_new(struct rondo__futures *futures, rondo_future **all, rondo_future *const inputs[],
                   size_t count);

/* Takes over a reference. */
void rondo__all_proceed(rondo_future *all);

/* These serve an "any" too, which keeps its inputs in the same way. */
struct rondo__stack;
void rondo__all_list_inputs(rondo_future *all, struct rondo__stack *stack);
void rondo__all_drop_inputs(rondo_future *all);

/* The public calls of these names, for arguments that have been checked. */
int rondo__future_all(struct rondo__futures *futures, rondo_future **future,
                      rondo_future *const inputs[], size_t count);
int rondo__future_any(struct rondo__futures *futures, rondo_future **future,
                      rondo_future *const inputs[], size_t count);
int rondo__promise_create(struct rondo__futures *futures, rondo_promise **promise,
                          rondo_future **future);

#endif
