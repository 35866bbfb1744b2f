/* Serving tasks, on one node and on several. The files beside this are parts of the same suite. */
#include "cluster/durable/desk.h"

static int succeed(const void *payload, size_t size, void *arg)
{
    (void)payload;
    (void)size;
    (void)arg;
    return 0;
}

#define try_serving(...) rondo_durable_serve(store(), &(rondo_durable_options){__VA_ARGS__})

TEST_ON(SQLITE, bad_options_are_refused)
{
    assert_fails(try_serving(.kind = KIND), -EINVAL, "fn");
    assert_fails(try_serving(.fn = succeed), -EINVAL, "kind");
    assert_fails(try_serving(.kind = KIND, .fn = succeed, .pool = "absent"), -ENOENT, "default");
    assert_fails(try_serving(.kind = KIND, .fn = succeed, .lease = RONDO_FOREVER), -EINVAL,
                 "lease");
    assert_fails(try_serving(.kind = KIND, .fn = succeed, .keep_keys = -2), -EINVAL, "keep_keys");
    assert_fails(try_serving(.kind = KIND, .fn = succeed, .retry.multiplier = 0.5), -EINVAL,
                 "multiplier");
    assert_ok(try_serving(.kind = KIND, .fn = succeed));
    assert_fails(try_serving(.kind = KIND, .fn = succeed), -EEXIST, KIND);
    assert_ok(rondo_shutdown(runtime(), PATIENCE));
    assert_fails(try_serving(.kind = "other", .fn = succeed), -ESHUTDOWN, "shutting down");
}

DURABLE_TEST(several_nodes_share_the_tasks_and_run_each_once)
{
    struct desk *desk = new_desk(.gate = new_gate());
    for (int i = 0; i < 3; i++) {
        new_pool(.name = "one", .core_size = 1);
        serve(other_node(), desk, .pool = "one");
    }
    put_many(KIND, 2000);
    eventually(desk->count == 3);
    assert_int_equal(rows_where("owner IS NOT NULL"), 3); /* slow tasks are left for others */
    gate_open(desk->gate);
    assert_each_ran_once(desk, 2000);
}

DURABLE_TEST(tasks_start_in_the_order_in_which_they_came_due)
{
    new_pool(.name = "one", .core_size = 1, .queue_capacity = 1);
    for (int i = 0; i < 3; i++)
        put(i, 0);
    sql("UPDATE rondo_task SET run_at = 10 - id");
    struct desk *desk = serve(store(), new_desk(.gate = new_gate()), .pool = "one");
    for (int i = 3; i-- > 0; gate_let_one_through(desk->gate))
        eventually(desk->runs[i] == 1 && desk->count == 3 - i);
}

static bool keeps_a_task_for_two_leases(rondo_store *rival, const char *kind)
{
    int64_t lease = RONDO_MS(150);
    struct desk *desk = new_desk(.gate = new_gate());
    serve(rival, desk, .kind = kind, .lease = lease);
    serve(store(), desk, .kind = kind, .lease = lease);
    put(0, .kind = kind);
    eventually(desk->count >= 1);
    rondo_durable_entry first = list(.kind = kind).entries[0];
    assert_true(first.claimed);
    eventually(list(.kind = kind).entries[0].time > first.time + 2 * lease);
    bool was_kept = desk->count == 1 && rows_where("crashes > 0") == 0;
    gate_open(desk->gate);
    eventually(list(0).count == 0);
    return was_kept;
}

/* A machine that stalls may cost it a lease, but not every time. */
DURABLE_TEST(a_live_node_keeps_its_task_past_the_lease)
{
    rondo_store *rival = other_node();
    int tries = 0;
    eventually(keeps_a_task_for_two_leases(rival, text("try %d", ++tries)));
}

DURABLE_TEST(a_node_does_not_start_again_what_it_is_still_running)
{
    struct desk *desk = serve(store(), new_desk(.gate = new_gate()), .lease = AN_HOUR);
    put(0, 0);
    eventually(desk->count == 1);
    sql("UPDATE rondo_task SET run_at = 1");
    put(1, 0);
    eventually(rows_where("crashes = 1") == 1);
    gate_open(desk->gate);
    assert_each_ran_once(desk, 2);
}

static int run_until_told(const void *payload, size_t size, struct desk *desk)
{
    (void)payload;
    (void)size;
    (void)desk;
    while (!rondo_cancel_requested())
        rondo_sleep(RONDO_MS(1));
    return -ECANCELED;
}

DURABLE_TEST(a_shutdown_gives_back_what_its_deadline_cancelled)
{
    rondo_pool *pool = new_pool(.name = "few", .core_size = 1, .max_size = 3);
    put_many(KIND, 5);
    struct desk *desk = serve(store(), new_desk(.then = run_until_told), .pool = "few");
    eventually(desk->count == 1 && stats_of(pool).queued == 2);
    assert_int_equal(rondo_shutdown(runtime(), RONDO_MS(1)), -ETIMEDOUT);
    close_runtime();
    assert_int_equal(rows_where("owner IS NULL AND attempts = 0 AND crashes = 0"), 5);
    assert_each_ran_once(serve(store(), NULL, 0), 5);
}

