/* Sleeping on a word, for threads that the library does not own and so cannot give a ring. */
#ifndef RONDO_BASE_FUTEX_H
#define RONDO_BASE_FUTEX_H

#include <rondo/base.h>
#include <stdatomic.h>

/* Sleeps while the word holds `expected`; it may return early. False once the deadline passed. */
bool rondo__futex_wait(_Atomic uint32_t *word, uint32_t expected, int64_t deadline);

void rondo__futex_wake(_Atomic uint32_t *word, int count);

/* A flag that is raised once. The waiter may free it as soon as its wait returns. */
struct rondo__latch {
    _Atomic uint32_t raised;
};

void rondo__latch_raise(struct rondo__latch *latch);

/* False if the deadline came first. */
bool rondo__latch_wait(struct rondo__latch *latch, int64_t deadline);

#endif
