#include "support/test.h"

#include "base/histogram.h"

static rondo_histogram read_back(struct rondo__histogram *shared)
{
    rondo_histogram copy;
    rondo__histogram_read(shared, &copy);
    return copy;
}

TEST(buckets_touch_are_at_most_an_eighth_wide_and_reach_an_hour)
{
    struct rondo__histogram shared = {0};
    int64_t first = 0;
    for (size_t bucket = 0; bucket < RONDO_HISTOGRAM_BUCKETS; bucket++) {
        int64_t last = rondo_histogram_bound(bucket);
        rondo__histogram_add(&shared, first, 1);
        rondo__histogram_add(&shared, last, 1);
        assert_int_equal(read_back(&shared).buckets[bucket], 2);
        if (last == RONDO_FOREVER)
            break;
        assert_in_range(last, first, first + first / 8);
        first = last + 1;
    }
    assert_true(first > RONDO_S(3600));
    assert_int_equal(read_back(&shared).count, 2 * RONDO_HISTOGRAM_BUCKETS);
}

TEST(a_quantile_is_never_below_the_truth_nor_an_eighth_above_it)
{
    struct rondo__histogram shared = {0};
    for (int64_t i = 1; i <= 1024; i++)
        rondo__histogram_add(&shared, RONDO_US(i), 1);
    rondo_histogram histogram = read_back(&shared);
    for (int64_t rank = 1; rank <= 1024; rank++)
        assert_in_range(rondo_histogram_quantile(&histogram, (double)rank / 1024), RONDO_US(rank),
                        RONDO_US(rank) * 9 / 8);
    assert_int_equal(rondo_histogram_quantile(&histogram, 1), RONDO_US(1024));
}

TEST(a_sample_counts_for_its_weight_and_a_negative_one_as_zero)
{
    struct rondo__histogram shared = {0};
    rondo__histogram_add(&shared, -5, 1);
    rondo__histogram_add(&shared, 1000, 9);
    rondo_histogram histogram = read_back(&shared);
    assert_int_equal(histogram.count, 10);
    assert_int_equal((int64_t)histogram.sum, 9000);
    assert_int_equal(rondo_histogram_quantile(&histogram, 0), 0);
    assert_int_equal(rondo_histogram_quantile(&histogram, 0.2), 1000);
}

TEST(an_empty_histogram_answers_zero)
{
    assert_int_equal(rondo_histogram_quantile(&(rondo_histogram){0}, 0.5), 0);
    assert_int_equal(rondo_histogram_quantile(NULL, 0.5), 0);
}
