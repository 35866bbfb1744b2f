/* A task that waits for work on its own pool, which has one worker. */
#include "support/futures.h"

struct family {
    rondo_pool *pool;
    rondo_future *awaited;
    struct gate *gate;
    struct probe *bystander;
    int64_t timeout;
    int bystander_runs; /* as the wait ended */
};

static int await_child(void *arg)
{
    struct family *family = arg;
    gate_wait(family->gate);
    int code = 0;
    int error = rondo_future_wait(family->awaited, family->timeout, &code);
    family->bystander_runs = family->bystander->runs;
    return error ? error : code;
}

static struct family *family;
static rondo_future *parent;

/* The one worker is in the parent, and a bystander is at the head of the queue. */
static rondo_pool *hold_parent(int64_t timeout)
{
    family = test_memory(sizeof *family);
    *family =
        (struct family){.pool = new_pool(.core_size = 1), .gate = new_gate(), .timeout = timeout};
    parent = start(family->pool, .fn = await_child, .arg = family);
    eventually(family->gate->arrivals == 1);
    family->bystander = submit_probes(family->pool, 1);
    return family->pool;
}

static void parent_awaits(rondo_future *future)
{
    family->awaited = future;
    gate_open(family->gate);
}

static void assert_parent_gets(int code)
{
    assert_ends(parent, code);
    assert_int_equal(family->bystander_runs, 0);
}

static void assert_helps(rondo_future *future, int code)
{
    parent_awaits(future);
    assert_parent_gets(code);
}

static rondo_future *child(int code)
{
    return start_probe(family->pool, failing_probe(code));
}

TEST(it_runs_its_child_once_and_nothing_else)
{
    rondo_pool *pool = hold_parent(RONDO_FOREVER);
    struct probe *probe = failing_probe(-EIO);
    assert_helps(start_probe(pool, probe), -EIO);
    wait_idle(pool);
    assert_ran(probe, 1);
}

TEST(it_looks_through_continuations)
{
    rondo_pool *pool = hold_parent(RONDO_FOREVER);
    rondo_future *recovered = follow(RECOVER, child(-EIO), pool, NULL);
    rondo_future *chained = chain_to(follow(THEN, recovered, RONDO_INLINE, NULL), pool, child(8));
    assert_helps(follow(WHEN_COMPLETE, chained, pool, NULL), 8);
}

TEST(it_looks_through_all)
{
    hold_parent(RONDO_FOREVER);
    assert_helps(all_of(child(0), all_of(child(-EDOM), child(0)), child(-EIO)), -EDOM);
}

TEST(it_looks_through_any)
{
    hold_parent(RONDO_FOREVER);
    assert_helps(any_of(child(5), child(5)), 5);
}

TEST(it_finds_its_child_among_inputs_of_any_that_it_cannot_run)
{
    hold_parent(RONDO_FOREVER);
    assert_helps(any_of(promised(), child(5), promised()), 5);
    hold_parent(RONDO_FOREVER);
    assert_helps(any_of(promised(), any_of(promised(), all_of(child(-EIO)))), -EIO);
}

TEST(it_makes_each_attempt_of_a_retry)
{
    rondo_pool *pool = hold_parent(RONDO_FOREVER);
    struct probe *probe = failing_probe(-EIO);
    assert_helps(start_probe(pool, probe, .delay = RONDO_MS(1),
                             .retry = {.attempts = 3, .first_delay = RONDO_MS(1)}),
                 -EIO);
    wait_idle(pool);
    assert_int_equal(probe->runs, 3);
}

static int count_chunk(int64_t begin, int64_t end, void *counter)
{
    *(atomic_int *)counter += (int)(end - begin);
    return 0;
}

