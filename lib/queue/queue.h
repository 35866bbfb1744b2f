/* The lock-free queue: many producers, many consumers, one order, and an exact bound.
 *
 * Items have consecutive positions, and position p lives in slot p % size of a ring. A producer
 * writes position, tag and payload in one 16-byte compare-and-swap, so a slot is never half
 * written and a stalled thread holds nothing up. A consumer copies the slot, and then claims its
 * position by advancing the head; it never writes to a slot.
 *
 * To move to another ring, a producer writes a seal where the next item would go; a ring keeps one
 * slot spare for that. The seal points to the next ring, in which the positions go on. A seal that
 * points nowhere closes the queue.
 *
 * Atomics without a stated order are sequentially consistent, which costs loads nothing here. */
#ifndef RONDO_QUEUE_QUEUE_H
#define RONDO_QUEUE_QUEUE_H

#include "base/clock.h"
#include "base/compiler.h"
#include "base/pair.h"
#include "queue/unbounded.h"

/* A slot's word is 52 bits of position, compared modulo 2^52, above 12 bits of tag. */
#define RONDO__TAG_BITS 12
#define RONDO__TAG_MASK 0xfffU
#define RONDO__TAG_SEAL 0xfffU
#define RONDO__TAG_STAMPED 0x800U /* the item has a stamp */
#define RONDO__TAG_RECORD                                                                          \
    0x400U /* the payload points to lines that its consumer will write; the other bits are the     \
              user's */

#define RONDO__NO_BOUND INT64_MAX

/* How many slots ahead each side asks for the line that it is going to need. */
#define RONDO__WRITE_AHEAD 24
#define RONDO__READ_AHEAD 32
#define RONDO__RECORD_AHEAD 8

struct rondo__item {
    unsigned tag;
    void *payload;
    uint64_t stamp; /* for statistics only: a stalled producer may overwrite it with its own */
};

struct rondo__ring {
    uint64_t mask; /* the number of slots, less one */
    uint64_t base; /* the first position that it holds */
    _Atomic uint64_t *stamps;
    _Atomic(struct rondo__ring *) next; /* set before the head moves on */
    RONDO__OWN_LINE struct rondo__pair slots[];
};

struct rondo__queue {
    /* Seldom written. */
    RONDO__OWN_LINE _Atomic(struct rondo__ring *) head_ring;
    _Atomic(struct rondo__ring *) tail_ring;
    _Atomic int64_t capacity;
    struct rondo__unbounded *unbounded; /* NULL in a bounded queue, which keeps outgrown rings */
    struct rondo__ring *oldest_ring;

    /* The producers' hints. Neither position is ever ahead of the truth. */
    RONDO__OWN_LINE _Atomic uint64_t tail_hint;
    _Atomic uint64_t head_hint;
    /* What the tail's slot holds. If a producer read the slot first, a polling consumer could take
     * its line back before the swap, and the line would cross twice. */
    struct rondo__pair slot_hint;

    RONDO__OWN_LINE _Atomic uint64_t head;
};

/* A position, and what its slot held. */
struct rondo__place {
    struct rondo__ring *ring;
    struct rondo__pair *slot;
    uint64_t position;
    uint64_t word;
};

enum rondo__push {
    RONDO__PUSHED,
    RONDO__FULL,
    RONDO__CLOSED,
    RONDO__NO_MEMORY, /* an unbounded queue could not grow; rondo_error() is set */
    /* Only from rondo__queue_try_push(). */
    RONDO__LOST_RACE, /* another producer is at work: back off */
    RONDO__UNSURE,    /* the hints show no room, but may be old */
};

/* `capacity` may be 0, or RONDO__NO_BOUND. The first item gets the position `origin`. */
int rondo__queue_init(struct rondo__queue *queue, int64_t capacity, uint64_t origin);
void rondo__queue_destroy(struct rondo__queue *queue);

/* Makes a bounded queue's ring hold `count` items. Do it before raising the capacity to that. */
int rondo__queue_reserve(struct rondo__queue *queue, int64_t count);

/* Refuses every later push. What is queued can still be popped. */
void rondo__queue_close(struct rondo__queue *queue);

/* Brings the hints up to date, and adds a ring if that helps. RONDO__UNSURE means: try again. */
enum rondo__push rondo__queue_make_sure(struct rondo__queue *queue, int64_t capacity);

/* Pushes on a bounded queue, whatever its capacity, if the item gets a position before `end`. */
enum rondo__push rondo__queue_push_before(struct rondo__queue *queue,
                                          const struct rondo__item *item, uint64_t end,
                                          uint64_t *position);

/* The position that the next item will get. */
uint64_t rondo__queue_tail(struct rondo__queue *queue);

/* At most the length at some moment during the call, and exact if nothing is popped meanwhile. */
int64_t rondo__queue_length(struct rondo__queue *queue);

