/* Pools by name, and what one pool or runtime cannot do to another. */
#include "support/test.h"

TEST(an_unknown_pool_is_an_error_that_lists_the_known_ones)
{
    rondo_pool *mail = new_pool(.name = "mail", .core_size = 1);
    assert_ptr_equal(rondo_pool_find(runtime(), "mail"), mail);
    assert_null(rondo_pool_find(runtime(), "mial"));
    assert_string_equal(
        rondo_error(),
        "there is no pool \"mial\"; the pools are \"default\", \"scheduling\", \"mail\"");
    assert_null(rondo_pool_find(runtime(), NULL));
    assert_null(rondo_pool_find(NULL, "mail"));
}

TEST(a_list_of_pools_that_is_too_long_is_cut)
{
    for (int i = 0; i < 100; i++)
        new_pool(.core_size = RONDO_NO_CORE_THREADS);
    assert_null(rondo_pool_find(runtime(), "mial"));
    assert_contains(rondo_error(), "\"pool1\", \"pool2\"");
}

static int create_mail(void *rt)
{
    return rondo_pool_create(rt, NULL, &(rondo_pool_options){.name = "mail", .core_size = 2});
}

TEST(of_threads_that_race_for_a_name_exactly_one_gets_it)
{
    struct background *calls[4];
    int sum = 0;
    for (int i = 0; i < COUNT(calls); i++)
        calls[i] = in_background(create_mail, runtime());
    for (int i = 0; i < COUNT(calls); i++)
        sum += result_of(calls[i]);
    assert_int_equal(sum, 3 * -EEXIST);
}

/* Everything that needs the runtime's help: a new pool, growth, a change, and retirement. */
static void assert_other_pools_work(void)
{
    rondo_pool *pool = new_pool(.core_size = 1, .max_size = 3, .grow_first = true);
    gate_open(occupy(pool, 3));
    assert_ok(reconfigure(pool, .keep_alive = RONDO_MS(1)));
    eventually(stats_of(pool).threads == 1);
    assert_ok(call_on(rondo_pool_find(runtime(), "default"), do_nothing, NULL));
}

TEST(a_wedged_pool_holds_up_no_other_and_still_answers)
{
    struct full_pool full = new_full_pool(.when_full = RONDO_BLOCK);
    block_a_submitter(full.pool, new_probes(1));
    assert_other_pools_work();
    assert_int_equal(stats_of(full.pool).active, 1);
}

static void wait_in_handler(const rondo_task_report *task, void *gate)
{
    (void)task;
    gate_wait(gate);
}

TEST(stuck_hooks_and_handlers_hold_up_no_other_pool)
{
    struct gate *gate = new_gate();
    new_pool(.core_size = 1, .on_thread_start = gate_wait_in_hook, .user = gate);
    new_pool(.core_size = 1, .on_thread_stop = gate_wait_in_hook, .user = gate,
             .core_times_out = true, .keep_alive = RONDO_ZERO);
    rondo_pool *pool = new_pool(.core_size = 1, .on_drop = wait_in_handler, .user = gate);
    assert_ok(rondo_submit_task(pool, &(rondo_task){.fn = do_nothing, .deadline = 1}));
    eventually(gate->arrivals == 3);
    assert_other_pools_work();
}

static pthread_key_t key;

static int set_key(void *gate)
{
    return pthread_setspecific(key, gate);
}

TEST(a_thread_that_is_stuck_in_a_destructor_holds_up_no_other_pool)
{
    struct gate *gate = new_gate();
    pthread_key_create(&key, gate_wait_in_hook);
    call_on(new_pool(.core_size = RONDO_NO_CORE_THREADS, .keep_alive = RONDO_ZERO), set_key, gate);
    eventually(gate->arrivals == 1);
    assert_other_pools_work();
}

static void close_at_the_end(void *rt)
{
    rondo_close(rt);
}

static void count_failure(const rondo_task_report *task, void *counter)
{
    (void)task;
    count_up(counter);
}

TEST(two_runtimes_share_no_names_no_handlers_and_no_shutdown)
{
    atomic_int *failures = new_counter();
    rondo_runtime *other;
    assert_ok(rondo_open(&other, &(rondo_options){.on_error = count_failure, .user = failures}));
    before_closing(close_at_the_end, other);
    rondo_pool *ours = new_pool(.name = "mail", .core_size = 1);
    assert_null(rondo_pool_find(other, "mail"));
    assert_ok(create_mail(other));
    rondo_pool *theirs = rondo_pool_find(other, "mail");

    /* To a runtime that is draining, the other's tasks are outsiders. */
    struct gate *gate = occupy(ours, 1);
    assert_ok(rondo_shutdown_begin(runtime(), PATIENCE));
    assert_ok(rondo_submit(theirs, submit_nothing, ours));
    wait_idle(theirs);
    assert_int_equal(*failures, 1);
    assert_int_equal(failures_reported(), 0);

    gate_open(gate);
    close_runtime();
    assert_ok(call_on(theirs, do_nothing, NULL));
}
