/* What timers cost in memory, and while none is due. Nothing here measures speed. */
#include "support/diary.h"
#include "support/faults.h"

#include <sched.h>
#include <sys/utsname.h>

static rondo_timer **new_timers(rondo_pool *pool, int count)
{
    rondo_timer **timers = test_memory((size_t)count * sizeof(void *));
    for (int i = 0; i < count; i++)
        assert_ok(rondo_timer_create(pool, &timers[i], do_nothing, NULL, 0));
    return timers;
}

TEST(arming_moving_and_cancelling_allocate_nothing)
{
    rondo_timer **timers = new_timers(new_pool(.core_size = 1), 10000);
    int allocations = calls_made(ALLOCATION);
    for (int i = 0; i < 10000; i++) {
        assert_ok(rondo_timer_arm(timers[i], HOUR + RONDO_S(i)));
        assert_ok(rondo_timer_arm_at(timers[i], rondo_wall_time(runtime()) + DAY));
    }
    for (int i = 0; i < 10000; i++)
        assert_ok(rondo_timer_cancel(timers[i], 0));
    assert_int_equal(calls_made(ALLOCATION), allocations);
}

static void restore_affinity(void *cpus)
{
    sched_setaffinity(0, sizeof(cpu_set_t), cpus);
}

/* Each CPU has timer memory of its own. */
static void stay_on_this_cpu(void)
{
    cpu_set_t *cpus = test_memory(sizeof *cpus);
    sched_getaffinity(0, sizeof *cpus, cpus);
    before_closing(restore_affinity, cpus);
    cpu_set_t one = {0};
    CPU_SET((size_t)sched_getcpu(), &one);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
}

TEST(a_timer_takes_at_most_64_bytes_which_the_next_one_reuses)
{
    enum {
        TIMERS = 100000
    };
    rondo_pool *pool = new_pool(.core_size = 1);
    stay_on_this_cpu();
    size_t before = rondo_memory_used();
    rondo_timer **timers = new_timers(pool, TIMERS);
    size_t after = rondo_memory_used();
    assert_in_range(after - before, 1, 64 * TIMERS);
    for (int i = 0; i < TIMERS; i++)
        rondo_timer_release(timers[i]);
    new_timers(pool, TIMERS);
    assert_int_equal(rondo_memory_used(), after);
}

TEST(a_runtime_has_no_timer_thread_until_its_first_timer_and_then_one)
{
    runtime();
    assert_int_equal(sum_over_threads("rondo-timer", NULL), 0);
    with_timer(NULL, NULL, 0);
    with_job(NULL, .fixed_rate = HOUR);
    assert_int_equal(sum_over_threads("rondo-timer", NULL), 1);
}

static int64_t time_on_cpu_of_library(void)
{
    return sum_over_threads("rondo", time_on_cpu) + sum_over_threads("sched", time_on_cpu);
}

static bool stays_asleep(int64_t duration)
{
    int64_t before = time_on_cpu_of_library();
    rondo_sleep(duration);
    return time_on_cpu_of_library() == before;
}

TEST(with_nothing_due_no_thread_wakes)
{
    const struct diary *job = with_job(NULL, .fixed_rate = HOUR);
    const struct diary *timer = with_timer(NULL, NULL, RONDO_PRECISE);
    assert_ok(rondo_timer_arm_at(timer->timer, rondo_wall_time(runtime()) + DAY));
    eventually(job->count == 1);
    eventually(stays_asleep(RONDO_MS(10)));
    eventually(stays_asleep(RONDO_MS(quick_or_slow(120, 2500))));
}

static long threads_in_iowait(void)
{
    static const char field[] = "procs_blocked";
    FILE *stat = fopen("/proc/stat", "re");
    long count = 0;
    for (char line[256]; stat && fgets(line, sizeof line, stat);)
        if (strncmp(line, field, strlen(field)) == 0)
            count = strtol(line + strlen(field), NULL, 10);
    if (stat)
        fclose(stat);
    return count;
}

static void close_other_runtime(void *rt)
{
    rondo_close(rt);
}

/* The kernel counts iowait only for the whole machine, so it takes a crowd to stand out. */
TEST(a_sleeping_timer_thread_does_not_count_as_iowait)
{
    enum {
        RUNTIMES = 16
    };
    struct utsname system;
    if (uname(&system) == 0 && strverscmp(system.release, "6.15") < 0)
        skip(); /* the kernel cannot be told */
    for (int i = 0; i < RUNTIMES; i++) {
        assert_ok(rondo_timer_arm(with_timer(NULL, NULL, 0)->timer, HOUR));
        before_closing(close_other_runtime, take_runtime());
    }
    eventually(stays_asleep(RONDO_MS(10)));
    eventually(threads_in_iowait() < RUNTIMES);
}
