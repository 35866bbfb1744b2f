#include "reactor/ops.h"

#include "base/clock.h"
#include "base/error.h"

#include <stdlib.h>
#include <strings.h>
#include <sys/eventfd.h>
#include <sys/timerfd.h>
#include <unistd.h>

enum {
    OPEN = 1,
    ONE_WAKER = 2,
};

#define RETRY_DELAY RONDO_US(50)

/* Both backends watch the descriptor's edges, so its count is never read. */
static int open_with(struct rondo__reactor *reactor, const struct rondo__reactor_ops *ops,
                     bool direct_wakes)
{
    reactor->ops = ops;
    reactor->event_fd = direct_wakes ? -1 : eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (!direct_wakes && reactor->event_fd < 0)
        return rondo__fail_system(-errno, "cannot open an eventfd");
    int error = ops->open(reactor);
    if (!error)
        atomic_fetch_or(&reactor->users, OPEN);
    else if (!direct_wakes)
        close(reactor->event_fd);
    return error;
}

/* epoll takes descriptors too, so running out of them is no reason to fall back. */
static bool fall_back(struct rondo__backend *backend, int error)
{
    if (backend->demanded || error == -EMFILE || error == -ENFILE)
        return false;
    int none = 0;
    atomic_compare_exchange_strong(&backend->refusal, &none, error);
    return true;
}

void rondo__backend_report(struct rondo__backend *backend, struct rondo__log *log)
{
    int refusal = atomic_load(&backend->refusal);
    if (refusal && !atomic_exchange(&backend->refusal_logged, true))
        rondo__log(log, RONDO_LOG_INFO, "using epoll, as the kernel refused io_uring: %s",
                   refusal == -EINVAL ? "it needs Linux 6.1" : rondo__code_in_words(refusal));
}

static int open_best(struct rondo__reactor *reactor, struct rondo__backend *backend)
{
    if (backend->kind == RONDO_IO_URING) {
        int error = open_with(reactor, &rondo__uring_ops, backend->direct_wakes);
        if (!error || !fall_back(backend, error))
            return error;
    }
    return open_with(reactor, &rondo__epoll_ops, false);
}

int rondo__reactor_open_for_io(struct rondo__reactor *reactor, struct rondo__backend *backend,
                               void (*on_done)(void *owner))
{
    reactor->step_fd = -1;
    reactor->on_done = on_done;
    return open_best(reactor, backend);
}

int rondo__reactor_open(struct rondo__reactor *reactor, struct rondo__backend *backend)
{
    return rondo__reactor_open_for_io(reactor, backend, NULL);
}

bool rondo__reactor_does_io(const struct rondo__reactor *reactor)
{
    return reactor->ops == &rondo__uring_ops;
}

void rondo__reactor_start(struct rondo__reactor *reactor, struct rondo__io *io)
{
    atomic_store_explicit(&io->is_done, false, memory_order_relaxed);
    reactor->requests++;
    reactor->ops->start(reactor, io);
}

void rondo__reactor_cancel(struct rondo__reactor *reactor, struct rondo__io *io)
{
    reactor->ops->cancel(reactor, io);
}

void rondo__reactor_poll(struct rondo__reactor *reactor)
{
    if (reactor->requests > 0)
        reactor->ops->wait(reactor, 0);
}

/* An absolute timeout says nothing of a step. This timer never expires, but a step cancels it. */
static void watch_for_step(int step_fd)
{
    struct itimerspec never = {.it_value = rondo__timespec(RONDO_FOREVER)};
    timerfd_settime(step_fd, TFD_TIMER_ABSTIME | TFD_TIMER_CANCEL_ON_SET, &never, NULL);
}

int rondo__reactor_open_for_time(struct rondo__reactor *reactor, struct rondo__backend *backend)
{
    reactor->step_fd = timerfd_create(CLOCK_REALTIME, TFD_CLOEXEC | TFD_NONBLOCK);
    if (reactor->step_fd < 0)
        return rondo__fail_system(-errno, "cannot open a timerfd");
    watch_for_step(reactor->step_fd);
    int error = open_best(reactor, backend);
    if (error)
        close(reactor->step_fd);
    return error;
}

bool rondo__reactor_saw_step(struct rondo__reactor *reactor)
{
    if (!reactor->step_fd_is_ready)
        return false;
    reactor->step_fd_is_ready = false;
    watch_for_step(reactor->step_fd);
    return true;
}

void rondo__reactor_close(struct rondo__reactor *reactor)
{
    /* A late waker must not write to whatever the program opens next under the same number. */
    atomic_fetch_and(&reactor->users, ~(unsigned)OPEN);
    while (atomic_load(&reactor->users) != 0)
        rondo__nap(RETRY_DELAY);
    reactor->ops->close(reactor);
    if (reactor->event_fd >= 0)
        close(reactor->event_fd);
    if (reactor->step_fd >= 0)
        close(reactor->step_fd);
}

void rondo__reactor_wait(struct rondo__reactor *reactor, int64_t deadline)
{
    int64_t timeout = deadline == RONDO_FOREVER ? RONDO_FOREVER : deadline - rondo_now();
    if (timeout > 0)
        reactor->ops->wait(reactor, timeout);
}

static void send_wake(struct rondo__reactor *reactor)
{
    if (reactor->event_fd >= 0) {
        eventfd_write(reactor->event_fd, 1);
        return;
    }
    /* The kernel allocates for each message, and a lost wake would strand a task. */
    while (rondo__uring_post(reactor) == -ENOMEM)
        rondo__nap(RETRY_DELAY);
}

bool rondo__reactor_hold(struct rondo__reactor *reactor)
{
    return atomic_fetch_add(&reactor->users, ONE_WAKER) & OPEN;
}

void rondo__reactor_let_go(struct rondo__reactor *reactor)
{
    atomic_fetch_sub(&reactor->users, ONE_WAKER);
}

void rondo__reactor_wake(struct rondo__reactor *reactor)
{
    if (rondo__reactor_hold(reactor))
        send_wake(reactor);
    rondo__reactor_let_go(reactor);
}

static int read_environment(rondo_backend *kind)
{
    const char *name = getenv("RONDO_BACKEND");
    if (!name || !*name)
        return 0;
    if (strcasecmp(name, "io_uring") == 0)
        *kind = RONDO_IO_URING;
    else if (strcasecmp(name, "epoll") == 0)
        *kind = RONDO_EPOLL;
    else
        return RONDO__FAIL(-EINVAL, "RONDO_BACKEND is \"%s\": use io_uring or epoll", name);
    return 0;
}

static int probe_uring(struct rondo__backend *backend)
{
    struct rondo__reactor probe = {.step_fd = -1};
    int error = open_with(&probe, &rondo__uring_ops, true);
    if (error)
        return error;
    backend->direct_wakes = rondo__uring_post(&probe) >= 0;
    rondo__reactor_close(&probe);
    return 0;
}

int rondo__backend_choose(struct rondo__backend *backend, rondo_backend asked)
{
    if (asked != 0 && asked != RONDO_IO_URING && asked != RONDO_EPOLL)
        return RONDO__FAIL(-EINVAL, "backend is %d: use RONDO_IO_URING or RONDO_EPOLL", (int)asked);
    int error = asked ? 0 : read_environment(&asked);
    if (error)
        return error;
    *backend = (struct rondo__backend){.kind = RONDO_EPOLL, .demanded = asked != 0};
    if (asked == RONDO_EPOLL)
        return 0;
    error = probe_uring(backend);
    if (!error)
        backend->kind = RONDO_IO_URING;
    return error && !fall_back(backend, error) ? error : 0;
}
