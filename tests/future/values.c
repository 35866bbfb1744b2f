/* Values, arguments and promises: who frees what, and when. */
#include "support/futures.h"

static int return_counter(void *counter)
{
    return rondo_return_value(counter, count_destruction);
}

TEST(a_value_is_destroyed_with_the_last_future_that_carries_it)
{
    rondo_pool *pool = new_pool(.core_size = 1);
    atomic_int *destroyed = new_counter();
    rondo_future *source = start(pool, .fn = return_counter, .arg = destroyed);
    rondo_future *carriers[] = {source,
                                follow(RECOVER, source, pool, NULL),
                                follow(WHEN_COMPLETE, source, pool, NULL),
                                any_of(source),
                                time_out(source, PATIENCE),
                                chain_to(settled(0), pool, source)};
    for (int i = 0; i < COUNT(carriers); i++)
        assert_ends(carriers[i], 0);
    close_runtime();
    for (int i = 0; i < COUNT(carriers); i++) {
        assert_ptr_equal(rondo_future_value(carriers[i]), destroyed);
        assert_int_equal(*destroyed, 0);
        let_go(carriers[i]);
    }
    assert_int_equal(*destroyed, 1);
}

static int return_thrice(void *arg)
{
    atomic_int *counters = arg;
    return_counter(&counters[0]);
    return_counter(&counters[1]);
    return return_counter(&counters[1]);
}

TEST(a_value_is_destroyed_when_another_replaces_it)
{
    atomic_int *destroyed = test_memory(2 * sizeof *destroyed);
    assert_ends(start(new_pool(0), .fn = return_thrice, .arg = destroyed), 0);
    assert_int_equal(destroyed[0], 1);
    assert_int_equal(destroyed[1], 0);
}

static int pass_value_on(rondo_future *source, void *unused)
{
    (void)unused;
    return rondo_return_value((atomic_int *)rondo_future_value(source) + 1, count_destruction);
}

TEST(a_continuation_reads_one_value_and_returns_another)
{
    atomic_int *destroyed = test_memory(2 * sizeof *destroyed);
    rondo_future *source = start(new_pool(0), .fn = return_counter, .arg = destroyed);
    rondo_future *next;
    assert_ok(rondo_future_then(source, &next, RONDO_INLINE, pass_value_on, NULL));
    let_go(source);
    assert_ends(keep(next), 0);
    assert_ptr_equal(rondo_future_value(next), &destroyed[1]);
    eventually(destroyed[0] == 1);
}

TEST(only_the_function_of_a_future_can_return_a_value)
{
    atomic_int *destroyed = new_counter();
    assert_fails(return_counter(destroyed), -EINVAL, "only the function of a future");
    assert_int_equal(call_on(new_pool(0), return_counter, destroyed), -EINVAL);
    assert_int_equal(*destroyed, 0);
}

TEST(a_kept_argument_lasts_until_the_task_has_ended_and_the_handle_is_released)
{
    rondo_pool *pool = new_pool(.core_size = 1);
    struct gate *gate = occupy(pool, 1);
    struct probe *probes = new_probes(3);
    let_go(start_probe(pool, &probes[0], .keep_arg = true));
    rondo_future *read_later = start_probe(pool, &probes[1], .keep_arg = true);
    rondo_future *cancelled = start_probe(pool, &probes[2], .keep_arg = true);
    assert_ok(rondo_future_cancel(cancelled));
    assert_untouched(&probes[0]);
    gate_open(gate);
    close_runtime();
    assert_int_equal(probes[1].cleanups + probes[2].cleanups, 0);
    let_go(read_later);
    let_go(cancelled);
    assert_ran(probes, 2);
    assert_dropped(&probes[2], 1);
}

static int measure_text(void *text)
{
    return (uintptr_t)text % _Alignof(max_align_t) ? -EFAULT : (int)strlen(text) + 1;
}

TEST(an_argument_of_any_size_is_copied_and_aligned)
{
    rondo_pool *pool = new_pool(.core_size = 1);
    char *text = test_memory(RONDO_MAX_ARG_SIZE);
    const size_t sizes[] = {1, 47, 48, 49, 1000, RONDO_MAX_ARG_SIZE};
    for (int i = 0; i < COUNT(sizes); i++) {
        struct gate *gate = occupy(pool, 1);
        memset(text, 'x', sizes[i] - 1);
        rondo_future *future = start(pool, .fn = measure_text, .arg = text, .arg_size = sizes[i]);
        memset(text, 0, sizes[i]);
        gate_open(gate);
        assert_ends(future, sizes[i]);
    }
}

