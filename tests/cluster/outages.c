/* A store that is down, frozen or restarted. */
#include "cluster/nodes.h"

#define MANY_JOBS 200
#define CONNECTIONS 8

static rondo_store *open_with_timeout(int64_t timeout)
{
    rondo_store *store;
    assert_ok(rondo_store_open_with(
        runtime(), &store, &(rondo_store_options){.url = store_url(), .timeout = timeout}));
    return store;
}

static void assert_password_is_unsaid(void)
{
    assert_int_equal(log_lines_with("hush"), 0);
    for (int i = 0; i < failures_reported() && i < RECORDS_KEPT; i++)
        assert_null(strstr(failure_report(i).message, "hush"));
}

SERVER_TEST(a_service_starts_without_its_store_and_its_jobs_wait_for_it)
{
    tell_server("stop");
    rondo_store *store = open_store(runtime());
    assert_int_equal(level_of_line_with("not there yet"), RONDO_LOG_WARNING);
    assert_fails(try_lock(store, "a"), -ECONNREFUSED, "127.0.0.1");
    const struct diary *node = share(new_diary(0), .fixed_rate = HOUR);
    eventually(status_of(node).lock_errors > 0);
    assert_int_equal(failure_report(0).code, -ECONNREFUSED);
    assert_string_equal(failure_report(0).name, JOB);
    assert_int_equal(node->count, 0);
    tell_server("start");
    eventually(status_of(node).completed == 1);
    assert_int_equal(status_of(node).locked_elsewhere + status_of(node).failed, 0);
    assert_password_is_unsaid();
}

SERVER_TEST(a_node_tries_less_and_less_often_and_then_makes_one_run_up)
{
    struct diary *node = share(node_at(START, 0), .fixed_rate = HOUR);
    tell_server("kill");
    advance_node(node, HOUR + RONDO_MS(250));
    assert_in_range(status_of(node).lock_errors, 2, 3);
    advance_node(node, MINUTE);
    uint64_t errors = status_of(node).lock_errors;
    advance_node(node, MINUTE);
    assert_in_range(status_of(node).lock_errors - errors, 6, 12);
    assert_ok(rondo_test_clock_jump(node->rt, 2 * HOUR));
    advance_node(node, 0);
    tell_server("start");
    advance_node(node, RONDO_S(10));
    assert_dues(node, HOUR, "0 3");
    assert_int_equal(node->runs[1].missed, 2);
    assert_int_equal(status_of(node).locked_elsewhere, 0);
}

SERVER_TEST(a_crash_loses_no_lock_and_fails_no_later_call)
{
    rondo_store *store = open_store(runtime());
    rondo_lock *lock = hold(store, .name = "a", .at_most_for = HOUR);
    tell_server("kill");
    tell_server("start");
    assert_int_equal(try_lock(store, "a"), -EBUSY);
    assert_ok(rondo_lock_release(lock));
    assert_ok(try_lock(store, "a"));
}

SERVER_TEST(a_release_that_fails_is_tried_again)
{
    leave_to_the_slow_suite();
    rondo_store *store = open_store(runtime());
    rondo_lock *lock = hold(store, .name = "a", .at_most_for = RONDO_S(6));
    uint64_t fence = rondo_lock_fence(lock);
    tell_server("stop");
    assert_int_equal(rondo_lock_release(lock), -ECONNREFUSED);
    tell_server("start");
    /* A lease that merely ran out would leave its owner on record. */
    eventually(!*(store_kind() == REDIS ? redis("HGET rondo:job-lock:default:a owner")
                                        : sql("SELECT owner FROM rondo_lock")));
    assert_true(rondo_lock_fence(hold(store, .name = "a")) > fence);
}

STORE_TEST(a_call_to_a_frozen_store_ends_at_its_time_limit)
{
    rondo_store *store = open_with_timeout(RONDO_MS(200));
    eventually(try_lock(store, "a") == 0);
    tell_server("freeze");
    int64_t start = rondo_now();
    assert_int_equal(try_lock(store, "b"), -ETIMEDOUT);
    assert_in_range(rondo_now() - start, RONDO_MS(200), PATIENCE);
    tell_server("thaw");
    eventually(try_lock(store, "c") == 0);
}

static int count_with_lock_errors(rondo_job **jobs)
{
    int count = 0;
    for (int i = 0; i < MANY_JOBS; i++) {
        rondo_job_status status;
        assert_ok(rondo_job_get_status(jobs[i], &status));
        assert_int_equal(status.locked_elsewhere, 0);
        count += status.lock_errors > 0;
    }
    return count;
}

static rondo_job **schedule_many(rondo_store *store, atomic_int *runs)
{
    rondo_job_options options = {.fn = count_up,
                                 .arg = runs,
                                 .fixed_rate = HOUR,
                                 .lock = rondo_store_locker(store),
                                 .at_most_for = HOUR};
    rondo_job **jobs = test_memory(sizeof(rondo_job *[MANY_JOBS]));
    for (int i = 0; i < MANY_JOBS; i++) {
        options.name = text("job %d", i);
        assert_ok(rondo_schedule(runtime(), &jobs[i], &options));
    }
    return jobs;
}

/* No call times out here, so the workers that come back are those that gave up their turn. */
STORE_TEST(many_jobs_on_a_frozen_store_hold_up_no_other_job_or_timer)
{
    if (store_kind() == POSTGRESQL)
        leave_to_the_slow_suite();
    rondo_store *store = open_with_timeout(HOUR);
    atomic_int *runs = new_counter();
    tell_server("freeze");
    rondo_job **jobs = schedule_many(store, runs);
    eventually(count_with_lock_errors(jobs) >= MANY_JOBS - CONNECTIONS);
    const struct diary *plain = with_job(NULL, .fixed_rate = RONDO_MS(2));
    const struct diary *timer = with_timer(NULL, rondo_pool_find(runtime(), "scheduling"), 0);
    assert_ok(rondo_timer_arm(timer->timer, RONDO_MS(1)));
    eventually(plain->count >= 10 && timer->count == 1);
    assert_int_equal(failure_report(0).code, -ETIMEDOUT);
    assert_int_equal(*runs, 0);
    tell_server("thaw");
    eventually(*runs >= MANY_JOBS);
    close_runtime();
    assert_int_equal(*runs, MANY_JOBS);
    assert_password_is_unsaid();
}

/* A claim's time limit is half its lease, and at least a second. */
static int acquire_briefly(void *store)
{
    rondo_lock *lock;
    return acquire(store, &lock, .name = "brief", .at_most_for = RONDO_MS(100));
}

static int acquire_patiently(void *store)
{
    rondo_lock *lock;
    return acquire(store, &lock, .name = "patient", .at_most_for = HOUR);
}

/* The first call's turn passes to the patient one, which could take the third along. */
TEST_ON(SQLITE, a_call_keeps_its_time_limit_beside_one_that_would_share_its_commit)
{
    leave_to_the_slow_suite();
    rondo_store *store = open_with_timeout(HOUR);
    tell_server("freeze");
    struct background *first = in_background(acquire_briefly, store);
    give_it_a_moment();
    struct background *patient = in_background(acquire_patiently, store);
    rondo_sleep(RONDO_MS(50));
    struct background *third = in_background(acquire_briefly, store);
    assert_int_equal(result_of(first), -ETIMEDOUT);
    assert_int_equal(result_of(third), -ETIMEDOUT);
    tell_server("thaw");
    assert_ok(result_of(patient));
}
