#include "fiber/waiter.h"

#include "base/futex.h"

#define LOT_BITS 13

/* One for the process, as a task may wait for another runtime's future. */
static struct bucket {
    struct rondo__line line;
    atomic_int users; /* a waiter adds and then checks; a signaller changes and then reads this */
} lot[1 << LOT_BITS];

void rondo__line_append(struct rondo__line *line, struct rondo__waiter *waiter)
{
    if (!line->first)
        line->first = waiter->previous = waiter;
    waiter->next = line->first;
    waiter->previous = line->first->previous;
    waiter->previous->next = waiter;
    line->first->previous = waiter;
}

static void take_out(struct rondo__line *line, struct rondo__waiter *waiter)
{
    waiter->previous->next = waiter->next;
    waiter->next->previous = waiter->previous;
    if (line->first == waiter)
        line->first = waiter->next == waiter ? NULL : waiter->next;
}

/* A fiber of this thread is not running, and between its own claim and leaving it never stops. */
static bool claim(struct rondo__waiter *waiter)
{
    waiter->is_near = waiter->fiber && waiter->fiber->fibers == rondo__this_thread()->fibers;
    if (!waiter->is_near)
        return !atomic_exchange(&waiter->is_claimed, true);
    atomic_store_explicit(&waiter->is_claimed, true, memory_order_relaxed);
    return true;
}

/* Returns them as a list, oldest first. */
RONDO__INLINE struct rondo__waiter *take_matching(struct rondo__line *line, const void *key,
                                                  int count)
{
    struct rondo__waiter *taken = NULL;
    struct rondo__waiter **end = &taken;
    const struct rondo__waiter *last = line->first ? line->first->previous : NULL;
    for (struct rondo__waiter *each = line->first, *next; each && count > 0; each = next) {
        next = each == last ? NULL : each->next;
        if (each->key != key || !claim(each))
            continue;
        take_out(line, each);
        *end = each;
        end = &each->next;
        count--;
    }
    *end = NULL;
    return taken;
}

struct rondo__waiter *rondo__line_take(struct rondo__line *line)
{
    return take_matching(line, NULL, 1);
}

bool rondo__line_leave(struct rondo__line *line, struct rondo__waiter *waiter)
{
    if (atomic_exchange(&waiter->is_claimed, true))
        return false;
    rondo__brief_lock(&line->lock);
    take_out(line, waiter);
    rondo__brief_unlock(&line->lock);
    return true;
}

static void deliver(struct rondo__waiter *waiter)
{
    atomic_store_explicit(&waiter->is_signalled, true, memory_order_relaxed);
    rondo__fiber_ready(waiter->fiber);
}

/* Once the waiter is in the inbox its task may end, and only the hold keeps its worker in being. */
static void send_to(struct rondo__fibers *fibers, struct rondo__waiter *waiter)
{
    struct rondo__reactor *reactor = fibers->reactor;
    rondo__reactor_hold(reactor);
    struct rondo__waiter *newest = atomic_load(&fibers->inbox);
    do
        waiter->next = newest;
    while (!atomic_compare_exchange_weak(&fibers->inbox, &newest, waiter));
    if (!newest && atomic_load(&fibers->may_sleep))
        rondo__reactor_wake(reactor);
    rondo__reactor_let_go(reactor);
}

void rondo__waiter_signal(struct rondo__waiter *waiter)
{
    if (!waiter->fiber) {
        atomic_store(&waiter->is_signalled, true);
        rondo__futex_wake(&waiter->is_signalled, 1);
    } else if (waiter->is_near) {
        deliver(waiter);
    } else {
        send_to(waiter->fiber->fibers, waiter);
    }
}

void rondo__waiters_take_inbox(struct rondo__fibers *fibers)
{
    if (!atomic_load(&fibers->inbox))
        return;
    struct rondo__waiter *oldest = NULL;
    for (struct rondo__waiter *each = atomic_exchange(&fibers->inbox, NULL), *next; each;
         each = next) {
        next = each->next;
        each->next = oldest;
        oldest = each;
    }
    for (; oldest; oldest = oldest->next)
        deliver(oldest);
}

static struct bucket *bucket_of(const void *key)
{
    return &lot[(uintptr_t)key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - LOT_BITS)];
}

struct rondo__line *rondo__lot_join(struct rondo__waiter *waiter)
{
    struct bucket *bucket = bucket_of(waiter->key);
    atomic_fetch_add(&bucket->users, 1);
    rondo__brief_lock(&bucket->line.lock);
    rondo__line_append(&bucket->line, waiter);
    rondo__brief_unlock(&bucket->line.lock);
    return &bucket->line;
}

void rondo__lot_leave(const struct rondo__waiter *waiter)
{
    atomic_fetch_sub(&bucket_of(waiter->key)->users, 1);
}

void rondo__lot_signal(const void *key, int count)
{
    struct bucket *bucket = bucket_of(key);
    if (likely(atomic_load(&bucket->users) == 0))
        return;
    rondo__brief_lock(&bucket->line.lock);
    struct rondo__waiter *taken = take_matching(&bucket->line, key, count);
    rondo__brief_unlock(&bucket->line.lock);
    for (struct rondo__waiter *next; taken; taken = next) {
        next = taken->next;
        rondo__waiter_signal(taken);
    }
}

/* Only what is in use, since a write has the kernel copy the page. */
void rondo__lot_clear(void)
{
    for (struct bucket *bucket = lot; bucket < lot + RONDO__COUNT(lot); bucket++)
        if (atomic_load(&bucket->users) || atomic_load(&bucket->line.lock.is_held))
            *bucket = (struct bucket){0};
}
