/* Where a library thread sleeps until another wakes it or a deadline comes: its own io_uring, or
 * epoll where that is refused. Only the owner opens, waits and closes: closing a ring interrupts
 * the closer's next system call, which a user's thread must not suffer. */
#ifndef RONDO_REACTOR_REACTOR_H
#define RONDO_REACTOR_REACTOR_H

#include "base/log.h"
#include "reactor/io.h"

#include <liburing.h>
#include <rondo/runtime.h>
#include <stdatomic.h>

/* What a runtime has found out about the kernel, shared by its reactors. */
struct rondo__backend {
    rondo_backend kind;
    bool demanded;      /* never fall back on epoll */
    bool direct_wakes;  /* Linux 6.13: any thread can post to a ring */
    atomic_int refusal; /* the first error that made a reactor fall back */
    atomic_bool refusal_logged;
};

/* Zero is a closed reactor. Its memory must outlast every waker; its descriptors need not. */
struct rondo__reactor {
    /* Bit 0 says that it is open. The rest counts the wakers that are using its descriptors. */
    atomic_uint users;
    const struct rondo__reactor_ops *ops;
    int event_fd; /* what wakers write to; -1 with direct wakes */
    int step_fd;  /* a timerfd that a step of the wall clock cancels, or -1 */
    bool step_fd_is_ready;
    void (*on_done)(void *owner); /* NULL unless it does I/O */
    int requests;                 /* under way */
    union {
        struct {
            struct io_uring ring;
            bool watching_event_fd;
            bool watching_step_fd;
        };
        struct {
            int epoll_fd;
            int deadline_fd;            /* a timerfd where deadlines must be exact; else -1 */
            struct rondo__io **watches; /* by descriptor */
            size_t watch_count;
        };
    };
};

/* Chooses from `asked`, the environment and what the kernel allows. Call it on a library thread. */
int rondo__backend_choose(struct rondo__backend *backend, rondo_backend asked);

/* Says once that epoll has taken over, if it has. It is apart from opening, where locks are held.
 */
void rondo__backend_report(struct rondo__backend *backend, struct rondo__log *log);

int rondo__reactor_open(struct rondo__reactor *reactor, struct rondo__backend *backend);

/* For a thread that keeps time: its deadlines have no slack, and a step of the wall clock ends its
 * wait. rondo__reactor_saw_step() is then true, once. */
int rondo__reactor_open_for_time(struct rondo__reactor *reactor, struct rondo__backend *backend);
bool rondo__reactor_saw_step(struct rondo__reactor *reactor);

/* For a thread that does I/O for others. Its deadlines have no slack either. */
int rondo__reactor_open_for_io(struct rondo__reactor *reactor, struct rondo__backend *backend,
                               void (*on_done)(void *owner));

/* Without a ring, it takes only RONDO__POLL. */
bool rondo__reactor_does_io(const struct rondo__reactor *reactor);

/* A request may end at once, or in any later poll or wait; until the next, the kernel may not have
 * it. One that is cancelled ends too. */
void rondo__reactor_start(struct rondo__reactor *reactor, struct rondo__io *io);
void rondo__reactor_cancel(struct rondo__reactor *reactor, struct rondo__io *io);

/* Sees to the requests without sleeping. It may use up a wake. */
void rondo__reactor_poll(struct rondo__reactor *reactor);

void rondo__reactor_close(struct rondo__reactor *reactor);

/* Sleeps until a wake or the deadline, and may return early. A wake that came first counts. */
void rondo__reactor_wait(struct rondo__reactor *reactor, int64_t deadline);

/* From any thread. It carries no data and orders no memory, and a closed reactor ignores it. */
void rondo__reactor_wake(struct rondo__reactor *reactor);

/* Between these, its close does not return. The first says whether that has yet to begin. */
bool rondo__reactor_hold(struct rondo__reactor *reactor);
void rondo__reactor_let_go(struct rondo__reactor *reactor);

#endif
