#include "base/wheel.h"

#include "base/clock.h"
#include "base/compiler.h"

#define DIGIT_BITS 6

struct place {
    int level;
    int digit;
};

static int digit_of(int64_t time, int level)
{
    return (int)(((uint64_t)time >> level * DIGIT_BITS) % RONDO__WHEEL_SLOTS);
}

static struct place place_of(int64_t time, int64_t base)
{
    int level = (63 - __builtin_clzll((uint64_t)(time ^ base) | 1)) / DIGIT_BITS;
    return (struct place){level, digit_of(time, level)};
}

static bool first_in_use(const struct rondo__wheel *wheel, struct place *place)
{
    for (place->level = 0; place->level < RONDO__WHEEL_LEVELS; place->level++) {
        if (wheel->in_use[place->level]) {
            place->digit = __builtin_ctzll(wheel->in_use[place->level]);
            return true;
        }
    }
    return false;
}

/* Puts a circle of nodes behind those that a slot holds. */
RONDO__INLINE void join(struct rondo__wheel *wheel, struct place place, struct rondo__slot circle)
{
    struct rondo__slot *slot = &wheel->slots[place.level][place.digit];
    if (!slot->first) {
        *slot = circle;
        wheel->in_use[place.level] |= UINT64_C(1) << place.digit;
        return;
    }
    struct rondo__node *old_last = slot->first->previous;
    struct rondo__node *new_last = circle.first->previous;
    old_last->next = circle.first;
    circle.first->previous = old_last;
    new_last->next = slot->first;
    slot->first->previous = new_last;
    slot->earliest = rondo__min(slot->earliest, circle.earliest);
}

static struct rondo__slot empty(struct rondo__wheel *wheel, struct place place)
{
    struct rondo__slot *slot = &wheel->slots[place.level][place.digit];
    struct rondo__slot circle = *slot;
    slot->first = NULL;
    wheel->in_use[place.level] &= ~(UINT64_C(1) << place.digit);
    return circle;
}

/* Seen from an earlier base, all the lower levels are the one slot that the old base is in. */
RONDO__SLOW_PATH static void lower_base(struct rondo__wheel *wheel, int64_t base)
{
    struct place old_base = place_of(wheel->base, base);
    for (struct place first; first_in_use(wheel, &first) && first.level < old_base.level;)
        join(wheel, old_base, empty(wheel, first));
    wheel->base = base;
}

void rondo__wheel_add(struct rondo__wheel *wheel, struct rondo__node *node)
{
    if (unlikely(node->time < wheel->base))
        lower_base(wheel, node->time);
    node->next = node->previous = node;
    join(wheel, place_of(node->time, wheel->base), (struct rondo__slot){node, node->time});
}

void rondo__wheel_remove(struct rondo__wheel *wheel, struct rondo__node *node)
{
    struct place place = place_of(node->time, wheel->base);
    struct rondo__slot *slot = &wheel->slots[place.level][place.digit];
    if (node->next == node) {
        empty(wheel, place);
        return;
    }
    node->previous->next = node->next;
    node->next->previous = node->previous;
    if (slot->first == node)
        slot->first = node->next;
}

static void spread(struct rondo__wheel *wheel, struct rondo__slot circle)
{
    wheel->base = circle.earliest;
    circle.first->previous->next = NULL;
    for (struct rondo__node *node = circle.first, *next; node; node = next) {
        next = node->next;
        __builtin_prefetch(next, 1);
        rondo__wheel_add(wheel, node);
    }
}

struct rondo__node *rondo__wheel_take(struct rondo__wheel *wheel, int64_t horizon)
{
    for (struct place first; first_in_use(wheel, &first);) {
        struct rondo__slot slot = wheel->slots[first.level][first.digit];
        if (slot.earliest > horizon)
            break;
        if (first.level == 0) {
            rondo__wheel_remove(wheel, slot.first);
            return slot.first;
        }
        spread(wheel, empty(wheel, first));
    }
    return NULL;
}

int64_t rondo__wheel_earliest(const struct rondo__wheel *wheel)
{
    struct place first;
    return first_in_use(wheel, &first) ? wheel->slots[first.level][first.digit].earliest
                                       : RONDO_FOREVER;
}