TEST(it_runs_a_parallel_loop)
{
    rondo_for_options options = {.end = 100, .fn = count_chunk, .arg = new_counter()};
    rondo_future *loop;
    assert_ok(rondo_parallel_for(hold_parent(RONDO_FOREVER), &loop, &options));
    assert_helps(keep(loop), 0);
    assert_int_equal(*(atomic_int *)options.arg, 100);
}

TEST(it_runs_a_continuation_that_is_queued_while_it_sleeps)
{
    rondo_future *source = promised();
    parent_awaits(follow(THEN, source, hold_parent(RONDO_FOREVER), failing_probe(2)));
    give_it_a_moment();
    settle(source, 0);
    assert_parent_gets(2);
}

TEST(it_wakes_when_what_it_awaits_is_cancelled)
{
    rondo_future *awaited = follow(THEN, promised(), hold_parent(RONDO_FOREVER), NULL);
    parent_awaits(awaited);
    give_it_a_moment();
    assert_ok(rondo_future_cancel(awaited));
    assert_parent_gets(-ECANCELED);
}

TEST(it_does_not_run_a_child_that_has_expired)
{
    struct probe *probe = new_probes(1);
    assert_helps(start_probe(hold_parent(RONDO_FOREVER), probe, .deadline = 1), -ETIME);
    assert_dropped(probe, 1);
}

TEST(a_wait_with_a_time_limit_does_not_help)
{
    hold_parent(RONDO_MS(2));
    assert_helps(child(0), -ETIMEDOUT);
    hold_parent(RONDO_FOREVER);
    assert_helps(time_out(child(0), RONDO_MS(2)), -ETIMEDOUT);
}

TEST(it_leaves_the_tasks_of_other_pools_alone)
{
    rondo_pool *other = new_pool(.core_size = 1);
    struct gate *gate = occupy(other, 1);
    struct probe *probe = new_probes(1);
    hold_parent(RONDO_FOREVER);
    parent_awaits(start_probe(other, probe));
    give_it_a_moment();
    assert_untouched(probe);
    gate_open(gate);
    assert_parent_gets(0);
}

TEST(a_function_cannot_wait_for_its_own_future)
{
    hold_parent(RONDO_FOREVER);
    assert_helps(parent, -EDEADLK);
}

static int count_leaves(rondo_pool *pool, int depth);
RONDO_ASYNC(count_leaves, rondo_pool *, int);

static int count_leaves(rondo_pool *pool, int depth)
{
    rondo_future *left;
    rondo_future *right;
    if (depth == 0)
        return 1;
    count_leaves_async(pool, &left, pool, depth - 1);
    count_leaves_async(pool, &right, pool, depth - 1);
    return join(left) + join(right);
}

TEST(a_recursive_fan_out_ends_on_few_workers)
{
    for (int workers = 1; workers <= 3; workers++) {
        rondo_pool *pool = new_pool(.core_size = workers, .queue_capacity = 8);
        rondo_future *root;
        assert_ok(count_leaves_async(pool, &root, pool, 10));
        assert_ends(keep(root), 1024);
    }
}

static int call_children_in_turn(void *pool)
{
    int error = 0;
    for (int i = 0; i < 100 && !error; i++) {
        rondo_future *future;
        error = rondo_async(pool, &future, do_nothing, NULL);
        error = error ? error : join(future);
    }
    return error;
}

TEST(children_that_it_has_run_do_not_fill_the_queue)
{
    rondo_pool *pool = new_pool(.core_size = 1, .queue_capacity = 2, .when_full = RONDO_REJECT);
    assert_ok(call_on(pool, call_children_in_turn, pool));
}

static int complete_promise(void *promise)
{
    return rondo_promise_complete(promise, 0, NULL, NULL);
}

TEST(a_waiter_runs_an_earlier_input_on_which_the_last_one_hangs)
{
    rondo_pool *pool = hold_parent(RONDO_FOREVER);
    rondo_future *last = promised();
    assert_helps(all_of(start(pool, .fn = complete_promise, .arg = promise_of(last)), last), 0);
}
