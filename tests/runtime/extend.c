/* The hooks and checks that other libraries build on. */
#include "metrics/scrape.h"

#include <rondo/extend.h>
#include <signal.h>

static int shrink_or_refuse(rondo_pool_options *options, void *user)
{
    count_up(user);
    if (strcmp(options->name, "banned") == 0)
        return rondo_fail(-EPERM, "not on my watch");
    options->queue_capacity = 7;
    options->name = "ignored";
    return 0;
}

TEST(adjust_pool_may_change_or_refuse_any_pool_but_not_rename_it)
{
    atomic_int *calls = new_counter();
    assert_ok(open_runtime((rondo_options){.adjust_pool = shrink_or_refuse, .user = calls}));
    assert_int_equal(*calls, 2);
    assert_int_equal(stats_of(rondo_pool_find(runtime(), "scheduling")).queue_capacity, 7);
    rondo_pool *pool = new_pool(.name = "mail", .core_size = 1);
    assert_int_equal(stats_of(pool).queue_capacity, 7);
    assert_string_equal(rondo_pool_name(pool), "mail");
    assert_fails(try_new_pool(&pool, (rondo_pool_options){.name = "banned"}), -EPERM,
                 "pool \"banned\": not on my watch");
}

static int refuse_pool(rondo_pool_options *options, void *user)
{
    (void)options;
    (void)user;
    return -EACCES;
}

TEST(refusing_a_built_in_pool_fails_the_opening)
{
    assert_fails(open_runtime((rondo_options){.adjust_pool = refuse_pool}), -EACCES, "\"default\"");
}

TEST(close_gives_up_on_a_stuck_task_after_close_timeout)
{
    assert_fails(open_runtime((rondo_options){.close_timeout = -5}), -EINVAL, "close_timeout");
    assert_ok(open_runtime((rondo_options){.close_timeout = RONDO_MS(20)}));
    struct full_pool full = new_full_pool(.name = "stuck");
    int64_t start = rondo_now();
    rondo_close(take_runtime());
    assert_in_range(rondo_now() - start, RONDO_MS(20), PATIENCE);
    assert_dropped(full.queued, 1);
}

static int pause_job(rondo_job_options *options, void *result)
{
    options->paused = true;
    return *(int *)result;
}

TEST(an_extension_may_change_or_refuse_a_job)
{
    int *result = test_memory(sizeof *result);
    assert_ok(rondo_extend(runtime(), &(rondo_extension){.adjust_job = pause_job, .user = result}));
    assert_ok(rondo_extend(runtime(), &(rondo_extension){0}));
    *result = 1; /* only a negative one is an error */
    assert_true(status_of(with_job(NULL, .fixed_rate = HOUR)).paused);
    *result = -EACCES;
    rondo_fail(-EACCES, "stale");
    assert_fails(try_job(new_diary(0), .name = "j", .cron = "-"), -EACCES, "job \"j\": Permission");
}

struct farewell {
    rondo_runtime *rt;
    struct probe probe;
    int shutdown;
    int extending;
};

static void say_farewell(void *user)
{
    struct farewell *farewell = user;
    probe_run(&farewell->probe);
    farewell->shutdown = rondo_shutdown_poll(farewell->rt);
    farewell->extending = rondo_extend(farewell->rt, &(rondo_extension){0});
}

static struct farewell *new_farewell(void)
{
    struct farewell *farewell = test_memory(sizeof *farewell);
    farewell->rt = runtime();
    assert_ok(rondo_extend(runtime(), &(rondo_extension){.close = say_farewell, .user = farewell}));
    return farewell;
}

TEST(extensions_close_newest_first_once_the_shutdown_has_ended)
{
    const struct farewell *older = new_farewell();
    const struct farewell *newer = new_farewell();
    rondo_close(take_runtime());
    assert_int_equal(older->probe.runs + newer->probe.runs, 2);
    assert_true(newer->probe.ran_at < older->probe.ran_at);
    assert_int_equal(newer->probe.thread, gettid());
    assert_int_equal(newer->shutdown, 0);
    assert_int_equal(newer->extending, -ESHUTDOWN);
}

