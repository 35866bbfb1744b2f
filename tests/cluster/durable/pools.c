/* A node claims only what its pool has room for. */
#include "cluster/durable/desk.h"

DURABLE_TEST(no_shape_of_pool_has_its_policy_applied)
{
    const rondo_pool_options shapes[] = {
        {.core_size = 2, .queue_capacity = RONDO_HAND_OFF, .when_full = RONDO_DISCARD},
        {.core_size = 1, .queue_capacity = 1, .when_full = RONDO_DISCARD_OLDEST},
        {.core_size = 1, .max_size = 4, .queue_capacity = 3, .when_full = RONDO_CALLER_RUNS},
        {.core_size = 2, .queue_capacity = RONDO_UNBOUNDED},
        {.core_size = RONDO_NO_CORE_THREADS, .max_size = 2, .when_full = RONDO_BLOCK},
        {.core_size = 1, .max_size = 4, .grow_first = true, .when_full = RONDO_REJECT},
        {.virtual_threads = true, .core_size = 1},
        {.virtual_threads = true, .max_size = 2, .queue_capacity = RONDO_HAND_OFF},
    };
    for (int i = 0; i < COUNT(shapes); i++) {
        rondo_pool *pool = new_pool_with(shapes[i]);
        const char *name = rondo_pool_name(pool);
        put_many(name, 40);
        assert_each_ran_once(serve(store(), NULL, .kind = name, .pool = name), 40);
        rondo_pool_stats stats = stats_of(pool);
        assert_int_equal(stats.accepted, 40);
        assert_int_equal(stats.caller_ran + stats.discarded, 0);
    }
}

DURABLE_TEST(nothing_is_claimed_for_a_pool_that_is_full)
{
    struct full_pool full = new_full_pool(.name = "full", .queue_capacity = 4);
    put_many(KIND, 3);
    struct desk *desk = serve(store(), NULL, .pool = "full");
    eventually(meter("rondo.durable.backlog", KIND) == 3);
    assert_int_equal(rows_where("run_at = put_at"), 3);
    drain(full);
    assert_each_ran_once(desk, 3);
}

DURABLE_TEST(a_hundred_kinds_leave_a_quarter_of_the_queue_to_others)
{
    rondo_pool *pool = new_pool(.name = "shared", .core_size = 1, .queue_capacity = 40);
    struct gate *gate = occupy(pool, 1);
    struct desk *desk = new_desk(0);
    rondo_durable_task *tasks = numbered(NULL, 100, sizeof(int));
    for (int i = 0; i < 100; i++) {
        tasks[i].kind = text("kind %d", i);
        serve(store(), desk, .kind = tasks[i].kind, .pool = "shared");
    }
    assert_ok(rondo_durable_put_batch(store(), tasks, 100, NULL));
    eventually(stats_of(pool).queued >= 30);
    give_it_a_moment();
    assert_int_equal(stats_of(pool).queued, 30);
    assert_int_equal(rows_where("owner IS NOT NULL"), 30);
    gate_open(gate);
    assert_each_ran_once(desk, 100);
    assert_int_equal(stats_of(pool).rejected, 0);
}

DURABLE_TEST(kinds_take_turns_at_a_pool_with_little_room)
{
    new_pool(.name = "tiny", .core_size = 1, .queue_capacity = RONDO_HAND_OFF);
    put_many("a", 50);
    put_many("b", 50);
    struct gate *gate = new_gate();
    struct desk *a = serve(store(), new_desk(.gate = gate), .kind = "a", .pool = "tiny");
    struct desk *b = serve(store(), new_desk(.gate = gate), .kind = "b", .pool = "tiny");
    for (int i = 1; i <= 30; i++, gate_let_one_through(gate))
        eventually(a->count + b->count >= i);
    assert_in_range(a->count, 6, 25);
}

DURABLE_TEST(a_task_that_the_pool_drops_is_given_back)
{
    rondo_pool *pool = new_pool(.name = "lossy", .core_size = 1, .queue_capacity = 1,
                                .when_full = RONDO_DISCARD_OLDEST);
    struct gate *gate = occupy(pool, 1);
    put(0, 0);
    struct desk *desk = serve(store(), NULL, .pool = "lossy");
    eventually(stats_of(pool).queued == 1);
    assert_ok(submit_nothing(pool));
    eventually(rows_where("owner IS NULL AND attempts = 0 AND crashes = 0") == 1);
    gate_open(gate);
    assert_each_ran_once(desk, 1);
}

/* Those of one claim share the end of their lease. */
DURABLE_TEST(one_claim_has_a_bounded_size_however_large_the_payloads)
{
    rondo_pool *pool = new_pool(.name = "wide", .core_size = 1, .max_size = 100);
    struct gate *gate = occupy(pool, 1);
    assert_ok(rondo_durable_put_batch(store(), numbered(KIND, 10, RONDO_MAX_PAYLOAD), 10, NULL));
    struct desk *desk = serve(store(), NULL, .pool = "wide", .lease = AN_HOUR);
    eventually(stats_of(pool).queued == 10);
    assert_string_equal(sql("SELECT count(*) FROM rondo_task GROUP BY run_at ORDER BY 1 DESC"),
                        "8");
    gate_open(gate);
    assert_each_ran_once(desk, 10);
}

DURABLE_TEST(thousands_that_end_at_once_are_all_recorded)
{
    rondo_pool *pool =
        new_pool(.name = "wide", .core_size = 1, .max_size = 3000, .queue_capacity = 8000);
    struct desk *desk = new_desk(.gate = new_gate());
    put_many(KIND, 2500);
    serve(store(), desk, .pool = "wide");
    eventually(stats_of(pool).accepted == 2500);
    tell_server("freeze");
    gate_open(desk->gate);
    wait_idle(pool);
    tell_server("thaw");
    assert_each_ran_once(desk, 2500);
}
