/* A future that waits for many. It listens to one input at a time, starting with the last: by the
 * time that has ended most others have, so they need no signal of their own. */
#include "future/future.h"

#include "future/stack.h"

#define BATCH 18
#define PREFETCH_DISTANCE 8

/* The inputs, with a reference to each, in a list from the last batch to the first. */
struct rondo__inputs {
    struct rondo__inputs *earlier;
    int count;
    int unchecked;
    /* Only the list's head uses these. */
    atomic_int users;
    struct rondo__inputs *cursor;
    rondo_future *first_failure;
    rondo_future *futures[BATCH];
};

_Static_assert(sizeof(struct rondo__inputs) <= RONDO__FUTURE_SIZE, "a batch is one record");

static void stop_using(rondo_future *all, struct rondo__inputs *inputs)
{
    if (!inputs || atomic_fetch_sub(&inputs->users, 1) > 1)
        return;
    for (struct rondo__inputs *batch = inputs, *earlier; batch; batch = earlier) {
        earlier = batch->earlier;
        for (int i = 0; earlier && i < earlier->count; i++)
            __builtin_prefetch(earlier->futures[i], 1);
        for (int i = 0; i < batch->count; i++)
            rondo_future_release(batch->futures[i]);
        rondo__stripe_give(all->stripe, batch);
    }
}

static int add_input(rondo_future *all, rondo_future *input)
{
    struct rondo__inputs *batch = all->inputs;
    if (!batch || batch->count == BATCH) {
        batch = rondo__slab_take(&all->stripe->memory);
        if (!batch)
            return -ENOMEM;
        *batch = (struct rondo__inputs){.earlier = all->inputs, .users = 1, .cursor = batch};
        all->inputs = batch;
    }
    batch->futures[batch->count] = rondo_future_retain(input);
    batch->unchecked = ++batch->count;
    return 0;
}

int rondo__all_new(struct rondo__futures *futures, rondo_future **all, rondo_future *const inputs[],
                   size_t count)
{
    int error = rondo__future_new(futures, all, RONDO__ALL);
    if (error)
        return error;
    for (size_t i = 0; i < count && !error; i++) {
        if (i + PREFETCH_DISTANCE < count)
            __builtin_prefetch(inputs[i + PREFETCH_DISTANCE], 1);
        error = add_input(*all, inputs[i]);
    }
    if (error) {
        stop_using(*all, (*all)->inputs);
        rondo_future_release(*all);
    }
    return error;
}

/* The last input that has not ended, or NULL. */
static rondo_future *find_pending(struct rondo__inputs *inputs)
{
    for (; inputs && inputs->cursor; inputs->cursor = inputs->cursor->earlier) {
        struct rondo__inputs *batch = inputs->cursor;
        for (int i = 0; batch->earlier && i < batch->earlier->count; i++)
            __builtin_prefetch(batch->earlier->futures[i]);
        for (; batch->unchecked > 0; batch->unchecked--) {
            rondo_future *input = batch->futures[batch->unchecked - 1];
            if (!rondo__future_is_done(input))
                return input;
            if (input->code < 0)
                inputs->first_failure = input;
        }
    }
    return NULL;
}

void rondo__all_drop_inputs(rondo_future *all)
{
    rondo__future_lock(all);
    struct rondo__inputs *inputs = all->inputs;
    all->inputs = NULL;
    rondo__future_unlock(all);
    stop_using(all, inputs);
}

static void finish(rondo_future *all)
{
    rondo_future *failure = all->inputs ? rondo_future_retain(all->inputs->first_failure) : NULL;
    rondo_future_release(rondo__future_swap_source(all, NULL));
    rondo__all_drop_inputs(all);

    if (all->conclude)
        all->conclude(all, all->user_arg);
    if (failure && !all->conclude)
        rondo__future_echo(all, failure);
    else
        rondo__future_end(all);
    rondo_future_release(failure);
}

void rondo__all_proceed(rondo_future *all)
{
    rondo_future *pending = find_pending(all->inputs);
    if (pending)
        rondo__future_listen(all, pending, rondo__all_proceed);
    else
        finish(all);
    rondo_future_release(all);
}

void rondo__all_list_inputs(rondo_future *all, struct rondo__stack *stack)
{
    rondo__future_lock(all);
    struct rondo__inputs *inputs = all->inputs;
    if (inputs)
        atomic_fetch_add(&inputs->users, 1);
    rondo__future_unlock(all);
    for (const struct rondo__inputs *batch = inputs; batch; batch = batch->earlier)
        for (int i = batch->count; i-- > 0;)
            if (!rondo__future_is_done(batch->futures[i]))
                rondo__stack_push(stack, rondo_future_retain(batch->futures[i]));
    stop_using(all, inputs);
}

int rondo__future_all(struct rondo__futures *futures, rondo_future **future,
                      rondo_future *const inputs[], size_t count)
{
    rondo_future *all;
    int error = rondo__all_new(futures, &all, inputs, count);
    if (error)
        return error;
    if (future)
        *future = rondo_future_retain(all);
    rondo__all_proceed(all);
    return 0;
}
