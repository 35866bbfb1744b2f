/* A permit goes straight to the first in line, so that nobody can jump it. */
#include "base/fork.h"
#include "base/memory.h"
#include "pool/suspend.h"

#include <inttypes.h>
#include <rondo/io.h>

struct rondo_semaphore {
    struct rondo__line line;
    int64_t permits; /* under the line's lock; 0 while anyone waits */
    unsigned generation;
};

static int check(const rondo_semaphore *semaphore)
{
    return RONDO__CHECK_OWN(semaphore, semaphore->generation, "the semaphore");
}

int rondo_semaphore_create(rondo_semaphore **semaphore, int64_t permits)
{
    if (!semaphore)
        return RONDO__FAIL_NULL("semaphore");
    *semaphore = NULL;
    if (permits < 0)
        return RONDO__FAIL(-EINVAL, "permits is %" PRId64 ": use 0 or more", permits);
    *semaphore = rondo__alloc(sizeof **semaphore);
    if (!*semaphore)
        return -ENOMEM;
    (*semaphore)->generation = rondo__generation;
    (*semaphore)->permits = permits;
    return 0;
}

int rondo_semaphore_acquire(rondo_semaphore *semaphore, int64_t timeout)
{
    int64_t deadline;
    int error = check(semaphore);
    if (error || (error = rondo__begin_wait(timeout, &deadline)))
        return error;
    struct rondo__waiter waiter = {.fiber = rondo__current_fiber(rondo__this_thread())};
    rondo__brief_lock(&semaphore->line.lock);
    bool has_permit = semaphore->permits > 0;
    if (has_permit)
        semaphore->permits--;
    else if (timeout > 0)
        rondo__line_append(&semaphore->line, &waiter);
    rondo__brief_unlock(&semaphore->line.lock);
    if (has_permit)
        return 0;
    error = timeout > 0 ? rondo__await_signal(&semaphore->line, &waiter, deadline) : -ETIMEDOUT;
    if (error == -ETIMEDOUT)
        return rondo__fail_with(error, "the semaphore has no permit left");
    return error ? rondo__fail_cancelled() : 0;
}

int rondo_semaphore_release(rondo_semaphore *semaphore)
{
    int error = check(semaphore);
    if (error)
        return error;
    rondo__brief_lock(&semaphore->line.lock);
    struct rondo__waiter *first = rondo__line_take(&semaphore->line);
    if (!first)
        semaphore->permits += semaphore->permits < INT64_MAX;
    rondo__brief_unlock(&semaphore->line.lock);
    if (first)
        rondo__waiter_signal(first);
    return 0;
}

int rondo_semaphore_destroy(rondo_semaphore *semaphore)
{
    if (!semaphore || RONDO__IS_INHERITED(semaphore->generation))
        return 0;
    rondo__brief_lock(&semaphore->line.lock);
    bool is_awaited = semaphore->line.first != NULL;
    rondo__brief_unlock(&semaphore->line.lock);
    if (is_awaited)
        return RONDO__FAIL(-EBUSY, "someone still waits for the semaphore");
    rondo__free(semaphore, sizeof *semaphore);
    return 0;
}
