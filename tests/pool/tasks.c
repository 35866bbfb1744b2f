/* The forms of a submit, and what is reported about a task. */
#include "support/test.h"

TEST(null_arguments_are_refused_in_words)
{
    rondo_pool *pool = new_pool(.core_size = 1);
    struct probe *probe = new_probes(1);
    assert_fails(rondo_submit(NULL, do_nothing, NULL), -EINVAL, "the pool is NULL");
    assert_fails(rondo_try_submit(NULL, do_nothing, NULL), -EINVAL, "the pool is NULL");
    assert_fails(submit_probe(NULL, probe), -EINVAL, "the pool is NULL");
    assert_fails(rondo_submit(pool, NULL, NULL), -EINVAL, "function is NULL");
    assert_fails(rondo_submit_task(pool, NULL), -EINVAL, "the task is NULL");
    rondo_task task = {.arg = probe, .cleanup = probe_clean_up};
    assert_fails(rondo_submit_task(pool, &task), -EINVAL, "function is NULL");
    assert_untouched(probe);
    assert_int_equal(stats_of(pool).rejected, 0);
}

static _Atomic(void *) stored_argument;

static int store_argument(void *arg)
{
    stored_argument = arg;
    return 0;
}

TEST(every_bit_of_the_argument_arrives)
{
    static const uintptr_t arguments[] = {UINTPTR_MAX, 0, 1, (uintptr_t)1 << 63};
    rondo_pool *pool = new_pool(.core_size = 1);
    for (int i = 0; i < COUNT(arguments); i++) {
        assert_ok(rondo_submit(pool, store_argument, (void *)arguments[i]));
        wait_idle(pool);
        assert_int_equal((uintptr_t)stored_argument, arguments[i]);
    }
}

static int fail_with_message(void *arg)
{
    (void)arg;
    return rondo_fail(-EIO, "order %d: no reply", 7);
}

TEST(the_error_handler_gets_everything_about_a_failed_task)
{
    rondo_pool *pool = new_pool(.name = "mail", .core_size = 1);
    rondo_task task = {.fn = fail_with_message, .arg = pool, .name = "receipt"};
    assert_ok(rondo_submit_task(pool, &task));
    wait_idle(pool);
    rondo_task_report report = failure_report(0);
    assert_string_equal(report.pool, "mail");
    assert_string_equal(report.name, "receipt");
    assert_true(report.fn == fail_with_message && report.arg == pool);
    assert_int_equal(report.outcome, RONDO_FAILED);
    assert_int_equal(report.code, -EIO);
    assert_string_equal(report.message, "order 7: no reply");
}

static int return_argument(void *code)
{
    return (int)(intptr_t)code;
}

static int recover_and_fail_otherwise(void *arg)
{
    fail_with_message(arg);
    return -EPIPE;
}

TEST(a_message_belongs_to_one_failure_only)
{
    rondo_pool *pool = new_pool(.core_size = 1);
    assert_ok(rondo_submit(pool, fail_with_message, NULL));
    assert_ok(rondo_submit(pool, return_argument, (void *)-EIO));
    assert_ok(rondo_submit(pool, recover_and_fail_otherwise, NULL));
    assert_ok(rondo_submit(pool, return_argument, (void *)INT32_MIN));
    wait_idle(pool);
    assert_string_equal(failure_report(1).message, "Input/output error");
    assert_string_equal(failure_report(2).message, "Broken pipe");
    assert_string_equal(failure_report(3).message, "Unknown error");
}

TEST(the_cleanup_comes_last_and_only_a_negative_result_is_a_failure)
{
    rondo_pool *pool = new_pool(.core_size = 1);
    struct probe *probes = new_probes(3);
    for (int i = 0; i < 3; i++) {
        probes[i].result = i - 1;
        assert_ok(submit_probe(pool, &probes[i]));
    }
    wait_idle(pool);
    assert_ran_in_order(probes, 3);
    assert_true(probes[0].reported_at > probes[0].ran_at);
    assert_int_equal(failures_reported(), 1);
    assert_int_equal(stats_of(pool).completed, 2);
}

