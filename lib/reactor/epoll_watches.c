#include "reactor/epoll_watches.h"

#include "base/memory.h"
#include "reactor/ops.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/epoll.h>

static int make_room_for(struct rondo__reactor *reactor, int fd)
{
    if ((size_t)fd < reactor->watch_count)
        return 0;
    if (fcntl(fd, F_GETFD) < 0) /* or a wild number would take gigabytes */
        return -EBADF;
    void *larger =
        rondo__grow(reactor->watches, &reactor->watch_count, (size_t)fd + 1, sizeof(void *));
    if (!larger)
        return -ENOMEM;
    reactor->watches = larger;
    return 0;
}

/* For one event only, so that a descriptor need not be removed after it. */
static int arm(struct rondo__reactor *reactor, int fd)
{
    struct epoll_event event = {.events = EPOLLONESHOT, .data.fd = fd};
    for (const struct rondo__io *io = reactor->watches[fd]; io; io = io->next)
        event.events |= (unsigned)io->flags;
    if (epoll_ctl(reactor->epoll_fd, EPOLL_CTL_MOD, fd, &event) == 0 ||
        (errno == ENOENT && epoll_ctl(reactor->epoll_fd, EPOLL_CTL_ADD, fd, &event) == 0))
        return 0;
    return -errno;
}

/* Ends those that `events` concern or, if that is an error, all. */
static void finish_some(struct rondo__reactor *reactor, int fd, int events)
{
    for (struct rondo__io **link = &reactor->watches[fd], *io; (io = *link);) {
        if (events < 0 || events & (io->flags | POLLERR | POLLHUP)) {
            *link = io->next;
            rondo__reactor_finish(reactor, io, events);
        } else {
            link = &io->next;
        }
    }
}

/* epoll refuses a file, which is always ready. */
static void watch_the_rest(struct rondo__reactor *reactor, int fd)
{
    int error = reactor->watches[fd] ? arm(reactor, fd) : 0;
    if (error)
        finish_some(reactor, fd, error == -EPERM ? POLLIN | POLLOUT : error);
}

void rondo__watches_add(struct rondo__reactor *reactor, struct rondo__io *io)
{
    int error = make_room_for(reactor, io->fd);
    if (error) {
        rondo__reactor_finish(reactor, io, error);
        return;
    }
    io->next = reactor->watches[io->fd];
    reactor->watches[io->fd] = io;
    watch_the_rest(reactor, io->fd);
}

/* A copy of the descriptor would keep it armed past its close, and the number's next user would get
 * the event. */
void rondo__watches_cancel(struct rondo__reactor *reactor, struct rondo__io *io)
{
    struct rondo__io **link = &reactor->watches[io->fd];
    while (*link != io)
        link = &(*link)->next;
    *link = io->next;
    if (!reactor->watches[io->fd])
        epoll_ctl(reactor->epoll_fd, EPOLL_CTL_DEL, io->fd, NULL);
    rondo__reactor_finish(reactor, io, -ECANCELED);
}

void rondo__watches_notify(struct rondo__reactor *reactor, int fd, int events)
{
    finish_some(reactor, fd, events);
    watch_the_rest(reactor, fd);
}

void rondo__watches_destroy(struct rondo__reactor *reactor)
{
    rondo__free(reactor->watches, reactor->watch_count * sizeof(void *));
}
