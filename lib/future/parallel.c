/* A parallel loop is an "all" of a few lanes, each of which takes chunks until none is left. */
#include "future/future.h"

#include "base/memory.h"
#include "future/stack.h"
#include "pool/admission.h"

#include <inttypes.h>
#include <rondo/parallel.h>
#include <stdlib.h>

#define CHUNKS_PER_LANE 8

struct loop {
    rondo_for_result result; /* first, as it is the future's value */
    rondo_for_options options;
    uint64_t chunk_count;
    _Atomic uint64_t next_chunk;

    pthread_mutex_t lock; /* guards the result */
    rondo_chunk_failure *failures;
    size_t capacity;
};

static void free_loop(void *arg)
{
    struct loop *loop = arg;
    for (size_t i = 0; i < loop->result.failure_count; i++)
        rondo__free_text((char *)(uintptr_t)loop->failures[i].message);
    rondo__free(loop->failures, loop->capacity * sizeof *loop->failures);
    rondo__free(loop, sizeof *loop);
}

static bool make_room(struct loop *loop)
{
    rondo_chunk_failure *failures = rondo__grow(loop->failures, &loop->capacity,
                                                loop->result.failure_count + 1, sizeof *failures);
    if (failures)
        loop->result.failures = loop->failures = failures;
    return failures != NULL;
}

static void list_failure(struct loop *loop, rondo_chunk_failure failure)
{
    char *message = rondo__copy_text(failure.message);
    failure.message = message;
    pthread_mutex_lock(&loop->lock);
    if (message && make_room(loop)) {
        loop->failures[loop->result.failure_count++] = failure;
    } else {
        loop->result.unlisted++;
        rondo__free_text(message);
    }
    pthread_mutex_unlock(&loop->lock);
}

/* Unsigned, because a range may be longer than INT64_MAX. */
static int64_t start_of(const struct loop *loop, uint64_t chunk)
{
    if (chunk >= loop->chunk_count)
        return loop->options.end;
    return (int64_t)((uint64_t)loop->options.begin + chunk * (uint64_t)loop->options.chunk_size);
}

static int run_lane(void *arg)
{
    struct loop *loop = arg;
    struct rondo__local *thread = rondo__this_thread();
    const rondo_future *lane = RONDO__CONTAINER(thread->runner->task, rondo_future, task);
    const struct rondo__decorator *decorator = rondo__future_decorator(lane);
    for (uint64_t chunk; !rondo_cancel_requested() &&
                         (chunk = atomic_fetch_add(&loop->next_chunk, 1)) < loop->chunk_count;) {
        int64_t begin = start_of(loop, chunk);
        int64_t end = start_of(loop, chunk + 1);
        struct rondo__outer outer; /* so that no chunk sees what another has set */
        rondo__context_enter(thread, &outer, lane->context, decorator, lane->decoration);
        thread->error.code = 0;
        int code = loop->options.fn(begin, end, loop->options.arg);
        if (code < 0)
            list_failure(
                loop, (rondo_chunk_failure){begin, end, code, rondo__failure_text(thread, code)});
        rondo__context_leave(thread, &outer);
    }
    return 0;
}

static int by_begin(const void *a, const void *b)
{
    int64_t first = ((const rondo_chunk_failure *)a)->begin;
    int64_t second = ((const rondo_chunk_failure *)b)->begin;
    return (first > second) - (first < second);
}

static void conclude(rondo_future *future, void *arg)
{
    struct loop *loop = arg;
    const rondo_for_result *result = &loop->result;
    uint64_t next = atomic_load(&loop->next_chunk);
    if (next < loop->chunk_count)
        list_failure(loop, (rondo_chunk_failure){start_of(loop, next), loop->options.end,
                                                 -ECANCELED, "cancelled before it started"});
    future->value = loop;
    future->destroy = free_loop;
    if (result->failure_count == 0) {
        future->code = result->unlisted ? -ENOMEM : 0;
        return;
    }
    qsort(loop->failures, result->failure_count, sizeof *loop->failures, by_begin);
    const rondo_chunk_failure *first = result->failures;
    future->code = first->code;
    rondo_fail(first->code,
               "%zu of its chunks failed; the first, from %" PRId64 " to %" PRId64 ": %s",
               result->failure_count + result->unlisted, first->begin, first->end, first->message);
    rondo__future_note_failure(future, rondo_error());
    if (first->code == -ECANCELED && result->failure_count == 1)
        atomic_fetch_or(&future->state, RONDO__SEEN);
}

