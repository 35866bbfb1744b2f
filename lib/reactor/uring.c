#include "reactor/ops.h"

#include "base/clock.h"
#include "base/error.h"

#include <poll.h>

/* Small, as some kernels charge rings to RLIMIT_MEMLOCK. */
#define RING_ENTRIES 4
#define SUBMIT_RETRY RONDO_MS(1)

/* The kernel's IORING_ constants of these names are newer than the oldest headers we build with. */
#define REGISTER_SEND_MSG_RING 31 /* Linux 6.13 */
#define FEAT_NO_IOWAIT (1U << 17) /* Linux 6.15 */
#define ENTER_NO_IOWAIT (1U << 7)

/* What a completion is for. Messages from wakers are the first kind too. */
enum {
    WAKE,
    STEP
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
    int error = io_uring_queue_init(RING_ENTRIES, &reactor->ring, flags);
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

static void watch(struct rondo__reactor *reactor, int fd, uint64_t purpose, bool *watching)
{
    struct io_uring_sqe *request = fd < 0 || *watching ? NULL : io_uring_get_sqe(&reactor->ring);
    if (!request)
        return;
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

static void uring_wait(struct rondo__reactor *reactor, int64_t timeout)
{
    struct io_uring *ring = &reactor->ring;
    watch(reactor, reactor->event_fd, WAKE, &reactor->watching_event_fd);
    watch(reactor, reactor->step_fd, STEP, &reactor->watching_step_fd);
    /* With its requests refused for want of memory, it might sleep through a wake. */
    if (io_uring_sq_ready(ring) && io_uring_submit(ring) < 0)
        timeout = rondo__min(timeout, SUBMIT_RETRY);
    wait_for_completion(ring, timeout);

    struct io_uring_cqe *completion;
    while (io_uring_cq_ready(ring) && io_uring_peek_cqe(ring, &completion) == 0) {
        bool is_step = completion->user_data == STEP;
        reactor->step_fd_is_ready |= is_step;
        if (!(completion->flags & IORING_CQE_F_MORE))
            *(is_step ? &reactor->watching_step_fd : &reactor->watching_event_fd) = false;
        io_uring_cqe_seen(ring, completion);
    }
}

int rondo__uring_post(struct rondo__reactor *reactor)
{
    struct io_uring_sqe message = {0};
    io_uring_prep_msg_ring(&message, reactor->ring.ring_fd, 0, 0, 0);
    return io_uring_register((unsigned)-1, REGISTER_SEND_MSG_RING, &message, 1);
}

const struct rondo__reactor_ops rondo__uring_ops = {uring_open, uring_close, uring_wait};