/* Whether the head is so near the tail that consumers are reading lines that producers still write.
 */
bool rondo__queue_is_shallow(struct rondo__queue *queue);

/* The stamp of the oldest item that has one, as far as the head's ring goes; 0 if none is found. */
uint64_t rondo__queue_first_stamp(struct rondo__queue *queue);

/* Pops the oldest item only if it has a record that `is_wanted`. That may be asked about a record
 * which another thread has popped meanwhile; its answer then does not count. */
bool rondo__queue_pop_if(struct rondo__queue *queue, struct rondo__item *item,
                         bool (*is_wanted)(const void *record));

/* Moves the tail, and with `head_too` the head, past a ring's seal. False if that closes it. */
bool rondo__queue_follow_seal(struct rondo__queue *queue, struct rondo__ring *ring,
                              struct rondo__pair *seal, bool head_too);

/* Frees the rings from the oldest up to, but not including, `kept`. */
void rondo__queue_free_rings(struct rondo__queue *queue, struct rondo__ring *kept);

/* Negative if the position is not written yet, 0 if the slot holds it, and
 * otherwise how far on the slot is. */
RONDO__INLINE int64_t rondo__place_lead(const struct rondo__place *place)
{
    return (int64_t)(place->word - (place->position << RONDO__TAG_BITS)) >> RONDO__TAG_BITS;
}

RONDO__INLINE int64_t rondo__place_load(struct rondo__place *place)
{
    place->word = atomic_load(&place->slot->word);
    return rondo__place_lead(place);
}

RONDO__INLINE bool rondo__place_is_seal(const struct rondo__place *place)
{
    return (place->word & RONDO__TAG_MASK) == RONDO__TAG_SEAL;
}

/* Fails unless the slot holds the place's word and `old`. */
RONDO__INLINE bool rondo__place_write(const struct rondo__place *place, void *old, unsigned tag,
                                      void *payload)
{
    return rondo__pair_swap(place->slot, old, place->word, payload,
                            place->position << RONDO__TAG_BITS | tag);
}

/* Relaxed: a wrong hint only makes a swap fail. */
RONDO__INLINE void rondo__queue_hint_slot(struct rondo__queue *queue, struct rondo__pair *slot)
{
    atomic_store_explicit(&queue->slot_hint.word,
                          atomic_load_explicit(&slot->word, memory_order_relaxed),
                          memory_order_relaxed);
    atomic_store_explicit(&queue->slot_hint.pointer,
                          atomic_load_explicit(&slot->pointer, memory_order_relaxed),
                          memory_order_relaxed);
}

/* Whether an item here would leave the ring a slot for its seal. */
RONDO__INLINE bool rondo__place_fits(const struct rondo__place *tail, uint64_t head)
{
    return likely((int64_t)(tail->position - head) < (int64_t)tail->ring->mask) ||
           tail->position - tail->ring->base < tail->ring->mask;
}

/* One attempt that goes by the hints alone and calls nothing, within a visit. The capacity and the
 * position, which is the tail's hint, are loaded before the ring, so that neither belongs to a
 * later one. */
RONDO__INLINE enum rondo__push rondo__queue_try_push_at(struct rondo__queue *queue,
                                                        struct rondo__item item, int64_t capacity,
                                                        uint64_t position)
{
    struct rondo__place tail = {.position = position};
    struct rondo__ring *ring = tail.ring = atomic_load(&queue->tail_ring);
    uint64_t head = atomic_load(&queue->head_hint);
    if (unlikely((int64_t)(tail.position - head) >= capacity || tail.position < ring->base ||
                 !rondo__place_fits(&tail, head)))
        return RONDO__UNSURE;

    uint64_t mask = ring->mask;
    tail.slot = &ring->slots[tail.position & mask];
    tail.word = atomic_load_explicit(&queue->slot_hint.word, memory_order_relaxed);
    void *old = atomic_load_explicit(&queue->slot_hint.pointer, memory_order_relaxed);
    if (unlikely(rondo__place_lead(&tail) >= 0))
        return RONDO__LOST_RACE;
    if (unlikely(item.tag & RONDO__TAG_STAMPED)) {
        if (atomic_load(&tail.slot->word) != tail.word) /* the stamp there is another item's */
            return RONDO__LOST_RACE;
        atomic_store_explicit(&ring->stamps[tail.position & mask], item.stamp,
                              memory_order_relaxed);
    }
    if (unlikely(!rondo__place_write(&tail, old, item.tag, item.payload)))
        return RONDO__LOST_RACE;
    rondo__queue_hint_slot(queue, &ring->slots[(tail.position + 1) & mask]);
    __builtin_prefetch(&ring->slots[(tail.position + RONDO__WRITE_AHEAD) & mask], 1);
    /* Release pairs with the loads of the hint, whose threads then see this ring. */
    atomic_store_explicit(&queue->tail_hint, tail.position + 1, memory_order_release);
    return RONDO__PUSHED;
}

