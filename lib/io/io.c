/* I/O with a time limit. A virtual thread hands it to its worker's ring. Anyone else tries it, and
 * waits until the descriptor is ready. */
#include "io/attempt.h"
#include "pool/suspend.h"

#include <poll.h>
#include <rondo/io.h>
#include <sys/uio.h>
#include <unistd.h>

/* What Linux moves in one call. */
#define LARGEST_TRANSFER 0x7ffff000U

/* For the two waits that the kernel cannot announce. */
#define RETRY_INTERVAL RONDO_MS(1)

struct call {
    struct rondo__fiber *fiber; /* NULL if it is not to suspend */
    int64_t deadline;
};

static int begin(struct call *call, int fd, int64_t timeout)
{
    call->fiber = timeout != 0 ? rondo__current_fiber(rondo__this_thread()) : NULL;
    if (fd < 0)
        return RONDO__FAIL(-EBADF, "the descriptor is %d", fd);
    return rondo__begin_wait(timeout, &call->deadline);
}

static int explain(int result, const char *verb, int fd)
{
    if (result == -ECANCELED)
        return rondo__fail_cancelled();
    return result < 0 ? rondo__fail_system(result, "cannot %s descriptor %d", verb, fd) : result;
}

/* What the kernel has done by the time that it hears of a cancel stands, and is returned. */
static int run_in_reactor(const struct call *call, struct rondo__io *io)
{
    struct rondo__reactor *reactor = call->fiber->fibers->reactor;
    io->owner = call->fiber;
    rondo__reactor_start(reactor, io);
    int error = rondo__await_flag(call->fiber, &io->is_done, call->deadline, RONDO__GIVE_UP);
    if (likely(!error))
        return io->result;
    rondo__reactor_cancel(reactor, io);
    rondo__await_flag(call->fiber, &io->is_done, RONDO_FOREVER, RONDO__KEEP_WAITING);
    return io->result == -ECANCELED || io->result == -EINTR ? error : io->result;
}

static int poll_on_thread(int fd, int events, int64_t deadline)
{
    struct pollfd watched = {.fd = fd, .events = (short)events};
    int count;
    do {
        struct timespec left = rondo__timespec(rondo__max(deadline - rondo_now(), 0));
        count = ppoll(&watched, 1, deadline == RONDO_FOREVER ? NULL : &left, NULL);
    } while (count < 0 && errno == EINTR);
    if (count <= 0)
        return count < 0 ? -errno : -ETIMEDOUT;
    return watched.revents & POLLNVAL ? -EBADF : watched.revents;
}

static int pause_before_retry(const struct call *call)
{
    int64_t now = rondo_now();
    return now >= call->deadline
               ? -ETIMEDOUT
               : rondo__sleep_until(rondo__min(now + RETRY_INTERVAL, call->deadline));
}

/* A ring reports that the peer has stopped sending, asked or not, and for as long as that lasts. */
static int wait_until_ready(const struct call *call, int fd, int events)
{
    if (!call->fiber)
        return poll_on_thread(fd, events, call->deadline);
    int result;
    do {
        result = run_in_reactor(
            call, &(struct rondo__io){.kind = RONDO__POLL, .fd = fd, .flags = events});
        result = result < 0 ? result : result & (events | POLLERR | POLLHUP);
    } while (result == 0 && (result = pause_before_retry(call)) == 0);
    return result;
}

/* A task whose descriptor is always ready would otherwise keep the worker. */
static int attempt_in_turn(const struct call *call, const struct rondo__io *io, bool was_ready)
{
    if (call->fiber && !was_ready && !rondo__fibers_take_turn(call->fiber->fibers, false) &&
        rondo_yield() < 0)
        return -ECANCELED;
    return rondo__io_attempt(io, was_ready);
}

/* A ring writes to a terminal on the worker's own thread, and waits there for room. Asking whether
 * it is one costs a system call, which is left until a write that may not wait has been refused. */
static int run_in_ring(const struct call *call, const struct rondo__io *io)
{
    struct rondo__io request = *io;
    if (io->kind == RONDO__WRITE) {
        request.flags = RWF_NOWAIT;
        int result = run_in_reactor(call, &request);
        if (likely(result != -EAGAIN && result != -EOPNOTSUPP && result != -EINVAL))
            return result;
        if (isatty(io->fd))
            return rondo__io_attempt(io, false);
        request = *io;
    }
    return run_in_reactor(call, &request);
}

