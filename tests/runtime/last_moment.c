/* Work that comes just as a shutdown begins is either refused untouched, or seen to its end. */
#include "support/futures.h"

struct race {
    int (*offer)(struct race *race, rondo_future **future);
    rondo_runtime *rt;
    rondo_pool *pool;
    atomic_int accepted;
    atomic_int ended;
    atomic_int follow_ups;
    atomic_int follow_ups_ended;
};

static void count_end(rondo_future *source, void *race)
{
    (void)source;
    ((struct race *)race)->ended++;
}

/* Returns the first refusal. */
static int keep_offering(void *arg)
{
    struct race *race = arg;
    for (rondo_future *future;; race->accepted++) {
        int error = race->offer(race, &future);
        if (error)
            return error;
        if (rondo_future_when_complete(future, NULL, RONDO_INLINE, count_end, race) != 0)
            race->ended += rondo_future_wait(future, PATIENCE, NULL) == 0;
        rondo_future_release(future);
    }
}

static void race_once(struct race *race, int64_t timeout)
{
    race->rt = runtime();
    race->pool = new_pool(.core_size = 1, .queue_capacity = 4);
    struct background *offers = in_background(keep_offering, race);
    eventually(race->accepted > 0);
    int result = rondo_shutdown(race->rt, timeout);
    assert_true(result == 0 || (result == -ETIMEDOUT && timeout == 0));
    assert_int_equal(result_of(offers), -ESHUTDOWN);
    close_runtime();
    assert_int_equal(race->ended, race->accepted);
    assert_int_equal(race->follow_ups_ended, race->follow_ups);
}

static void race_shutdown(int (*offer)(struct race *race, rondo_future **future))
{
    for (int round = quick_or_slow(10, 500); round > 0; round--) {
        struct race *race = test_memory(sizeof *race);
        race->offer = offer;
        race_once(race, round % 2 ? 0 : PATIENCE);
    }
}

static int offer_promise(struct race *race, rondo_future **future)
{
    rondo_promise *promise;
    int error = rondo_promise_create(race->rt, &promise, future);
    if (!error)
        rondo_promise_release(promise);
    return error;
}

TEST(a_promise)
{
    race_shutdown(offer_promise);
}

static int offer_delayed_task(struct race *race, rondo_future **future)
{
    return rondo_async_with(race->pool, future,
                            &(rondo_async_options){.fn = do_nothing, .delay = RONDO_US(1)});
}

TEST(a_delayed_task)
{
    race_shutdown(offer_delayed_task);
}

static int run_chunk(int64_t begin, int64_t end, void *arg)
{
    (void)begin, (void)end, (void)arg;
    return 0;
}

static int offer_loop(struct race *race, rondo_future **future)
{
    return rondo_parallel_for(race->pool, future,
                              &(rondo_for_options){.end = 4, .fn = run_chunk, .concurrency = 4});
}

TEST(a_loop)
{
    race_shutdown(offer_loop);
}

static int follow_up(void *arg)
{
    struct race *race = arg;
    rondo_task task = {
        .fn = do_nothing, .arg = &race->follow_ups_ended, .cleanup = count_destruction};
    race->follow_ups += rondo_submit_task(race->pool, &task) == 0;
    return 0;
}

static int offer_task_with_follow_up(struct race *race, rondo_future **future)
{
    return rondo_async(race->pool, future, follow_up, race);
}

TEST(a_task_that_submits_another)
{
    race_shutdown(offer_task_with_follow_up);
}
