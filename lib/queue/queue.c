#include "queue/queue.h"

#include "base/memory.h"

/* Enough that a full queue's two ends, and the lines prefetched ahead, do not meet. */
#define FEWEST_SLOTS 64

#define FAST_DRAIN 3 /* pops between two looks at the head */
#define AMPLE_ROOM 256
#define TIME_PER_POP 8

static size_t ring_bytes(uint64_t slots)
{
    return sizeof(struct rondo__ring) + slots * (sizeof(struct rondo__pair) + sizeof(uint64_t));
}

static uint64_t slots_for(int64_t count)
{
    uint64_t slots = FEWEST_SLOTS;
    while (slots <= (uint64_t)count)
        slots *= 2;
    return slots;
}

/* Every slot starts with a position that has already been consumed. */
static struct rondo__ring *new_ring(struct rondo__queue *queue, uint64_t slots)
{
    struct rondo__ring *ring = rondo__alloc(ring_bytes(slots));
    if (!ring)
        return NULL;
    ring->mask = slots - 1;
    ring->base = atomic_load(&queue->head);
    ring->stamps = (void *)&ring->slots[slots];
    for (uint64_t i = 0; i < slots; i++)
        atomic_init(&ring->slots[i].word, (ring->base - 1) << RONDO__TAG_BITS);
    return ring;
}

static void free_ring(struct rondo__ring *ring)
{
    rondo__free(ring, ring_bytes(ring->mask + 1));
}

int rondo__queue_init(struct rondo__queue *queue, int64_t capacity, uint64_t origin)
{
    *queue = (struct rondo__queue){
        .capacity = capacity, .tail_hint = origin, .head_hint = origin, .head = origin};
    bool bounded = capacity != RONDO__NO_BOUND;
    if (!bounded && !(queue->unbounded = rondo__alloc(sizeof *queue->unbounded)))
        return -ENOMEM;
    queue->oldest_ring = new_ring(queue, bounded ? slots_for(capacity) : RONDO__SEGMENT_SLOTS);
    atomic_init(&queue->head_ring, queue->oldest_ring);
    atomic_init(&queue->tail_ring, queue->oldest_ring);
    if (queue->oldest_ring)
        return 0;
    rondo__queue_destroy(queue);
    return -ENOMEM;
}

void rondo__queue_free_rings(struct rondo__queue *queue, struct rondo__ring *kept)
{
    while (queue->oldest_ring != kept) {
        struct rondo__ring *ring = queue->oldest_ring;
        queue->oldest_ring = atomic_load(&ring->next);
        free_ring(ring);
    }
}

void rondo__queue_destroy(struct rondo__queue *queue)
{
    rondo__queue_free_rings(queue, NULL);
    rondo__free(queue->unbounded, sizeof *queue->unbounded);
    queue->unbounded = NULL;
}

bool rondo__queue_follow_seal(struct rondo__queue *queue, struct rondo__ring *ring,
                              struct rondo__pair *seal, bool head_too)
{
    struct rondo__ring *next = atomic_load(&seal->pointer);
    if (!next)
        return false;
    atomic_store(&ring->next, next);
    struct rondo__ring *expected = ring;
    atomic_compare_exchange_strong(&queue->tail_ring, &expected, next);
    if (head_too)
        atomic_compare_exchange_strong(&queue->head_ring, &ring, next);
    return true;
}

/* Finds the first unwritten position, and mends the hint, which a stalled producer may have set far
 * back. False if the queue is closed. */
RONDO__INLINE bool find_tail(struct rondo__queue *queue, struct rondo__place *tail)
{
    uint64_t hint = tail->position = atomic_load(&queue->tail_hint);
    bool open = true;
    while (open) {
        tail->ring = atomic_load(&queue->tail_ring);
        if (tail->position < tail->ring->base)
            tail->position = tail->ring->base;
        tail->slot = &tail->ring->slots[tail->position & tail->ring->mask];
        int64_t lead = rondo__place_load(tail);
        if (lead < 0)
            break;
        tail->position += (uint64_t)lead;
        if (rondo__place_is_seal(tail))
            open = rondo__queue_follow_seal(queue, tail->ring, tail->slot, false);
        else
            tail->position++;
    }
    if (tail->position != hint)
        atomic_compare_exchange_strong(&queue->tail_hint, &hint, tail->position);
    return open;
}

/* Seals the tail ring, if that is `only` or `only` is NULL. False if it did not. */
static bool seal(struct rondo__queue *queue, const struct rondo__ring *only,
                 struct rondo__ring *next)
{
    struct rondo__place tail;
    while (find_tail(queue, &tail) && (!only || tail.ring == only)) {
        if (next)
            next->base = tail.position;
        if (rondo__place_write(&tail, atomic_load(&tail.slot->pointer), RONDO__TAG_SEAL, next)) {
            rondo__queue_follow_seal(queue, tail.ring, tail.slot, false);
            return true;
        }
    }
    return false;
}

static int add_ring(struct rondo__queue *queue, const struct rondo__ring *only_after,
                    uint64_t slots)
{
    struct rondo__ring *ring = new_ring(queue, slots);
    if (!ring)
        return -ENOMEM;
    if (!seal(queue, only_after, ring))
        free_ring(ring);
    return 0;
}