TEST(a_promise_is_completed_once_with_a_code_a_message_and_a_value)
{
    rondo_future *future = promised();
    atomic_int *destroyed = new_counter();
    rondo_promise *promise = promise_of(future);
    assert_pending(future);
    assert_ok(rondo_promise_complete(promise, rondo_fail(-EIO, "no reply"), destroyed,
                                     count_destruction));
    assert_fails(rondo_promise_complete(promise, 0, destroyed, count_destruction), -EALREADY,
                 "already been completed");
    assert_fails(code_of(future), -EIO, "no reply");
    assert_ptr_equal(rondo_future_value(future), destroyed);
    let_go(future);
    assert_int_equal(*destroyed, 1);
}

TEST(a_cancelled_promise_leaves_the_value_with_its_caller)
{
    rondo_future *future = promised();
    atomic_int *destroyed = new_counter();
    assert_ok(rondo_future_cancel(future));
    assert_fails(rondo_promise_complete(promise_of(future), 0, destroyed, count_destruction),
                 -ECANCELED, "cancelled");
    assert_ends(future, -ECANCELED);
    let_go(future);
    assert_int_equal(*destroyed, 0);
}

TEST(a_promise_that_is_released_unkept_ends_its_future)
{
    rondo_promise *promise;
    rondo_future *future;
    assert_ok(rondo_promise_create(runtime(), &promise, &future));
    rondo_promise_release(promise);
    assert_fails(code_of(keep(future)), -EPIPE, "without being completed");
}

/* Each argument becomes a digit, so a swap or a loss shows. */
static int digits6(char a, short b, long long c, double d, const char *e, int (*f)(void))
{
    return a * 100000 + b * 10000 + (int)c * 1000 + (int)d * 100 + (*e - '0') * 10 + f();
}

static int digits0(void)
{
    return 6;
}

static int digits1(int a)
{
    return a;
}

static int digits2(int a, char b)
{
    return a * 10 + b;
}

static int digits3(int a, char b, long c)
{
    return digits2(a, b) * 10 + (int)c;
}

static int digits4(int a, char b, long c, float d)
{
    return digits3(a, b, c) * 10 + (int)d;
}

struct large {
    int digits[100];
};

static int digits5(int a, char b, long c, float d, struct large e)
{
    return digits4(a, b, c, d) * 10 + e.digits[99];
}

RONDO_ASYNC(digits0);
RONDO_ASYNC(digits1, int);
RONDO_ASYNC(digits2, int, char);
RONDO_ASYNC(digits3, int, char, long);
RONDO_ASYNC(digits4, int, char, long, float);
RONDO_ASYNC(digits5, int, char, long, float, struct large);
RONDO_ASYNC(digits6, char, short, long long, double, const char *, int (*)(void));

TEST(a_typed_call_copies_from_none_to_six_arguments)
{
    rondo_pool *pool = new_pool(.core_size = 1);
    struct gate *gate = occupy(pool, 1);
    rondo_future *futures[7];
    assert_ok(digits0_async(pool, &futures[0]));
    assert_ok(digits1_async(pool, &futures[1], 1));
    assert_ok(digits2_async(pool, &futures[2], 1, 2));
    assert_ok(digits3_async(pool, &futures[3], 1, 2, 3));
    assert_ok(digits4_async(pool, &futures[4], 1, 2, 3, 4));
    assert_ok(digits5_async(pool, &futures[5], 1, 2, 3, 4, (struct large){.digits[99] = 5}));
    assert_ok(digits6_async(pool, &futures[6], 1, 2, 3, 4, "5", digits0));
    gate_open(gate);
    const int expected[] = {6, 1, 12, 123, 1234, 12345, 123456};
    for (int i = 0; i < COUNT(futures); i++)
        assert_ends(keep(futures[i]), expected[i]);
}

TEST(a_typed_call_is_reported_under_its_functions_name)
{
    assert_ok(digits1_async(new_pool(0), NULL, -EIO));
    eventually(failures_reported() == 1);
    assert_string_equal(failure_report(0).name, "digits1");
}
