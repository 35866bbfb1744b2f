/* What runs when, on nodes whose test clocks are moved one after another. */
#include "cluster/nodes.h"
#include "metrics/scrape.h"

#define JUST_AFTER (START + RONDO_S(1))

static struct diary *minutely_node(void)
{
    return share(node_at(JUST_AFTER, 0), .cron = EACH_MINUTE);
}

static void advance_both(struct diary *sooner, struct diary *later, int64_t duration)
{
    advance_node(sooner, duration);
    advance_node(later, duration);
}

STORE_TEST(each_cron_occurrence_runs_on_whichever_node_comes_first)
{
    struct diary *nodes[] = {minutely_node(), minutely_node(), minutely_node()};
    for (int minute = 0; minute < 6; minute++)
        for (int i = 0; i < COUNT(nodes); i++)
            advance_node(nodes[(minute + i) % COUNT(nodes)], MINUTE);
    assert_dues(nodes[0], MINUTE, "1 4");
    assert_dues(nodes[1], MINUTE, "2 5");
    assert_dues(nodes[2], MINUTE, "3 6");
    assert_in_range(nodes[1]->runs[0].fence, nodes[0]->runs[0].fence + 1,
                    nodes[2]->runs[0].fence - 1);
    rondo_job_status status = status_of(nodes[0]);
    assert_int_equal(status.locked_elsewhere, 4);
    assert_int_equal(status.completed, 2);
    assert_int_equal(status.failed + status.missed + status.lock_errors, 0);
    assert_int_equal(status.runs[0].outcome, RONDO_DISCARDED);
    assert_int_equal(failures_reported(), 0);
}

STORE_TEST(a_node_that_is_far_behind_repeats_nothing)
{
    struct diary *ahead = minutely_node();
    struct diary *behind = minutely_node();
    advance_node(ahead, 3 * MINUTE);
    advance_node(behind, 4 * MINUTE);
    assert_dues(ahead, MINUTE, "1 2 3");
    assert_dues(behind, MINUTE, "4");
}

STORE_TEST(a_fixed_rate_runs_once_a_period_whenever_its_nodes_started)
{
    struct diary *first = share(node_at(START, 0), .fixed_rate = MINUTE);
    advance_node(first, RONDO_S(20));
    struct diary *second = share(node_at(START + RONDO_S(20), 0), .fixed_rate = MINUTE);
    advance_both(second, first, MINUTE);
    advance_both(first, second, MINUTE);
    advance_both(second, first, MINUTE);
    assert_dues(first, MINUTE, "0 2");
    assert_dues(second, MINUTE, "1 3");
}

STORE_TEST(a_fixed_delay_counts_from_the_end_of_the_last_run_on_any_node)
{
    struct diary *first = share(node_at(START, .each_takes = RONDO_S(30)), .fixed_delay = MINUTE);
    struct diary *second = share(node_at(START, .each_takes = RONDO_S(5)), .fixed_delay = MINUTE);
    advance_node(second, RONDO_S(100));
    advance_node(first, RONDO_S(130));
    assert_starts(second, RONDO_S(1), "90");
    assert_starts(first, RONDO_S(1), "0 155");
}

static int64_t every_other_minute(const rondo_job_run *last, void *arg)
{
    (void)arg;
    return (last ? last->due : START) + 2 * MINUTE;
}

STORE_TEST(each_time_of_a_custom_trigger_runs_once)
{
    struct diary *first = share(node_at(START, 0), .trigger = every_other_minute);
    struct diary *second = share(node_at(START, 0), .trigger = every_other_minute);
    advance_both(first, second, 4 * MINUTE);
    advance_both(second, first, 2 * MINUTE);
    assert_dues(first, MINUTE, "2 4");
    assert_dues(second, MINUTE, "6");
}

/* The job ran at minute 1, and then no node was up until 5.5. Two come back, until 6.5. */
static struct diary *after_a_gap(rondo_job_options before, rondo_job_options after)
{
    struct diary *old = share_with(node_at(START + MINUTE - RONDO_S(1), 0), before);
    advance_node(old, RONDO_S(2));
    assert_dues(old, MINUTE, "1");
    close_node(old);
    struct diary *first = share_with(node_at(START + RONDO_S(330), 0), after);
    struct diary *second = share_with(node_at(START + RONDO_S(330), 0), after);
    advance_both(first, second, MINUTE);
    assert_int_equal(second->count, 0);
    return first;
}