int rondo__queue_reserve(struct rondo__queue *queue, int64_t count)
{
    if ((uint64_t)count <= atomic_load(&queue->tail_ring)->mask)
        return 0;
    return add_ring(queue, NULL, slots_for(count));
}

void rondo__queue_close(struct rondo__queue *queue)
{
    rondo__visit visit = rondo__visit_begin(queue->unbounded);
    seal(queue, NULL, NULL);
    rondo__visit_end(visit);
}

/* Each look at the head takes its line from the consumers. If a nearly full queue is draining fast,
 * a look for every few slots would slow them enough to keep it full, so this waits for more room.
 */
static uint64_t find_head(struct rondo__queue *queue, uint64_t tail, int64_t capacity)
{
    uint64_t hint = atomic_load(&queue->head_hint);
    uint64_t head = atomic_load(&queue->head);
    int64_t ample = rondo__min(capacity / 4, AMPLE_ROOM);
    if (head - hint >= FAST_DRAIN && (int64_t)(tail - head) > capacity - ample) {
        rondo__pause(ample * TIME_PER_POP);
        head = atomic_load(&queue->head);
    }
    /* Release passes on, to those who load the hint, that consumers are done with these slots. */
    if (head != hint)
        atomic_store_explicit(&queue->head_hint, head, memory_order_release);
    return head;
}

enum rondo__push rondo__queue_make_sure(struct rondo__queue *queue, int64_t capacity)
{
    struct rondo__place tail;
    if (!find_tail(queue, &tail))
        return RONDO__CLOSED;
    uint64_t head = find_head(queue, tail.position, capacity);
    if ((int64_t)(tail.position - head) >= capacity)
        return RONDO__FULL;
    if (rondo__place_fits(&tail, head)) {
        rondo__queue_hint_slot(queue, tail.slot);
        return RONDO__UNSURE;
    }
    if (!queue->unbounded)
        return RONDO__FULL;
    return add_ring(queue, tail.ring, RONDO__SEGMENT_SLOTS) ? RONDO__NO_MEMORY : RONDO__UNSURE;
}

enum rondo__push rondo__queue_push_before(struct rondo__queue *queue,
                                          const struct rondo__item *item, uint64_t end,
                                          uint64_t *position)
{
    enum rondo__push push;
    do {
        *position = atomic_load(&queue->tail_hint);
        if ((int64_t)(end - *position) <= 0)
            return RONDO__FULL;
        push = rondo__queue_try_push_at(queue, *item, RONDO__NO_BOUND, *position);
        if (push == RONDO__LOST_RACE)
            rondo__back_off();
    } while (push != RONDO__PUSHED &&
             (push = rondo__queue_make_sure(queue, RONDO__NO_BOUND)) == RONDO__UNSURE);
    return push;
}

bool rondo__queue_pop_if(struct rondo__queue *queue, struct rondo__item *item,
                         bool (*is_wanted)(const void *record))
{
    struct rondo__place head;
    rondo__visit visit = rondo__visit_begin(queue->unbounded);
    bool found = rondo__queue_find_head(queue, &head) && head.word & RONDO__TAG_RECORD;
    void *record = found ? atomic_load(&head.slot->pointer) : NULL;
    /* While the head is where it was, the slot is too, so this is no plain task's argument. */
    found = found && atomic_load(&queue->head) == head.position && is_wanted(record) &&
            rondo__queue_claim(queue, &head, item);
    rondo__visit_end(visit);
    return found;
}

bool rondo__queue_is_shallow(struct rondo__queue *queue)
{
    rondo__visit visit = rondo__visit_begin(queue->unbounded);
    struct rondo__place ahead = {.position = atomic_load(&queue->head) + RONDO__READ_AHEAD};
    ahead.ring = atomic_load(&queue->head_ring);
    ahead.slot = &ahead.ring->slots[ahead.position & ahead.ring->mask];
    bool is_shallow = rondo__place_load(&ahead) < 0;
    rondo__visit_end(visit);
    return is_shallow;
}

uint64_t rondo__queue_first_stamp(struct rondo__queue *queue)
{
    struct rondo__place place;
    uint64_t stamp = 0;
    rondo__visit visit = rondo__visit_begin(queue->unbounded);
    for (bool found = rondo__queue_find_head(queue, &place); found && !stamp;) {
        if (place.word & RONDO__TAG_STAMPED)
            stamp = atomic_load(&place.ring->stamps[place.position & place.ring->mask]);
        place.slot = &place.ring->slots[++place.position & place.ring->mask];
        found = rondo__place_load(&place) == 0 && !rondo__place_is_seal(&place);
    }
    rondo__visit_end(visit);
    return stamp;
}

uint64_t rondo__queue_tail(struct rondo__queue *queue)
{
    struct rondo__place tail;
    rondo__visit visit = rondo__visit_begin(queue->unbounded);
    find_tail(queue, &tail);
    rondo__visit_end(visit);
    return tail.position;
}

int64_t rondo__queue_length(struct rondo__queue *queue)
{
    uint64_t tail = rondo__queue_tail(queue);
    return rondo__max((int64_t)(tail - atomic_load(&queue->head)), 0);
}
