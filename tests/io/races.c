/* Time-outs and cancels that meet the data, and more requests than a ring holds. */
#include "support/virtual.h"

#include <fcntl.h>

#define UNTOUCHED 0xff

struct stream {
    struct channel channel;
    atomic_int received;
    atomic_int time_outs;
    atomic_int calls;
    unsigned char buffers[4096]; /* one for each call, in turn */
    bool failed[4096];
};

/* Byte N of the stream is N % 251. */
static int receive_one(struct stream *stream, int64_t timeout)
{
    int place = stream->calls++ % COUNT(stream->buffers);
    if (stream->failed[place] && stream->buffers[place] != UNTOUCHED)
        return -EFAULT;
    stream->buffers[place] = UNTOUCHED;
    ssize_t size = rondo_read(*stream->channel.in, &stream->buffers[place], 1, timeout);
    stream->failed[place] = size < 0;
    if (size == 1)
        return stream->buffers[place] == stream->received++ % 251 ? 1 : -EILSEQ;
    stream->time_outs += size == -ETIMEDOUT;
    return (int)size;
}

static int receive_hastily(void *stream)
{
    struct random random = random_stream(1);
    int result;
    do
        result = receive_one(stream, RONDO_US(random_between(&random, 1, 60)));
    while (result == 1 || result == -ETIMEDOUT);
    return result;
}

static int receive_patiently(void *stream)
{
    return receive_one(stream, RONDO_FOREVER);
}

static struct stream *new_stream(enum medium medium)
{
    struct stream *stream = test_memory(sizeof *stream);
    stream->channel = new_channel(medium, true);
    return stream;
}

static void send_byte(const struct stream *stream, int number)
{
    assert_int_equal(
        write(*stream->channel.out, &(unsigned char){(unsigned char)(number % 251)}, 1), 1);
}

static void assert_whole(const struct stream *stream, int count)
{
    assert_int_equal(stream->received, count);
    for (int i = 0; i < COUNT(stream->buffers); i++)
        assert_true(!stream->failed[i] || stream->buffers[i] == UNTOUCHED);
}

TEST(a_time_out_loses_no_data_and_leaves_the_buffer_alone)
{
    rondo_pool *pool = virtual_pool(.core_size = 1);
    struct random random = random_stream(0);
    int count = quick_or_slow(200, 10000);
    for (enum medium medium = 0; medium < MEDIA; medium++) {
        struct stream *stream = new_stream(medium);
        rondo_future *reader = start(pool, .fn = receive_hastily, .arg = stream);
        eventually(stream->time_outs > 0);
        for (int i = 0; i < count; i++) {
            rondo_sleep(RONDO_US(random_between(&random, 0, 60)));
            send_byte(stream, i);
        }
        eventually(stream->received == count || has_ended(reader));
        rondo_future_cancel(reader);
        assert_ends(reader, -ECANCELED);
        assert_whole(stream, count);
    }
}

TEST(nor_does_a_cancel)
{
    rondo_pool *pool = virtual_pool(.core_size = 1);
    int count = quick_or_slow(60, 3000);
    for (enum medium medium = 0; medium < MEDIA; medium++) {
        struct stream *stream = new_stream(medium);
        for (int i = 0; i < count; i++) {
            int calls = stream->calls;
            rondo_future *reader;
            assert_ok(rondo_async(pool, &reader, receive_patiently, stream));
            eventually(stream->calls > calls);
            if (i % 2)
                rondo_future_cancel(reader);
            send_byte(stream, i);
            rondo_future_cancel(reader);
            int result = join(reader);
            assert_int_equal(result == -ECANCELED ? receive_one(stream, PATIENCE) : result, 1);
        }
        assert_whole(stream, count);
    }
}

struct door {
    struct listener *listener;
    atomic_int guests;
};

static int accept_hastily(void *arg)
{
    struct door *door = arg;
    for (;;) {
        int fd = rondo_accept(*door->listener->fd, NULL, NULL, RONDO_US(30));
        if (fd >= 0)
            door->guests += close(fd) == 0;
        else if (fd != -ETIMEDOUT)
            return fd;
    }
}

TEST(a_time_out_loses_no_connection)
{
    struct door door = {.listener = new_listener(AF_UNIX, 8)};
    rondo_pool *pool = virtual_pool(.core_size = 2);
    rondo_future *both = all_of(start(pool, .fn = accept_hastily, .arg = &door),
                                start(pool, .fn = accept_hastily, .arg = &door));
    int count = quick_or_slow(200, 5000);
    for (int i = 0; i < count; i++) {
        int *client = new_socket_for(door.listener);
        assert_ok(connect_to(door.listener, *client, PATIENCE));
        hang_up(client);
        rondo_sleep(RONDO_US(i % 40));
    }
    eventually(door.guests == count);
    rondo_future_cancel(both);
    assert_ends(both, -ECANCELED);
}

static int read_a_byte(void *fd)
{
    return rondo_read(*(int *)fd, &(char){0}, 1, RONDO_FOREVER) == 1 ? 0 : -EIO;
}

/* The ring has 256 entries, and room for twice as many completions. */
#define BEYOND_THE_RING 700

static rondo_pool *crowd_of_readers(struct channel channel)
{
    rondo_pool *pool = virtual_pool(.core_size = 1, .stack_size = 64 << 10);
    struct gate *gate = occupy(pool, 1);
    for (int i = 0; i < BEYOND_THE_RING; i++)
        assert_ok(rondo_submit(pool, read_a_byte, channel.in));
    gate_open(gate);
    let_settle(pool);
    return pool;
}

TEST(more_reads_than_the_ring_holds_end_at_once)
{
    struct channel channel = new_channel(LOCAL_SOCKET, true);
    rondo_pool *pool = crowd_of_readers(channel);
    assert_int_equal(write(*channel.out, test_memory(BEYOND_THE_RING), BEYOND_THE_RING),
                     BEYOND_THE_RING);
    wait_idle(pool);
    assert_int_equal(stats_of(pool).failed, 0);
}

TEST(more_reads_than_the_ring_holds_are_cancelled_at_once)
{
    rondo_pool *pool = crowd_of_readers(new_channel(LOCAL_SOCKET, true));
    rondo_runtime *rt = take_runtime();
    assert_int_equal(rondo_shutdown(rt, 0), -ETIMEDOUT);
    eventually(stats_of(pool).failed == BEYOND_THE_RING);
    rondo_close(rt);
}

static int read_until_cancelled(void *fd)
{
    ssize_t size;
    while ((size = rondo_read(*(int *)fd, &(char){0}, 1, RONDO_FOREVER)) == 1)
        continue;
    return (int)size;
}

TEST(a_descriptor_that_is_always_ready_does_not_keep_the_worker)
{
    rondo_pool *pool = virtual_pool(.core_size = 1);
    int *zeros = kept_descriptor(open("/dev/zero", O_RDONLY));
    rondo_future *reader = start(pool, .fn = read_until_cancelled, .arg = zeros);
    let_settle(pool);
    rondo_future_cancel(reader);
    assert_ends(reader, -ECANCELED);
}