static int check(const rondo_for_options *options)
{
    if (options->end < options->begin)
        return RONDO__FAIL(-EINVAL, "end %" PRId64 " is before begin %" PRId64, options->end,
                           options->begin);
    if (options->chunk_size < 0)
        return RONDO__FAIL(-EINVAL, "chunk_size is %" PRId64 ": use 1 or more",
                           options->chunk_size);
    if (options->concurrency < 0)
        return RONDO__FAIL(-EINVAL, "concurrency is %d: use 1 or more", options->concurrency);
    return 0;
}

/* Returns the number of lanes. More than the pool has threads would only wait. */
static size_t divide(struct loop *loop, rondo_pool *pool)
{
    rondo_for_options *options = &loop->options;
    uint64_t length = (uint64_t)options->end - (uint64_t)options->begin;
    uint64_t lanes =
        (uint64_t)rondo__min(options->concurrency ? options->concurrency : RONDO_MAX_THREADS,
                             atomic_load(&pool->max_size));
    if (options->chunk_size == 0)
        options->chunk_size = (int64_t)(length / (lanes * CHUNKS_PER_LANE) + 1);
    loop->chunk_count = length ? (length - 1) / (uint64_t)options->chunk_size + 1 : 0;
    return lanes < loop->chunk_count ? lanes : loop->chunk_count;
}

static void start_lane(rondo_future *lane, rondo_pool *pool, struct loop *loop)
{
    lane->pool = pool;
    lane->task = (struct rondo__task){
        .kind = &rondo__essential_kind, .fn = run_lane, .arg = loop, .name = loop->options.name};
    rondo__future_capture(lane);
    if (!rondo__future_post(lane) && rondo__future_take(lane))
        rondo__future_drop(rondo_future_retain(lane), NULL, true);
}

/* Everything that can fail comes before the first lane starts. */
static int start(struct loop *loop, rondo_pool *pool, rondo_future **future)
{
    size_t count = divide(loop, pool);
    struct rondo__stack lanes;
    rondo__stack_init(&lanes);
    int error = 0;
    for (rondo_future *lane; lanes.depth < count && !error;) {
        error = rondo__future_new(pool->host->futures, &lane, RONDO__ASYNC);
        if (!error && !rondo__stack_push(&lanes, lane))
            error = -ENOMEM;
    }
    rondo_future *all = NULL;
    if (!error)
        error = rondo__all_new(pool->host->futures, &all, lanes.futures, count);
    if (!error) {
        all->conclude = conclude;
        all->user_arg = loop;
        all->pool = pool; /* for its report */
        all->task.name = loop->options.name;
        for (size_t i = 0; i < count; i++)
            start_lane(lanes.futures[i], pool, loop);
        rondo__all_proceed(rondo_future_retain(all));
        rondo__future_hand_over(all, future);
    }
    rondo__stack_unwind(&lanes, 0);
    rondo__stack_free_memory(&lanes);
    return error;
}

int rondo_parallel_for_sized(rondo_pool *pool, rondo_future **future,
                             const rondo_for_options *options, size_t options_size)
{
    if (future)
        *future = NULL;
    rondo_for_options known;
    int error = options ? rondo_copy_sized(&known, sizeof known, options, options_size)
                        : RONDO__FAIL_NULL("options");
    if (!error)
        error = rondo__future_check_target(pool, known.fn != NULL);
    if (!error)
        error = check(&known);
    if (error)
        return error;
    if (rondo__is_refusing(pool))
        return rondo__refuse_in_shutdown(pool);
    struct loop *loop = rondo__alloc(sizeof *loop);
    if (!loop)
        return -ENOMEM;
    loop->options = known;
    loop->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    error = start(loop, pool, future);
    if (error)
        free_loop(loop);
    return error;
}
