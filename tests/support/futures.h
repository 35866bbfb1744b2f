/* Futures to test with. The fixture releases every handle that these give. Main thread only, except
 * for the functions that futures run. */
#ifndef TESTS_SUPPORT_FUTURES_H
#define TESTS_SUPPORT_FUTURES_H

#include "support/test.h"

/* Hands a handle to the fixture; the other has it released now. */
rondo_future *keep(rondo_future *future);
void let_go(rondo_future *future);

/* start(pool, .fn = do_nothing) */
#define start(pool, ...) start_with(pool, (rondo_async_options){__VA_ARGS__})
#define start_probe(pool, ...)                                                                     \
    start(pool, .fn = probe_run, .cleanup = probe_clean_up, .arg = __VA_ARGS__)
rondo_future *start_with(rondo_pool *pool, rondo_async_options options);

/* A future that the test ends, and one that has ended already. */
rondo_future *promised(void);
rondo_promise *promise_of(const rondo_future *future);
void settle(rondo_future *future, int code);
rondo_future *settled(int code);

enum step {
    THEN,
    RECOVER,
    CHAIN,
    WHEN_COMPLETE,
    STEP_KINDS
};

/* A continuation that runs the probe. The first is for any thread, and its handle is the caller's.
 */
int add_step(enum step step, rondo_future *source, rondo_future **future, rondo_pool *pool,
             struct probe *probe);
rondo_future *follow(enum step step, rondo_future *source, rondo_pool *pool, struct probe *probe);

/* A code of the source after which that kind of step runs. */
int code_that_runs(enum step step);

/* A chain that goes on to `next`. */
rondo_future *chain_to(rondo_future *source, rondo_pool *pool, rondo_future *next);

#define all_of(...) combine(rondo_future_all, (rondo_future *[]){__VA_ARGS__, NULL})
#define any_of(...) combine(rondo_future_any, (rondo_future *[]){__VA_ARGS__, NULL})
typedef int (*combinator)(rondo_runtime *, rondo_future **, rondo_future *const[], size_t);
rondo_future *combine(combinator how, rondo_future *const inputs[]);

rondo_future *time_out(rondo_future *source, int64_t timeout);

/* Waits for it, and returns its code. */
int code_of(rondo_future *future);

/* From any thread: waits without a limit, releases the handle, and returns the code. */
int join(rondo_future *future);

/* Does not count as seeing a failure. */
bool has_ended(rondo_future *future);

#define assert_ends(future, code) assert_int_equal(code_of(future), code)
#define assert_pending(future) assert_false(has_ended(future))

/* Functions for futures to run. */
int probe_step(rondo_future *source, void *probe);
void probe_observe(rondo_future *source, void *probe);
int fail_with_text(void *text);         /* -EIO */
int run_until_cancelled(void *counter); /* counts its start; -EINTR */
void count_destruction(void *counter);

struct probe *failing_probe(int code);

#endif
