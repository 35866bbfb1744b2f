/* One thread's supply of guarded stacks. They are cut from large mappings, since a process may have
 * only so many of those. A page costs memory only once it has been touched. */
#ifndef RONDO_FIBER_STACKS_H
#define RONDO_FIBER_STACKS_H

#include <stdbool.h>
#include <stddef.h>

struct rondo__stacks {
    size_t size;                     /* of each, in whole pages */
    struct rondo__stack_block *open; /* the mappings that have a free stack */
    size_t block_count;
    char *unused; /* mapped ahead */
    size_t unused_blocks;
    bool marks_work; /* a guard that takes no mapping has been seen to hold */
    bool marks_fail;
};

struct rondo__fiber_stack {
    struct rondo__stack_block *block;
    char *bottom;
};

void rondo__stacks_init(struct rondo__stacks *stacks, size_t size);

/* -ENOMEM, with the limit that was met in rondo_error(). */
int rondo__stacks_take(struct rondo__stacks *stacks, struct rondo__fiber_stack *stack);
void rondo__stacks_give(struct rondo__stacks *stacks, struct rondo__fiber_stack stack);

/* Returns the memory of those that have been given back. */
void rondo__stacks_sweep(struct rondo__stacks *stacks);

#endif
