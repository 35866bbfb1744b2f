/* Retries, crashes, and what an operator sees and does. */
#include "cluster/durable/desk.h"

#define AT_ONCE .retry.first_delay = RONDO_ZERO

/* Task n fails its first n attempts. */
static int fail_at_first(const void *payload, size_t size, struct desk *desk)
{
    (void)size;
    int number = *(const int *)payload;
    return desk->runs[number] > number
               ? 0
               : rondo_fail(-EIO, "no '\xff' at attempt %s", rondo_context_get("rondo.attempt"));
}

DURABLE_TEST(a_task_is_retried_and_then_kept_with_its_error)
{
    put(2, 0);
    put(3, .key = "k");
    struct desk *desk =
        serve(store(), new_desk(.then = fail_at_first), .retry.attempts = 3, AT_ONCE);
    eventually(list(.only_failed = true).count == 1 && list(0).count == 1);
    rondo_durable_entry kept = list(0).entries[0];
    assert_true(kept.failed && !kept.claimed);
    assert_int_equal(kept.attempts, 3);
    assert_string_equal(kept.error, "no '\xff' at attempt 3");
    assert_int_equal(desk->count, 6);
    assert_int_equal(failures_reported(), 5);
    assert_string_equal(failure_report(0).name, KIND);
    assert_contains(failure_report(0).message, "at attempt 1");
    assert_int_equal(log_lines_with("has failed for good"), 1);
    assert_true(meter("rondo.durable.attempts", "failed") == 5);
    assert_true(meter("rondo.durable.attempts", "completed") == 1);
    assert_int_equal(put(4, .key = "k"), 0);

    assert_ok(rondo_durable_retry(store(), kept.id));
    eventually(list(0).count == 0);
    assert_int_equal(desk->runs[3], 4);
}

static bool never(int code, void *arg)
{
    (void)code;
    (void)arg;
    return false;
}

DURABLE_TEST(the_back_off_decides_when_and_whether)
{
    put(1, .kind = "later");
    put(2, .kind = "never");
    struct desk *desk = new_desk(.then = fail_at_first);
    serve(store(), desk, .kind = "later",
          .retry = {.first_delay = AN_HOUR, .max_delay = RONDO_FOREVER, .jitter = RONDO_ZERO});
    serve(store(), desk, .kind = "never", .retry.should_retry = never);
    eventually(rows_where("attempts = 1") == 2);
    struct listing all = list(0);
    assert_false(all.entries[0].failed);
    assert_in_range(all.entries[0].time - all.entries[0].put_at, AN_HOUR, AN_HOUR + PATIENCE);
    assert_true(all.entries[1].failed);
}

/* Leaves them as a node does that has died with them. */
static void crash(const char *changes)
{
    sql("UPDATE rondo_task SET owner = 1, %s", changes);
}

DURABLE_TEST(a_dead_nodes_task_goes_to_another_and_uses_up_no_attempt)
{
    put(0, 0);
    crash("run_at = put_at + 100000");
    struct desk *desk = serve(store(), new_desk(.gate = new_gate()), .retry.attempts = 1);
    eventually(desk->count == 1);
    assert_int_equal(rows_where("attempts = 0 AND crashes = 1 AND run_at >= put_at + 30100000"), 1);
}

DURABLE_TEST(a_node_runs_one_suspect_at_a_time_whatever_their_kinds)
{
    for (int i = 0; i < 4; i++)
        put(i, .kind = i % 2 ? "a" : "b");
    crash("crashes = 1");
    struct desk *desk = new_desk(.gate = new_gate());
    serve(store(), desk, .kind = "a");
    serve(store(), desk, .kind = "b");
    eventually(desk->count >= 1 && rows_where("state = 1") == 4);
    give_it_a_moment();
    assert_int_equal(desk->count, 1);
    gate_open(desk->gate);
    assert_each_ran_once(desk, 4);
}

/* Its node may die again and again between claiming it and setting it aside. */
DURABLE_TEST(a_task_is_not_given_up_before_it_has_run_as_a_suspect)
{
    put(0, 0);
    crash("crashes = 9");
    assert_each_ran_once(serve(store(), NULL, 0), 1);
}

DURABLE_TEST(a_suspect_that_keeps_crashing_is_given_up_unrun_and_kept)
{
    put(0, 0);
    crash("state = 1, crashes = 4");
    struct desk *desk = serve(store(), NULL, 0);
    eventually(list(.only_failed = true).count == 1);
    assert_contains(list(0).entries[0].error, "crashed");
    assert_int_equal(desk->count, 0);
}

DURABLE_TEST(a_late_failure_does_not_undo_another_nodes_claim)
{
    put(1, 0);
    struct desk *desk = serve(store(), new_desk(.gate = new_gate(), .then = fail_at_first), 0);
    eventually(desk->count == 1);
    sql("UPDATE rondo_task SET owner = 1");
    gate_open(desk->gate);
    close_runtime();
    assert_int_equal(rows_where("owner = 1 AND attempts = 0"), 1);
}

DURABLE_TEST(a_row_with_a_broken_context_holds_up_no_other)
{
    put_many(KIND, 3);
    sql("UPDATE rondo_task SET context = payload WHERE id = 1");               /* an empty key */
    sql("UPDATE rondo_task SET context = substr(payload, 1, 1) WHERE id = 2"); /* cut short */
    struct desk *desk = serve(store(), NULL, .retry.attempts = 1);
    eventually(desk->count == 2 && list(.only_failed = true).count == 1);
    assert_contains(list(.only_failed = true).entries[0].error, "key");
}

DURABLE_TEST(tasks_are_listed_by_the_page_and_deleted)
{
    assert_ok(rondo_durable_put_batch(store(), numbered(KIND, 101, 300), 101, NULL));
    put(0, .kind = "other", .key = "k");
    assert_int_equal(list(0).count, 100);
    assert_int_equal(list(.limit = 1000).count, 102);
    assert_int_equal(list(.only_failed = true).count, 0);
    struct listing page = list(.kind = KIND, .after_id = 99);
    assert_int_equal(page.count, 2);
    assert_int_equal(page.entries[1].id, 101);
    assert_int_equal(page.entries[1].size, 300);
    assert_int_equal(*(const int *)page.entries[1].payload, 100);
    assert_null(page.entries[1].key);
    assert_fails(rondo_durable_list(store(), &(rondo_durable_query){.limit = 1001}), -EINVAL,
                 "limit");
    assert_fails(rondo_durable_retry(store(), 102), -ENOENT, "no failed task 102");
    assert_ok(rondo_durable_delete(store(), 102));
    assert_fails(rondo_durable_delete(store(), 102), -ENOENT, "no task 102");
    assert_int_equal(put(0, .kind = "other", .key = "k"), 1);
}

DURABLE_TEST(the_meters_tell_of_the_whole_store)
{
    new_full_pool(.name = "full", .queue_capacity = 1);
    put_many(KIND, 4);
    put(0, .delay = AN_HOUR);
    put(0, .kind = "other");
    sql("UPDATE rondo_task SET state = id WHERE id <= 3; "
        "UPDATE rondo_task SET run_at = run_at - 60000000 WHERE id = 4");
    serve(store(), NULL, .pool = "full");
    eventually(meter("rondo.durable.failed", KIND) == 1);
    assert_true(meter("rondo.durable.backlog", KIND) == 3);
    assert_in_range((int)meter("rondo.durable.oldest.age", KIND), 60, 100);
}
