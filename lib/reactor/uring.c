#include "reactor/ops.h"

#include "base/error.h"

#include <poll.h>

/* Small, as some kernels charge rings to RLIMIT_MEMLOCK. */
#define RING_ENTRIES 4

/* IORING_REGISTER_SEND_MSG_RING, which is newer than the oldest headers that we build with. */
#define REGISTER_SEND_MSG_RING 31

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
    int error = io_uring_queue_init(RING_ENTRIES, &reactor->ring, flags);
    if (error)
        return rondo__fail_system(error, "cannot set up an io_uring%s",
                                  error == -EINVAL ? ", which needs Linux 6.1" : "");
    order_reuse_of_mappings();
    io_uring_ring_dontfork(&reactor->ring);
    reactor->watching_event_fd = false;
    return 0;
}

static void uring_close(struct rondo__reactor *reactor)
{
    order_reuse_of_mappings();
    io_uring_queue_exit(&reactor->ring);
}

static void watch_event_fd(struct rondo__reactor *reactor)
{
    struct io_uring_sqe *request = io_uring_get_sqe(&reactor->ring);
    if (!request)
        return;
    io_uring_prep_poll_multishot(request, reactor->event_fd, POLLIN);
    reactor->watching_event_fd = true;
}

static void uring_wait(struct rondo__reactor *reactor, int64_t timeout)
{
    if (reactor->event_fd >= 0 && !reactor->watching_event_fd)
        watch_event_fd(reactor);

    /* The limit goes with the wait, not as a request: a thread that has submitted none is not
     * counted as waiting for I/O. */
    struct __kernel_timespec limit = {timeout / RONDO_S(1), timeout % RONDO_S(1)};
    struct io_uring_cqe *completion;
    io_uring_submit_and_wait_timeout(&reactor->ring, &completion, 1,
                                     timeout == RONDO_FOREVER ? NULL : &limit, NULL);

    while (io_uring_cq_ready(&reactor->ring) &&
           io_uring_peek_cqe(&reactor->ring, &completion) == 0) {
        if (!(completion->flags & IORING_CQE_F_MORE))
            reactor->watching_event_fd = false;
        io_uring_cqe_seen(&reactor->ring, completion);
    }
}

int rondo__uring_post(struct rondo__reactor *reactor)
{
    struct io_uring_sqe message = {0};
    io_uring_prep_msg_ring(&message, reactor->ring.ring_fd, 0, 0, 0);
    return io_uring_register((unsigned)-1, REGISTER_SEND_MSG_RING, &message, 1);
}

const struct rondo__reactor_ops rondo__uring_ops = {uring_open, uring_close, uring_wait};