TEST(a_pool_check_gives_the_limits_or_the_field_at_fault)
{
    rondo_pool_limits limits;
    assert_ok(rondo_pool_check(&(rondo_pool_options){.name = "p", .core_size = 3}, &limits));
    assert_int_equal(limits.max_size, 3);
    assert_int_equal(limits.queue_capacity, 1024);
    assert_ok(rondo_pool_check(&(rondo_pool_options){.name = "scheduling"}, &limits));
    assert_int_equal(limits.max_size, 64);
    assert_int_equal(limits.queue_capacity, 8000);
    assert_fails(rondo_pool_check(&(rondo_pool_options){.name = "p", .slow_after = -5}, NULL),
                 -EINVAL, "slow_after");
    assert_ptr_equal(strstr(rondo_error(), "slow_after"), rondo_error());
    assert_fails(rondo_pool_check(&(rondo_pool_options){0}, NULL), -EINVAL, "name");
    assert_fails(rondo_pool_check(NULL, NULL), -EINVAL, "NULL");
}

#define check_job(...) rondo_job_check(&(rondo_job_options){__VA_ARGS__})

TEST(a_job_check_needs_neither_a_runtime_nor_a_function)
{
    assert_ok(check_job(.cron = "0 0 3 * * *", .zone = "UTC"));
    assert_ok(check_job(.fixed_delay = HOUR));
    assert_fails(check_job(.cron = "0 0 3 30 2 *", .zone = "UTC"), -EINVAL, "never");
    assert_fails(check_job(.cron = "@daily", .zone = "Nowhere/Land"), -EINVAL, "Nowhere/Land");
    assert_fails(check_job(.fixed_rate = HOUR, .fixed_delay = HOUR), -EINVAL, "fixed_rate");
    assert_fails(rondo_job_check(NULL), -EINVAL, "NULL");
}

TEST(rondo_log_writes_escaped_lines_and_ignores_unknown_levels)
{
    rondo_log(runtime(), RONDO_LOG_WARNING, "%s %d", "a\nb", 7);
    rondo_log(runtime(), (rondo_log_level)9, "lost");
    assert_int_equal(level_of_line_with("a\\x0ab 7"), RONDO_LOG_WARNING);
    assert_int_equal(log_lines_with("lost"), 0);
}

TEST(extensions_are_found_by_name_oldest_first)
{
    static int users[3];
    const char *names[] = {"ours", NULL, "ours"};
    for (int i = 0; i < COUNT(names); i++)
        assert_ok(rondo_extend(runtime(), &(rondo_extension){.name = names[i], .user = &users[i]}));
    assert_ptr_equal(rondo_extension_find(runtime(), "ours", 0), &users[0]);
    assert_ptr_equal(rondo_extension_find(runtime(), "ours", 1), &users[2]);
    assert_null(rondo_extension_find(runtime(), "ours", 2));
    assert_null(rondo_extension_find(runtime(), "theirs", 0));
    assert_null(rondo_extension_find(runtime(), NULL, 0));
    assert_null(rondo_extension_find(NULL, "ours", 0));
}

static void log_and_note(void *user)
{
    struct farewell *farewell = user;
    rondo_log(farewell->rt, RONDO_LOG_INFO, "last words");
    probe_run(&farewell->probe);
}

TEST(an_extension_is_freed_only_once_a_stuck_task_has_ended)
{
    assert_ok(open_runtime((rondo_options){.close_timeout = RONDO_MS(1)}));
    struct farewell *farewell = test_memory(sizeof *farewell);
    farewell->rt = runtime();
    assert_ok(rondo_extend(runtime(), &(rondo_extension){.free = log_and_note, .user = farewell}));
    struct gate *gate = occupy(new_pool(.core_size = 1), 1);
    rondo_close(take_runtime());
    give_it_a_moment();
    assert_int_equal(farewell->probe.runs, 0);
    gate_open(gate);
    assert_nothing_is_left();
    assert_int_equal(farewell->probe.runs, 1);
    assert_int_equal(log_lines_with("last words"), 1);
}

static int describe_shelves(rondo_snapshot *snapshot, void *result)
{
    static const rondo_meter meter = {"shop.stock", "What is left", NULL, RONDO_GAUGE};
    char shelf[] = "top \"left\"";
    rondo_snapshot_add(snapshot, &meter, &(struct rondo_tag){"shelf", shelf}, NULL, 3);
    memcpy(shelf, "low", sizeof "low");
    rondo_snapshot_add(snapshot, &meter, &(struct rondo_tag){"shelf", shelf},
                       &(struct rondo_tag){"row", "2"}, 0.5);
    return *(int *)result;
}