/* A ring, too, gives -EAGAIN for some descriptors that are non-blocking. */
static int perform(const struct call *call, const struct rondo__io *io)
{
    bool uses_ring = call->fiber && rondo__reactor_does_io(call->fiber->fibers->reactor);
    int events = io->kind == RONDO__WRITE || io->kind == RONDO__SEND ? POLLOUT : POLLIN;
    for (bool was_ready = false;; was_ready = true) {
        int result =
            uses_ring && !was_ready ? run_in_ring(call, io) : attempt_in_turn(call, io, was_ready);
        if (likely(result != -EAGAIN && result != -EINTR))
            return result;
        if (was_ready && rondo_now() >= call->deadline)
            return -ETIMEDOUT;
        result = wait_until_ready(call, io->fd, events);
        if (result < 0)
            return result;
    }
}

static bool is_stream(int fd)
{
    int type = 0;
    getsockopt(fd, SOL_SOCKET, SO_TYPE, &type, &(socklen_t){sizeof type});
    return type == SOCK_STREAM;
}

static bool wants_the_rest(enum rondo__io_kind kind, int fd, int flags)
{
    return kind == RONDO__WRITE || kind == RONDO__SEND ||
           ((flags & (MSG_WAITALL | MSG_PEEK)) == MSG_WAITALL && is_stream(fd));
}

static ssize_t transfer(enum rondo__io_kind kind, int fd, const void *buffer, size_t size,
                        int flags, int64_t timeout)
{
    struct call call;
    int result = begin(&call, fd, flags & MSG_DONTWAIT ? 0 : timeout);
    if (result < 0)
        return result;
    size_t done = 0;
    do {
        struct rondo__io io = {
            .kind = kind,
            .fd = fd,
            .buffer = (void *)((uintptr_t)buffer + done),
            .size = size - done < LARGEST_TRANSFER ? (unsigned)(size - done) : LARGEST_TRANSFER,
            .flags = flags & ~MSG_WAITALL,
        };
        result = perform(&call, &io);
        done += (size_t)rondo__max(result, 0);
    } while (result > 0 && done < size && wants_the_rest(kind, fd, flags));
    explain(result, kind == RONDO__READ || kind == RONDO__RECV ? "read from" : "write to", fd);
    return done > 0 ? (ssize_t)done : result;
}

ssize_t rondo_read(int fd, void *buffer, size_t size, int64_t timeout)
{
    return transfer(RONDO__READ, fd, buffer, size, 0, timeout);
}

ssize_t rondo_recv(int fd, void *buffer, size_t size, int flags, int64_t timeout)
{
    return transfer(RONDO__RECV, fd, buffer, size, flags, timeout);
}

ssize_t rondo_write(int fd, const void *buffer, size_t size, int64_t timeout)
{
    return transfer(RONDO__WRITE, fd, buffer, size, 0, timeout);
}

ssize_t rondo_send(int fd, const void *buffer, size_t size, int flags, int64_t timeout)
{
    return transfer(RONDO__SEND, fd, buffer, size, flags | MSG_NOSIGNAL, timeout);
}

int rondo_wait_fd(int fd, int events, int64_t timeout)
{
    if (events == 0 || events & ~(POLLIN | POLLOUT))
        return RONDO__FAIL(-EINVAL, "events is %#x: use POLLIN, POLLOUT or both", (unsigned)events);
    struct call call;
    int error = begin(&call, fd, timeout);
    return error ? error : explain(wait_until_ready(&call, fd, events), "wait for", fd);
}

int rondo_accept(int fd, struct sockaddr *address, uint32_t *length, int64_t timeout)
{
    struct call call;
    struct rondo__io io = {.kind = RONDO__ACCEPT, .fd = fd, .buffer = address};
    io.length = length;
    int error = begin(&call, fd, timeout);
    return error ? error : explain(perform(&call, &io), "accept on", fd);
}

static int await_connection(const struct call *call, int fd)
{
    int error = wait_until_ready(call, fd, POLLOUT);
    if (error < 0)
        return error;
    return getsockopt(fd, SOL_SOCKET, SO_ERROR, &error, &(socklen_t){sizeof error}) ? -errno
                                                                                    : -error;
}

int rondo_connect(int fd, const struct sockaddr *address, uint32_t length, int64_t timeout)
{
    struct call call;
    int error = address ? begin(&call, fd, timeout) : RONDO__FAIL_NULL("the address");
    if (error)
        return error;
    /* A local listener whose backlog is full. */
    while ((error = rondo__connect_attempt(fd, address, length)) == -EAGAIN &&
           (error = pause_before_retry(&call)) == 0)
        continue;
    return explain(error == -EINPROGRESS ? await_connection(&call, fd) : error, "connect", fd);
}
