/* A pool's threads: how many there are, for how long, and what they are like. */
#include "support/test.h"

#include "base/cpus.h"

#include <signal.h>

static int usable_cpus(void)
{
    struct rondo__cpus cpus;
    rondo__cpus_of_this_thread(&cpus);
    return rondo__cpus_usable(&cpus, "");
}

TEST(a_named_pool_starts_a_thread_for_each_usable_cpu_and_has_a_queue_of_1024)
{
    rondo_pool_stats stats = stats_of(new_pool(.name = "mail"));
    assert_int_equal(stats.core_size, usable_cpus());
    assert_int_equal(stats.max_size, stats.core_size);
    assert_int_equal(stats.queue_capacity, 1024);
    assert_int_equal(stats.when_full, RONDO_CALLER_RUNS);
    assert_int_equal(sum_over_threads("mail-", NULL), stats.core_size);
    assert_int_equal(stats_of(new_pool(.max_size = 1)).core_size, 1);
}

TEST(the_default_pool_starts_threads_only_as_they_are_needed)
{
    rondo_pool *pool = rondo_pool_find(runtime(), "default");
    assert_int_equal(stats_of(pool).core_size, usable_cpus() < 4 ? 8 : 2 * usable_cpus());
    assert_int_equal(sum_over_threads("default-", NULL), 0);
    occupy(pool, 1);
    assert_in_range(stats_of(pool).threads, 1, 7);
    occupy(pool, 7);
}

TEST(the_default_pool_takes_options_but_keeps_its_name)
{
    rondo_pool_options options = {.name = "other", .core_size = 3, .queue_capacity = 7};
    assert_ok(open_runtime((rondo_options){.default_pool = &options}));
    assert_null(rondo_pool_find(runtime(), "other"));
    rondo_pool *pool = rondo_pool_find(runtime(), "default");
    assert_int_equal(stats_of(pool).threads, 0);
    occupy(pool, 3);
    assert_int_equal(fill(pool), 7);
}

TEST(keep_alive_ends_the_threads_beyond_the_core_and_no_sooner_than_it_says)
{
    rondo_pool *pool = new_pool(.name = "mail", .core_size = 2, .max_size = 5, .grow_first = true,
                                .keep_alive = RONDO_MS(20));
    struct gate *gate = occupy(pool, 5);
    int64_t start = rondo_now();
    gate_open(gate);
    eventually(stats_of(pool).threads < 5);
    assert_true(rondo_now() - start >= RONDO_MS(20));
    eventually(stats_of(pool).threads <= 2 && sum_over_threads("mail-", NULL) <= 2);
    give_it_a_moment();
    assert_int_equal(stats_of(pool).threads, 2);
    assert_int_equal(stats_of(pool).peak_threads, 5);
}

TEST(a_trickle_of_tasks_does_not_keep_surplus_threads_alive)
{
    rondo_pool *pool =
        new_pool(.core_size = 1, .max_size = 6, .grow_first = true, .keep_alive = RONDO_MS(30));
    gate_open(occupy(pool, 6));
    eventually(call_on(pool, do_nothing, NULL) == 0 && stats_of(pool).threads <= 2);
}

TEST(core_threads_can_time_out_and_come_back)
{
    rondo_pool *pool = new_pool(.core_size = 2, .core_times_out = true, .keep_alive = RONDO_MS(1));
    for (int round = 0; round < 3; round++) {
        eventually(stats_of(pool).threads == 0);
        gate_open(occupy(pool, 2));
    }
}

TEST(a_task_that_races_the_last_thread_out_still_runs)
{
    static const int64_t capacities[] = {10, RONDO_HAND_OFF};
    for (int i = 0; i < COUNT(capacities); i++) {
        rondo_pool *pool = new_pool(.core_size = RONDO_NO_CORE_THREADS, .keep_alive = RONDO_ZERO,
                                    .queue_capacity = capacities[i], .when_full = RONDO_BLOCK);
        assert_int_equal(stats_of(pool).threads, 0);
        atomic_int *runs = new_counter();
        for (int sent = 1; sent <= quick_or_slow(50, 5000); sent++) {
            assert_ok(rondo_submit(pool, count_up, runs));
            if (sent % 2 == 0)
                eventually(*runs == sent);
        }
    }
}

