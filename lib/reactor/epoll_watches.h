/* Polls on the epoll backend. epoll takes each descriptor once, so those for one are kept together.
 */
#ifndef RONDO_REACTOR_EPOLL_WATCHES_H
#define RONDO_REACTOR_EPOLL_WATCHES_H

#include "reactor/reactor.h"

void rondo__watches_add(struct rondo__reactor *reactor, struct rondo__io *io);
void rondo__watches_cancel(struct rondo__reactor *reactor, struct rondo__io *io);

/* epoll has reported `events` for the descriptor. */
void rondo__watches_notify(struct rondo__reactor *reactor, int fd, int events);

void rondo__watches_destroy(struct rondo__reactor *reactor);

#endif
