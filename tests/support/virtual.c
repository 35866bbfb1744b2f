#include "support/virtual.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <pty.h>
#include <sys/stat.h>

static void free_latch(void *arg)
{
    struct latch *latch = arg;
    latch_open(latch);
    eventually(latch->inside == 0);
    assert_ok(rondo_semaphore_destroy(latch->passes));
}

struct latch *new_latch(void)
{
    struct latch *latch = test_memory(sizeof *latch);
    assert_ok(rondo_semaphore_create(&latch->passes, 0));
    before_closing(free_latch, latch);
    return latch;
}

int latch_wait(void *latch)
{
    struct latch *self = latch;
    self->inside++;
    self->arrivals++;
    bool waits = !self->open;
    int error = waits ? rondo_semaphore_acquire(self->passes, RONDO_FOREVER) : 0;
    if (waits && !error && self->open)
        rondo_semaphore_release(self->passes);
    self->inside--;
    return error;
}

void latch_open(struct latch *latch)
{
    latch->open = true;
    rondo_semaphore_release(latch->passes);
}

struct latch *suspend_tasks(rondo_pool *pool, int count)
{
    struct latch *latch = new_latch();
    for (int i = 0; i < count; i++)
        assert_ok(rondo_try_submit(pool, latch_wait, latch));
    eventually(latch->arrivals == count);
    return latch;
}

void let_settle(rondo_pool *pool)
{
    assert_ok(call_on(pool, do_nothing, NULL));
}

void hang_up(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

static void close_at_the_end(void *fd)
{
    hang_up(fd);
}

int *kept_descriptor(int fd)
{
    assert_true(fd >= 0);
    int *kept = test_memory(sizeof *kept);
    *kept = fd;
    before_closing(close_at_the_end, kept);
    return kept;
}

struct listener *new_listener(int family, int backlog)
{
    struct listener *listener = test_memory(sizeof *listener);
    struct sockaddr *address = (struct sockaddr *)&listener->address;
    struct sockaddr_in own = {.sin_family = (sa_family_t)family,
                              .sin_addr = {htonl(INADDR_LOOPBACK)}};
    listener->fd = kept_descriptor(socket(family, SOCK_STREAM, 0));
    listener->length = sizeof listener->address;
    assert_ok(bind(*listener->fd, (struct sockaddr *)&own,
                   family == AF_INET ? sizeof own : sizeof own.sin_family));
    assert_ok(listen(*listener->fd, backlog));
    assert_ok(getsockname(*listener->fd, address, &listener->length));
    return listener;
}

int *new_socket_for(const struct listener *listener)
{
    return kept_descriptor(socket(listener->address.ss_family, SOCK_STREAM, 0));
}

int connect_to(const struct listener *listener, int fd, int64_t timeout)
{
    return rondo_connect(fd, (const struct sockaddr *)&listener->address, listener->length,
                         timeout);
}

/* With small buffers that the kernel does not grow, so that a full one stays full. */
static void open_tcp(int ends[2])
{
    struct listener *listener = new_listener(AF_INET, 1);
    int size = 1 << 16;
    ends[1] = socket(AF_INET, SOCK_STREAM, 0);
    assert_ok(setsockopt(*listener->fd, SOL_SOCKET, SO_RCVBUF, &size, sizeof size));
    assert_ok(setsockopt(ends[1], SOL_SOCKET, SO_SNDBUF, &size, sizeof size));
    assert_ok(connect_to(listener, ends[1], PATIENCE));
    ends[0] = accept(*listener->fd, NULL, NULL);
}

static void open_fifo(int ends[2])
{
    char directory[] = "/tmp/rondo-fifo-XXXXXX";
    char path[sizeof directory + 2];
    assert_non_null(mkdtemp(directory));
    snprintf(path, sizeof path, "%s/f", directory);
    assert_ok(mkfifo(path, 0600));
    ends[0] = open(path, O_RDONLY | O_NONBLOCK);
    ends[1] = open(path, O_WRONLY);
    unlink(path);
    rmdir(directory);
}

static void open_terminal(int ends[2])
{
    struct termios raw = {0};
    cfmakeraw(&raw);
    assert_ok(openpty(&ends[0], &ends[1], NULL, &raw, NULL));
}

void set_blocking(int fd, bool blocks)
{
    assert_ok(fcntl(fd, F_SETFL, blocks ? 0 : O_NONBLOCK));
}

struct channel new_channel(enum medium medium, bool blocks)
{
    int ends[2] = {-1, -1};
    if (medium == LOCAL_SOCKET)
        assert_ok(socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
    else if (medium == PIPE)
        assert_ok(pipe(ends));
    else
        (medium == TCP ? open_tcp : medium == FIFO ? open_fifo : open_terminal)(ends);
    set_blocking(ends[0], blocks);
    set_blocking(ends[1], blocks);
    return (struct channel){kept_descriptor(ends[0]), kept_descriptor(ends[1])};
}

void stuff_full(struct channel channel)
{
    static const char zeros[4096];
    while (rondo_write(*channel.out, zeros, sizeof zeros, 0) > 0)
        continue;
}