static void check_policies(rondo_job_options options)
{
    rondo_job_options before = options;
    before.initial_delay = options.cron ? 0 : RONDO_S(1);

    before.name = options.name = text("default %d", !options.cron);
    const struct diary *node = after_a_gap(before, options);
    assert_dues(node, MINUTE, "5 6");
    assert_starts(node, MINUTE, "5.5 6");
    assert_int_equal(node->runs[0].missed, 3);

    before.name = options.name = text("skip %d", !options.cron);
    options.when_missed = RONDO_SKIP;
    node = after_a_gap(before, options);
    assert_dues(node, MINUTE, "6");
    assert_int_equal(node->runs[0].missed, 4);

    before.name = options.name = text("catch up %d", !options.cron);
    options.when_missed = RONDO_CATCH_UP;
    options.catch_up_limit = 3;
    node = after_a_gap(before, options);
    assert_dues(node, MINUTE, "3 4 5 6");
    assert_int_equal(status_of(node).missed, 1);
}

STORE_TEST(what_nobody_claimed_follows_the_policy_from_the_stored_occurrence)
{
    check_policies((rondo_job_options){.cron = EACH_MINUTE});
    check_policies((rondo_job_options){.fixed_rate = MINUTE});
}

STORE_TEST(a_new_expression_makes_up_only_if_the_last_occurrence_fits_it)
{
    const struct diary *node =
        after_a_gap((rondo_job_options){.name = "a", .cron = EACH_MINUTE},
                    (rondo_job_options){.name = "a", .cron = "0 */2 * * * *"});
    assert_dues(node, MINUTE, "6");
    node = after_a_gap((rondo_job_options){.name = "b", .cron = EACH_MINUTE},
                       (rondo_job_options){.name = "b", .cron = "0 1/2 * * * *"});
    assert_dues(node, MINUTE, "5");
}

STORE_TEST(what_passed_during_an_overrun_is_made_up_once)
{
    struct diary *slow =
        share(node_at(JUST_AFTER, .first_takes = RONDO_S(150)), .cron = EACH_MINUTE);
    struct diary *other = minutely_node();
    advance_node(slow, MINUTE);
    advance_node(slow, 0);
    advance_node(other, RONDO_S(210));
    assert_dues(slow, MINUTE, "1 3");
    assert_int_equal(other->count, 0);
}

STORE_TEST(pausing_and_cancelling_affect_one_node)
{
    struct diary *first = minutely_node();
    struct diary *second = minutely_node();
    assert_ok(rondo_job_pause(first->job));
    advance_both(first, second, 2 * MINUTE);
    assert_ok(rondo_job_resume(first->job));
    advance_both(first, second, MINUTE);
    assert_ok(rondo_job_cancel(first->job, PATIENCE));
    advance_both(first, second, MINUTE);
    assert_dues(first, MINUTE, "3");
    assert_dues(second, MINUTE, "1 2 4");
}

STORE_TEST(times_that_pass_in_a_pause_are_not_made_up)
{
    struct diary *node = minutely_node();
    advance_node(node, MINUTE);
    assert_ok(rondo_job_pause(node->job));
    advance_node(node, 3 * MINUTE);
    assert_ok(rondo_job_resume(node->job));
    advance_node(node, MINUTE);
    assert_dues(node, MINUTE, "1 5");
    assert_int_equal(status_of(node).missed, 0);
}

STORE_TEST(a_new_schedule_is_shared_too)
{
    struct diary *first = minutely_node();
    struct diary *second = minutely_node();
    advance_both(first, second, MINUTE);
    assert_ok(reschedule(first, .fixed_rate = 10 * MINUTE));
    assert_ok(reschedule(second, .fixed_rate = 10 * MINUTE));
    advance_both(second, first, 10 * MINUTE);
    advance_both(first, second, 10 * MINUTE);
    assert_dues(first, MINUTE, "1 21");
    assert_dues(second, MINUTE, "11");
}

static void run_now(struct diary *node)
{
    assert_ok(rondo_job_run_now(node->job));
    advance_node(node, 0);
}

STORE_TEST(run_now_needs_the_lock_and_uses_up_no_occurrence)
{
    struct diary *node = minutely_node();
    rondo_lock *lock = hold(rondo_store_find(node->rt), .name = JOB);
    uint64_t fence = rondo_lock_fence(lock);
    run_now(node);
    assert_int_equal(node->count, 0);
    assert_int_equal(status_of(node).locked_elsewhere, 1);
    assert_ok(rondo_lock_release(lock));
    run_now(node);
    advance_node(node, MINUTE);
    assert_starts(node, RONDO_S(1), "1 60");
    assert_true(node->runs[0].manual && node->runs[0].fence > fence);
}

