#include "reactor/ops.h"

#include "base/clock.h"
#include "base/error.h"

#include <limits.h>
#include <sys/epoll.h>
#include <unistd.h>

static int epoll_open(struct rondo__reactor *reactor)
{
    reactor->epoll_fd = epoll_create1(EPOLL_CLOEXEC);
    if (reactor->epoll_fd < 0)
        return rondo__fail_system(-errno, "cannot open an epoll descriptor");
    struct epoll_event event = {.events = EPOLLIN | EPOLLET};
    if (epoll_ctl(reactor->epoll_fd, EPOLL_CTL_ADD, reactor->event_fd, &event) == 0)
        return 0;
    int error = rondo__fail_system(-errno, "cannot add a descriptor to epoll");
    close(reactor->epoll_fd);
    return error;
}

static void epoll_close(struct rondo__reactor *reactor)
{
    close(reactor->epoll_fd);
}

static void epoll_sleep(struct rondo__reactor *reactor, int64_t timeout)
{
    int milliseconds = (int)rondo__min((timeout - 1) / RONDO_MS(1) + 1, INT_MAX);
    struct epoll_event event;
    epoll_wait(reactor->epoll_fd, &event, 1, timeout == RONDO_FOREVER ? -1 : milliseconds);
}

const struct rondo__reactor_ops rondo__epoll_ops = {epoll_open, epoll_close, epoll_sleep};
