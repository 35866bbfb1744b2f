/* Telling what this process made from what fork() copied into it. The threads behind a copy are
 * gone, its locks may be held for good, and its descriptors are the parent's. So a call on it
 * touches nothing, and it is never freed. */
#ifndef RONDO_BASE_FORK_H
#define RONDO_BASE_FORK_H

#include "base/error.h"

/* How many forks lie between this process and the one that loaded the library. Only a new child
 * writes it, while it has one thread: see runtime/fork.c. Objects note it when they are made. */
extern unsigned rondo__generation __attribute__((visibility("hidden")));

/* A macro, so that the first process does not even follow the pointers to the object's. */
#define RONDO__IS_INHERITED(generation)                                                            \
    (unlikely(rondo__generation) && (generation) != rondo__generation)

#define RONDO__FAIL_INHERITED(what)                                                                \
    RONDO__FAIL(-ESHUTDOWN, "%s belongs to the parent process: after fork(), make a new one", what)

/* Refuses an object that is NULL or inherited. */
#define RONDO__CHECK_OWN(object, generation, what)                                                 \
    (unlikely(!(object))               ? RONDO__FAIL_NULL(what)                                    \
     : RONDO__IS_INHERITED(generation) ? RONDO__FAIL_INHERITED(what)                               \
                                       : 0)

#endif
