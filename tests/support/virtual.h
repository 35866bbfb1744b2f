/* Virtual threads, and places for them to wait. The fixture frees what these give. */
#ifndef TESTS_SUPPORT_VIRTUAL_H
#define TESTS_SUPPORT_VIRTUAL_H

#include "support/futures.h"

#include <poll.h>
#include <sys/socket.h>

#define virtual_pool(...) new_pool(.virtual_threads = true, __VA_ARGS__)

/* Every stack is dear under a sanitizer. */
#define CROWD (SANITIZED ? 300 : 3000)

/* A gate that suspends a virtual thread, and blocks any other. */
struct latch {
    rondo_semaphore *passes;
    atomic_bool open;
    atomic_int arrivals;
    atomic_int inside;
};

struct latch *new_latch(void);
int latch_wait(void *latch);
void latch_open(struct latch *latch);

/* Submits that many tasks, and returns once they are all at a new latch. */
struct latch *suspend_tasks(rondo_pool *pool, int count);

/* Returns once the tasks that a pool of one worker has now have all suspended or ended. */
void let_settle(rondo_pool *pool);

/* These descriptors are closed when the test ends, unless hang_up() has done that. */
int *kept_descriptor(int fd);
void hang_up(int *fd);

enum medium {
    LOCAL_SOCKET,
    TCP,
    PIPE,
    FIFO,
    TERMINAL,
    MEDIA
};

/* What is written to `out` can be read from `in`. */
struct channel {
    int *in;
    int *out;
};

struct channel new_channel(enum medium medium, bool blocks);
void set_blocking(int fd, bool blocks);

/* Writes until the channel takes no more. */
void stuff_full(struct channel channel);

/* On loopback, or under a name that the kernel chooses. */
struct listener {
    int *fd;
    struct sockaddr_storage address;
    socklen_t length;
};

struct listener *new_listener(int family, int backlog);
int *new_socket_for(const struct listener *listener);
int connect_to(const struct listener *listener, int fd, int64_t timeout);

#endif
