/* Waiting for descriptors and semaphores. These calls suspend a virtual thread and block any other,
 * so one function serves both kinds of pool.
 *
 * Each takes a time limit, which may be 0 or RONDO_FOREVER, and gives -ETIMEDOUT after it. A
 * virtual thread that has been asked to stop gets -ECANCELED. Neither loses data, and the kernel is
 * done with a buffer when its call returns. Descriptors may be blocking or not. */
#ifndef RONDO_IO_H
#define RONDO_IO_H

#include <rondo/base.h>
#include <sys/types.h>

#ifdef __cplusplus
extern "C" {
#endif

/* <poll.h> and <sys/socket.h> are left out, for the common names that they take. A length is a
 * socklen_t. */
struct sockaddr;

/* Waits for POLLIN, POLLOUT or both. Returns those that have come, with POLLERR and POLLHUP. */
RONDO_API int rondo_wait_fd(int fd, int events, int64_t timeout);

/* Return as soon as there is anything to read, with its size; 0 is the end. */
RONDO_API ssize_t rondo_read(int fd, void *buffer, size_t size, int64_t timeout);
RONDO_API ssize_t rondo_recv(int fd, void *buffer, size_t size, int flags, int64_t timeout);

/* Write all of it. If an error comes after some has gone, they return how much. A send raises no
 * SIGPIPE. */
RONDO_API ssize_t rondo_write(int fd, const void *buffer, size_t size, int64_t timeout);
RONDO_API ssize_t rondo_send(int fd, const void *buffer, size_t size, int flags, int64_t timeout);

/* Returns the new descriptor, which is close-on-exec. It may leave the listener non-blocking. */
RONDO_API int rondo_accept(int fd, struct sockaddr *address, uint32_t *length, int64_t timeout);

/* After an error, close the socket. */
RONDO_API int rondo_connect(int fd, const struct sockaddr *address, uint32_t length,
                            int64_t timeout);

/* Guards something scarce. Waiters are served in order. It belongs to no runtime. */
typedef struct rondo_semaphore rondo_semaphore;

RONDO_API int rondo_semaphore_create(rondo_semaphore **semaphore, int64_t permits);
RONDO_API int rondo_semaphore_acquire(rondo_semaphore *semaphore, int64_t timeout);

/* Adds a permit, whether or not the caller took one. */
RONDO_API int rondo_semaphore_release(rondo_semaphore *semaphore);

/* -EBUSY, and nothing happens, while anyone waits for it. NULL is allowed. */
RONDO_API int rondo_semaphore_destroy(rondo_semaphore *semaphore);

#ifdef __cplusplus
}
#endif

#endif
