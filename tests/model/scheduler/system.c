/* The kernel and the C library, as the code under test sees them. The linker sends each call of
 * NAME to __wrap_NAME; meson.build lists the names. */
#include "internal.h"

#include "base/clock.h"
#include "fiber/stacks.h"

#include <limits.h>
#include <linux/futex.h>
#include <pthread.h>
#include <stdarg.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>

#define MOST_DESCRIPTORS 64
#define COARSE_TICK RONDO_MS(4)
#define MOST_STACKS 32
#define LARGEST_STACK (256 << 10)

/* Numbers are not used twice, so a late write to a closed descriptor is seen. */
static struct descriptor {
    bool open;
    bool signalled; /* an edge that epoll has yet to report */
    bool hears_steps;
    int64_t expiry; /* of a timerfd on the monotonic clock */
    struct descriptor *watcher;
} descriptors[MOST_DESCRIPTORS];

static int descriptors_used;
static int stacks_used;
static int64_t wall_lead;

void system_reset(void)
{
    descriptors_used = stacks_used = 0;
    wall_lead = 0;
}

static void signal_descriptor(struct descriptor *descriptor)
{
    descriptor->signalled = true;
    if (descriptor->watcher)
        model_wake(descriptor->watcher, 1);
}

void model_set_wall_lead(int64_t lead)
{
    wall_lead = lead;
    for (int fd = 0; fd < descriptors_used; fd++)
        if (descriptors[fd].hears_steps)
            signal_descriptor(&descriptors[fd]);
}

int system_open_descriptors(void)
{
    int count = 0;
    for (int fd = 0; fd < descriptors_used; fd++)
        count += descriptors[fd].open;
    return count;
}

static int64_t deadline_of(const struct timespec *time)
{
    return time ? RONDO_S(time->tv_sec) + time->tv_nsec : RONDO_FOREVER;
}

/* A stand-in keeps the signature of what it replaces. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters, readability-non-const-parameter) */

int __wrap_clock_gettime(clockid_t clock, struct timespec *time)
{
    int64_t now = threads_read_clock() + (clock == CLOCK_REALTIME ? wall_lead : 0);
    *time = rondo__timespec(clock == CLOCK_MONOTONIC_COARSE ? now - now % COARSE_TICK : now);
    return 0;
}

int __wrap_clock_nanosleep(clockid_t clock, int flags, const struct timespec *until, void *left)
{
    MODEL_REQUIRE(flags == TIMER_ABSTIME, "a relative sleep is not modelled");
    model_wait(until, deadline_of(until));
    return 0;
}

static long futex_wait(const uint32_t *word, uint32_t expected, const struct timespec *until)
{
    model_step(word, false, "futex wait");
    bool changed = *word != expected;
    if (!changed && model_wait(word, deadline_of(until)))
        return 0;
    errno = changed ? EAGAIN : ETIMEDOUT;
    return -1;
}

long __wrap_syscall(long number, ...)
{
    MODEL_REQUIRE(number == SYS_futex, "system call %ld is not modelled", number);
    va_list arguments;
    va_start(arguments, number);
    uint32_t *word = va_arg(arguments, uint32_t *);
    int operation = va_arg(arguments, int);
    uint32_t value = va_arg(arguments, uint32_t);
    bool waits = operation == FUTEX_WAIT_BITSET_PRIVATE;
    const struct timespec *until = waits ? va_arg(arguments, struct timespec *) : NULL;
    va_end(arguments);
    if (waits)
        return futex_wait(word, value, until);
    MODEL_REQUIRE(operation == FUTEX_WAKE_PRIVATE, "futex operation %d is not modelled", operation);
    model_step(NULL, false, "futex wake"); /* which may name freed memory */
    model_wake(word, (int)value);
    return 0;
}

/* The first byte of a mutex says whether it is held. */
int __wrap_pthread_mutex_lock(pthread_mutex_t *mutex)
{
    bool *held = model_step(mutex, false, "mutex lock");
    while (*held)
        model_wait(mutex, RONDO_FOREVER);
    *held = true;
    threads_count_mutex(1);
    return 0;
}

int __wrap_pthread_mutex_unlock(pthread_mutex_t *mutex)
{
    bool *held = (bool *)mutex;
    MODEL_REQUIRE(!heap_is_freed(mutex) && *held, "a mutex is unlocked that is not held");
    *held = false;
    threads_count_mutex(-1);
    model_wake(mutex, INT_MAX);
    return 0;
}

int __wrap_pthread_cond_clockwait(pthread_cond_t *condition, pthread_mutex_t *mutex,
                                  clockid_t clock, const struct timespec *until)
{
    __wrap_pthread_mutex_unlock(mutex);
    bool woken = model_wait(condition, deadline_of(until));
    __wrap_pthread_mutex_lock(mutex);
    return woken ? 0 : ETIMEDOUT;
}

