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

/* The last few records to be given back. Each new one points ahead to the oldest of them. */
#define RONDO__PREFETCH_DISTANCE 12

struct rondo__recent {
    _Atomic(struct rondo__free_record *) records[RONDO__PREFETCH_DISTANCE];
};

struct rondo__slab {
    /* The first free record, and a count of changes that tells a record taken and put back from
     * one that never moved. */
    RONDO__OWN_LINE struct rondo__pair top;
    size_t record_size;
    struct rondo__recent recent;

    /* Batches come back here, and move to the top all at once when that is empty. So the top's line
     * stays with the thread that takes. */
    RONDO__OWN_LINE _Atomic(struct rondo__free_record *) returned;
    _Atomic(struct rondo__block *) blocks;
    _Atomic int64_t still_taken; /* once it is abandoned */
};

#define RONDO__RETURNS 64

/* Records that one thread gives back together. Zero is a valid start. */
struct rondo__returns {
    size_t given;
    struct rondo__free_record *first;
    struct rondo__free_record *last;
    struct rondo__recent recent;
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