RONDO__INLINE enum rondo__push rondo__queue_try_push(struct rondo__queue *queue,
                                                     struct rondo__item item, int64_t capacity,
                                                     uint64_t *position)
{
    *position = atomic_load(&queue->tail_hint);
    return rondo__queue_try_push_at(queue, item, capacity, *position);
}

/* The bound is the capacity or, as far as the ring allows, `at_least`. */
RONDO__INLINE enum rondo__push rondo__queue_push(struct rondo__queue *queue,
                                                 struct rondo__item item, int64_t at_least,
                                                 uint64_t *position)
{
    enum rondo__push push;
    rondo__visit visit = rondo__visit_begin(queue->unbounded);
    do {
        int64_t capacity = rondo__max(atomic_load(&queue->capacity), at_least);
        push = rondo__queue_try_push(queue, item, capacity, position);
        if (likely(push == RONDO__PUSHED))
            break;
        if (push == RONDO__LOST_RACE)
            rondo__back_off();
        push = rondo__queue_make_sure(queue, capacity);
    } while (push == RONDO__UNSURE);
    rondo__visit_end(visit);
    return push;
}

/* Finds the oldest item, within a visit. False if there is none. */
RONDO__INLINE bool rondo__queue_find_head(struct rondo__queue *queue, struct rondo__place *head)
{
    for (;;) {
        head->position = atomic_load(&queue->head);
        head->ring = atomic_load(&queue->head_ring);
        head->slot = &head->ring->slots[head->position & head->ring->mask];
        int64_t lead = rondo__place_load(head);
        if (likely(lead == 0 && !rondo__place_is_seal(head)))
            return true;
        if (lead < 0 && head->position >= head->ring->base)
            return false;
        if (lead == 0 && !rondo__queue_follow_seal(queue, head->ring, head->slot, true))
            return false;
    }
}

RONDO__INLINE bool rondo__queue_is_empty(struct rondo__queue *queue)
{
    struct rondo__place head;
    rondo__visit visit = rondo__visit_begin(queue->unbounded);
    bool found = rondo__queue_find_head(queue, &head);
    rondo__visit_end(visit);
    return !found;
}

/* Polls an empty queue up to `polls` times, and returns as soon as it may have an item. A pause in
 * the loop would only delay that. */
RONDO__INLINE void rondo__queue_watch(struct rondo__queue *queue, int polls)
{
    struct rondo__place head;
    rondo__visit visit = rondo__visit_begin(queue->unbounded);
    if (!rondo__queue_find_head(queue, &head))
        while (polls-- > 0 && atomic_load(&head.slot->word) == head.word)
            continue;
    rondo__visit_end(visit);
}

/* Where there is one record there are usually more. */
RONDO__INLINE void rondo__queue_prefetch_record(const struct rondo__place *head)
{
    struct rondo__place later = {.position = head->position + RONDO__RECORD_AHEAD};
    later.slot = &head->ring->slots[later.position & head->ring->mask];
    if (rondo__place_load(&later) == 0)
        __builtin_prefetch(atomic_load_explicit(&later.slot->pointer, memory_order_relaxed), 1);
}

/* If the claim succeeds, no producer had overwritten the slot, so the copy is whole. */
RONDO__INLINE bool rondo__queue_claim(struct rondo__queue *queue, struct rondo__place *head,
                                      struct rondo__item *item)
{
    item->tag = head->word & RONDO__TAG_MASK;
    item->payload = atomic_load(&head->slot->pointer);
    item->stamp = 0;
    if (unlikely(item->tag & RONDO__TAG_STAMPED))
        item->stamp = atomic_load(&head->ring->stamps[head->position & head->ring->mask]);
    if (unlikely(item->tag & RONDO__TAG_RECORD))
        rondo__queue_prefetch_record(head);
    uint64_t position = head->position;
    __builtin_prefetch(&head->ring->slots[(position + RONDO__READ_AHEAD) & head->ring->mask]);
    return atomic_compare_exchange_strong(&queue->head, &position, position + 1);
}

/* False if the queue is empty. */
RONDO__INLINE bool rondo__queue_pop(struct rondo__queue *queue, struct rondo__item *item)
{
    struct rondo__place head;
    rondo__visit visit = rondo__visit_begin(queue->unbounded);
    bool found;
    while ((found = rondo__queue_find_head(queue, &head)) &&
           unlikely(!rondo__queue_claim(queue, &head, item)))
        rondo__back_off();
    rondo__visit_end(visit);
    if (unlikely(visit) && found && head.position % RONDO__SEGMENT_SLOTS == 0)
        rondo__unbounded_collect(queue);
    return found;
}

#endif
