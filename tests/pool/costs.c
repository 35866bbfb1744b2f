/* What the hot path, an idle runtime and a queued task cost. Nothing here measures speed. */
#include "support/faults.h"
#include "support/test.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#define TASKS_A_ROUND 300

/* A worker that is never idle: each round ends with a task that holds it until the next is in. */
struct treadmill {
    rondo_pool *pool;
    int rounds;
    atomic_int arrivals;
    atomic_int departures;
};

static int hold_worker(void *arg)
{
    struct treadmill *mill = arg;
    for (int arrival = ++mill->arrivals; mill->departures < arrival;)
        sched_yield();
    return 0;
}

static int submit_in_both_forms(rondo_pool *pool)
{
    static const rondo_task task = {.fn = do_nothing, .name = "task", .deadline = RONDO_FOREVER};
    int error = 0;
    for (int i = 0; i < TASKS_A_ROUND / 2 && !error; i++)
        error = rondo_submit(pool, do_nothing, NULL) || rondo_submit_task(pool, &task);
    return error;
}

static bool turn(struct treadmill *mill, int rounds)
{
    for (int i = 0; i < rounds; i++) {
        if (submit_in_both_forms(mill->pool) || rondo_submit(mill->pool, hold_worker, mill))
            return false;
        mill->departures = mill->rounds++;
        while (mill->arrivals < mill->rounds)
            sched_yield();
    }
    return true;
}

static void exit_with_call_number(int number, siginfo_t *call, void *context)
{
    (void)number;
    (void)context;
    _exit(call->si_syscall % 255 + 1);
}

#define ALLOW(call)                                                                                \
    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1), BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)

/* For this thread. The clock and the CPU's number are system calls only where there is no vDSO. */
static int forbid_system_calls(void *arg)
{
    (void)arg;
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        ALLOW(SYS_sched_yield),
        ALLOW(SYS_clock_gettime),
        ALLOW(SYS_getcpu),
        ALLOW(SYS_exit_group),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRAP),
    };
    struct sock_fprog filter = {COUNT(rules), rules};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter))
        _exit(SYS_prctl % 255 + 1);
    return 0;
}

static bool work_without_system_calls(void)
{
    static struct treadmill mill;
    struct sigaction trap = {.sa_sigaction = exit_with_call_number, .sa_flags = SA_SIGINFO};
    rondo_runtime *rt;
    alarm(PATIENCE / RONDO_S(1));
    return sigaction(SIGSYS, &trap, NULL) == 0 && rondo_open(&rt, NULL) == 0 &&
           rondo_pool_create(rt, &mill.pool,
                             &(rondo_pool_options){.name = "hot", .core_size = 1}) == 0 &&
           turn(&mill, 5) && rondo_submit(mill.pool, forbid_system_calls, NULL) == 0 &&
           forbid_system_calls(NULL) == 0 && turn(&mill, 20);
}

TEST(a_busy_pool_and_its_submitter_make_no_system_call)
{
    if (SANITIZED)
        skip(); /* the sanitizers make calls of their own */
    pid_t child = fork();
    if (child == 0)
        _exit(work_without_system_calls() ? 0 : 255);
    int status = 0;
    waitpid(child, &status, 0);
    assert_true(WIFEXITED(status));
    if (WEXITSTATUS(status) != 0)
        fail_msg("system call %d (modulo 255) was made", WEXITSTATUS(status) - 1);
}

static void submit_and_wait(rondo_pool *pool, int rounds)
{
    for (int i = 0; i < rounds; i++) {
        assert_ok(submit_in_both_forms(pool));
        wait_idle(pool);
    }
}

