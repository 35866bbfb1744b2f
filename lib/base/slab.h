/* A lock-free pool of records of one size. Its memory stays until the pool is destroyed. */
#ifndef RONDO_BASE_SLAB_H
#define RONDO_BASE_SLAB_H

#include "base/compiler.h"
#include "base/pair.h"

/* The first two words of a record while it is free. */
struct rondo__free_record {
    _Atomic(struct rondo__free_record *) next;
    _Atomic(struct rondo__free_record *) ahead; /* one further down the list, to prefetch */
};

struct rondo__slab {
    /* The first free record, and a count of changes that tells a record taken and put back from
     * one that never moved. */
    RONDO__OWN_LINE struct rondo__pair top;
    _Atomic(struct rondo__block *) blocks;
    size_t record_size;
    _Atomic int64_t still_taken; /* once it is abandoned */
};

#define RONDO__RETURNS 32

/* Records that one thread gives back together, so that the slab's line seldom leaves the thread
 * that takes them. */
struct rondo__returns {
    size_t count;
    void *records[RONDO__RETURNS];
};

/* `record_size` is a multiple of 8, from 16 to 256. */
void rondo__slab_init(struct rondo__slab *slab, size_t record_size);
void rondo__slab_destroy(struct rondo__slab *slab);

/* Says that no more will be taken. True if all are back, so that it can be destroyed now. */
bool rondo__slab_abandon(struct rondo__slab *slab);

/* A record with any contents, or NULL with rondo_error() set for -ENOMEM. */
void *rondo__slab_take(struct rondo__slab *slab);

/* Gives a record back: through `returns`, or at once if that is NULL. True if the slab has been
 * abandoned, and this was the last. */
bool rondo__slab_give(struct rondo__slab *slab, struct rondo__returns *returns, void *record);
void rondo__slab_flush(struct rondo__slab *slab, struct rondo__returns *returns);

#endif
