/* No library, but the least that it takes to sleep until a due time: one io_uring timeout. */
#include "common/clock.h"
#include "common/must.h"
#include "timer/adapter.h"

#include <err.h>
#include <liburing.h>
#include <stdio.h>
#include <stdlib.h>

const bool timers_may_be_early = false;

static struct io_uring ring;
static struct __kernel_timespec *deadlines;
static size_t armed;
static fired_fn fired;

/* Containers often refuse io_uring. That leaves the floor without figures, and fails no race. */
static _Noreturn void withdraw(int code)
{
    warnx("io_uring is not to be had: %s", strerror(-code));
    puts("{}");
    exit(EXIT_SUCCESS);
}

bool timers_start(const struct timers_setup *setup)
{
    deadlines = must_calloc(setup->count, sizeof *deadlines);
    fired = setup->fired;
    unsigned flags = IORING_SETUP_SINGLE_ISSUER | IORING_SETUP_DEFER_TASKRUN;
    int code = io_uring_queue_init(1, &ring, flags);
    if (code < 0)
        withdraw(code);
    return wants_variant(setup, "default");
}

void *timers_create(size_t index)
{
    return &deadlines[index];
}

/* It relies on timers being armed in the order of their indexes, which is that of their times. */
void timers_arm(void *timer, int64_t delay)
{
    int64_t due = clock_now() + delay;
    struct __kernel_timespec *deadline = timer;
    *deadline = (struct __kernel_timespec){.tv_sec = due / SECOND, .tv_nsec = due % SECOND};
    armed++;
}

static void await_deadline(struct __kernel_timespec *deadline)
{
    struct io_uring_sqe *request = io_uring_get_sqe(&ring);
    if (!request)
        errx(EXIT_FAILURE, "the ring is full");
    io_uring_prep_timeout(request, deadline, 0, IORING_TIMEOUT_ABS);
    io_uring_submit_and_wait(&ring, 1);
    struct io_uring_cqe *completion;
    must(io_uring_wait_cqe(&ring, &completion), "waiting for a timeout");
    io_uring_cqe_seen(&ring, completion);
}

void timers_run_loop(void)
{
    for (size_t index = 0; index < armed; index++) {
        await_deadline(&deadlines[index]);
        fired((void *)index);
    }
    armed = 0;
}
