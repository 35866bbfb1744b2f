#include "reactor/ops.h"

#include "base/clock.h"
#include "base/error.h"

#include <poll.h>

/* Small, as some kernels charge rings to RLIMIT_MEMLOCK. */
#define RING_ENTRIES 4
#define IO_RING_ENTRIES 256
#define SUBMIT_RETRY RONDO_MS(1)

/* The kernel's IORING_ constants of these names are newer than the oldest headers we build with. */
#define REGISTER_SEND_MSG_RING 31 /* Linux 6.13 */
#define FEAT_NO_IOWAIT (1U << 17) /* Linux 6.15 */
#define ENTER_NO_IOWAIT (1U << 7)

/* What a completion is for, unless it has the address of a request. Messages from wakers are the
 * first kind too. */
enum {
    WAKE,
    STEP,
    CANCEL,
};

/* liburing maps and unmaps rings by raw system calls. ThreadSanitizer does not see those, and would
 * take a new ring at the address of another thread's old one for a race. */
static void order_reuse_of_mappings(void)
{
#ifdef __SANITIZE_THREAD__
    static atomic_uint mappings;
    atomic_fetch_add(&mappings, 1);
#endif
}

static int uring_open(struct rondo__reactor *reactor)
{
    /* Linux 6.1. Completions wait for our next sleep, and never interrupt a task. */
    unsigned flags = IORING_SETUP_SINGLE_ISSUER | IORING_SETUP_DEFER_TASKRUN;
    if (reactor->on_done) /* the flag says, without a system call, whether any are waiting */
        flags |= IORING_SETUP_TASKRUN_FLAG | IORING_SETUP_SUBMIT_ALL;
    int error = io_uring_queue_init(reactor->on_done ? IO_RING_ENTRIES : RING_ENTRIES,
                                    &reactor->ring, flags);
    if (error)
        return rondo__fail_system(error, "cannot set up an io_uring%s",
                                  error == -EINVAL ? ", which needs Linux 6.1" : "");
    order_reuse_of_mappings();
    io_uring_ring_dontfork(&reactor->ring);
    reactor->watching_event_fd = reactor->watching_step_fd = false;
    return 0;
}

static void uring_close(struct rondo__reactor *reactor)
{
    order_reuse_of_mappings();
    io_uring_queue_exit(&reactor->ring);
}

static struct io_uring_sqe *new_request(struct io_uring *ring)
{
    struct io_uring_sqe *request;
    while (!(request = io_uring_get_sqe(ring)))
        if (io_uring_submit(ring) <= 0)
            rondo__nap(SUBMIT_RETRY);
    return request;
}

static void watch(struct rondo__reactor *reactor, int fd, uint64_t purpose, bool *watching)
{
    if (fd < 0 || *watching)
        return;
    struct io_uring_sqe *request = new_request(&reactor->ring);
    io_uring_prep_poll_multishot(request, fd, POLLIN);
    io_uring_sqe_set_data64(request, purpose);
    *watching = true;
}

/* The limit goes with the wait, not as a request. The kernel counts a thread that has submitted
 * any as waiting for I/O, unless it is new enough to be told otherwise. */
static void wait_for_completion(struct io_uring *ring, int64_t timeout)
{
    struct __kernel_timespec limit = {timeout / RONDO_S(1), timeout % RONDO_S(1)};
    struct io_uring_getevents_arg extras = {.ts = timeout == RONDO_FOREVER ? 0 : (uintptr_t)&limit};
    unsigned flags = IORING_ENTER_GETEVENTS | IORING_ENTER_EXT_ARG;
    if (ring->features & FEAT_NO_IOWAIT)
        flags |= ENTER_NO_IOWAIT;
    io_uring_enter2((unsigned)ring->ring_fd, 0, 1, flags, (void *)&extras, sizeof extras);
}

static void note_completion(struct rondo__reactor *reactor, const struct io_uring_cqe *completion)
{
    if (completion->user_data > CANCEL) {
        rondo__reactor_finish(reactor, io_uring_cqe_get_data(completion), completion->res);
    } else if (completion->user_data != CANCEL) {
        bool is_step = completion->user_data == STEP;
        reactor->step_fd_is_ready |= is_step;
        if (!(completion->flags & IORING_CQE_F_MORE))
            *(is_step ? &reactor->watching_step_fd : &reactor->watching_event_fd) = false;
    }
}

static bool has_completions_in_kernel(const struct io_uring *ring)
{
    return IO_URING_READ_ONCE(*ring->sq.kflags) & (IORING_SQ_TASKRUN | IORING_SQ_CQ_OVERFLOW);
}

static void uring_wait(struct rondo__reactor *reactor, int64_t timeout)
{
    struct io_uring *ring = &reactor->ring;
    watch(reactor, reactor->event_fd, WAKE, &reactor->watching_event_fd);
    watch(reactor, reactor->step_fd, STEP, &reactor->watching_step_fd);
    if (io_uring_sq_ready(ring) || (timeout == 0 && has_completions_in_kernel(ring)))
        io_uring_submit_and_get_events(ring);
    /* With its requests refused for want of memory, it might sleep through a wake. */
    if (io_uring_sq_ready(ring))
        timeout = rondo__min(timeout, SUBMIT_RETRY);
    if (timeout > 0 && !io_uring_cq_ready(ring))
        wait_for_completion(ring, timeout);

    struct io_uring_cqe *completion;
    unsigned head;
    unsigned count = 0;
    io_uring_for_each_cqe (ring, head, completion) {
        note_completion(reactor, completion);
        count++;
    }
    io_uring_cq_advance(ring, count);
}

static void uring_start(struct rondo__reactor *reactor, struct rondo__io *io)
{
    static const uint64_t current_position = UINT64_MAX;
    struct io_uring_sqe *request = new_request(&reactor->ring);
    switch (io->kind) {
    case RONDO__POLL:
        io_uring_prep_poll_add(request, io->fd, (unsigned)io->flags);
        break;
    case RONDO__READ:
        io_uring_prep_read(request, io->fd, io->buffer, io->size, current_position);
        break;
    case RONDO__WRITE:
        io_uring_prep_write(request, io->fd, io->buffer, io->size, current_position);
        request->rw_flags = io->flags;
        break;
    case RONDO__RECV:
        io_uring_prep_recv(request, io->fd, io->buffer, io->size, io->flags);
        break;
    case RONDO__SEND:
        io_uring_prep_send(request, io->fd, io->buffer, io->size, io->flags);
        break;
    case RONDO__ACCEPT:
        io_uring_prep_accept(request, io->fd, io->buffer, io->length, SOCK_CLOEXEC);
        break;
    }
    io_uring_sqe_set_data(request, io);
}

/* Requests are taken in order, so this cannot hit a later one at the same address. */
static void uring_cancel(struct rondo__reactor *reactor, struct rondo__io *io)
{
    struct io_uring_sqe *request = new_request(&reactor->ring);
    io_uring_prep_cancel(request, io, 0);
    io_uring_sqe_set_data64(request, CANCEL);
}

int rondo__uring_post(struct rondo__reactor *reactor)
{
    struct io_uring_sqe message = {0};
    io_uring_prep_msg_ring(&message, reactor->ring.ring_fd, 0, 0, 0);
    return io_uring_register((unsigned)-1, REGISTER_SEND_MSG_RING, &message, 1);
}

const struct rondo__reactor_ops rondo__uring_ops = {uring_open, uring_close, uring_wait,
                                                    uring_start, uring_cancel};
