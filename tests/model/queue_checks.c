/* The queue, in rings of four slots. Each thread follows a script, with a letter for each call:
 *
 *   p  push        g  grow, which seals the ring
 *   c  pop         e  ask whether it is empty                    s  shrink to one
 *   x  close */
#include "checks.h"
#include "history.h"

#include "base/memory.h"
#include "queue/queue.h"

#define MOST_SCRIPTS 5
#define GROWN_CAPACITY (RONDO__SEGMENT_SLOTS + 1)
#define JUST_BEFORE_WRAP ((UINT64_C(1) << (64 - RONDO__TAG_BITS)) - 2)

struct scenario {
    int64_t capacity;
    char *before;
    char *scripts[MOST_SCRIPTS];
    bool freezes;
};

static struct rondo__queue queue;
static uintptr_t last_item;

/* Without making a step of it. */
static int64_t capacity_now(void)
{
    return queue.capacity;
}

/* The tag repeats the item, to show a slot that was read in two halves. */
static unsigned tag_of(uintptr_t item)
{
    return (unsigned)item;
}

static void push(void)
{
    struct call *call = history_begin();
    call->item = ++last_item;
    struct rondo__item item = {.tag = tag_of(call->item), .payload = (void *)call->item};
    int64_t capacity = capacity_now();
    uint64_t position;
    enum rondo__push result = rondo__queue_push(&queue, item, 0, &position);
    call->least_capacity = rondo__min(capacity, capacity_now());
    call->most_capacity = rondo__max(capacity, capacity_now());
    static const enum answer answers[] = {
        [RONDO__PUSHED] = PUSHED, [RONDO__FULL] = WAS_FULL, [RONDO__CLOSED] = WAS_CLOSED};
    MODEL_REQUIRE(result < RONDO__COUNT(answers), "a push answered %d", result);
    history_end(call, answers[result]);
}

static bool pop(void)
{
    struct call *call = history_begin();
    struct rondo__item item = {0};
    bool found = rondo__queue_pop(&queue, &item);
    call->item = found ? (uintptr_t)item.payload : 0;
    MODEL_REQUIRE(!found || item.tag == tag_of(call->item), "an item has another's tag");
    history_end(call, found ? POPPED : WAS_EMPTY);
    return found;
}

static void make_call(char letter)
{
    struct call *call = letter == 'e' || letter == 'x' ? history_begin() : NULL;
    switch (letter) {
    case 'c':
        pop();
        break;
    case 'e':
        history_end(call, rondo__queue_is_empty(&queue) ? WAS_EMPTY : WAS_NOT_EMPTY);
        break;
    case 'x':
        rondo__queue_close(&queue);
        history_end(call, CLOSED_IT);
        break;
    case 'g':
        rondo__queue_reserve(&queue, GROWN_CAPACITY);
        atomic_store(&queue.capacity, GROWN_CAPACITY);
        break;
    case 's':
        atomic_store(&queue.capacity, 1);
        break;
    default:
        push();
    }
}

static void *follow(void *script)
{
    for (const char *letter = script; letter && *letter; letter++)
        make_call(*letter);
    return NULL;
}

/* A bounded queue's own first ring is too long to lap, so it borrows an unbounded one's. */
static void open_queue(int64_t capacity)
{
    rondo__queue_init(&queue, RONDO__NO_BOUND, JUST_BEFORE_WRAP);
    if (capacity == RONDO__NO_BOUND)
        return;
    rondo__free(queue.unbounded, sizeof *queue.unbounded);
    queue.unbounded = NULL;
    queue.capacity = capacity;
}

static void drain_and_destroy(void)
{
    while (pop())
        continue;
    history_judge();
    MODEL_REQUIRE(rondo__queue_length(&queue) == 0, "an empty queue has a length");
    rondo__unbounded_collect(&queue);
    MODEL_REQUIRE(!queue.unbounded || queue.oldest_ring == queue.head_ring,
                  "a drained ring was not freed");
    rondo__queue_destroy(&queue);
}

