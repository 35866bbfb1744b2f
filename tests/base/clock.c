/* Times, sleeping, and the text of errors. */
#include "support/test.h"

#include "base/clock.h"
#include "base/log.h"

#include <signal.h>

TEST(a_long_time_saturates_instead_of_wrapping)
{
    int64_t deadline;
    assert_ok(rondo__deadline(RONDO_FOREVER - 1, &deadline));
    assert_int_equal(deadline, RONDO_FOREVER);
    assert_int_equal(RONDO_S(3600), INT64_C(3600000000000));
    assert_int_equal(RONDO_MS(1.5), RONDO_US(1500));
    assert_fails(rondo_sleep(-1), -EINVAL, "negative");
}

static void ignore(int number)
{
    (void)number;
}

static int sleeps_long_enough(void *arg)
{
    (void)arg;
    int64_t start = rondo_now();
    return rondo_sleep(RONDO_MS(20)) == 0 && rondo_now() - start >= RONDO_MS(20);
}

TEST(a_sleep_lasts_whatever_signals_arrive)
{
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = ignore}, NULL);
    struct background *sleeper = in_background(sleeps_long_enough, NULL);
    eventually(pthread_kill(sleeper->thread, SIGUSR1) != 0 || sleeper->returned);
    assert_true(result_of(sleeper));
}

static int admitted_of_1000(struct rondo__throttle *throttle, int64_t now)
{
    int admitted = 0;
    for (int i = 0; i < 1000; i++)
        admitted += rondo__throttle_admit(throttle, now, RONDO_MS(100), 20);
    return admitted;
}

TEST(a_throttle_allows_a_burst_and_then_a_steady_rate)
{
    struct rondo__throttle throttle = {0};
    assert_int_equal(admitted_of_1000(&throttle, RONDO_S(1)), 20);
    assert_int_equal(admitted_of_1000(&throttle, RONDO_S(2)), 10);
    assert_int_equal(admitted_of_1000(&throttle, RONDO_S(1000)), 20);
}

static int fail_elsewhere(void *arg)
{
    (void)arg;
    return *rondo_error() ? 0 : rondo_fail(-EIO, "elsewhere");
}

TEST(each_thread_has_its_own_error_text)
{
    rondo_fail(-EPERM, "here");
    assert_int_equal(result_of(in_background(fail_elsewhere, NULL)), -EIO);
    assert_string_equal(rondo_error(), "here");
}

TEST(an_error_text_may_quote_the_last_one_and_is_cut_to_fit)
{
    rondo_fail(-EIO, "inner");
    assert_fails(rondo_fail(-EPIPE, "outer: %s", rondo_error()), -EPIPE, "outer: inner");
    rondo_fail(-EIO, "%2000d", 1);
    assert_int_equal(strlen(rondo_error()), 511);
}
