#include "pool/room.h"

#include "pool/carrier.h"
#include "pool/suspend.h"

#include <limits.h>

/* With short tasks, room comes sooner than a sleep would end. The pause lets a run of it build up,
 * since each look slows the workers down. */
#define LOOKS_BEFORE_SLEEP 8
#define PAUSE_PER_SLOT 4
#define LONGEST_PAUSE RONDO_US(1)

#define FIRST_LOOK_UNTOLD RONDO_MS(10)
#define RAREST_LOOK_UNTOLD RONDO_S(1)

void rondo__room_tell(rondo_pool *pool, int submitters)
{
    uint32_t room = atomic_load(&pool->room);
    if (room & RONDO__ROOM_WANTED && atomic_compare_exchange_strong(&pool->room, &room, room + 1))
        rondo__word_wake(&pool->room, submitters);
}

void rondo__room_tell_all(rondo_pool *pool)
{
    atomic_fetch_add(&pool->room, 2);
    rondo__word_wake(&pool->room, INT_MAX);
}

static bool may_have_room(rondo_pool *pool)
{
    return (pool->is_virtual ? rondo__queue_tail(&pool->queue) < rondo__carriers_room_end(pool)
                             : atomic_load(&pool->threads) < atomic_load(&pool->max_threads)) ||
           (atomic_load(&pool->state) & RONDO__HAND_OFF
                ? atomic_load(&pool->offers) > 0
                : rondo__queue_length(&pool->queue) < atomic_load(&pool->queue.capacity));
}

/* The one who leaves may have been told on behalf of all. */
static void pass_on(rondo_pool *pool)
{
    atomic_fetch_or(&pool->room, RONDO__ROOM_WANTED);
    if (may_have_room(pool))
        rondo__room_tell(pool, 1);
}

/* The virtual thread that is told for all may be stuck behind another task on its worker. So the
 * others look for themselves now and then. */
static int await_news(rondo_pool *pool, uint32_t room, int64_t since, int64_t deadline)
{
    int64_t look = deadline;
    if (rondo__current_fiber(rondo__this_thread())) {
        int64_t now = rondo_now();
        look = now + rondo__min(now - since + FIRST_LOOK_UNTOLD, RAREST_LOOK_UNTOLD);
    }
    int error = rondo__word_wait(&pool->room, room, rondo__min(look, deadline), RONDO__GIVE_UP);
    return error == -ETIMEDOUT && look < deadline ? 0 : error;
}

static int sleep_until_done(rondo_pool *pool, bool (*attempt)(void *), void *arg, int64_t deadline)
{
    int64_t since = rondo_now();
    int error = 0;
    uint32_t room;
    atomic_fetch_add(&pool->blocked, 1);
    do
        room = atomic_fetch_or(&pool->room, RONDO__ROOM_WANTED) | RONDO__ROOM_WANTED;
    while (!attempt(arg) && !(error = await_news(pool, room, since, deadline)));
    if (atomic_fetch_sub(&pool->blocked, 1) > 1)
        pass_on(pool);
    return error;
}

int rondo__room_await(rondo_pool *pool, bool (*attempt)(void *arg), void *arg, int64_t deadline)
{
    int64_t slots = rondo__min(atomic_load(&pool->queue.capacity), LONGEST_PAUSE / PAUSE_PER_SLOT);
    int looks = rondo__current_fiber(rondo__this_thread()) ? 0 : LOOKS_BEFORE_SLEEP;
    for (int i = 0; i < looks; i++) {
        rondo__pause(200 + slots * PAUSE_PER_SLOT);
        if (attempt(arg))
            return 0;
    }
    return sleep_until_done(pool, attempt, arg, deadline);
}
