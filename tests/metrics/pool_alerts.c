/* Alerts about pools, and the periodic log line. */
#include "metrics/alerts.h"

TEST(a_queue_alerts_above_80_percent_and_until_it_is_down_to_60)
{
    rondo_pool *pool = new_pool(.name = "mail", .core_size = 1, .queue_capacity = 10);
    struct gate *gate = occupy(pool, 1);
    for (int i = 0; i < 8; i++)
        assert_ok(rondo_submit(pool, gate_wait, gate));
    rondo_sleep(A_LOOK);
    assert_int_equal(alerts_told(RONDO_QUEUE_FILLING, true), 0);

    assert_ok(submit_nothing(pool));
    expect_alerts(RONDO_QUEUE_FILLING, 1, 0, "9 of 10");
    assert_string_equal(last_alert(RONDO_QUEUE_FILLING).subject, "mail");
    assert_sample(scrape(), "rondo_alerts{kind=\"queue-filling\"} 1");

    gate_let_one_through(gate);
    gate_let_one_through(gate);
    rondo_sleep(A_LOOK);
    assert_int_equal(alerts_told(RONDO_QUEUE_FILLING, false), 0);
    gate_let_one_through(gate);
    expect_alerts(RONDO_QUEUE_FILLING, 1, 1, "6 of 10");
    assert_sample(scrape(), "rondo_alerts{kind=\"queue-filling\"} 0");
}

static void overflow(rondo_pool *pool)
{
    struct gate *gate = occupy(pool, 1);
    fill(pool);
    gate_open(gate);
    wait_idle(pool);
}

TEST(bursts_that_overflow_between_looks_are_one_alert_of_each_kind)
{
    rondo_pool *pool = new_pool(.core_size = 1, .queue_capacity = 2);
    int64_t start = rondo_now();
    overflow(pool);
    rondo_sleep(2 * A_LOOK);
    overflow(pool);
    if (rondo_now() - start >= RONDO_S(1))
        return; /* the machine has made two spells of it */
    expect_alerts(RONDO_DROPPING_TASKS, 1, 1, "has stopped losing tasks: 2 ");
    expect_alerts(RONDO_QUEUE_FILLING, 1, 1, "has room again");
    wait_for_doze();
}

TEST(discarding_and_expiring_are_losses_but_running_on_the_caller_is_not)
{
    assert_ok(submit_nothing(new_full_pool(.when_full = RONDO_CALLER_RUNS).pool));
    assert_ok(submit_nothing(new_full_pool(.name = "lossy", .when_full = RONDO_DISCARD).pool));
    expect_alerts(RONDO_DROPPING_TASKS, 1, 0, "pool \"lossy\" is losing tasks: 1 ");
    assert_ok(rondo_submit_task(new_pool(.core_size = 1),
                                &(rondo_task){.fn = do_nothing, .deadline = 1}));
    eventually(alerts_told(RONDO_DROPPING_TASKS, true) == 2);
}

TEST(a_slow_task_rouses_the_monitor_and_is_named_once)
{
    rondo_pool *pool = new_pool(.core_size = 1, .slow_after = RONDO_MS(1));
    wait_for_doze();
    struct gate *gate = new_gate();
    assert_ok(rondo_submit_task(pool, &(rondo_task){.fn = gate_wait, .arg = gate, .name = "smtp"}));
    expect_alerts(RONDO_SLOW_TASK, 1, 0, "task \"smtp\"");
    rondo_sleep(A_LOOK);
    gate_open(gate);
    expect_alerts(RONDO_SLOW_TASK, 1, 1, "has ended its slow task");
}

TEST(a_task_rouses_the_monitor_even_after_a_flood_has_thinned_the_samples)
{
    rondo_pool *pool =
        new_pool(.core_size = 1, .queue_capacity = RONDO_UNBOUNDED, .slow_after = RONDO_MS(1));
    for (int i = 0; i < 20000; i++)
        assert_ok(submit_nothing(pool));
    wait_idle(pool);
    wait_for_doze();
    int before = alerts_told(RONDO_SLOW_TASK, true);
    occupy(pool, 1);
    eventually(alerts_told(RONDO_SLOW_TASK, true) > before);
}

static void count_by_level(rondo_log_level level, const char *line, void *user)
{
    atomic_int *counts = user;
    if (strstr(line, "pool \"a\\x0ab\" has"))
        counts[level]++;
}

TEST(by_default_an_alert_is_a_warning_and_its_end_a_note)
{
    atomic_int *counts = test_memory((RONDO_LOG_ERROR + 1) * sizeof *counts);
    assert_ok(open_runtime((rondo_options){.log = count_by_level, .user = counts}));
    struct full_pool full = new_full_pool(.name = "a\nb");
    eventually(counts[RONDO_LOG_WARNING] == 1);
    assert_int_equal(counts[RONDO_LOG_INFO], 0);
    drain(full);
    eventually(counts[RONDO_LOG_INFO] == 1);
    assert_int_equal(counts[RONDO_LOG_WARNING], 1);
}

static void make_room(const rondo_alert *alert, void *user)
{
    rondo_pool *pool = rondo_pool_find(*(_Atomic(rondo_runtime *) *)user, alert->subject);
    reconfigure(pool, .core_size = 2);
}

TEST(an_alerts_callback_may_resize_the_pool)
{
    _Atomic(rondo_runtime *) *rt = test_memory(sizeof *rt);
    assert_ok(open_runtime((rondo_options){.on_alert = make_room, .user = rt}));
    *rt = runtime();
    struct full_pool full = new_full_pool(.name = "tight");
    eventually(full.queued->runs == 1);
}

TEST(alerts_stop_when_a_shutdown_begins)
{
    struct full_pool full = new_full_pool(.name = "mail");
    expect_alerts(RONDO_QUEUE_FILLING, 1, 0, "mail");
    assert_ok(rondo_shutdown_begin(runtime(), PATIENCE));
    drain(full);
    rondo_sleep(A_LOOK);
    assert_int_equal(alerts_told(RONDO_QUEUE_FILLING, false), 0);
}

TEST(log_interval_gives_a_line_for_each_pool_again_and_again)
{
    assert_fails(open_runtime((rondo_options){.log_interval = 60}), -EINVAL, "log_interval");
    assert_ok(open_runtime((rondo_options){.log_interval = RONDO_MS(10)}));
    eventually(log_lines_with("pool \"default\": threads=0 active=0 queued=0 completed=0") >= 2);
    assert_true(log_lines_with("pool \"scheduling\": ") >= 1);
    assert_int_equal(level_of_line_with("threads="), RONDO_LOG_INFO);
}