DURABLE_TEST(a_shutdown_drains_the_pool_and_claims_no_more)
{
    new_pool(.name = "two", .core_size = 2);
    put_many(KIND, 5);
    struct desk *desk = serve(store(), new_desk(.gate = new_gate()), .pool = "two");
    eventually(desk->count == 2);
    assert_ok(rondo_shutdown_begin(runtime(), PATIENCE));
    gate_open(desk->gate);
    close_runtime();
    assert_int_equal(desk->count, 2);
    assert_int_equal(rows_where("owner IS NULL"), 3);
    assert_each_ran_once(serve(store(), desk, 0), 5);
}

DURABLE_TEST(a_task_that_outlasts_the_close_is_still_recorded)
{
    assert_ok(open_runtime((rondo_options){.close_timeout = RONDO_MS(1)}));
    struct desk *desk = serve(store(), new_desk(.gate = new_gate()), 0);
    put(0, 0);
    eventually(desk->count == 1);
    rondo_close(take_runtime());
    gate_open(desk->gate);
    assert_nothing_is_left();
    assert_int_equal(rows_where("TRUE"), 0);
}

static int close_own_runtime(const void *payload, size_t size, struct desk *desk)
{
    (void)payload;
    (void)size;
    rondo_close(desk->arg);
    return 0;
}

DURABLE_TEST(a_task_may_close_its_runtime)
{
    put(0, 0);
    struct desk *desk = new_desk(.gate = new_gate(), .then = close_own_runtime, .arg = runtime());
    serve(store(), desk, 0);
    take_runtime();
    gate_open(desk->gate);
    assert_nothing_is_left();
    assert_int_equal(rows_where("TRUE"), 0);
}

TEST_ON(POSTGRESQL, a_row_that_another_has_locked_holds_up_no_other)
{
    put_many(KIND, 50);
    const struct own *own = new_own();
    assert_true(own_run(own, "BEGIN; SELECT FROM rondo_task WHERE id = 1 FOR UPDATE"));
    struct desk *desk = serve(store(), NULL, 0);
    eventually(desk->count == 49);
    assert_true(own_run(own, "COMMIT"));
    assert_each_ran_once(desk, 50);
}

DURABLE_TEST(a_heap_of_expired_keys_is_pruned)
{
    put_many(KIND, 4500);
    sql("UPDATE rondo_task SET state = 2");
    const struct desk *desk = serve(store(), NULL, 0);
    eventually(rows_where("TRUE") == 0);
    assert_int_equal(desk->count, 0);
}

TEST_ON(POSTGRESQL, an_expired_key_that_another_has_locked_is_not_pruned_again_and_again)
{
    put(0, .key = "k");
    sql("UPDATE rondo_task SET state = 2, run_at = 1; CREATE SEQUENCE tries;"
        "CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql"
        " AS 'BEGIN PERFORM nextval(''tries''); RETURN NULL; END';"
        "CREATE TRIGGER note AFTER DELETE ON rondo_task EXECUTE FUNCTION note()");
    assert_true(own_run(new_own(), "BEGIN; SELECT FROM rondo_task FOR UPDATE"));
    int64_t start = rondo_now();
    serve(store(), NULL, 0);
    rondo_sleep(RONDO_MS(150));
    int64_t tries = strtol(sql("SELECT last_value FROM tries"), NULL, 10);
    assert_in_range(tries, 1, 2 + (rondo_now() - start) / RONDO_MS(50));
}

/* The statements are planned once, while the table is known to be empty. */
TEST_ON(POSTGRESQL, the_rows_read_grow_no_faster_than_the_table)
{
    store();
    sql("VACUUM ANALYZE rondo_task");
    struct desk *desk = serve(store(), NULL, 0);
    rondo_durable_task *tasks = numbered(KIND, NUMBERS, sizeof(int));
    for (int i = 0; i < NUMBERS; i++)
        tasks[i].key = text("%d", i);
    assert_ok(rondo_durable_put_batch(store(), tasks, 1, NULL));
    eventually(desk->count == 1);
    for (int i = 0; i < NUMBERS; i += 256)
        assert_ok(rondo_durable_put_batch(store(), tasks + i, 256, NULL));
    eventually(desk->count == NUMBERS);
    close_runtime();
    eventually(!*sql("SELECT 1 FROM pg_stat_activity WHERE application_name = 'rondo'"));
    const char *read =
        sql("SELECT sum(idx_tup_read) + max(seq_tup_read) FROM pg_stat_user_indexes"
            " JOIN pg_stat_user_tables t USING (relid) WHERE t.relname = 'rondo_task'");
    assert_in_range(strtol(read, NULL, 10), NUMBERS, 50 * NUMBERS);
}