TEST(a_cleanup_may_free_the_name)
{
    rondo_pool *pool = new_pool(.core_size = 1);
    char *name = strdup("on the heap");
    rondo_task task = {.fn = fail_with_message, .arg = name, .name = name, .cleanup = free};
    assert_ok(rondo_submit_task(pool, &task));
    wait_idle(pool);
    assert_string_equal(failure_report(0).name, "on the heap");
}

static void submit_by(rondo_pool *pool, struct probe *probe, int64_t deadline)
{
    rondo_task task = probe_task(probe);
    task.deadline = deadline;
    task.name = "quote";
    assert_ok(rondo_submit_task(pool, &task));
}

TEST(a_task_that_is_still_waiting_at_its_deadline_is_dropped_unstarted)
{
    rondo_pool *pool = new_pool(.core_size = 1);
    struct gate *gate = occupy(pool, 1);
    struct probe *probes = new_probes(3);
    int64_t soon = rondo_now() + RONDO_MS(2);
    submit_by(pool, &probes[0], soon);
    submit_by(pool, &probes[1], rondo_now() + RONDO_S(3600));
    submit_by(pool, &probes[2], RONDO_FOREVER);
    eventually(rondo_now() > soon);
    gate_open(gate);
    wait_idle(pool);

    assert_dropped(probes, 1);
    assert_ran(probes + 1, 2);
    assert_int_equal(drop_report(0).outcome, RONDO_EXPIRED);
    assert_int_equal(drop_report(0).code, -ETIME);
    assert_string_equal(drop_report(0).name, "quote");
    assert_int_equal(stats_of(pool).expired, 1);
}

TEST(the_caller_does_not_run_a_task_that_is_past_its_deadline)
{
    struct full_pool full = new_full_pool(.when_full = RONDO_CALLER_RUNS);
    struct probe *probe = new_probes(1);
    submit_by(full.pool, probe, rondo_now() - 1);
    assert_dropped(probe, 1);
}

static rondo_task *batch_of(struct probe *probes, int count)
{
    rondo_task *tasks = test_memory((size_t)count * sizeof *tasks);
    for (int i = 0; i < count; i++)
        tasks[i] = probe_task(&probes[i]);
    return tasks;
}

TEST(a_batch_larger_than_the_queue_runs_in_order)
{
    rondo_pool *pool = new_pool(.core_size = 1, .queue_capacity = 16, .when_full = RONDO_BLOCK);
    struct probe *probes = new_probes(500);
    size_t accepted = 1;
    assert_ok(rondo_submit_batch(pool, NULL, 0, &accepted));
    assert_int_equal(accepted, 0);
    assert_ok(rondo_submit_batch(pool, batch_of(probes, 500), 500, &accepted));
    assert_int_equal(accepted, 500);
    wait_idle(pool);
    assert_ran_in_order(probes, 500);
}

TEST(a_batch_stops_at_its_first_error_and_says_how_far_it_got)
{
    rondo_pool *pool = new_pool(.core_size = 1, .queue_capacity = 5, .when_full = RONDO_REJECT);
    struct gate *gate = occupy(pool, 1);
    struct probe *probes = new_probes(8);
    rondo_task *tasks = batch_of(probes, 8);
    size_t accepted;
    tasks[2].fn = NULL;
    assert_fails(rondo_submit_batch(pool, tasks, 8, &accepted), -EINVAL, "function is NULL");
    assert_int_equal(accepted, 2);
    tasks[2].fn = probe_run;
    assert_fails(rondo_submit_batch(pool, tasks + 2, 6, &accepted), -EAGAIN, "is full");
    assert_int_equal(accepted, 3);
    gate_open(gate);
    wait_idle(pool);
    assert_ran_in_order(probes, 5);
    for (int i = 5; i < 8; i++)
        assert_untouched(&probes[i]);
}

TEST(a_batch_wakes_a_worker_for_each_of_its_tasks)
{
    rondo_pool *pool = new_pool(.core_size = 4);
    struct gate *gate = new_gate();
    rondo_task task = {.fn = gate_wait, .arg = gate};
    give_it_a_moment();
    assert_ok(rondo_submit_batch(pool, (rondo_task[]){task, task, task, task}, 4, NULL));
    eventually(gate->arrivals == 4);
}
