/* The slab: no record has two owners, however often it is taken and put back meanwhile. */
#include "checks.h"

#include "base/slab.h"

#define THREADS 3
#define RECORD_SIZE 256

struct record {
    uintptr_t links[2]; /* where the slab keeps its own */
    bool taken;
};

static struct rondo__slab slab;

static struct record *take(void)
{
    struct record *record = rondo__slab_take(&slab);
    MODEL_REQUIRE(!record->taken, "a record has two owners");
    *record = (struct record){.taken = true};
    return record;
}

static void give(struct record *record)
{
    record->taken = false;
    rondo__slab_give(&slab, NULL, record);
}

/* Returning the first while keeping the second leaves the same top above a different list. */
static void *take_two_and_keep_one(void *unused)
{
    struct record *first = take();
    take();
    give(first);
    return unused;
}

static void run(const void *unused)
{
    (void)unused;
    rondo__slab_init(&slab, RECORD_SIZE);
    give(take());
    for (int i = 0; i < THREADS; i++)
        model_spawn(take_two_and_keep_one, NULL);
    model_may_freeze(MODEL_ANY_THREAD);
    model_begin_race();
    model_settle();
    model_end_race();
    model_thaw();
    model_settle();
    take_two_and_keep_one(NULL);
    rondo__slab_destroy(&slab);
}

const struct model_check slab_checks[] = {
    {"slab/owners", run, NULL, {1, 0}, {2, 0}, true},
    {0},
};
