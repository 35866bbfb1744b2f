#include "support/faults.h"

#include "support/test.h"

#include <liburing.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/timerfd.h>

static struct plan {
    atomic_int made;
    atomic_int failed;
    atomic_int first; /* the calls from this number to just before `end` fail */
    atomic_int end;
    atomic_int error;
} plans[CALL_KINDS];

void stop_failing(void)
{
    for (int call = 0; call < CALL_KINDS; call++)
        plans[call].end = 0;
}

static void stop_at_the_end(void *unused)
{
    (void)unused;
    stop_failing();
}

void fail_calls(enum call call, int skipped, int count, int error)
{
    before_closing(stop_at_the_end, NULL);
    struct plan *plan = &plans[call];
    plan->error = error;
    plan->first = plan->made + skipped;
    plan->end = plan->first + count;
}

int calls_made(enum call call)
{
    return plans[call].made;
}

int calls_failed(enum call call)
{
    return plans[call].failed;
}

static int refusal; /* the errno with which calls are failing */

bool worked(int result)
{
    if (result != 0) {
        assert_int_equal(result, -refusal);
        assert_contains(rondo_error(), refusal == ENOMEM ? "memory" : strerror(refusal));
    }
    rondo_fail(0, "stale");
    return result == 0;
}

void fail_each(enum call call, int error, int count, void (*scenario)(void))
{
    refusal = error;
    int failures = -1;
    for (int n = 0; calls_failed(call) > failures; n++) {
        failures = calls_failed(call);
        fail_calls(call, n, count, error);
        scenario();
    }
    plans[call].end = 0;
}

static bool is_keeper(void)
{
    static _Thread_local char name[16];
    if (!*name)
        prctl(PR_GET_NAME, name);
    return strcmp(name, "rondo-keeper") == 0;
}

/* Relaxed, so that it lends the library no ordering that ThreadSanitizer would count. */
bool must_fail(enum call call)
{
    if (call == MUTEX_LOCK && is_keeper())
        return false;
    struct plan *plan = &plans[call];
    int number = atomic_fetch_add_explicit(&plan->made, 1, memory_order_relaxed);
    if (number >= plan->end || number < plan->first)
        return false;
    plan->failed++;
    errno = plan->error;
    return true;
}

/* Without jemalloc there is none, and the library does not call it. */
void *__real_mallocx(size_t size, int flags) __attribute__((weak));

/* clang-format off */
/* NOLINTBEGIN(readability-redundant-declaration) */
WRAP(ALLOCATION, NULL, void *, mallocx, (size_t size, int flags), (size, flags))
WRAP(ALLOCATION, NULL, void *, aligned_alloc, (size_t align, size_t size), (align, size))
WRAP(THREAD_START, errno, int, pthread_create,
     (pthread_t *thread, const pthread_attr_t *attributes, void *(*body)(void *), void *arg),
     (thread, attributes, body, arg))
WRAP(RING_SETUP, -errno, int, io_uring_queue_init,
     (unsigned entries, struct io_uring *ring, unsigned flags), (entries, ring, flags))
WRAP(DESCRIPTOR, -1, int, eventfd, (unsigned count, int flags), (count, flags))
WRAP(DESCRIPTOR, -1, int, epoll_create1, (int flags), (flags))
WRAP(EPOLL_WATCH, -1, int, epoll_ctl,
     (int epoll, int operation, int fd, struct epoll_event *event), (epoll, operation, fd, event))
WRAP(RING_MESSAGE, -errno, int, io_uring_register,
     (unsigned fd, unsigned opcode, const void *arg, unsigned count), (fd, opcode, arg, count))
WRAP(MAPPING, MAP_FAILED, void *, mmap64,
     (void *at, size_t size, int protection, int flags, int fd, off_t offset),
     (at, size, protection, flags, fd, offset))
WRAP(ADVICE, -1, int, madvise, (void *at, size_t size, int advice), (at, size, advice))
WRAP(PROTECTION, -1, int, mprotect, (void *at, size_t size, int protection), (at, size, protection))
WRAP(EVENTFD_WRITE, -1, int, eventfd_write, (int fd, eventfd_t value), (fd, value))
WRAP(RING_WAIT, -errno, int, io_uring_enter2,
     (unsigned fd, unsigned submitted, unsigned count, unsigned flags, sigset_t *arg, size_t size),
     (fd, submitted, count, flags, arg, size))
WRAP(DESCRIPTOR, -1, int, timerfd_create, (int clock, int flags), (clock, flags))
WRAP(EPOLL_WAIT, -1, int, epoll_wait,
     (int epoll, struct epoll_event *events, int count, int limit), (epoll, events, count, limit))
WRAP(MUTEX_LOCK, errno, int, pthread_mutex_lock, (pthread_mutex_t *mutex), (mutex))
/* NOLINTEND(readability-redundant-declaration) */
/* clang-format on */
