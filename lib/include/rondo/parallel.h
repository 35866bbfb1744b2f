/* A loop over a range, in chunks, on a pool. */
#ifndef RONDO_PARALLEL_H
#define RONDO_PARALLEL_H

#include <rondo/future.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct rondo_for_options {
    int64_t begin;
    int64_t end; /* not included */
    int (*fn)(int64_t begin, int64_t end, void *arg);
    void *arg;
    int64_t chunk_size; /* default: about eight chunks for each that may run at once */
    int concurrency;    /* the most chunks under way at once; default: the pool's max_size */
    const char *name;   /* not copied */
} rondo_for_options;

typedef struct rondo_chunk_failure {
    int64_t begin;
    int64_t end;
    int code;
    const char *message;
} rondo_chunk_failure;

/* The value of the loop's future. */
typedef struct rondo_for_result {
    size_t failure_count;
    const rondo_chunk_failure *failures; /* by `begin` */
    size_t unlisted;                     /* further failures, for which memory ran out */
} rondo_for_result;

RONDO_API int rondo_parallel_for_sized(rondo_pool *pool, rondo_future **future,
                                       const rondo_for_options *options, size_t options_size);

/* A chunk that fails stops no other, and no when-full policy applies. The future ends when no chunk
 * is running any more: with 0, or the first listed failure's code. After a cancel or shutdown's
 * deadline, the rest of the range is listed as one failure, with -ECANCELED. */
static inline int rondo_parallel_for(rondo_pool *pool, rondo_future **future,
                                     const rondo_for_options *options)
{
    return rondo_parallel_for_sized(pool, future, options, sizeof *options);
}

#ifdef __cplusplus
}
#endif

#endif
