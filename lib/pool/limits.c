#include "pool/limits.h"

#include "base/error.h"
#include "queue/queue.h"

#include <inttypes.h>
#include <rondo/extend.h>

#define DEFAULT_QUEUE_CAPACITY 1024
#define DEFAULT_VIRTUAL_THREADS 10000
#define DEFAULT_KEEP_ALIVE RONDO_S(60)

static int check_ranges(const rondo_pool_limits *given, bool is_virtual)
{
    int largest = is_virtual ? RONDO_MAX_VIRTUAL_THREADS : RONDO_MAX_THREADS;
    int64_t capacity = given->queue_capacity;
    if (given->core_size != RONDO_ZERO &&
        (given->core_size < 0 || given->core_size > RONDO_MAX_THREADS))
        return RONDO__FAIL(-EINVAL, "core_size is %d: use 1 to %d, or RONDO_NO_CORE_THREADS",
                           given->core_size, RONDO_MAX_THREADS);
    if (given->max_size < 0 || given->max_size > largest)
        return RONDO__FAIL(-EINVAL, "max_size is %d: use 1 to %d", given->max_size, largest);
    if (capacity != RONDO_HAND_OFF && capacity != RONDO_UNBOUNDED &&
        (capacity < 0 || capacity > RONDO_MAX_QUEUE_CAPACITY))
        return RONDO__FAIL(-EINVAL,
                           "queue_capacity is %" PRId64
                           ": use 1 to %d, RONDO_HAND_OFF or RONDO_UNBOUNDED",
                           capacity, RONDO_MAX_QUEUE_CAPACITY);
    if ((unsigned)given->when_full > RONDO_ASK)
        return RONDO__FAIL(-EINVAL, "when_full is %d: use a policy, such as RONDO_CALLER_RUNS",
                           (int)given->when_full);
    int error = rondo__check_duration("block_timeout", given->block_timeout);
    if (!error)
        error = rondo__check_duration("keep_alive", given->keep_alive);
    if (!error && given->spin != RONDO_ADAPTIVE)
        error = rondo__check_duration("spin", given->spin);
    return error;
}

static int check_combination(const struct rondo__limits *limits)
{
    if (limits->max_size < limits->core_size)
        return RONDO__FAIL(-EINVAL, "max_size %d is below core_size %d: raise it, or leave it out",
                           limits->max_size, limits->core_size);
    if (limits->queue_capacity == RONDO__NO_BOUND && !limits->grow_first && !limits->is_virtual &&
        limits->max_size > rondo__limits_least_threads(limits))
        return RONDO__FAIL(-EINVAL,
                           "max_size %d would never be reached, as an unbounded queue is never "
                           "full: set a queue_capacity, raise core_size from %d, or set grow_first",
                           limits->max_size, limits->core_size);
    if (limits->queue_capacity == 0 && limits->when_full == RONDO_DISCARD_OLDEST)
        return RONDO__FAIL(-EINVAL, "when_full is RONDO_DISCARD_OLDEST, but a hand-off holds no "
                                    "oldest task: set a queue_capacity, or use RONDO_DISCARD");
    if (limits->when_full == RONDO_ASK && !limits->has_on_full)
        return RONDO__FAIL(-EINVAL, "when_full is RONDO_ASK, but on_full is NULL: set it when "
                                    "creating the pool");
    return 0;
}

static int64_t changed(int64_t current, int64_t given)
{
    switch (given) {
    case 0:
        return current;
    case RONDO_ZERO:
        return 0;
    case RONDO_UNBOUNDED:
        return RONDO__NO_BOUND;
    default:
        return given;
    }
}

static int apply(struct rondo__limits *limits, const rondo_pool_limits *given)
{
    int error = check_ranges(given, limits->is_virtual);
    if (error)
        return error;
    bool max_follows_core =
        !limits->is_virtual && limits->max_size == rondo__limits_least_threads(limits);
    limits->core_size = (int)changed(limits->core_size, given->core_size);
    if (max_follows_core)
        limits->max_size = rondo__limits_least_threads(limits);
    limits->max_size = (int)changed(limits->max_size, given->max_size);
    limits->queue_capacity = changed(limits->queue_capacity, given->queue_capacity);
    limits->when_full = given->when_full ? given->when_full : limits->when_full;
    limits->block_timeout = changed(limits->block_timeout, given->block_timeout);
    limits->keep_alive = changed(limits->keep_alive, given->keep_alive);
    limits->spin = changed(limits->spin, given->spin);
    return check_combination(limits);
}

int rondo__limits_init(struct rondo__limits *limits, const rondo_pool_options *options,
                       int default_core_size)
{
    int ceiling = options->max_size > 0 ? options->max_size : RONDO_MAX_THREADS;
    int core_size = (int)rondo__min(default_core_size, ceiling);
    *limits = (struct rondo__limits){
        .core_size = core_size,
        .max_size = options->virtual_threads ? DEFAULT_VIRTUAL_THREADS : core_size,
        .queue_capacity = DEFAULT_QUEUE_CAPACITY,
        .when_full = options->on_full ? RONDO_ASK : RONDO_CALLER_RUNS,
        .block_timeout = RONDO_FOREVER,
        .keep_alive = DEFAULT_KEEP_ALIVE,
        .spin = RONDO_ADAPTIVE,
        .has_on_full = options->on_full != NULL,
        .grow_first = options->grow_first,
        .core_times_out = options->core_times_out,
        .is_virtual = options->virtual_threads,
    };
    return apply(limits, &(rondo_pool_limits){
                             .core_size = options->core_size,
                             .max_size = options->max_size,
                             .queue_capacity = options->queue_capacity,
                             .when_full = options->when_full,
                             .block_timeout = options->block_timeout,
                             .keep_alive = options->keep_alive,
                             .spin = options->spin,
                         });
}

static int64_t as_given(int64_t value)
{
    return value ? value : RONDO_ZERO;
}

rondo_pool_limits rondo__limits_as_given(const struct rondo__limits *limits)
{
    return (rondo_pool_limits){
        .core_size = (int)as_given(limits->core_size),
        .max_size = limits->max_size,
        .queue_capacity = limits->queue_capacity == RONDO__NO_BOUND
                              ? RONDO_UNBOUNDED
                              : as_given(limits->queue_capacity),
        .when_full = limits->when_full,
        .block_timeout = as_given(limits->block_timeout),
        .keep_alive = as_given(limits->keep_alive),
        .spin = as_given(limits->spin),
    };
}

const char *rondo_when_full_name(rondo_when_full policy)
{
    static const char *const names[] = {NULL,      "caller-runs",    "reject", "block",
                                        "discard", "discard-oldest", "ask"};
    return (unsigned)policy < RONDO__COUNT(names) ? names[policy] : NULL;
}

int rondo__limits_change(struct rondo__limits *limits, const rondo_pool_limits *changes)
{
    bool unbounded = limits->queue_capacity == RONDO__NO_BOUND;
    if (changes->queue_capacity && unbounded != (changes->queue_capacity == RONDO_UNBOUNDED))
        return RONDO__FAIL(-EINVAL, "queue_capacity cannot change between bounded and unbounded: "
                                    "create another pool");
    return apply(limits, changes);
}