TEST(submitting_running_sleeping_and_waking_take_no_lock_and_no_allocation)
{
    static const int64_t capacities[] = {1024, 4, RONDO_UNBOUNDED};
    occupy(new_pool(.core_size = 1), 1); /* or a stall would let the monitor doze, to be roused */
    for (int i = 0; i < COUNT(capacities); i++) {
        rondo_pool *pool = new_pool(.core_size = 2, .queue_capacity = capacities[i]);
        struct gate *gate = occupy(pool, 2);
        /* Records for more tasks than can be queued or on their way back at once. */
        submit_probes(pool, 2 * TASKS_A_ROUND);
        gate_open(gate);
        wait_idle(pool);
        eventually(sum_over_threads("rondo", is_asleep) == sum_over_threads("rondo", NULL));

        int allocations = calls_made(ALLOCATION);
        int locks = calls_made(MUTEX_LOCK);
        submit_and_wait(pool, 30);
        assert_int_equal(calls_made(ALLOCATION), allocations);
        assert_int_equal(calls_made(MUTEX_LOCK), locks);
    }
}

/* It changes whenever one of the library's threads has run. */
static int64_t activity(void)
{
    return sum_over_threads("rondo", time_on_cpu) + sum_over_threads("pool", time_on_cpu) +
           sum_over_threads("default", time_on_cpu);
}

static bool stays_quiet(int64_t duration)
{
    int64_t before = activity();
    rondo_sleep(duration);
    return before > 0 && activity() == before;
}

TEST(no_thread_of_an_idle_runtime_wakes_up)
{
    submit_and_wait(rondo_pool_find(runtime(), "default"), 1);
    submit_and_wait(new_pool(.core_size = 2), 1);
    submit_and_wait(new_pool(.core_size = 2, .spin = RONDO_MS(1)), 1);
    gate_open(occupy(new_pool(.core_size = 1, .max_size = 3, .grow_first = true), 3));
    eventually(stays_quiet(RONDO_MS(10)) && stays_quiet(RONDO_MS(quick_or_slow(250, 3000))));
}

static int spinners(void)
{
    return (int)(sum_over_threads("pool", NULL) - sum_over_threads("pool", is_asleep));
}

TEST(one_worker_at_most_spins_for_ever_until_it_is_told_to_stop)
{
    rondo_pool *pool = new_pool(.core_size = 3, .spin = RONDO_FOREVER);
    gate_open(occupy(pool, 3));
    wait_idle(pool);
    eventually(spinners() <= 1);
    assert_ok(reconfigure(pool, .spin = RONDO_NO_SPIN));
    eventually(spinners() == 0);
}

TEST(a_worker_that_spins_for_ever_never_sleeps)
{
    new_pool(.core_size = 1, .spin = RONDO_FOREVER);
    give_it_a_moment();
    eventually(!stays_quiet(RONDO_MS(5)) && spinners() == 1);
}

static size_t bytes_per_task(int64_t capacity, int tasks, const char *name)
{
    runtime();
    size_t before = rondo_memory_used();
    new_pool(.core_size = 1, .queue_capacity = 1);
    size_t bare_pool = rondo_memory_used() - before;
    rondo_pool *pool = new_pool(.core_size = 1, .queue_capacity = capacity);
    occupy(pool, 1);
    for (int i = 0; i < tasks; i++)
        assert_ok(rondo_submit_task(pool, &(rondo_task){.fn = do_nothing, .name = name}));
    return (rondo_memory_used() - before - 2 * bare_pool) / (size_t)tasks;
}

/* A power of two is the worst case: the ring needs a spare slot, and so is twice that size. */
TEST(a_queued_task_costs_at_most_64_bytes_or_128_in_the_fuller_form)
{
    static const int64_t capacities[] = {16384, RONDO_UNBOUNDED};
    for (int i = 0; i < COUNT(capacities); i++) {
        assert_in_range(bytes_per_task(capacities[i], 16384, NULL), 1, 64);
        assert_in_range(bytes_per_task(capacities[i], 16384, "named"), 1, 128);
    }
}

TEST(overload_does_not_make_a_bounded_pool_use_more_memory)
{
    for (rondo_when_full policy = RONDO_CALLER_RUNS; policy < RONDO_ASK; policy++) {
        struct full_pool full =
            new_full_pool(.queue_capacity = 50, .when_full = policy, .block_timeout = RONDO_ZERO);
        size_t before = rondo_memory_used();
        for (int i = 0; i < 1000; i++)
            rondo_submit_task(full.pool, &(rondo_task){.fn = do_nothing, .name = "surplus"});
        assert_int_equal(rondo_memory_used(), before);
    }
}