TEST(threads_are_named_for_top_and_a_long_prefix_leaves_room_for_the_number)
{
    new_pool(.name = "mail", .core_size = 2);
    new_pool(.thread_prefix = "io/", .core_size = 1);
    new_pool(.thread_prefix = "abcdefghijklmnopqrstuvwxyz", .core_size = 10);
    static const char *const names[] = {"mail-1", "mail-2", "io/1", "abcdefghijklmn9",
                                        "abcdefghijklm10"};
    for (int i = 0; i < COUNT(names); i++)
        assert_int_equal(sum_over_threads(names[i], NULL), 1);
}

static int stack_mebibytes(void *arg)
{
    (void)arg;
    pthread_attr_t attributes;
    size_t size = 0;
    pthread_getattr_np(pthread_self(), &attributes);
    pthread_attr_getstacksize(&attributes, &size);
    pthread_attr_destroy(&attributes);
    return (int)(size >> 20);
}

/* Larger than the default, since libc may hand out a cached stack that is larger than asked. */
TEST(a_thread_gets_the_stack_size_asked_for)
{
    rondo_pool *pool = new_pool(.core_size = 1, .stack_size = 21 << 20);
    assert_int_equal(call_on(pool, stack_mebibytes, NULL), 21);
}

TEST(the_smallest_stack_is_enough_to_report_a_failure)
{
    rondo_pool *pool = new_pool(.core_size = 1, .stack_size = 64 << 10);
    struct probe *probe = new_probes(1);
    probe->result = -EIO;
    assert_ok(submit_probe(pool, probe));
    eventually(failures_reported() == 1);
}

struct hooks {
    atomic_int starts;
    atomic_int stops;
};

static _Thread_local bool between_hooks;

static void note_start(void *hooks)
{
    between_hooks = true;
    ((struct hooks *)hooks)->starts++;
}

static void note_stop(void *hooks)
{
    ((struct hooks *)hooks)->stops += between_hooks;
    between_hooks = false;
}

static int is_between_hooks(void *arg)
{
    (void)arg;
    return between_hooks;
}

TEST(hooks_run_once_on_each_worker_around_its_tasks)
{
    struct hooks *hooks = test_memory(sizeof *hooks);
    rondo_pool *pool = new_pool(.core_size = 1, .max_size = 3, .queue_capacity = RONDO_HAND_OFF,
                                .keep_alive = RONDO_MS(1), .on_thread_start = note_start,
                                .on_thread_stop = note_stop, .user = hooks);
    struct gate *gate = occupy(pool, 2);
    assert_true(call_on(pool, is_between_hooks, NULL));
    gate_open(gate);
    eventually(hooks->stops == 2);
    close_runtime();
    assert_int_equal(hooks->starts, 3);
    assert_int_equal(hooks->stops, 3);
}

static uint64_t signal_bit(int number)
{
    return UINT64_C(1) << (number - 1);
}

static uint64_t signals_of(pid_t thread, const char *field)
{
    return strtoull(thread_status(thread, field), NULL, 16);
}

static int64_t blocks_the_right_signals(pid_t thread)
{
    uint64_t asynchronous = signal_bit(SIGINT) | signal_bit(SIGTERM) | signal_bit(SIGHUP) |
                            signal_bit(SIGUSR1) | signal_bit(SIGALRM) | signal_bit(SIGCHLD) |
                            signal_bit(SIGPIPE) | signal_bit(SIGRTMIN);
    uint64_t faults = signal_bit(SIGSEGV) | signal_bit(SIGBUS) | signal_bit(SIGFPE);
    return (signals_of(thread, "SigBlk") & (asynchronous | faults)) == asynchronous;
}

TEST(library_threads_block_asynchronous_signals_and_the_program_keeps_its_own)
{
    static const char *const fields[] = {"SigBlk", "SigCgt", "SigIgn"};
    uint64_t before[COUNT(fields)];
    for (int i = 0; i < COUNT(fields); i++)
        before[i] = signals_of(gettid(), fields[i]);
    int threads = count_threads();

    occupy(new_pool(.core_size = 1, .max_size = 2, .grow_first = true), 2);
    assert_int_equal(sum_over_threads("pool", blocks_the_right_signals), 2);
    assert_int_equal(sum_over_threads("rondo", blocks_the_right_signals),
                     count_threads() - threads - 2);
    for (int i = 0; i < COUNT(fields); i++)
        assert_int_equal(signals_of(gettid(), fields[i]), before[i]);
}
