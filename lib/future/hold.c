#include "future/hold.h"

_Static_assert(sizeof(struct rondo__hold) <= RONDO__FUTURE_SIZE, "a hold is one record");

int rondo__hold_prepare(rondo_future *future)
{
    struct rondo__hold *hold = rondo__slab_take(&future->stripe->memory);
    if (!hold)
        return -ENOMEM;
    *hold = (struct rondo__hold){.future = future};
    future->hold = hold;
    return 0;
}

int rondo__hold_add_timer(rondo_future *future, rondo_pool *pool,
                          const struct rondo__timer_role *role)
{
    if (atomic_load(&rondo__future_owner(future)->holds_are_closed))
        return RONDO__FAIL(-ESHUTDOWN, "the runtime has shut down");
    int error = rondo__timer_create(pool, &future->hold->timer, role, future, false);
    if (!error)
        rondo_future_retain(future);
    return error;
}

void rondo__hold_release_timer(void *future)
{
    rondo_future_release(future);
}

/* The list has a reference. */
int rondo__hold_list(rondo_future *future)
{
    struct rondo__future_stripe *stripe = future->stripe;
    struct rondo__hold *hold = future->hold;
    pthread_mutex_lock(&stripe->lock);
    bool is_closed = atomic_load(&stripe->futures->holds_are_closed);
    if (!is_closed && !hold->is_counted) {
        rondo_future_retain(future);
        hold->is_counted = true;
        atomic_fetch_add(&stripe->hold_count, 1);
        hold->link = &stripe->holds;
        hold->next = stripe->holds;
        if (hold->next)
            hold->next->link = &hold->next;
        stripe->holds = hold;
    }
    pthread_mutex_unlock(&stripe->lock);
    return is_closed ? RONDO__FAIL(-ESHUTDOWN, "the runtime has shut down") : 0;
}

/* Under the stripe's lock. If true, the caller has the list's reference. */
static bool unlist(struct rondo__hold *hold)
{
    if (!hold->link)
        return false;
    *hold->link = hold->next;
    if (hold->next)
        hold->next->link = hold->link;
    hold->link = NULL;
    return true;
}

void rondo__hold_arm(rondo_future *future, int64_t delay)
{
    struct rondo__hold *hold = future->hold;
    if (!hold->timer)
        return;
    int64_t now = rondo__clocks_read(&rondo__timer_owner(hold->timer)->clocks, RONDO__MONOTONIC);
    hold->due = rondo__after(now, delay);
    rondo__timer_set(hold->timer, RONDO__MONOTONIC, hold->due);
}

void rondo__hold_end(rondo_future *future)
{
    struct rondo__hold *hold = future->hold;
    rondo__future_lock(future);
    rondo_timer *timer = hold->timer;
    hold->timer = NULL;
    rondo__future_unlock(future);
    rondo_timer_release(timer);

    struct rondo__future_stripe *stripe = future->stripe;
    pthread_mutex_lock(&stripe->lock);
    bool was_listed = unlist(hold);
    atomic_fetch_sub(&stripe->hold_count, hold->is_counted);
    hold->is_counted = false;
    pthread_mutex_unlock(&stripe->lock);
    if (was_listed)
        atomic_fetch_sub(&future->references, 1); /* not the last: whoever ends it has one */
}

void rondo__hold_free(rondo_future *future)
{
    rondo__stripe_give(future->stripe, future->hold);
}

int64_t rondo__futures_held(struct rondo__futures *futures)
{
    int64_t count = 0;
    for (size_t i = 0; i < RONDO__STRIPES; i++)
        count += atomic_load(&futures->stripes[i].hold_count);
    return count;
}

static rondo_future *take_first(struct rondo__future_stripe *stripe)
{
    pthread_mutex_lock(&stripe->lock);
    struct rondo__hold *hold = stripe->holds;
    if (hold)
        unlist(hold);
    pthread_mutex_unlock(&stripe->lock);
    return hold ? hold->future : NULL;
}

int64_t rondo__futures_cancel_held(struct rondo__futures *futures)
{
    int64_t count = 0;
    atomic_store(&futures->holds_are_closed, true);
    for (size_t i = 0; i < RONDO__STRIPES; i++) {
        for (rondo_future *future; (future = take_first(&futures->stripes[i]));) {
            count += rondo_future_cancel(future) == 0;
            rondo_future_release(future);
        }
    }
    return count;
}
