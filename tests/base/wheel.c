/* The wheel, against a sorted array. */
#include "support/test.h"

#include "base/wheel.h"

#define NODES 200

struct twins {
    struct rondo__wheel wheel;
    struct rondo__node nodes[NODES];
    bool linked[NODES];
    struct rondo__node *sorted[NODES];
    int count;
};

static void add(struct twins *twins, int index, int64_t time)
{
    struct rondo__node *node = &twins->nodes[index];
    node->time = time;
    rondo__wheel_add(&twins->wheel, node);
    twins->linked[index] = true;
    int place = twins->count++;
    for (; place > 0 && twins->sorted[place - 1]->time > time; place--)
        twins->sorted[place] = twins->sorted[place - 1];
    twins->sorted[place] = node;
}

static void forget(struct twins *twins, const struct rondo__node *node)
{
    int kept = 0;
    for (int i = 0; i < twins->count; i++)
        if (twins->sorted[i] != node)
            twins->sorted[kept++] = twins->sorted[i];
    twins->count = kept;
    twins->linked[node - twins->nodes] = false;
}

static bool take(struct twins *twins, int64_t horizon)
{
    const struct rondo__node *expected =
        twins->count && twins->sorted[0]->time <= horizon ? twins->sorted[0] : NULL;
    assert_ptr_equal(rondo__wheel_take(&twins->wheel, horizon), expected);
    if (expected)
        forget(twins, expected);
    else /* or the timer thread would spin */
        assert_true(twins->count == 0 || rondo__wheel_earliest(&twins->wheel) > horizon);
    return expected != NULL;
}

/* Equal to another node's, or some distance of up to `bits` bits before or after the base. */
static int64_t pick_time(const struct twins *twins, struct random *random, int bits)
{
    if (twins->count && random_one_in(random, 4))
        return twins->sorted[random_between(random, 0, twins->count - 1)]->time;
    int64_t base = twins->wheel.base;
    int64_t distance = (int64_t)(random_bits(random) >> (64 - random_between(random, 1, bits)));
    if (random_one_in(random, 4))
        return distance < base ? base - distance : 0;
    return distance < RONDO_FOREVER - base ? base + distance : RONDO_FOREVER - 1;
}

static void act(struct twins *twins, struct random *random, int bits)
{
    int index = random_between(random, 0, NODES - 1);
    if (random_one_in(random, 4)) {
        take(twins, pick_time(twins, random, bits));
    } else if (twins->linked[index]) {
        rondo__wheel_remove(&twins->wheel, &twins->nodes[index]);
        forget(twins, &twins->nodes[index]);
    } else {
        add(twins, index, pick_time(twins, random, bits));
    }
}

TEST(nodes_leave_by_time_and_then_by_arrival_whatever_was_added_removed_and_taken)
{
    for (int seed = 0; seed < quick_or_slow(63, 6300); seed++) {
        struct random random = random_stream(seed);
        struct twins twins = {0};
        for (int i = 0; i < 2000; i++) {
            act(&twins, &random, 1 + seed % 63);
            if (twins.count)
                assert_true(rondo__wheel_earliest(&twins.wheel) <= twins.sorted[0]->time);
        }
        while (take(&twins, RONDO_FOREVER))
            continue;
        assert_int_equal(rondo__wheel_earliest(&twins.wheel), RONDO_FOREVER);
    }
}

TEST(a_node_leaves_at_its_very_nanosecond_on_every_level)
{
    struct twins twins = {0};
    for (int bit = 0; bit < 63; bit++)
        add(&twins, bit, INT64_C(1) << bit);
    for (int bit = 0; bit < 63; bit++) {
        assert_false(take(&twins, (INT64_C(1) << bit) - 1));
        assert_true(take(&twins, INT64_C(1) << bit));
    }
}
