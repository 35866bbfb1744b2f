/* Waits that suspend a virtual thread, and block any other.
 *
 * They return 0, -ETIMEDOUT or, only on a virtual thread, -ECANCELED; and set no error text. None
 * may be called with a lock held. */
#ifndef RONDO_POOL_SUSPEND_H
#define RONDO_POOL_SUSPEND_H

#include "fiber/waiter.h"
#include "pool/task.h"

enum rondo__on_cancel {
    RONDO__GIVE_UP,
    RONDO__KEEP_WAITING,
};

/* On a fiber: until the flag is set, by code on the same thread that then readies the fiber. */
int rondo__await_flag(struct rondo__fiber *fiber, const _Atomic uint32_t *flag, int64_t deadline,
                      enum rondo__on_cancel on_cancel);

/* For a waiter that is in the line. After an error it has left that, and no signal will come. */
int rondo__await_signal(struct rondo__line *line, struct rondo__waiter *waiter, int64_t deadline);

/* As rondo__futex_wait() and rondo__futex_wake(). Up to `count` of each kind of waiter are woken.
 */
int rondo__word_wait(_Atomic uint32_t *word, uint32_t expected, int64_t deadline,
                     enum rondo__on_cancel on_cancel);
void rondo__word_wake(_Atomic uint32_t *word, int count);

int rondo__sleep_until(int64_t deadline);

/* The start of a public call that may wait: its deadline, or an error with its text. A virtual
 * thread that has been cancelled gets one. */
int rondo__begin_wait(int64_t timeout, int64_t *deadline);

int rondo__fail_cancelled(void);

/* Call it after changing what a task's kind says of its cancellation. The task may have ended. */
void rondo__task_rouse(const struct rondo__task *task);

#endif