static void run(const void *arg)
{
    const struct scenario *scenario = arg;
    history_reset();
    last_item = 0;
    open_queue(scenario->capacity);
    follow(scenario->before);

    int count = 0;
    for (; count < MOST_SCRIPTS && scenario->scripts[count]; count++)
        model_spawn(follow, scenario->scripts[count]);
    if (scenario->freezes)
        model_may_freeze(MODEL_ANY_THREAD);
    model_begin_race();
    model_settle();
    model_end_race();
    for (int thread = 1; thread <= count; thread++)
        MODEL_REQUIRE(model_has_exited(thread) || model_is_frozen(thread), "a thread is held up");

    /* Past the bound and round the ring: a frozen thread must cost not even one place. */
    if (scenario->freezes)
        follow("ppppppccccccpc");
    model_thaw();
    model_settle();
    drain_and_destroy();
}

#define SCENARIO(...)                                                                              \
    run, &(const struct scenario)                                                                  \
    {                                                                                              \
        .capacity = __VA_ARGS__                                                                    \
    }
#define UNBOUNDED RONDO__NO_BOUND

const struct model_check queue_checks[] = {
    {"queue/one-place", SCENARIO(1, "", {"pp", "p", "cec"}), {2, 0}, {3, 0}, true},
    {"queue/full-ring", SCENARIO(3, "ppp", {"pp", "p", "cc", "c"}), {2, 0}, {2, 100000}, true},
    {"queue/lapped", SCENARIO(3, "p", {"pp", "ce", "cpcpcpcpp"}), {2, 0}, {3, 0}, true},
    {"queue/growth", SCENARIO(3, "pp", {"gp", "ppp", "cccc"}), {2, 0}, {3, 0}, true},
    {"queue/growth-when-empty", SCENARIO(1, "pc", {"gpc", "pp", "ec"}), {2, 0}, {3, 0}, true},
    {"queue/shrinking", SCENARIO(3, "pp", {"sp", "pp", "cc"}), {2, 0}, {3, 0}, true},
    {"queue/close", SCENARIO(3, "pp", {"xp", "pp", "ccc"}), {2, 0}, {3, 0}, true},
    {"queue/close-and-growth", SCENARIO(2, "p", {"xc", "gp", "pc"}), {2, 0}, {3, 0}, true},
    {"queue/unbounded-link", SCENARIO(UNBOUNDED, "ppp", {"pp", "px", "cc"}), {2, 0}, {3, 0}, true},
    {"queue/unbounded-free",
     SCENARIO(UNBOUNDED, "ppppppcc", {"ccccc", "ec", "pp"}),
     {2, 0},
     {2, 100000},
     true},
    {"queue/crowd",
     SCENARIO(3, "", {"pppppp", "pppgpp", "cccccc", "cecccc", "pcpcpx"}),
     {0, 5000},
     {0, 100000},
     true},
    {"queue/unbounded-crowd",
     SCENARIO(UNBOUNDED, "pppp", {"ppppp", "ppppp", "cccccccc", "cecccccc"}),
     {0, 5000},
     {0, 100000},
     true},
    {"queue/frozen-growing", SCENARIO(3, "pp", {"pp", "cc", "gp"}, true), {1, 0}, {2, 0}, true},
    {"queue/frozen-closing", SCENARIO(3, "pp", {"pp", "cc", "x"}, true), {1, 0}, {2, 0}, true},
    {"queue/frozen-when-full", SCENARIO(3, "ppp", {"pp", "cc", "p"}, true), {1, 0}, {2, 0}, true},
    {"queue/frozen-unbounded",
     SCENARIO(UNBOUNDED, "pppppcc", {"pp", "ccccc"}, true),
     {1, 0},
     {2, 0},
     true},
    {0},
};