static int fail_at_first(void *diary)
{
    (void)diary;
    return rondo_current_run()->attempt == 1 ? -EIO : 0;
}

static struct diary *retrying_node(int64_t delay, int64_t at_least_for)
{
    return share(node_at(JUST_AFTER, .then = fail_at_first), .cron = EACH_MINUTE,
                 .retry = {.attempts = 2, .first_delay = delay, .jitter = RONDO_ZERO},
                 .at_most_for = HOUR, .at_least_for = at_least_for);
}

STORE_TEST(a_retry_takes_the_lock_anew_in_spite_of_at_least_for)
{
    struct diary *node = retrying_node(RONDO_S(10), HOUR);
    struct diary *other = minutely_node();
    advance_both(node, other, MINUTE);
    advance_both(other, node, RONDO_S(30));
    assert_starts(node, RONDO_S(1), "60 70");
    assert_dues(node, MINUTE, "1 1");
    assert_true(node->runs[1].fence > node->runs[0].fence);
    assert_int_equal(other->count, 0);
}

STORE_TEST(a_retry_does_not_run_while_the_lock_is_held)
{
    struct diary *node = retrying_node(RONDO_S(10), 0);
    advance_node(node, MINUTE);
    hold(rondo_store_find(node->rt), .name = JOB);
    advance_node(node, RONDO_S(30));
    assert_starts(node, RONDO_S(1), "60");
    assert_int_equal(status_of(node).locked_elsewhere, 1);
}

STORE_TEST(a_retry_is_dropped_once_a_later_occurrence_has_been_claimed)
{
    struct diary *node = retrying_node(RONDO_S(70), 0);
    struct diary *other = minutely_node();
    advance_both(node, other, MINUTE);
    advance_both(other, node, RONDO_S(90));
    assert_dues(node, MINUTE, "1");
    assert_dues(other, MINUTE, "2");
}

STORE_TEST(occurrences_within_at_least_for_are_skipped)
{
    struct diary *first = share(node_at(JUST_AFTER, 0), .cron = EACH_MINUTE, .at_most_for = HOUR,
                                .at_least_for = HOUR);
    struct diary *second = minutely_node();
    advance_both(first, second, 3 * MINUTE);
    expire(JOB);
    advance_both(second, first, MINUTE);
    assert_dues(first, MINUTE, "1");
    assert_dues(second, MINUTE, "4");
}

TEST_ON(SQLITE, the_meter_counts_by_event_and_only_for_locked_jobs)
{
    use_test_clock();
    rondo_store *store = open_store(runtime());
    with_job(NULL, .name = "plain", .fixed_rate = HOUR);
    share(new_diary(0), .fixed_rate = MINUTE);
    hold(store, .name = JOB);
    advance(2 * MINUTE);
    sql("UPDATE rondo_lock SET running_until = 1");
    advance(MINUTE);
    sql("ALTER TABLE rondo_lock RENAME TO hidden");
    advance(MINUTE);
    sql("ALTER TABLE hidden RENAME TO rondo_lock");
    const char *page = scrape();
#define EVENT(name) "rondo_job_lock_total{code_function=\"" JOB "\",event=\"" name "\"}"
    assert_sample(page, EVENT("held-elsewhere") " 3");
    assert_sample(page, EVENT("abandoned-run") " 1");
    assert_sample(page, EVENT("store-error") " 1");
    assert_sample(page, EVENT("lease-lost") " 0");
    assert_null(strstr(page, "rondo_job_lock_total{code_function=\"plain\""));
}

TEST_ON(SQLITE, a_lock_needs_a_store_and_a_name)
{
    struct diary *job = new_diary(0);
    rondo_locker *none = rondo_store_locker(rondo_store_find(runtime()));
    assert_fails(try_job(job, .name = JOB, .cron = "-", .lock = none), -EINVAL, "no store");
    assert_fails(try_job(job, .cron = "-", .at_most_for = HOUR), -EINVAL, "lock is not");
    rondo_locker *lock = rondo_store_locker(open_store(runtime()));
    assert_fails(try_job(job, .cron = "-", .lock = lock), -EINVAL, "name");
    assert_fails(try_job(job, .name = text("%065d", 0), .cron = "-", .lock = lock), -EINVAL, "64");
    assert_fails(try_job(job, .name = JOB, .cron = "-", .lock = lock, .at_least_for = HOUR),
                 -EINVAL, "at_least_for");
}
