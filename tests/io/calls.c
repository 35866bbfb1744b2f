/* Every call does the same on a virtual and an ordinary thread, whatever the descriptor. */
#include "support/virtual.h"

#include <fcntl.h>
#include <termios.h>

#define BRIEF RONDO_MS(2)
#define LARGE ((size_t)1 << 19)

enum verb {
    READ,
    RECV,
    WRITE,
    SEND,
    WAIT,
    ACCEPT,
    CONNECT
};

struct request {
    enum verb verb;
    int fd;
    int64_t timeout;
    void *buffer; /* or the listener */
    size_t size;
    int flags;
};

static rondo_pool *pool;
static bool blocks;

static int perform(void *arg)
{
    const struct request *it = arg;
    switch (it->verb) {
    case READ:
        return (int)rondo_read(it->fd, it->buffer, it->size, it->timeout);
    case RECV:
        return (int)rondo_recv(it->fd, it->buffer, it->size, it->flags, it->timeout);
    case WRITE:
        return (int)rondo_write(it->fd, it->buffer, it->size, it->timeout);
    case SEND:
        return (int)rondo_send(it->fd, it->buffer, it->size, it->flags, it->timeout);
    case WAIT:
        return rondo_wait_fd(it->fd, it->flags, it->timeout);
    case ACCEPT:
        return rondo_accept(it->fd, it->buffer, it->buffer ? &(uint32_t){(uint32_t)it->size} : NULL,
                            it->timeout);
    default:
        return connect_to(it->buffer, it->fd, it->timeout);
    }
}

#define begin(kind, ...)                                                                           \
    start(pool, .fn = perform, .arg = &(struct request){.verb = kind, __VA_ARGS__},                \
          .arg_size = sizeof(struct request))
#define assert_gives(result, ...) assert_ends(begin(__VA_ARGS__), result)

/* Only a call that suspends lets the single virtual worker settle. */
static rondo_future *waiting(rondo_future *call)
{
    let_settle(pool);
    assert_pending(call);
    return call;
}

static void in_each_way(void (*check)(enum medium medium), enum medium first, enum medium last)
{
    rondo_pool *pools[] = {virtual_pool(.core_size = 1), new_pool(.core_size = 3)};
    for (int way = 0; way < 4; way++)
        for (enum medium medium = first; medium <= last; medium++) {
            pool = pools[way / 2];
            blocks = way % 2;
            print_message("%s, %sblocking, medium %d\n", way / 2 ? "ordinary" : "virtual",
                          blocks ? "" : "non-", medium);
            check(medium);
        }
}

