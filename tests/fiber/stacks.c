/* Stacks are sized, guarded, reused and given back, and running out of them loses nothing. */
#include "support/faults.h"
#include "support/virtual.h"

#include <signal.h>
#include <sys/wait.h>

#define KIB ((size_t)1024)

static void act_as_an_old_kernel(void)
{
    fail_calls(ADVICE, 0, FOR_GOOD, EINVAL);
}

static uintptr_t top_of_stack;
static size_t size_of_stack;

/* The guard must begin where the stack ends, less what the library has at its top. */
static void judge_fault(int signal, siginfo_t *fault, void *context)
{
    (void)signal, (void)context;
    size_t depth = top_of_stack - (uintptr_t)fault->si_addr;
    _exit(depth > size_of_stack - 16 * KIB && depth <= size_of_stack ? EXIT_SUCCESS : 2);
}

__attribute__((no_sanitize("address", "thread"))) static int dig(void *unused)
{
    static char handler_stack[256 * KIB];
    sigaltstack(&(stack_t){.ss_sp = handler_stack, .ss_size = sizeof handler_stack}, NULL);
    top_of_stack = (uintptr_t)__builtin_frame_address(0);
    for (size_t depth = 4 * KIB; depth < 2 * size_of_stack; depth += 256)
        *(volatile char *)(top_of_stack - depth) = 0;
    (void)unused;
    _exit(3);
}

/* With suspended neighbours, whose stacks would otherwise take the writes. */
static void assert_overflow_faults(size_t option, size_t size, int neighbours)
{
    pid_t child = fork();
    if (child == 0) {
        size_of_stack = size;
        sigaction(
            SIGSEGV,
            &(struct sigaction){.sa_sigaction = judge_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK},
            NULL);
        rondo_pool *pool = virtual_pool(.core_size = 1, .stack_size = option);
        suspend_tasks(pool, neighbours);
        rondo_submit(pool, dig, NULL);
        rondo_sleep(PATIENCE);
        _exit(4);
    }
    int status = -1;
    waitpid(child, &status, 0);
    assert_int_equal(status, 0);
}

TEST(an_overflow_faults_at_once)
{
    assert_overflow_faults(0, 256 * KIB, 3);
    assert_overflow_faults(64 * KIB, 64 * KIB, 3);
    assert_overflow_faults(1024 * KIB, 1024 * KIB, 3);
    assert_overflow_faults(0, 256 * KIB, 200); /* later stacks are guarded in blocks */
    act_as_an_old_kernel();
    assert_overflow_faults(0, 256 * KIB, 3);
}

static void assert_tasks_queue(rondo_pool *pool, int count, const char *why)
{
    struct latch *latch = new_latch();
    for (int i = 0; i < count; i++)
        assert_ok(rondo_try_submit(pool, latch_wait, latch));
    eventually(log_lines_with(why) > 0);
    assert_int_equal(level_of_line_with("tasks wait for a stack"), RONDO_LOG_WARNING);
    assert_true(stats_of(pool).queued > 0);
    latch_open(latch);
    wait_idle(pool);
    assert_int_equal(stats_of(pool).completed, count);
}

TEST(on_an_old_kernel_tasks_queue_when_guards_run_out)
{
    rondo_pool *pool = virtual_pool(.core_size = 2);
    act_as_an_old_kernel();
    fail_calls(PROTECTION, 10, FOR_GOOD, ENOMEM);
    assert_tasks_queue(pool, 50, "vm.max_map_count");
}

TEST(tasks_queue_when_address_space_runs_out)
{
    rondo_pool *pool = virtual_pool(.core_size = 2);
    fail_calls(MAPPING, 1, FOR_GOOD, ENOMEM);
    assert_tasks_queue(pool, 100, "ulimit -v");
}

TEST(a_pool_without_any_stack_recovers_by_itself)
{
    rondo_pool *pool = virtual_pool(.core_size = 1);
    fail_calls(MAPPING, 0, FOR_GOOD, ENOMEM);
    struct probe *probes = submit_probes(pool, 3);
    eventually(log_lines_with("tasks wait for a stack") > 0);
    stop_failing();
    wait_idle(pool);
    assert_ran(probes, 3);
}

static long number_in(const char *path)
{
    char text[32] = "";
    FILE *file = fopen(path, "re");
    assert_non_null(fgets(text, sizeof text, file));
    fclose(file);
    return strtol(text, NULL, 10);
}

