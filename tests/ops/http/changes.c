/* Changes, and the token that guards them. */
#include "client.h"

#define RESIZE "/actuator/rondo/pools/resize?"
#define JOBS "/actuator/rondo/jobs/"
#define change(path) post(path, .header = AUTHORIZED)

static const char *const every_change[] = {RESIZE "name=a&core-size=2", JOBS "pause?name=a",
                                           JOBS "resume?name=a", JOBS "run?name=a"};

static const char *size_of(rondo_pool *pool)
{
    rondo_pool_stats stats = stats_of(pool);
    return text_of("%d %d %ld", stats.core_size, stats.max_size, (long)stats.queue_capacity);
}

TEST(changes_are_off_without_a_token)
{
    for (int empty = 0; empty < 2; empty++) {
        serve(.token = empty ? "" : NULL);
        for (int i = 0; i < COUNT(every_change); i++)
            assert_refused(post(every_change[i], .header = "Authorization: Bearer "), 403, "off");
    }
}

TEST(only_the_whole_token_in_its_header_will_do)
{
    const char *wrong[] = {NULL,
                           "Authorization: Bearer",
                           "Authorization: Bearer s3cret",
                           (AUTHORIZED "x"),
                           "Authorization: Bearer S3cret token",
                           ("Authorization: " TOKEN),
                           ("Cookie: token=" TOKEN),
                           text_of(AUTHORIZED "%2000s", "x")};
    rondo_pool *pool = new_pool(.name = "a", .core_size = 1);
    struct diary *diary = with_job(NULL, .name = "a", .cron = "-");
    serve(.token = TOKEN);
    for (int i = 0; i < COUNT(every_change); i++) {
        for (int j = 0; j < COUNT(wrong); j++)
            assert_refused(post(every_change[i], .header = wrong[j]), 401, "Bearer TOKEN");
        assert_contains(get(every_change[i], .header = AUTHORIZED).headers, "Allow: POST");
    }
    assert_int_equal(log_lines_with("127.0.0.1 was refused"), COUNT(every_change) * COUNT(wrong));
    assert_int_equal(log_lines_with("3cret"), 0);
    assert_string_equal(size_of(pool), "1 1 1024");
    assert_int_equal(diary->count, 0);
    assert_int_equal(post(every_change[0], .header = "authorization: bearer  " TOKEN).status, 200);
}

TEST(a_token_that_no_header_could_carry_is_refused)
{
    const char *tokens[] = {"secret\n", " secret", "secret ", "sécret", text_of("%01025d", 1)};
    for (int i = 0; i < COUNT(tokens); i++)
        assert_fails(rondo_http_serve(runtime(), &(rondo_http_options){.token = tokens[i]}, NULL),
                     -EINVAL, "token");
}

TEST(a_pool_is_resized_and_that_is_logged)
{
    rondo_pool *pool = new_pool(.name = "a", .core_size = 1);
    serve(.token = TOKEN);
    assert_int_equal(change(RESIZE "name=a&core-size=2&max-size=4&queue-capacity=9").status, 200);
    assert_string_equal(size_of(pool), "2 4 9");
    assert_int_equal(log_lines_with("127.0.0.1 resized pool \"a\" from core 1, max 1, queue 1024 "
                                    "to core 2, max 4, queue 9"),
                     1);
    assert_int_equal(change(RESIZE "name=a&core-size=0&queue-capacity=0").status, 200);
    assert_string_equal(size_of(pool), "0 4 0");
    assert_int_equal(change(RESIZE "name=taskScheduler&max-size=7").status, 200);
    assert_int_equal(stats_of(rondo_pool_find(runtime(), "scheduling")).max_size, 7);
}

TEST(a_virtual_pool_is_resized_within_its_own_range)
{
    rondo_pool *pool = new_pool(.name = "a", .core_size = 1, .virtual_threads = true);
    serve(.token = TOKEN);
    assert_int_equal(change(RESIZE "name=a&core-size=2").status, 200);
    assert_string_equal(size_of(pool), "2 10000 1024");
    assert_int_equal(change(RESIZE "name=a&max-size=4194304").status, 200);
    assert_int_equal(change(RESIZE "name=a&max-size=4194305").status, 400);
    assert_string_equal(size_of(pool), "2 4194304 1024");
}

TEST(a_bad_resize_is_explained_and_changes_nothing)
{
    static const char *const cases[][2] = {
        {"name=a", "nothing to change"},
        {"core-size=2", "name is missing"},
        {"name=a&core-size=2&max=3", "no parameter \"max\": use name, core-size"},
        {"name=a&core-size=2&core-size=3", "exactly one value"},
        {"name=a&core-size=2&max-size", "exactly one value"},
        {"name=a&core-size=", "whole number"},
        {"name=a&core-size=-1", "whole number"},
        {"name=a&core-size=2x", "whole number"},
        {"name=a&queue-capacity=4294967298", "whole number"},
        {"name=a&max-size=0", "max-size is 0"},
        {"name=a&core-size=3&max-size=2", "below core_size"},
    };
    rondo_pool *pool = new_pool(.name = "a", .core_size = 1);
    serve(.token = TOKEN);
    for (int i = 0; i < COUNT(cases); i++)
        assert_refused(change(text_of(RESIZE "%s", cases[i][0])), 400, cases[i][1]);
    assert_refused(change(RESIZE "name=a%00b&core-size=2"), 404, "the pools are");
    assert_string_equal(size_of(pool), "1 1 1024");
}

TEST(a_job_is_paused_run_and_resumed)
{
    struct diary *diary =
        with_job(NULL, .name = AWKWARD_NAME, .fixed_rate = DAY, .initial_delay = DAY);
    const char *name = escaped(AWKWARD_NAME);
    serve(.token = TOKEN);
    assert_int_equal(change(text_of(JOBS "pause?name=%s", name)).status, 200);
    assert_true(status_of(diary).paused);
    assert_int_equal(change(text_of(JOBS "run?name=%s", name)).status, 200);
    eventually(status_of(diary).completed == 1);
    assert_int_equal(change(text_of(JOBS "resume?name=%s", name)).status, 200);
    assert_false(status_of(diary).paused);
    assert_int_equal(log_lines_with("/../\\x0a订单"), 3);
    assert_refused(change(JOBS "run?name=nobody"), 404, "no job \"nobody\"");
    assert_ok(rondo_shutdown(runtime(), PATIENCE));
    assert_int_not_equal(change(text_of(JOBS "run?name=%s", name)).status, 200);
}
