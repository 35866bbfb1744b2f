/* Where runs happen, how they end, and what is kept of them. */
#include "support/diary.h"

#include <rondo/locker.h>

TEST(jobs_that_block_on_all_threads_but_one_leave_a_heartbeat_running)
{
    struct gate *gate = new_gate();
    const struct diary *slow = with_job(new_diary(.gate = gate), .fixed_rate = RONDO_US(100));
    for (int i = 1; i < 63; i++)
        with_job(new_diary(.gate = gate), .fixed_rate = RONDO_MS(1));
    eventually(gate->arrivals == 63);
    const struct diary *heartbeat = with_job(NULL, .fixed_rate = RONDO_MS(1));
    eventually(heartbeat->count >= 5);
    assert_int_equal(gate->arrivals, 63);
    assert_contains(slow->thread, "sched");
    assert_int_equal(stats_of(rondo_pool_find(runtime(), "scheduling")).max_size, 64);
}

TEST(under_every_policy_a_full_pool_only_delays_a_run_which_is_logged_and_counted)
{
    for (rondo_when_full policy = RONDO_CALLER_RUNS; policy < RONDO_ASK; policy++) {
        use_test_clock();
        struct full_pool full = new_full_pool(.name = "full", .when_full = policy);
        const struct diary *diary =
            with_job(NULL, .fixed_rate = HOUR, .pool = "full", .when_missed = RONDO_SKIP);
        eventually(stats_of(full.pool).deferred == 1);
        jump(HOUR / 2);
        drain(full);
        assert_contains(diary->thread, "full");
        advance(2 * HOUR);
        assert_starts(diary, HOUR, "0.5 1 2");
        assert_int_equal(status_of(diary).found_pool_full, 1);
        assert_int_equal(log_lines_with("found its pool full"), policy);
        close_runtime();
    }
}

static int fail_every_other_run(void *diary)
{
    int count = ((struct diary *)diary)->count;
    return count % 2 ? 0 : rondo_fail(-EIO, "run %d broke", count);
}

TEST(a_failure_is_reported_once_and_counted_and_the_last_runs_are_kept)
{
    use_test_clock();
    const struct diary *diary =
        with_job(new_diary(.then = fail_every_other_run, .each_takes = MINUTE), .name = "shaky",
                 .cron = "0 0 * * * *");
    assert_int_equal(status_of(diary).run_count, 0);
    advance(12 * HOUR);
    assert_int_equal(failures_reported(), 6);
    assert_string_equal(failure_report(0).name, "shaky");
    assert_string_equal(failure_report(0).message, "run 2 broke");
    assert_ptr_equal(failure_report(0).arg, diary);

    rondo_job_status status = status_of(diary);
    assert_int_equal(status.completed, 6);
    assert_int_equal(status.failed, 6);
    assert_int_equal(status.last_success, START + 11 * HOUR + MINUTE);
    assert_int_equal(status.next_due, START + 13 * HOUR);
    assert_int_equal(status.run_count, RONDO_RUNS_KEPT);
    for (int i = 0; i < RONDO_RUNS_KEPT; i++) {
        const rondo_job_run *run = &status.runs[i];
        char message[32];
        snprintf(message, sizeof message, "run %d broke", 12 - i);
        assert_int_equal(run->due, START + (12 - i) * HOUR);
        assert_int_equal(run->start, run->due);
        assert_int_equal(run->end, run->start + MINUTE);
        assert_int_equal(run->outcome, i % 2 ? RONDO_COMPLETED : RONDO_FAILED);
        assert_int_equal(run->code, i % 2 ? 0 : -EIO);
        assert_string_equal(run->message, i % 2 ? "" : message);
    }
}

TEST(a_time_limit_asks_only_the_run_that_passes_it_to_stop)
{
    use_test_clock();
    const struct diary *diary = with_job(new_diary(.first_takes = 1, .each_takes = MINUTE),
                                         .cron = "0 0 * * * *", .time_limit = MINUTE);
    advance(HOUR);
    assert_true(diary->asked_to_stop);
    advance(HOUR);
    assert_false(diary->asked_to_stop);
    rondo_job_status status = status_of(diary);
    assert_int_equal(status.over_time_limit, 1);
    assert_true(status.runs[1].over_time_limit && !status.runs[0].over_time_limit);
    assert_int_equal(log_lines_with("time limit"), 1);
}

static int work_until_asked_to_stop(void *diary)
{
    while (!rondo_cancel_requested())
        rondo_sleep(RONDO_US(100));
    return rondo_current_job() == ((struct diary *)diary)->job ? 0 : -EINVAL;
}

TEST(a_run_knows_its_job_and_meets_its_time_limit_on_the_real_clock)
{
    const struct diary *diary = with_job(new_diary(.then = work_until_asked_to_stop),
                                         .fixed_delay = HOUR, .time_limit = RONDO_MS(2));
    eventually(status_of(diary).completed == 1);
    rondo_job_status status = status_of(diary);
    assert_true(status.runs[0].end - status.runs[0].start >= RONDO_MS(1));
    assert_int_equal(status.over_time_limit, 1);
    assert_null(rondo_current_job());
    assert_null(rondo_current_run());
}

/* It grants the runs at hours 1 and 4, is busy at 2, and is broken at 3. */
struct fickle_locker {
    rondo_locker locker;
    bool held;
    int releases;
};

static int acquire(rondo_locker *locker, rondo_claim *claim)
{
    struct fickle_locker *fickle = (struct fickle_locker *)locker;
    if (claim->run->due == START + 2 * HOUR)
        return -EBUSY;
    if (claim->run->due == START + 3 * HOUR)
        return rondo_fail(-EIO, "no store for %s", rondo_job_name(claim->job));
    fickle->held = true;
    claim->lease = &fickle->held;
    return 0;
}

static void release(rondo_locker *locker, const rondo_claim *claim)
{
    ((struct fickle_locker *)locker)->releases++;
    *(bool *)claim->lease = false;
}

static int fail_under_the_lock(void *diary)
{
    const struct fickle_locker *fickle = ((struct diary *)diary)->arg;
    return fickle->held ? -EPIPE : 0;
}

TEST(a_job_runs_only_under_its_lock_which_is_released_even_after_a_failure)
{
    use_test_clock();
    struct fickle_locker *fickle = test_memory(sizeof *fickle);
    fickle->locker = (rondo_locker){.acquire = acquire, .release = release};
    const struct diary *diary =
        with_job(new_diary(.then = fail_under_the_lock, .arg = fickle), .name = "one",
                 .cron = "0 0 * * * *", .lock = &fickle->locker);
    advance(4 * HOUR);
    assert_starts(diary, HOUR, "1 4");
    assert_int_equal(fickle->releases, 2);
    rondo_job_status status = status_of(diary);
    assert_int_equal(status.failed, 2);
    assert_int_equal(status.locked_elsewhere, 1);
    assert_int_equal(status.lock_errors, 1);
    assert_int_equal(status.runs[2].outcome, RONDO_DISCARDED);
    assert_string_equal(status.runs[1].message, "no store for one");
    assert_int_equal(failures_reported(), 3); /* a busy lock is no failure */
}
