#include "reactor/ops.h"

#include "base/clock.h"
#include "base/error.h"

#include <limits.h>
#include <sys/epoll.h>
#include <sys/timerfd.h>
#include <unistd.h>

static void epoll_close(struct rondo__reactor *reactor)
{
    close(reactor->epoll_fd);
    if (reactor->deadline_fd >= 0)
        close(reactor->deadline_fd);
}

static int watch(struct rondo__reactor *reactor, int fd)
{
    struct epoll_event event = {.events = EPOLLIN | EPOLLET, .data.fd = fd};
    if (epoll_ctl(reactor->epoll_fd, EPOLL_CTL_ADD, fd, &event) == 0)
        return 0;
    return rondo__fail_system(-errno, "cannot add a descriptor to epoll");
}

/* epoll's own limit is in milliseconds, and has slack besides. */
static int watch_time(struct rondo__reactor *reactor)
{
    reactor->deadline_fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
    if (reactor->deadline_fd < 0)
        return rondo__fail_system(-errno, "cannot open a timerfd");
    int error = watch(reactor, reactor->deadline_fd);
    return error ? error : watch(reactor, reactor->step_fd);
}

static int epoll_open(struct rondo__reactor *reactor)
{
    reactor->deadline_fd = -1;
    reactor->epoll_fd = epoll_create1(EPOLL_CLOEXEC);
    if (reactor->epoll_fd < 0)
        return rondo__fail_system(-errno, "cannot open an epoll descriptor");
    int error = watch(reactor, reactor->event_fd);
    if (!error && reactor->step_fd >= 0)
        error = watch_time(reactor);
    if (error)
        epoll_close(reactor);
    return error;
}

static void epoll_sleep(struct rondo__reactor *reactor, int64_t timeout)
{
    bool for_ever = timeout == RONDO_FOREVER;
    int milliseconds = for_ever ? -1 : (int)rondo__min((timeout - 1) / RONDO_MS(1) + 1, INT_MAX);
    if (reactor->deadline_fd >= 0) {
        struct itimerspec limit = {.it_value = rondo__timespec(for_ever ? 0 : timeout)};
        timerfd_settime(reactor->deadline_fd, 0, &limit, NULL);
        milliseconds = -1;
    }
    struct epoll_event events[3];
    int count = epoll_wait(reactor->epoll_fd, events, RONDO__COUNT(events), milliseconds);
    for (int i = 0; i < count; i++)
        reactor->step_fd_is_ready |= events[i].data.fd == reactor->step_fd;
}

const struct rondo__reactor_ops rondo__epoll_ops = {epoll_open, epoll_close, epoll_sleep};
