/* Bad options, names and handles. */
#include "support/diary.h"

#include <rondo/locker.h>

static rondo_locker empty_locker;

static const struct refusal {
    rondo_job_options options;
    const char *words;
} refusals[] = {
    {{0}, "exactly one of"},
    {{.fixed_rate = HOUR, .fixed_delay = HOUR}, "not 2"},
    {{.fixed_rate = HOUR, .cron = "-"}, "not 2"},
    {{.fixed_rate = 1000}, "RONDO_MS(1000)"},
    {{.fixed_delay = RONDO_SHORTEST_PERIOD - 1}, "fixed_delay is 99999"},
    {{.fixed_rate = -HOUR}, "RONDO_MS"},
    {{.fixed_rate = HOUR, .initial_delay = -5}, "initial_delay is -5"},
    {{.fixed_rate = HOUR, .jitter = -5}, "jitter is -5"},
    {{.fixed_rate = HOUR, .jitter = HOUR + 1}, "jitter is longer"},
    {{.fixed_rate = HOUR, .time_limit = -5}, "time_limit is -5"},
    {{.fixed_rate = HOUR, .zone = "UTC"}, "zone is set"},
    {{.fixed_rate = HOUR, .when_missed = 4}, "when_missed is 4"},
    {{.fixed_rate = HOUR, .catch_up_limit = 3}, "RONDO_CATCH_UP"},
    {{.fixed_rate = HOUR, .when_missed = RONDO_CATCH_UP, .catch_up_limit = -1}, "1 to 1000"},
    {{.fixed_rate = HOUR, .when_missed = RONDO_CATCH_UP, .catch_up_limit = 1001}, "1 to 1000"},
    {{.fixed_rate = HOUR, .name = ""}, "name is missing"},
    {{.fixed_rate = HOUR, .lock = &empty_locker}, "under the job's name"},
    {{.fixed_rate = HOUR, .lock = &empty_locker, .name = "a"}, "acquire or release"},
    {{.cron = "0 0 25 * * *"}, "hour"},
    {{.cron = "0 0 0 30 2 *", .name = "leap"},
     "job \"leap\": cron \"0 0 0 30 2 *\" can never fire"},
    {{.cron = "0 0 0 * * *", .zone = "Mars/Olympus"}, "Mars/Olympus"},
};

TEST(bad_options_are_refused_in_words_and_nothing_is_called)
{
    struct diary *diary = new_diary(0);
    for (int i = 0; i < COUNT(refusals); i++) {
        assert_fails(try_job_of(diary, refusals[i].options), -EINVAL, refusals[i].words);
        assert_null(diary->job);
    }
    assert_fails(try_job(diary, .fixed_rate = HOUR, .pool = "nowhere"), -ENOENT, "scheduling");
    close_runtime();
    assert_int_equal(diary->count + diary->cleanups, 0);
}

TEST(null_arguments_are_refused)
{
    rondo_job_options options = {.fixed_rate = HOUR};
    rondo_job_status status;
    rondo_job *job = with_job(NULL, .cron = "-")->job;
    assert_fails(rondo_schedule(NULL, NULL, &options), -EINVAL, "the runtime");
    assert_fails(rondo_schedule(runtime(), NULL, NULL), -EINVAL, "options");
    assert_fails(rondo_schedule(runtime(), NULL, &options), -EINVAL, "fn");
    assert_fails(rondo_job_reschedule(NULL, &options), -EINVAL, "the job");
    assert_fails(rondo_job_reschedule(job, NULL), -EINVAL, "options");
    assert_fails(rondo_job_get_status(NULL, &status), -EINVAL, "the job");
    assert_fails(rondo_job_get_status(job, NULL), -EINVAL, "status");
    assert_fails(rondo_job_pause(NULL), -EINVAL, "the job");
    assert_fails(rondo_job_run_now(NULL), -EINVAL, "the job");
    assert_fails(rondo_job_cancel(NULL, 0), -EINVAL, "the job");
    assert_fails(rondo_job_cancel(job, -1), -EINVAL, "negative");
    assert_fails(rondo_job_find(runtime(), &job, NULL), -EINVAL, "name");
    assert_null(rondo_job_name(NULL));
    rondo_job_release(NULL);
}

TEST(a_name_is_copied_and_is_taken_until_its_job_is_cancelled)
{
    char name[] = "report";
    const struct diary *first = with_job(NULL, .name = name, .cron = "-");
    name[0] = 'X';
    struct diary *second = new_diary(0);
    assert_fails(try_job(second, .name = "report", .cron = "-"), -EEXIST, "is taken");
    assert_int_equal(second->cleanups, 0);
    assert_ok(rondo_job_cancel(first->job, 0));
    with_job(second, .name = "report", .cron = "-");
    assert_string_equal(rondo_job_name(first->job), "report");
}

TEST(a_job_without_a_name_gets_a_free_one)
{
    assert_string_equal(rondo_job_name(with_job(NULL, .cron = "-")->job), "job-1");
    with_job(NULL, .name = "job-2", .cron = "-");
    assert_string_equal(rondo_job_name(with_job(NULL, .cron = "-")->job), "job-3");
}

TEST(every_live_job_among_many_is_found_and_no_cancelled_one)
{
    rondo_job *jobs[100];
    for (int i = 0; i < COUNT(jobs); i++) {
        jobs[i] = with_job(NULL, .cron = "-")->job;
        if (i % 3 == 0)
            assert_ok(rondo_job_cancel(jobs[i], 0));
    }
    for (int i = 0; i < COUNT(jobs); i++) {
        rondo_job *found;
        assert_int_equal(rondo_job_find(runtime(), &found, rondo_job_name(jobs[i])),
                         i % 3 ? 0 : -ENOENT);
        assert_ptr_equal(found, i % 3 ? jobs[i] : NULL);
    }
}

TEST(a_job_outlives_its_handles_and_a_cancelled_one_goes_with_the_last)
{
    use_test_clock();
    const struct diary *diary = with_job(NULL, .name = "beat", .fixed_rate = HOUR);
    rondo_job_release(diary->job);
    advance(2 * HOUR);
    assert_starts(diary, HOUR, "0 1 2");
    rondo_job *job;
    assert_ok(rondo_job_find(runtime(), &job, "beat"));
    assert_ok(rondo_job_cancel(job, PATIENCE));
    size_t before = rondo_memory_used();
    rondo_job_release(job);
    assert_true(rondo_memory_used() < before);
}