TEST(an_extension_may_add_series_to_a_snapshot_or_fail_it)
{
    int *result = test_memory(sizeof *result);
    assert_ok(
        rondo_extend(runtime(), &(rondo_extension){.describe = describe_shelves, .user = result}));
    const char *page = scrape();
    assert_sample(page, "shop_stock{shelf=\"top \\\"left\\\"\"} 3");
    assert_sample(page, "shop_stock{shelf=\"low\",row=\"2\"} 0.5");
    *result = -ENOMEM;
    rondo_snapshot *snapshot;
    assert_int_equal(rondo_snapshot_take(runtime(), &snapshot), -ENOMEM);
}

static int describe_with_tag(rondo_snapshot *snapshot, void *tag)
{
    static const rondo_meter meter = {"shop.stock", "What is left", NULL, RONDO_GAUGE};
    return rondo_snapshot_add(snapshot, &meter, &(struct rondo_tag){"shelf", tag}, NULL, 1);
}

TEST(a_series_that_would_spoil_the_scrape_is_refused)
{
    static char not_utf8[] = "\xff";
    assert_ok(rondo_extend(runtime(),
                           &(rondo_extension){.describe = describe_with_tag, .user = not_utf8}));
    rondo_snapshot *snapshot;
    assert_fails(rondo_snapshot_take(runtime(), &snapshot), -EINVAL, "shop.stock");
    assert_fails(rondo_snapshot_add(NULL, NULL, NULL, NULL, 0), -EINVAL, "snapshot is NULL");
}

static bool is_worth_retrying(int code, void *arg)
{
    return code == *(int *)arg;
}

TEST(a_retry_policy_can_be_checked_and_followed_from_outside)
{
    int passing = -EAGAIN;
    rondo_retry policy = {.attempts = 4, .max_delay = RONDO_MS(300), .jitter = RONDO_ZERO};
    assert_ok(rondo_retry_check(&policy));
    const int64_t delays[] = {RONDO_MS(100), RONDO_MS(200), RONDO_MS(300), RONDO_FOREVER};
    for (int i = 0; i < COUNT(delays); i++)
        assert_int_equal(rondo_retry_delay(&policy, i + 1, -EIO, NULL), delays[i]);
    assert_int_equal(rondo_retry_delay(&policy, 1, -ECANCELED, NULL), RONDO_FOREVER);
    policy.should_retry = is_worth_retrying;
    assert_int_equal(rondo_retry_delay(&policy, 1, -EAGAIN, &passing), delays[0]);
    assert_int_equal(rondo_retry_delay(&policy, 1, -EIO, &passing), RONDO_FOREVER);
    assert_fails(rondo_retry_check(&(rondo_retry){.multiplier = 0.5}), -EINVAL, "multiplier");
}

TEST(a_name_check_says_what_is_wrong)
{
    assert_ok(rondo_name_check("größe"));
    assert_fails(rondo_name_check(NULL), -EINVAL, "name");
    assert_fails(rondo_name_check(""), -EINVAL, "name");
    assert_fails(rondo_name_check("\xc3"), -EINVAL, "UTF-8");
    assert_fails(rondo_name_check(memset(test_memory(4096), 'x', 4095)), -EINVAL, "long");
}

TEST(a_code_gets_its_own_message_and_no_other)
{
    rondo_fail(-EIO, "the tape snapped");
    assert_string_equal(rondo_error_for(-EIO), "the tape snapped");
    assert_contains(rondo_error_for(-EACCES), "Permission denied");
}

static int is_blocked(void *signal)
{
    sigset_t mask;
    pthread_sigmask(SIG_BLOCK, NULL, &mask);
    return sigismember(&mask, *(int *)signal);
}

TEST(only_asynchronous_signals_are_blocked_and_only_meanwhile)
{
    assert_true(rondo_without_signals(is_blocked, &(int){SIGTERM}));
    assert_false(rondo_without_signals(is_blocked, &(int){SIGSEGV}));
    assert_false(is_blocked(&(int){SIGTERM}));
}

TEST(a_struct_of_another_version_is_copied_unless_it_sets_what_is_unknown)
{
    int64_t known[2] = {7, 7};
    assert_ok(rondo_copy_sized(known, sizeof known, (int64_t[]){1}, sizeof(int64_t[1])));
    assert_true(known[0] == 1 && known[1] == 0);
    assert_ok(rondo_copy_sized(known, sizeof known, (int64_t[]){2, 3, 0}, sizeof(int64_t[3])));
    assert_true(known[0] == 2 && known[1] == 3);
    assert_true(rondo_copy_sized(known, sizeof known, (int64_t[]){2, 3, 4}, sizeof(int64_t[3])) <
                0);
    assert_ok(rondo_copy_sized(known, sizeof known, NULL, sizeof known));
    assert_true(known[0] == 0 && known[1] == 0);
}
