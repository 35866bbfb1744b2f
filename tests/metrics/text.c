/* Prometheus text, whatever the names, the locale and the stream. */
#include "metrics/scrape.h"

#include <locale.h>

TEST(quotes_backslashes_and_newlines_in_names_are_escaped)
{
    new_pool(.name = "a\"b\\c\nd <é>.", .core_size = 1);
    with_job(NULL, .name = "\"} 1\nx{", .cron = "-");
    const char *text = scrape();
    assert_sample(text, "executor_queued_tasks{name=\"a\\\"b\\\\c\\nd <é>.\"} 0");
    assert_sample(text, "rondo_job_missed_total{code_function=\"\\\"} 1\\nx{\"} 0");
}

TEST(the_longest_name_fits_when_all_of_it_is_escaped)
{
    const char *name = memset(test_memory(RONDO_MAX_NAME + 1), '\\', RONDO_MAX_NAME);
    const size_t doubled = 2 * (size_t)RONDO_MAX_NAME;
    new_pool(.name = name, .core_size = 1);
    with_job(NULL, .name = name, .cron = "-");
    assert_contains(scrape(), memset(test_memory(doubled + 1), '\\', doubled));
}

TEST(a_name_that_is_not_utf_8_is_refused)
{
    static const char *const names[] = {"caf\xe9",      "\x80",     "\xc0\xaf",
                                        "\xed\xa0\x80", "\xe2\x82", "\xf4\x90\x80\x80"};
    rondo_pool *pool;
    for (int i = 0; i < COUNT(names); i++) {
        assert_fails(try_new_pool(&pool, (rondo_pool_options){.name = names[i]}), -EINVAL, "UTF-8");
        assert_fails(try_job(new_diary(0), .name = names[i], .cron = "-"), -EINVAL, "UTF-8");
    }
    new_pool(.name = "邮件\xf0\x9f\x93\xa8", .core_size = 1);
}

TEST(each_family_is_declared_with_its_type)
{
    const char *text = scrape();
    assert_sample(text, "# TYPE executor_completed_tasks_total counter");
    assert_sample(text, "# TYPE executor_seconds histogram");
    assert_sample(text, "# TYPE executor_seconds_max gauge");
    assert_sample(text, "# TYPE tasks_scheduled_execution_seconds summary");
}

TEST(a_locale_with_a_decimal_comma_changes_nothing)
{
    call_on(rondo_pool_find(runtime(), "default"), do_nothing, NULL);
    const rondo_snapshot *snapshot = new_snapshot();
    const char *expected = text_of(snapshot);
    if (!setlocale(LC_NUMERIC, "de_DE.UTF-8"))
        skip();
    char mark = *localeconv()->decimal_point;
    const char *text = text_of(snapshot);
    setlocale(LC_NUMERIC, "C");
    assert_int_equal(mark, ',');
    assert_string_equal(text, expected);
}

TEST(a_stream_that_fails_is_an_error)
{
    FILE *stream = fmemopen(test_memory(16), 16, "r");
    int result = rondo_snapshot_print(new_snapshot(), stream);
    fclose(stream);
    assert_fails(result, -EIO, "stream");
    assert_fails(rondo_snapshot_print(NULL, stdout), -EINVAL, "NULL");
    assert_fails(rondo_snapshot_print(new_snapshot(), NULL), -EINVAL, "NULL");
}
