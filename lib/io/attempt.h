/* I/O without a ring: one try that does not block, even on a blocking descriptor. */
#ifndef RONDO_IO_ATTEMPT_H
#define RONDO_IO_ATTEMPT_H

#include "reactor/io.h"

#include <stdbool.h>
#include <sys/socket.h>

/* The result as a ring would give it, or -EAGAIN. `was_ready` says that the descriptor has just
 * been found so. */
int rondo__io_attempt(const struct rondo__io *io, bool was_ready);

/* Starts a connection, and leaves the socket as blocking as it was. */
int rondo__connect_attempt(int fd, const struct sockaddr *address, socklen_t length);

#endif
