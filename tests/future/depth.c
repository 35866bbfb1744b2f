/* Very long compositions, built, ended, awaited and freed on a small stack. */
#include "support/futures.h"

#define LENGTH (SANITIZED ? 10000 : 1000000)

struct tower {
    rondo_runtime *rt;
    rondo_pool *pool;
    int (*add_floor)(struct tower *tower, rondo_future *below, rondo_future **floor);
    int height;
    int code;        /* of the promise at the bottom; -ECANCELED cancels the top instead */
    bool is_awaited; /* the bottom is a queued task, which only the waiter can run */
    int floors_left;
    struct probe probe;
};

static int add_then(struct tower *tower, rondo_future *below, rondo_future **floor)
{
    return add_step(THEN, below, floor, RONDO_INLINE, &tower->probe);
}

static int add_then_on_pool(struct tower *tower, rondo_future *below, rondo_future **floor)
{
    return add_step(THEN, below, floor, tower->pool, &tower->probe);
}

static int add_all(struct tower *tower, rondo_future *below, rondo_future **floor)
{
    return rondo_future_all(tower->rt, floor, &below, 1);
}

static int add_any(struct tower *tower, rondo_future *below, rondo_future **floor)
{
    return rondo_future_any(tower->rt, floor, &below, 1);
}

/* A loop written as recursion: each turn chains to the next. */
static int recur(rondo_future *source, void *arg, rondo_future **next)
{
    struct tower *tower = arg;
    return --tower->floors_left ? rondo_future_chain(source, next, RONDO_INLINE, recur, tower) : 42;
}

static int add_recursion(struct tower *tower, rondo_future *below, rondo_future **floor)
{
    tower->floors_left = LENGTH;
    return rondo_future_chain(below, floor, RONDO_INLINE, recur, tower);
}

static int build_and_end(void *arg)
{
    struct tower *tower = arg;
    rondo_promise *promise = NULL;
    rondo_future *top;
    int error = tower->is_awaited ? rondo_async(tower->pool, &top, do_nothing, NULL)
                                  : rondo_promise_create(tower->rt, &promise, &top);
    for (int i = 0; i < tower->height && !error; i++) {
        rondo_future *below = top;
        error = tower->add_floor(tower, below, &top);
        rondo_future_release(below);
    }
    if (tower->code == -ECANCELED)
        rondo_future_cancel(top);
    else if (promise)
        rondo_promise_complete(promise, tower->code, NULL, NULL);
    rondo_promise_release(promise);
    return error ? error : join(top);
}

#define assert_tower_ends(code, runs, ...) check_tower(code, runs, &(struct tower){__VA_ARGS__})

static void check_tower(int code, int runs, const struct tower *model)
{
    struct tower *tower = memcpy(test_memory(sizeof *tower), model, sizeof *tower);
    tower->rt = runtime();
    tower->pool = new_pool(.core_size = 1, .stack_size = (size_t)128 * 1024);
    tower->height = tower->height ? tower->height : LENGTH;
    assert_int_equal(call_on(tower->pool, build_and_end, tower), code);
    assert_int_equal(tower->probe.runs, runs);
}

TEST(a_chain_of_a_million_runs_or_passes_a_failure_on)
{
    assert_tower_ends(0, LENGTH, .add_floor = add_then);
    assert_tower_ends(-EIO, 0, .add_floor = add_then, .code = -EIO);
}

TEST(a_waiter_helps_with_all_of_it)
{
    assert_tower_ends(0, LENGTH, .add_floor = add_then_on_pool, .is_awaited = true);
}

TEST(a_million_nested_alls_are_awaited_or_cancelled)
{
    assert_tower_ends(0, 0, .add_floor = add_all, .is_awaited = true);
    assert_tower_ends(-ECANCELED, 0, .add_floor = add_all, .code = -ECANCELED);
}

TEST(nested_anys_end)
{
    assert_tower_ends(3, 0, .add_floor = add_any, .code = 3, .height = LENGTH / 10);
}

TEST(a_chain_may_chain_to_itself_a_million_times)
{
    assert_tower_ends(42, 0, .add_floor = add_recursion, .height = 1);
}

struct siblings {
    rondo_future *unfinished;
    int inside;
    int most_inside;
    int runs;
};

static int poll_another(rondo_future *source, void *arg)
{
    (void)source;
    struct siblings *siblings = arg;
    if (++siblings->inside > siblings->most_inside)
        siblings->most_inside = siblings->inside;
    siblings->runs += rondo_future_wait(siblings->unfinished, 0, NULL) == -ETIMEDOUT;
    siblings->inside--;
    return 0;
}

TEST(continuations_of_one_source_do_not_run_inside_each_other)
{
    struct siblings siblings = {.unfinished = promised()};
    rondo_future *source = promised();
    for (int i = 0; i < 1000; i++)
        assert_ok(rondo_future_then(source, NULL, RONDO_INLINE, poll_another, &siblings));
    settle(source, 0);
    settle(siblings.unfinished, 0);
    assert_int_equal(siblings.runs, 1000);
    assert_int_equal(siblings.most_inside, 1);
}
