/* One request for I/O. It belongs to the reactor from its start until `is_done`. */
#ifndef RONDO_REACTOR_IO_H
#define RONDO_REACTOR_IO_H

#include <stdatomic.h>
#include <stdint.h>

enum rondo__io_kind {
    RONDO__POLL,
    RONDO__READ,
    RONDO__WRITE,
    RONDO__RECV,
    RONDO__SEND,
    RONDO__ACCEPT,
};

struct rondo__io {
    enum rondo__io_kind kind;
    int fd;
    void *buffer; /* or where an accept puts the address */
    unsigned size;
    int flags; /* of a write, a send or a recv, or the events of a poll */
    uint32_t *length;

    int result;
    _Atomic uint32_t is_done;
    void *owner;
    struct rondo__io *next; /* among those that epoll has for one descriptor */
};

#endif
