/* Random waits, children, cancels and resizes over two virtual pools and an ordinary one. */
#include "support/virtual.h"

#define PERMITS 3

struct world {
    rondo_pool *pools[3];
    rondo_semaphore *semaphore;
    struct channel channel;
    atomic_int holders;
    atomic_int bytes; /* written and not read */
    atomic_int accepted;
    atomic_int cleanups;
    atomic_int wrongs;
};

struct actor {
    struct world *world;
    struct random random;
    int depth;
};

static int act(void *arg);

static void count_cleanup(void *actor)
{
    ((struct actor *)actor)->world->cleanups++;
}

static rondo_future *spawn(struct actor *parent)
{
    struct world *world = parent->world;
    struct actor child = {world, {random_bits(&parent->random)}, parent->depth + 1};
    rondo_async_options options = {
        .fn = act, .arg = &child, .arg_size = sizeof child, .cleanup = count_cleanup};
    rondo_future *future = NULL;
    rondo_pool *pool = world->pools[random_between(&parent->random, 0, 2)];
    world->accepted += rondo_async_with(pool, &future, &options) == 0;
    return future;
}

static int hold_a_permit(struct world *world, int64_t timeout)
{
    int error = rondo_semaphore_acquire(world->semaphore, timeout);
    if (error)
        return error;
    world->wrongs += ++world->holders > PERMITS;
    error = rondo_yield();
    world->holders--;
    rondo_semaphore_release(world->semaphore);
    return error;
}

static int move_a_byte(struct world *world, bool writes, int64_t timeout)
{
    char byte = 0;
    int result = (int)(writes ? rondo_write(*world->channel.out, &byte, 1, timeout)
                              : rondo_read(*world->channel.in, &byte, 1, timeout));
    if (result > 0)
        world->bytes += writes ? 1 : -1;
    return result;
}

static int mind_a_child(struct actor *actor, int64_t timeout)
{
    rondo_future *child = spawn(actor);
    int error = child ? rondo_future_wait(child, timeout, NULL) : 0;
    if (error)
        rondo_future_cancel(child);
    rondo_future_release(child);
    return error;
}

static int take_a_step(struct actor *actor)
{
    int64_t time = RONDO_US(random_between(&actor->random, 0, 300));
    switch (random_between(&actor->random, 0, actor->depth < 3 ? 5 : 4)) {
    case 0:
        return rondo_sleep(time);
    case 1:
        return rondo_yield();
    case 2:
        return hold_a_permit(actor->world, time);
    case 3:
    case 4:
        return move_a_byte(actor->world, random_one_in(&actor->random, 2), time);
    default:
        return mind_a_child(actor, time * 4);
    }
}

static int act(void *arg)
{
    struct actor *actor = arg;
    char own[32];
    snprintf(own, sizeof own, "%p", arg);
    rondo_context_set("actor", own);
    pid_t worker = gettid();
    for (int steps = random_between(&actor->random, 0, 6); steps > 0; steps--) {
        int result = take_a_step(actor);
        bool is_expected = result >= 0 || result == -ETIMEDOUT ||
                           (result == -ECANCELED && rondo_cancel_requested());
        actor->world->wrongs +=
            !is_expected || gettid() != worker || strcmp(rondo_context_get("actor"), own) != 0;
    }
    return 0;
}

static void direct(struct actor *director)
{
    struct random *random = &director->random;
    rondo_future *futures[32];
    for (int i = 0; i < COUNT(futures); i++)
        assert_non_null(futures[i] = spawn(director));
    assert_ok(reconfigure(director->world->pools[random_between(random, 0, 1)],
                          .core_size = random_between(random, 1, 3),
                          .max_size = random_between(random, 3, 30)));
    for (int i = 0; i < COUNT(futures); i++) {
        if (random_one_in(random, 3))
            rondo_future_cancel(futures[i]);
        assert_ok(rondo_future_wait(futures[i], PATIENCE, &(int){0}));
        rondo_future_release(futures[i]);
    }
}

TEST(every_task_ends_once_and_no_permit_or_byte_is_lost)
{
    struct world *world = test_memory(sizeof *world);
    world->pools[0] = virtual_pool(.core_size = 2, .queue_capacity = 4);
    world->pools[1] =
        virtual_pool(.core_size = 1, .keep_alive = RONDO_MS(1), .core_times_out = true);
    world->pools[2] = new_pool(.core_size = 3);
    world->channel = new_channel(LOCAL_SOCKET, true);
    assert_ok(rondo_semaphore_create(&world->semaphore, PERMITS));
    struct actor director = {world, random_stream(0), 0};
    for (int round = 0; round < quick_or_slow(60, 3000); round++)
        direct(&director);
    close_runtime();
    assert_int_equal(world->cleanups, world->accepted);
    assert_int_equal(world->wrongs, 0);
    while (move_a_byte(world, false, 0) > 0)
        continue;
    assert_int_equal(world->bytes, 0);
    for (int i = 0; i <= PERMITS; i++)
        assert_int_equal(rondo_semaphore_acquire(world->semaphore, 0),
                         i < PERMITS ? 0 : -ETIMEDOUT);
    assert_ok(rondo_semaphore_destroy(world->semaphore));
}