#define ON_EACH(first, last, sentence)                                                             \
    static void check_##sentence(enum medium medium);                                              \
    TEST(sentence)                                                                                 \
    {                                                                                              \
        in_each_way(check_##sentence, first, last);                                                \
    }                                                                                              \
    static void check_##sentence(enum medium medium)

ON_EACH(LOCAL_SOCKET, TERMINAL, a_read_times_out_or_gives_what_has_come)
{
    struct channel channel = new_channel(medium, blocks);
    char *text = test_memory(16);
    assert_gives(-ETIMEDOUT, READ, *channel.in, 0, text, 15);
    int64_t began = rondo_now();
    assert_gives(-ETIMEDOUT, READ, *channel.in, BRIEF, text, 15);
    assert_true(rondo_now() - began >= BRIEF);
    rondo_future *reader = waiting(begin(READ, *channel.in, RONDO_FOREVER, text, 15));
    assert_int_equal(write(*channel.out, "hello", 5), 5);
    assert_ends(reader, 5);
    assert_string_equal(text, "hello");
    assert_int_equal(!(fcntl(*channel.in, F_GETFL) & O_NONBLOCK), blocks);
}

ON_EACH(LOCAL_SOCKET, FIFO, a_read_gives_0_at_the_end)
{
    struct channel channel = new_channel(medium, blocks);
    rondo_future *reader = waiting(begin(READ, *channel.in, PATIENCE, test_memory(1), 1));
    hang_up(channel.out);
    assert_ends(reader, 0);
}

static char *noise(size_t size)
{
    struct random random = random_stream(0);
    uint64_t *words = test_memory(size);
    for (size_t i = 0; i < size / sizeof *words; i++)
        words[i] = random_bits(&random);
    return (char *)words;
}

static void assert_arrives(int fd, const char *sent, size_t size)
{
    char *got = test_memory(size);
    for (size_t done = 0; done < size;) {
        ssize_t part = rondo_read(fd, got + done, size - done, PATIENCE);
        assert_true(part > 0);
        done += (size_t)part;
    }
    assert_int_equal(memcmp(got, sent, size), 0);
}

ON_EACH(LOCAL_SOCKET, TERMINAL, a_write_waits_until_all_has_gone)
{
    struct channel channel = new_channel(medium, blocks);
    char *sent = noise(LARGE);
    rondo_future *writer = waiting(begin(WRITE, *channel.out, PATIENCE, sent, LARGE));
    assert_arrives(*channel.in, sent, LARGE);
    assert_ends(writer, LARGE);
}

ON_EACH(LOCAL_SOCKET, TERMINAL, a_write_that_times_out_says_how_much_went)
{
    struct channel channel = new_channel(medium, blocks);
    char *sent = noise(LARGE);
    int size = code_of(begin(WRITE, *channel.out, BRIEF, sent, LARGE));
    size = size == -ETIMEDOUT ? 0 : size;
    assert_in_range(size, 0, LARGE - 1);
    assert_arrives(*channel.in, sent, (size_t)size);
    assert_int_equal(rondo_read(*channel.in, sent, 1, BRIEF), -ETIMEDOUT);
}

ON_EACH(TERMINAL, TERMINAL, a_full_terminal_that_expands_newlines_times_out_too)
{
    struct channel channel = new_channel(medium, blocks);
    struct termios modes;
    assert_ok(tcgetattr(*channel.out, &modes));
    modes.c_oflag = OPOST | ONLCR;
    assert_ok(tcsetattr(*channel.out, TCSANOW, &modes));
    char *sent = noise(LARGE);
    int result;
    while ((result = code_of(begin(WRITE, *channel.out, BRIEF, sent, LARGE))) > 0)
        continue;
    assert_int_equal(result, -ETIMEDOUT);
}

ON_EACH(LOCAL_SOCKET, TERMINAL, readiness_is_awaited_and_takes_nothing)
{
    struct channel channel = new_channel(medium, blocks);
    assert_gives(POLLOUT, WAIT, *channel.out, PATIENCE, .flags = POLLIN | POLLOUT);
    assert_gives(-ETIMEDOUT, WAIT, *channel.in, 0, .flags = POLLIN);
    assert_gives(-ETIMEDOUT, WAIT, *channel.in, BRIEF, .flags = POLLIN);
    rondo_future *waiter = waiting(begin(WAIT, *channel.in, RONDO_FOREVER, .flags = POLLIN));
    assert_int_equal(write(*channel.out, "x", 1), 1);
    assert_ends(waiter, POLLIN);
    assert_arrives(*channel.in, "x", 1);
    hang_up(channel.out);
    assert_true(code_of(begin(WAIT, *channel.in, PATIENCE, .flags = POLLIN)) & (POLLIN | POLLHUP));
}

ON_EACH(LOCAL_SOCKET, TCP, a_reader_and_a_writer_share_a_descriptor)
{
    struct channel channel = new_channel(medium, blocks);
    char *sent = noise(LARGE);
    rondo_future *reader = waiting(begin(RECV, *channel.out, PATIENCE, test_memory(1), 1));
    rondo_future *writer = waiting(begin(SEND, *channel.out, PATIENCE, sent, LARGE));
    assert_int_equal(write(*channel.in, "x", 1), 1);
    assert_ends(reader, 1);
    reader = waiting(begin(RECV, *channel.out, PATIENCE, test_memory(1), 1));
    assert_arrives(*channel.in, sent, LARGE);
    assert_ends(writer, LARGE);
    assert_ok(shutdown(*channel.out, SHUT_RDWR));
    assert_ends(reader, 0);
}

ON_EACH(LOCAL_SOCKET, TCP, the_flags_of_recv_work)
{
    struct channel channel = new_channel(medium, blocks);
    char *text = test_memory(8);
    assert_gives(-ETIMEDOUT, RECV, *channel.in, RONDO_FOREVER, text, 4, MSG_DONTWAIT);
    assert_int_equal(write(*channel.out, "ab", 2), 2);
    assert_gives(2, RECV, *channel.in, PATIENCE, text, 4, MSG_PEEK);
    rondo_future *reader = waiting(begin(RECV, *channel.in, PATIENCE, text, 4, MSG_WAITALL));
    assert_int_equal(write(*channel.out, "cde", 3), 3);
    assert_ends(reader, 4);
    assert_string_equal(text, "abcd");
}

ON_EACH(LOCAL_SOCKET, LOCAL_SOCKET, a_send_times_out_or_fails_without_a_signal)
{
    struct channel channel = new_channel(medium, blocks);
    char *byte = test_memory(1);
    stuff_full(channel);
    assert_gives(-ETIMEDOUT, SEND, *channel.out, BRIEF, byte, 1);
    hang_up(channel.in);
    assert_gives(-EPIPE, SEND, *channel.out, PATIENCE, byte, 1);
    assert_fails((int)rondo_send(*channel.out, byte, 1, 0, PATIENCE), -EPIPE, "cannot write to");
}

ON_EACH(LOCAL_SOCKET, TCP, connections_are_made_and_accepted)
{
    struct listener *listener = new_listener(medium == TCP ? AF_INET : AF_UNIX, 4);
    struct sockaddr_storage *peer = test_memory(sizeof *peer);
    int *client = new_socket_for(listener);
    set_blocking(*listener->fd, blocks);
    set_blocking(*client, blocks);
    assert_gives(-ETIMEDOUT, ACCEPT, *listener->fd, BRIEF);
    rondo_future *acceptor = waiting(begin(ACCEPT, *listener->fd, PATIENCE, peer, sizeof *peer));
    assert_gives(0, CONNECT, *client, PATIENCE, listener);
    int *server = kept_descriptor(code_of(acceptor));
    assert_int_equal(peer->ss_family, listener->address.ss_family);
    assert_int_equal(fcntl(*server, F_GETFD), FD_CLOEXEC);
    assert_int_equal(!(fcntl(*client, F_GETFL) & O_NONBLOCK), blocks);
    assert_int_equal(write(*client, "x", 1), 1);
    assert_arrives(*server, "x", 1);
}

ON_EACH(LOCAL_SOCKET, TCP, a_connection_times_out_or_is_refused)
{
    struct listener *listener = new_listener(medium == TCP ? AF_INET : AF_UNIX, 0);
    assert_gives(0, CONNECT, *new_socket_for(listener), PATIENCE, listener);
    assert_int_equal(rondo_wait_fd(*listener->fd, POLLIN, PATIENCE), POLLIN);
    int *client = new_socket_for(listener);
    set_blocking(*client, blocks);
    assert_gives(-ETIMEDOUT, CONNECT, *client, BRIEF, listener);
    assert_ok(shutdown(*listener->fd, SHUT_RDWR));
    assert_gives(-ECONNREFUSED, CONNECT, *new_socket_for(listener), PATIENCE, listener);
}

ON_EACH(PIPE, PIPE, a_file_is_written_and_read_at_its_offset)
{
    (void)medium;
    char path[] = "/var/tmp/rondo-file-XXXXXX";
    int fd = *kept_descriptor(mkstemp(path));
    unlink(path);
    set_blocking(fd, blocks);
    char *sent = noise(8192);
    char *got = test_memory(8192);
    assert_gives(100, WRITE, fd, PATIENCE, sent, 100);
    assert_gives(8092, WRITE, fd, PATIENCE, sent + 100, 8092);
    assert_ok(fdatasync(fd));
    assert_ok(posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED));
    assert_int_equal(lseek(fd, 0, SEEK_SET), 0);
    assert_gives(POLLIN, WAIT, fd, PATIENCE, .flags = POLLIN);
    assert_gives(10, READ, fd, PATIENCE, got, 10);
    assert_arrives(fd, sent + 10, 8182);
    assert_gives(0, READ, fd, PATIENCE, got, 1);
    assert_memory_equal(got, sent, 10);
}

ON_EACH(PIPE, PIPE, mistakes_are_errors)
{
    struct channel channel = new_channel(medium, blocks);
    char *byte = test_memory(1);
    for (enum verb verb = READ; verb <= ACCEPT; verb++) {
        assert_gives(-EBADF, verb, -1, PATIENCE, byte, 1, POLLIN);
        assert_gives(-EBADF, verb, 999, PATIENCE, byte, 1, POLLIN);
        assert_gives(-EINVAL, verb, *channel.in, -1, byte, 1, POLLIN);
    }
    assert_gives(-ENOTSOCK, RECV, *channel.in, PATIENCE, byte, 1);
    assert_gives(-EINVAL, WAIT, *channel.in, PATIENCE, .flags = POLLPRI);
    assert_gives(0, READ, *channel.in, PATIENCE, byte, 0);
    assert_gives(0, WRITE, *channel.out, PATIENCE, byte, 0);
    assert_fails(rondo_connect(*channel.in, NULL, 0, 0), -EINVAL, "address");
}

ON_EACH(PIPE, FIFO, a_write_to_the_reading_end_fails_at_once)
{
    assert_gives(-EBADF, WRITE, *new_channel(medium, blocks).in, PATIENCE, test_memory(1), 1);
}
