/* Sleeps, a semaphore and socket pairs. Neither a time-out nor a cancel may lose a permit or a
 * byte. */
#include "soak.h"

#include <poll.h>
#include <sys/socket.h>

static rondo_semaphore *semaphore;
static int permits;
static atomic_int holders;
static int pairs[SHARED][2];
static _Atomic int64_t in_transit; /* the sum of the bytes, none of which is 0 */

void open_waits(struct actor *actor)
{
    permits = between(actor, 1, 3);
    require(rondo_semaphore_create(&semaphore, permits) == 0);
    for (int i = 0; i < SHARED; i++) {
        int type = SOCK_STREAM | (one_in(actor, 2) ? SOCK_NONBLOCK : 0);
        int smallest = 1;
        require(socketpair(AF_UNIX, type, 0, pairs[i]) == 0);
        require(setsockopt(pairs[i][1], SOL_SOCKET, SO_SNDBUF, &smallest, sizeof smallest) == 0);
    }
}

void pause_briefly(struct actor *actor)
{
    int64_t start = rondo_now();
    int64_t duration = short_time(actor);
    if (succeeds(duration ? rondo_sleep(duration) : rondo_yield(), -ECANCELED))
        require(rondo_now() - start >= duration);
}

void hold_permit(struct actor *actor)
{
    if (!succeeds(rondo_semaphore_acquire(semaphore, short_time(actor)), -ETIMEDOUT, -ECANCELED))
        return;
    require(add(&holders, 1) < permits);
    pause_briefly(actor);
    add(&holders, -1);
    require(rondo_semaphore_release(semaphore) == 0);
}

static int64_t sum_moved(const unsigned char *bytes, ssize_t result)
{
    int64_t sum = 0;
    succeeds(result < 0 ? (int)result : 0, -ETIMEDOUT, -ECANCELED);
    for (ssize_t i = 0; i < result; i++)
        sum += bytes[i];
    return sum;
}

void send_bytes(struct actor *actor)
{
    unsigned char bytes[4096];
    size_t size = (size_t)1 << between(actor, 0, 12);
    int fd = one_of(actor, pairs)[1];
    memset(bytes, between(actor, 1, 255), size);
    ssize_t sent = one_in(actor, 2) ? rondo_write(fd, bytes, size, short_time(actor))
                                    : rondo_send(fd, bytes, size, 0, short_time(actor));
    add(&in_transit, sum_moved(bytes, sent));
}

void receive_bytes(struct actor *actor)
{
    unsigned char bytes[2048];
    int fd = one_of(actor, pairs)[0];
    int events = one_in(actor, 4) ? rondo_wait_fd(fd, POLLIN, short_time(actor)) : POLLIN;
    succeeds(events, POLLIN, -ETIMEDOUT, -ECANCELED);
    ssize_t got = one_in(actor, 2) ? rondo_read(fd, bytes, sizeof bytes, short_time(actor))
                                   : rondo_recv(fd, bytes, sizeof bytes, 0, short_time(actor));
    add(&in_transit, -sum_moved(bytes, got));
}

static void drain_and_close(const int pair[2])
{
    unsigned char bytes[4096];
    for (ssize_t got; (got = recv(pair[0], bytes, sizeof bytes, MSG_DONTWAIT)) > 0;)
        in_transit -= sum_moved(bytes, got);
    close(pair[0]);
    close(pair[1]);
}

void audit_waits(void)
{
    for (int i = 0; i < SHARED; i++)
        drain_and_close(pairs[i]);
    require(in_transit == 0);
    for (int i = 0; i < permits; i++)
        require(rondo_semaphore_acquire(semaphore, 0) == 0);
    require(rondo_semaphore_acquire(semaphore, 0) == -ETIMEDOUT);
    require(rondo_semaphore_destroy(semaphore) == 0);
}
