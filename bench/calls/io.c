/* Semaphores and I/O that need not wait, beside the bare system calls. */
#include "calls/calls.h"

#include <poll.h>
#include <rondo/io.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum {
    LARGE = 32768
};

static rondo_semaphore *semaphore;
static char buffer[LARGE];
static int ends[2];
static int listener;
static struct sockaddr_un address = {.sun_family = AF_UNIX};

static int must_call(int result)
{
    if (result < 0)
        err(EXIT_FAILURE, "a system call");
    return result;
}

static void must_move(ssize_t moved)
{
    if (moved != size)
        errx(EXIT_FAILURE, "%zd bytes were moved: %s", moved, rondo_error());
}

static void make_semaphore(void)
{
    must_rondo(rondo_semaphore_create(&semaphore, 1));
}

static void take_permit(void)
{
    must_rondo(rondo_semaphore_acquire(semaphore, RONDO_FOREVER));
    must_rondo(rondo_semaphore_release(semaphore));
}

static void make_pipe(void)
{
    must_call(pipe(ends));
}

static void make_sockets(void)
{
    must_call(socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
}

static void write_bare(void)
{
    must_move(write(ends[1], buffer, (size_t)size));
    must_move(read(ends[0], buffer, (size_t)size));
}

static void write_and_read(void)
{
    must_move(rondo_write(ends[1], buffer, (size_t)size, RONDO_FOREVER));
    must_move(rondo_read(ends[0], buffer, (size_t)size, RONDO_FOREVER));
}

static void send_bare(void)
{
    must_move(send(ends[1], buffer, (size_t)size, 0));
    must_move(recv(ends[0], buffer, (size_t)size, 0));
}

static void send_and_receive(void)
{
    must_move(rondo_send(ends[1], buffer, (size_t)size, 0, RONDO_FOREVER));
    must_move(rondo_recv(ends[0], buffer, (size_t)size, 0, RONDO_FOREVER));
}

static void poll_bare(void)
{
    must_call(poll(&(struct pollfd){.fd = ends[1], .events = POLLOUT}, 1, -1));
}

static void wait_for_room(void)
{
    must_rondo(rondo_wait_fd(ends[1], POLLOUT, RONDO_FOREVER));
}

static void make_listener(void)
{
    snprintf(address.sun_path, sizeof address.sun_path, "%s/socket", directory);
    listener = must_call(socket(AF_UNIX, SOCK_STREAM, 0));
    must_call(bind(listener, (struct sockaddr *)&address, sizeof address));
    must_call(listen(listener, 1));
}

static void connect_bare(void)
{
    int client = must_call(socket(AF_UNIX, SOCK_STREAM, 0));
    must_call(connect(client, (struct sockaddr *)&address, sizeof address));
    close(must_call(accept(listener, NULL, NULL)));
    close(client);
}

static void connect_and_accept(void)
{
    int client = must_call(socket(AF_UNIX, SOCK_STREAM, 0));
    must_rondo(rondo_connect(client, (struct sockaddr *)&address, sizeof address, RONDO_FOREVER));
    int server = rondo_accept(listener, NULL, NULL, RONDO_FOREVER);
    must_rondo(server);
    close(server);
    close(client);
}

#define THREE_WAYS(NAME, BARE, ONCE, LARGEST, PREPARE)                                             \
    {NAME ": the system's", (BARE), 1, (LARGEST), .prepare = (PREPARE)},                           \
        {NAME, (ONCE), 1, (LARGEST), .prepare = (PREPARE)},                                        \
    {                                                                                              \
        NAME ": virtual", (ONCE), 1, (LARGEST), (PREPARE), .is_virtual = true                      \
    }

const struct call io_calls[] = {
    {"semaphore_acquire, release", take_permit, 1, .prepare = make_semaphore},
    THREE_WAYS("write, read N bytes of a pipe", write_bare, write_and_read, LARGE, make_pipe),
    THREE_WAYS("send, recv N bytes", send_bare, send_and_receive, LARGE, make_sockets),
    THREE_WAYS("wait_fd", poll_bare, wait_for_room, 0, make_sockets),
    THREE_WAYS("connect, accept", connect_bare, connect_and_accept, 0, make_listener),
    {0},
};
