#include "io/attempt.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <termios.h>

#define TERMINAL_ROOM 256 /* the kernel's WAKEUP_CHARS */

static int result_of(ssize_t returned)
{
    return returned < 0 ? -errno : (int)returned;
}

/* Such a descriptor is always ready, and the wait for its disk cannot be avoided. */
static bool is_on_disk(int fd)
{
    struct stat status;
    return fstat(fd, &status) == 0 && (S_ISREG(status.st_mode) || S_ISBLK(status.st_mode));
}

static int transfer(const struct rondo__io *io, size_t size, int flags)
{
    struct iovec part = {io->buffer, size};
    return result_of(io->kind == RONDO__READ ? preadv2(io->fd, &part, 1, -1, flags)
                                             : pwritev2(io->fd, &part, 1, -1, flags));
}

/* A socket has a flag of its own, for where it does not know RWF_NOWAIT. */
static int transfer_at_once(const struct rondo__io *io)
{
    int result = io->size > 0 ? transfer(io, io->size, RWF_NOWAIT) : transfer(io, 0, 0);
    if (result != -EOPNOTSUPP)
        return result;
    result = result_of(io->kind == RONDO__READ ? recv(io->fd, io->buffer, io->size, MSG_DONTWAIT)
                                               : send(io->fd, io->buffer, io->size, MSG_DONTWAIT));
    return result == -ENOTSOCK ? -EOPNOTSUPP : result;
}

/* How much a descriptor that is ready takes without waiting. A terminal that processes its output
 * looks for room anew at each control character. */
static size_t sure_to_fit(const struct rondo__io *io)
{
    struct termios modes;
    if (tcgetattr(io->fd, &modes) != 0)
        return io->size < PIPE_BUF ? io->size : PIPE_BUF;
    const unsigned char *bytes = io->buffer;
    size_t size = io->size < TERMINAL_ROOM ? io->size : TERMINAL_ROOM;
    for (size_t i = 0; modes.c_oflag & OPOST && i < size; i++)
        if (bytes[i] < ' ')
            return i > 0 ? i : 1;
    return size;
}

/* Terminals, named pipes and some file systems cannot be told not to wait. */
static int read_or_write(const struct rondo__io *io, bool was_ready)
{
    int result = transfer_at_once(io);
    bool is_unsupported = result == -EOPNOTSUPP || (result == -EINVAL && is_on_disk(io->fd));
    if (result != -EAGAIN && !is_unsupported)
        return result;
    if (was_ready && is_on_disk(io->fd))
        return transfer(io, io->size, 0);
    if (was_ready && is_unsupported)
        return transfer(io, io->kind == RONDO__WRITE ? sure_to_fit(io) : io->size, 0);
    return -EAGAIN;
}

/* Returns the flags that it had. */
static int make_non_blocking(int fd)
{
    int flags = fcntl(fd, F_GETFL);
    if (flags >= 0 && !(flags & O_NONBLOCK))
        fcntl(fd, F_SETFL, flags | O_NONBLOCK);
    return flags;
}

int rondo__io_attempt(const struct rondo__io *io, bool was_ready)
{
    switch (io->kind) {
    case RONDO__RECV:
        return result_of(recv(io->fd, io->buffer, io->size, io->flags | MSG_DONTWAIT));
    case RONDO__SEND:
        return result_of(send(io->fd, io->buffer, io->size, io->flags | MSG_DONTWAIT));
    case RONDO__ACCEPT: /* for good, as other acceptors rely on it meanwhile */
        make_non_blocking(io->fd);
        return result_of(accept4(io->fd, io->buffer, io->length, SOCK_CLOEXEC));
    default:
        return read_or_write(io, was_ready);
    }
}

int rondo__connect_attempt(int fd, const struct sockaddr *address, socklen_t length)
{
    int flags = make_non_blocking(fd);
    int result = result_of(connect(fd, address, length));
    if (flags >= 0 && !(flags & O_NONBLOCK))
        fcntl(fd, F_SETFL, flags);
    return result;
}