int __wrap_pthread_cond_signal(pthread_cond_t *condition)
{
    model_wake(model_step(condition, false, "condition signal"), 1);
    return 0;
}

int __wrap_rondo__thread_start(pthread_t *thread, size_t stack, void *(*body)(void *), void *arg)
{
    *thread = (pthread_t)model_spawn(body, arg);
    return 0;
}

pthread_t __wrap_pthread_self(void)
{
    return (pthread_t)model_self();
}

int __wrap_pthread_join(pthread_t thread, void **result)
{
    model_join((int)thread);
    return 0;
}

int __wrap_pthread_tryjoin_np(pthread_t thread, void **result)
{
    model_step(NULL, false, "try to join");
    return model_has_exited((int)thread) ? 0 : EBUSY;
}

static int open_descriptor(void)
{
    MODEL_REQUIRE(descriptors_used < MOST_DESCRIPTORS, "too many descriptors");
    descriptors[descriptors_used] = (struct descriptor){.open = true, .expiry = RONDO_FOREVER};
    return descriptors_used++;
}

static struct descriptor *use_descriptor(int fd, const char *site)
{
    model_step(NULL, false, site);
    MODEL_REQUIRE(fd >= 0 && fd < descriptors_used && descriptors[fd].open,
                  "%s on a closed descriptor", site);
    return &descriptors[fd];
}

int __wrap_eventfd(unsigned count, int flags)
{
    return open_descriptor();
}

int __wrap_epoll_create1(int flags)
{
    return open_descriptor();
}

int __wrap_close(int fd)
{
    use_descriptor(fd, "close")->open = false;
    return 0;
}

int __wrap_eventfd_write(int fd, eventfd_t value)
{
    signal_descriptor(use_descriptor(fd, "eventfd write"));
    return 0;
}

int __wrap_timerfd_create(int clock, int flags)
{
    return open_descriptor();
}

/* Either a delay, or a time that never comes and that a step cancels. */
int __wrap_timerfd_settime(int fd, int flags, const struct itimerspec *value, void *old)
{
    struct descriptor *timer = use_descriptor(fd, "timerfd set");
    int64_t time = deadline_of(&value->it_value);
    timer->signalled = false;
    timer->hears_steps = flags == (TFD_TIMER_ABSTIME | TFD_TIMER_CANCEL_ON_SET);
    timer->expiry = flags || !time ? RONDO_FOREVER : rondo__after(threads_read_clock(), time);
    return 0;
}

int __wrap_epoll_ctl(int epoll_fd, int operation, int fd, struct epoll_event *event)
{
    descriptors[fd].watcher = &descriptors[epoll_fd];
    return 0;
}

/* Takes the edges that have come, and lowers `deadline` to the next expiry. */
static int take_edges(const struct descriptor *epoll, struct epoll_event *events, int64_t *deadline)
{
    int count = 0;
    for (int fd = 0; fd < descriptors_used; fd++) {
        struct descriptor *watched = &descriptors[fd];
        if (watched->watcher != epoll)
            continue;
        if (watched->signalled)
            events[count++] = (struct epoll_event){.events = EPOLLIN, .data.fd = fd};
        watched->signalled = false;
        *deadline = rondo__min(*deadline, watched->expiry);
    }
    return count;
}

int __wrap_epoll_wait(int epoll_fd, struct epoll_event *events, int most, int milliseconds)
{
    const struct descriptor *epoll = use_descriptor(epoll_fd, "epoll wait");
    int64_t deadline =
        milliseconds < 0 ? RONDO_FOREVER : threads_read_clock() + RONDO_MS(milliseconds);
    int count = take_edges(epoll, events, &deadline);
    if (count)
        return count;
    model_wait(epoll, deadline);
    return take_edges(epoll, events, &deadline);
}

/* NOLINTEND(misc-unused-parameters, readability-non-const-parameter) */

int __wrap_rondo__stacks_take(const struct rondo__stacks *stacks, struct rondo__fiber_stack *stack)
{
    static _Alignas(4096) char memory[MOST_STACKS][LARGEST_STACK];
    MODEL_REQUIRE(stacks_used < MOST_STACKS && stacks->size <= LARGEST_STACK, "out of stacks");
    *stack = (struct rondo__fiber_stack){.bottom = memory[stacks_used++]};
    return 0;
}

int __wrap_sched_getcpu(void)
{
    return model_self() % 2;
}

void __wrap_rondo__pause(int64_t duration)
{
    model_pass_time(duration);
}

bool __wrap_rondo__cpus_step_aside(void)
{
    return !model_goes_wrong();
}

/* These two stand for every call that makes no difference to a schedule, whatever its arguments. */
int model_return_zero(void)
{
    return 0;
}

int model_return_one(void)
{
    return 1;
}
