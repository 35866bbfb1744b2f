/* The arithmetic of a retry policy. */
#include "support/test.h"

#include "base/retry.h"

#include <limits.h>
#include <math.h>

#define try_policy(...) rondo__retry_init(&policy, &(rondo_retry){__VA_ARGS__})

static rondo_retry policy;

TEST(the_defaults_are_as_documented_and_give_way_to_what_is_set)
{
    assert_ok(try_policy(.attempts = 2));
    assert_int_equal(policy.first_delay, RONDO_MS(100));
    assert_int_equal(policy.max_delay, RONDO_S(30));
    assert_true(policy.multiplier == 2 && policy.jitter == 0.5);
    assert_ok(try_policy(.attempts = 2, .max_delay = 5));
    assert_int_equal(policy.first_delay, 5);
    assert_ok(try_policy(.attempts = 2, .first_delay = RONDO_S(60)));
    assert_int_equal(policy.max_delay, RONDO_S(60));
    assert_ok(try_policy(.attempts = 2, .first_delay = RONDO_ZERO));
    assert_int_equal(rondo__retry_delay(&policy, INT_MAX, &(uint64_t){1}), 0);
}

TEST(a_bad_policy_is_refused_in_words)
{
    assert_fails(try_policy(.attempts = -1), -EINVAL, "attempts");
    assert_fails(try_policy(.first_delay = 1), -EINVAL, "attempts is missing");
    assert_fails(try_policy(.attempts = 2, .multiplier = 0.5), -EINVAL, "multiplier");
    assert_fails(try_policy(.attempts = 2, .multiplier = NAN), -EINVAL, "multiplier");
    assert_fails(try_policy(.attempts = 2, .jitter = 1.5), -EINVAL, "jitter");
    assert_fails(try_policy(.attempts = 2, .jitter = NAN), -EINVAL, "jitter");
    assert_fails(try_policy(.attempts = 2, .first_delay = -5), -EINVAL, "first_delay");
    assert_fails(try_policy(.attempts = 2, .first_delay = 9, .max_delay = 8), -EINVAL, "below");
}

TEST(no_wait_passes_the_cap_or_loses_more_than_its_jitter)
{
    struct random random = random_stream(0);
    for (int round = 0; round < 20000; round++) {
        int64_t cap = INT64_MAX >> random_between(&random, 0, 62);
        int64_t first = (cap >> random_between(&random, 0, 40)) | 1;
        assert_ok(try_policy(.attempts = INT_MAX, .first_delay = first, .max_delay = cap,
                             .multiplier = random_between(&random, 10, 100) / 10.0,
                             .jitter = random_between(&random, 1, 10) / 10.0));
        int attempt = random_between(&random, 1, 400);
        double full = (double)first;
        for (int i = 1; i < attempt && full < (double)cap; i++)
            full *= policy.multiplier;
        full = full < (double)cap ? full : (double)cap;
        int64_t delay = rondo__retry_delay(&policy, attempt, &(uint64_t){random_bits(&random)});
        assert_in_range(delay, 0, cap);
        assert_true((double)delay <= full * 1.000001);
        assert_true((double)delay >= full * (0.999999 - policy.jitter) - 1);
    }
}

TEST(jitter_spreads_the_waits_even_at_the_cap)
{
    assert_ok(try_policy(.attempts = INT_MAX, .max_delay = 1000, .jitter = 1));
    int tenths[11] = {0};
    uint64_t state = 1;
    for (int i = 0; i < 10000; i++)
        tenths[rondo__retry_delay(&policy, INT_MAX - 1, &state) / 100]++;
    for (int i = 0; i < 10; i++)
        assert_in_range(tenths[i], 800, 1200);
}
