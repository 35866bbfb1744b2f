/* The calls to time. Each measurement has a process of its own, so none cleans up after itself. */
#ifndef BENCH_CALLS_H
#define BENCH_CALLS_H

#include "common/must.h"
#include "common/must_rondo.h"
#include "common/units.h"

struct call {
    const char *name; /* N stands for the size */
    void (*once)(void);
    int64_t small;
    int64_t large;         /* 0 if it has no size */
    void (*prepare)(void); /* or NULL */
    bool is_for_each;      /* its time is divided by the size */
    bool is_virtual;       /* it is made on a virtual thread */
};

/* Each ends with a zeroed entry. */
extern const struct call pool_calls[], future_calls[], job_calls[], io_calls[], extra_calls[];

/* What they work with. The pool has default settings, and the directory is for scratch files. */
extern rondo_runtime *runtime;
extern rondo_pool *pool;
extern int64_t size;
extern const char *directory;

/* Options without a log, for the calls that cause warnings. */
extern const rondo_options quiet;

static inline int do_nothing(void *arg)
{
    (void)arg;
    return 0;
}

static inline struct label name_of(int64_t number)
{
    return label_of("name-%lld", (long long)number);
}

/* Goes round all numbers below the size, in an order that caches cannot foresee. */
static inline int64_t next_index(void)
{
    static int64_t index;
    return index = (index + 7919) % size;
}

#endif