TEST(on_an_old_kernel_an_eighth_of_the_mappings_is_left)
{
    int limit = (int)number_in("/proc/sys/vm/max_map_count");
    if (SANITIZED || limit > 100000)
        skip();
    rondo_pool *pool = virtual_pool(.core_size = 1, .max_size = limit);
    int guards = calls_made(PROTECTION);
    act_as_an_old_kernel();
    assert_tasks_queue(pool, limit / 2, "before Linux 6.13");
    assert_int_equal(calls_made(PROTECTION) - guards, limit * 7 / 16);
}

static long resident_kib(void)
{
    return strtol(thread_status(getpid(), "VmRSS"), NULL, 10);
}

TEST(memory_goes_back_after_a_burst)
{
    if (SANITIZED || quick_or_slow(true, false))
        skip();
    rondo_pool *pool = virtual_pool(.core_size = 2);
    let_settle(pool);
    long before = resident_kib();
    long page = sysconf(_SC_PAGESIZE) / 1024;
    struct latch *latch = suspend_tasks(pool, 10000);
    assert_in_range(resident_kib() - before, 9000 * page, 12500 * page);
    latch_open(latch);
    eventually(resident_kib() - before < 1000 * page);
    suspend_tasks(pool, 10000);
}

static int nap(void *duration)
{
    return rondo_sleep((intptr_t)duration);
}

TEST(up_to_a_hundred_thousand_sleep_on_two_workers)
{
    int count = SANITIZED ? CROWD : quick_or_slow(20000, 100000);
    rondo_pool *pool = virtual_pool(.core_size = 2, .max_size = count);
    int guards = calls_made(PROTECTION);
    for (int i = 0; i < count; i++)
        assert_ok(rondo_try_submit(pool, nap, (void *)RONDO_S(3600)));
    eventually(stats_of(pool).active == count || log_lines_with("before Linux 6.13"));
    assert_true(stats_of(pool).active == count || calls_made(PROTECTION) > guards);
    assert_int_equal(stats_of(pool).peak_threads, 2);
    rondo_runtime *rt = take_runtime();
    rondo_shutdown(rt, 0);
    eventually(stats_of(pool).active == 0);
    assert_int_equal(stats_of(pool).failed + stats_of(pool).cancelled, count);
    rondo_close(rt);
}

static int use_everything(void *arg)
{
    const struct channel *channel = arg;
    char byte = 0;
    bool done = rondo_yield() == 0 && rondo_sleep(RONDO_US(10)) == 0 &&
                rondo_write(*channel->out, &byte, 1, PATIENCE) == 1 &&
                rondo_read(*channel->in, &byte, 1, PATIENCE) == 1;
    return done ? 0 : -EIO;
}

static int system_costs(void)
{
    return calls_made(ALLOCATION) + calls_made(MAPPING) + calls_made(PROTECTION);
}

TEST(in_steady_state_nothing_is_allocated_or_mapped)
{
    rondo_pool *pool = virtual_pool(.core_size = 1, .max_size = 8);
    struct channel channel = new_channel(LOCAL_SOCKET, true);
    latch_open(suspend_tasks(pool, 8));
    int before = 0;
    for (int round = 0; round < 10; round++) {
        before = round == 1 ? system_costs() : before;
        for (int i = 0; i < 100; i++)
            assert_ok(rondo_try_submit(pool, use_everything, &channel));
        wait_idle(pool);
    }
    assert_int_equal(system_costs(), before);
    assert_int_equal(stats_of(pool).failed, 0);
}

static int wait_for_silence(void *fd)
{
    int result = rondo_wait_fd(*(int *)fd, POLLIN, RONDO_MS(1));
    return result == -ETIMEDOUT || result == -ENOMEM ? 0 : -EILSEQ;
}

static void live_a_short_life(void)
{
    struct channel channel = new_channel(PIPE, true);
    rondo_semaphore *semaphore = NULL;
    rondo_pool *pool;
    if (worked(rondo_semaphore_create(&semaphore, 1)) && worked(open_runtime((rondo_options){0}))) {
        if (worked(try_new_pool(&pool,
                                (rondo_pool_options){.virtual_threads = true, .core_size = 1}))) {
            for (int i = 0; i < 3; i++)
                worked(rondo_submit(pool, wait_for_silence, channel.in));
            wait_idle(pool);
            assert_int_equal(stats_of(pool).failed, 0);
        }
        close_runtime();
    }
    rondo_semaphore_destroy(semaphore);
    eventually(rondo_memory_used() == 0);
}

TEST(any_allocation_mapping_or_watch_may_fail)
{
    fail_each(ALLOCATION, ENOMEM, 1, live_a_short_life);
    fail_each(MAPPING, ENOMEM, 2, live_a_short_life);
    fail_each(ADVICE, ENOMEM, 1, live_a_short_life);
    fail_each(EPOLL_WATCH, ENOMEM, 1, live_a_short_life);
}
