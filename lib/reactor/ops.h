/* What each backend provides to reactor.c. */
#ifndef RONDO_REACTOR_OPS_H
#define RONDO_REACTOR_OPS_H

#include "reactor/reactor.h"

struct rondo__reactor_ops {
    /* The event and step descriptors, where there are to be any, are open by now. */
    int (*open)(struct rondo__reactor *reactor);
    void (*close)(struct rondo__reactor *reactor);
    /* `timeout` may be 0, or RONDO_FOREVER. */
    void (*wait)(struct rondo__reactor *reactor, int64_t timeout);
    void (*start)(struct rondo__reactor *reactor, struct rondo__io *io);
    void (*cancel)(struct rondo__reactor *reactor, struct rondo__io *io);
};

static inline void rondo__reactor_finish(struct rondo__reactor *reactor, struct rondo__io *io,
                                         int result)
{
    reactor->requests--;
    io->result = result;
    atomic_store_explicit(&io->is_done, true, memory_order_relaxed);
    reactor->on_done(io->owner);
}

extern const struct rondo__reactor_ops rondo__uring_ops;
extern const struct rondo__reactor_ops rondo__epoll_ops;

/* Posts a completion to the reactor's ring from any thread. Linux 6.13. */
int rondo__uring_post(struct rondo__reactor *reactor);

#endif
