/* Keys and values, such as a trace id, that follow work from thread to thread.
 *
 * Each thread has a context. A submit or a continuation captures it; the task runs with that, and
 * whatever the task changes is gone when it ends. Timers and jobs start with an empty one. */
#ifndef RONDO_CONTEXT_H
#define RONDO_CONTEXT_H

#include <rondo/base.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Bytes of keys and values in one context, counting a terminator for each. */
#define RONDO_MAX_CONTEXT 4096

/* A NULL value removes the key. -EINVAL for a NULL or empty key; -E2BIG past RONDO_MAX_CONTEXT;
 * -ENOMEM. After an error the context is as it was. */
RONDO_API int rondo_context_set(const char *key, const char *value);

/* NULL if the key is not set. Valid until this thread's context changes, or its task ends. */
RONDO_API const char *rondo_context_get(const char *key);

/* The entry at `index`, from 0; false past the last. */
RONDO_API bool rondo_context_entry(size_t index, const char **key, const char **value);

RONDO_API void rondo_context_clear(void);

/* A snapshot, which never changes and may go to any thread. NULL is the empty one. */
typedef struct rondo_context rondo_context;

/* The caller owns the result, and this thread keeps its context. */
RONDO_API rondo_context *rondo_context_save(void);

/* For event loops: gives `context` to this thread, and the thread's old one to the caller. */
RONDO_API rondo_context *rondo_context_swap(rondo_context *context);

RONDO_API void rondo_context_release(rondo_context *context);

/* Carries a program's own thread-local state in the same way. Each gets rondo_options.user, and any
 * may be NULL. None may wait. */
typedef struct rondo_decorator {
    void *(*capture)(void *user); /* on the thread that submits; returns the state */
    /* Around the task and its callbacks, and again for each attempt or chunk. `enter` returns what
     * it replaced. A virtual thread captures and leaves as it suspends, and enters as it resumes.
     */
    void *(*enter)(void *state, void *user);
    void (*leave)(void *replaced, void *user);
    void (*release)(void *state, void *user); /* once for each capture, on any thread */
} rondo_decorator;

#ifdef __cplusplus
}
#endif

#endif
