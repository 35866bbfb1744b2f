/* Parallel loops. */
#include "support/futures.h"

#define try_loop(pool, future, ...)                                                                \
    rondo_parallel_for(pool, future, &(rondo_for_options){__VA_ARGS__})
#define start_loop(pool, ...) start_loop_with(pool, (rondo_for_options){__VA_ARGS__})

static rondo_future *start_loop_with(rondo_pool *pool, rondo_for_options options)
{
    rondo_future *future;
    assert_ok(rondo_parallel_for(pool, &future, &options));
    return keep(future);
}

static int visit(int64_t begin, int64_t end, void *visits)
{
    for (int64_t i = begin; i < end; i++)
        count_up((atomic_int *)visits + i);
    return 0;
}

TEST(each_index_is_visited_once_for_any_range_and_chunk_size)
{
    rondo_pool *pool = new_pool(.core_size = 3);
    struct random random = random_stream(0);
    for (int length = 0; length < 100; length++) {
        atomic_int *visits = (atomic_int *)test_memory(200 * sizeof *visits) + 50;
        int begin = random_between(&random, -50, 50);
        assert_ends(start_loop(pool, .begin = begin, .end = begin + length, .fn = visit,
                               .arg = visits, .chunk_size = random_between(&random, 0, 20),
                               .concurrency = random_between(&random, 0, 5)),
                    0);
        for (int i = -50; i < 150; i++)
            assert_int_equal(visits[i], i >= begin && i < begin + length);
    }
}

static int add_length(int64_t begin, int64_t end, void *sum)
{
    *(_Atomic uint64_t *)sum += (uint64_t)end - (uint64_t)begin;
    return begin < end ? 0 : -ERANGE;
}

TEST(the_widest_range_does_not_overflow)
{
    const int64_t sizes[] = {0, INT64_MAX};
    for (int i = 0; i < COUNT(sizes); i++) {
        _Atomic uint64_t *sum = test_memory(sizeof *sum);
        assert_ends(start_loop(new_pool(0), .begin = INT64_MIN, .end = INT64_MAX, .fn = add_length,
                               .arg = sum, .chunk_size = sizes[i]),
                    0);
        assert_true(*sum == UINT64_MAX);
    }
}

static int wait_in_chunk(int64_t begin, int64_t end, void *gate)
{
    (void)begin;
    (void)end;
    return gate_wait(gate);
}

static rondo_future *start_three_of_ten(struct gate *gate)
{
    rondo_future *loop = start_loop(new_pool(.core_size = 6), .end = 100, .chunk_size = 10,
                                    .concurrency = 3, .fn = wait_in_chunk, .arg = gate);
    eventually(gate->arrivals == 3);
    return loop;
}

TEST(as_many_chunks_run_at_once_as_the_limit_allows)
{
    struct gate *gate = new_gate();
    rondo_future *loop = start_three_of_ten(gate);
    give_it_a_moment();
    assert_int_equal(gate->arrivals, 3);
    gate_open(gate);
    assert_ends(loop, 0);
    assert_int_equal(gate->arrivals, 10);
}

static void assert_rest_is_cancelled(rondo_future *loop, struct gate *gate)
{
    assert_pending(loop);
    gate_open(gate);
    assert_ends(loop, -ECANCELED);
    const rondo_for_result *result = rondo_future_value(loop);
    assert_int_equal(result->failure_count, 1);
    assert_int_equal(result->failures[0].begin, 30);
    assert_int_equal(result->failures[0].end, 100);
}

TEST(after_a_cancel_or_the_shutdowns_deadline_the_rest_is_one_failure)
{
    struct gate *gates[] = {new_gate(), new_gate()};
    rondo_future *loop = start_three_of_ten(gates[0]);
    assert_fails(rondo_future_cancel(loop), -EINPROGRESS, "asked to stop");
    assert_rest_is_cancelled(loop, gates[0]);
    loop = start_three_of_ten(gates[1]);
    assert_fails(rondo_shutdown(runtime(), 0), -ETIMEDOUT, "work left");
    assert_rest_is_cancelled(loop, gates[1]);
}

static int fail_odd_tens(int64_t begin, int64_t end, void *unused)
{
    (void)unused;
    return begin / 10 % 2 ? rondo_fail(-EIO, "bad up to %d", (int)end) : 0;
}

TEST(each_failed_chunk_is_listed_in_order_with_its_message)
{
    rondo_future *loop =
        start_loop(new_pool(.core_size = 4), .end = 1000, .chunk_size = 10, .fn = fail_odd_tens);
    assert_fails(code_of(loop), -EIO, "50 of its chunks failed");
    const rondo_for_result *result = rondo_future_value(loop);
    assert_int_equal(result->failure_count, 50);
    for (int i = 0; i < 50; i++) {
        char message[32];
        snprintf(message, sizeof message, "bad up to %d", 20 * i + 20);
        assert_int_equal(result->failures[i].begin, 20 * i + 10);
        assert_int_equal(result->failures[i].code, -EIO);
        assert_string_equal(result->failures[i].message, message);
    }
}

TEST(a_failed_loop_that_nobody_reads_is_reported_once)
{
    assert_ok(try_loop(new_pool(.name = "batch"), NULL, .end = 100, .chunk_size = 10,
                       .fn = fail_odd_tens, .name = "audit"));
    close_runtime();
    assert_int_equal(failures_reported(), 1);
    assert_string_equal(failure_report(0).name, "audit");
    assert_string_equal(failure_report(0).pool, "batch");
}

TEST(no_policy_of_a_full_pool_applies)
{
    for (rondo_when_full policy = RONDO_CALLER_RUNS; policy < RONDO_ASK; policy++) {
        struct full_pool full = new_full_pool(.when_full = policy);
        rondo_future *loop = start_loop(full.pool, .end = 1, .fn = visit, .arg = new_counter());
        assert_pending(loop);
        drain(full);
        assert_ends(loop, 0);
    }
}

TEST(a_bad_or_late_loop_is_refused_in_words)
{
    rondo_pool *pool = new_pool(0);
    assert_fails(rondo_parallel_for(pool, NULL, NULL), -EINVAL, "options");
    assert_fails(try_loop(NULL, NULL, .fn = visit), -EINVAL, "pool");
    assert_fails(try_loop(pool, NULL, .end = 1), -EINVAL, "function");
    assert_fails(try_loop(pool, NULL, .fn = visit, .begin = 1), -EINVAL, "before begin");
    assert_fails(try_loop(pool, NULL, .fn = visit, .chunk_size = -1), -EINVAL, "chunk_size");
    assert_fails(try_loop(pool, NULL, .fn = visit, .concurrency = -1), -EINVAL, "concurrency");
    assert_ok(rondo_shutdown_begin(runtime(), PATIENCE));
    assert_fails(try_loop(pool, NULL, .fn = visit), -ESHUTDOWN, "shut");
}
