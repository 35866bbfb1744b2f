#include "queue/unbounded.h"

#include "queue/queue.h"

/* Makes the other phase the current one, if it is empty. */
static bool change_phase(struct rondo__unbounded *unbounded)
{
    unsigned other = !atomic_load(&unbounded->phase);
    for (size_t i = 0; i < RONDO__STRIPES; i++)
        if (atomic_load(&unbounded->visits[i].in_phase[other]) != 0)
            return false;
    atomic_store(&unbounded->phase, other);
    return true;
}

/* False if there was nothing to free, or a visit is in the way. */
static bool free_drained_rings(struct rondo__queue *queue, struct rondo__unbounded *unbounded)
{
    if (!unbounded->first_kept) {
        struct rondo__ring *head_ring = atomic_load(&queue->head_ring);
        if (head_ring == queue->oldest_ring)
            return false;
        unbounded->first_kept = head_ring;
        unbounded->phases_emptied = 0;
    }
    for (; unbounded->phases_emptied < 2; unbounded->phases_emptied++)
        if (!change_phase(unbounded))
            return false;
    rondo__queue_free_rings(queue, unbounded->first_kept);
    unbounded->first_kept = NULL;
    return true;
}

void rondo__unbounded_collect(struct rondo__queue *queue)
{
    struct rondo__unbounded *unbounded = queue->unbounded;
    if (!unbounded || atomic_exchange(&unbounded->collecting, true))
        return;
    while (free_drained_rings(queue, unbounded))
        continue;
    atomic_store(&unbounded->collecting, false);
}
