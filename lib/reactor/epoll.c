#include "reactor/ops.h"

#include "base/clock.h"
#include "base/error.h"
#include "reactor/epoll_watches.h"

#include <limits.h>
#include <sys/epoll.h>
#include <sys/timerfd.h>
#include <unistd.h>

#define EVENTS_AT_ONCE 128

static void epoll_close(struct rondo__reactor *reactor)
{
    rondo__watches_destroy(reactor);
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
    return error || reactor->step_fd < 0 ? error : watch(reactor, reactor->step_fd);
}

static int epoll_open(struct rondo__reactor *reactor)
{
    reactor->deadline_fd = -1;
    reactor->watches = NULL;
    reactor->watch_count = 0;
    reactor->epoll_fd = epoll_create1(EPOLL_CLOEXEC);
    if (reactor->epoll_fd < 0)
        return rondo__fail_system(-errno, "cannot open an epoll descriptor");
    int error = watch(reactor, reactor->event_fd);
    if (!error && (reactor->step_fd >= 0 || reactor->on_done))
        error = watch_time(reactor);
    if (error)
        epoll_close(reactor);
    return error;
}

/* Returns epoll's own limit. */
static int set_limit(struct rondo__reactor *reactor, int64_t timeout)
{
    bool for_ever = timeout == RONDO_FOREVER;
    if (reactor->deadline_fd < 0)
        return for_ever ? -1 : (int)rondo__min((timeout - 1) / RONDO_MS(1) + 1, INT_MAX);
    struct itimerspec limit = {.it_value = rondo__timespec(for_ever ? 0 : timeout)};
    timerfd_settime(reactor->deadline_fd, 0, &limit, NULL);
    return -1;
}

static void epoll_sleep(struct rondo__reactor *reactor, int64_t timeout)
{
    struct epoll_event events[EVENTS_AT_ONCE];
    int count = epoll_wait(reactor->epoll_fd, events, EVENTS_AT_ONCE,
                           timeout ? set_limit(reactor, timeout) : 0);
    for (int i = 0; i < count; i++) {
        int fd = events[i].data.fd;
        if (fd == reactor->step_fd)
            reactor->step_fd_is_ready = true;
        else if (fd != reactor->event_fd && fd != reactor->deadline_fd)
            rondo__watches_notify(reactor, fd, (int)events[i].events);
    }
}

const struct rondo__reactor_ops rondo__epoll_ops = {epoll_open, epoll_close, epoll_sleep,
                                                    rondo__watches_add, rondo__watches_cancel};
