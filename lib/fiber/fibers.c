#include "fiber/fibers.h"

#include "base/clock.h"
#include "base/memory.h"
#include "fiber/waiter.h"

#define TURNS_PER_ROUND 64
#define SHALLOW_LINES 12 /* of stack, for a task that waits in its own function */

/* Arming the kernel's timer costs more than many tasks do, so alarms that crowd are rung in
 * batches. This is the slack that Linux gives to every ordinary sleep. */
#define CROWDED_ALARM_SLACK RONDO_US(50)

/* Stacks that stayed spare for a whole interval go, but not so many at once that tasks are held up.
 */
#define TRIM_INTERVAL RONDO_S(2)
#define TRIM_BATCH 256
#define SPARES_KEPT 8

/* A fifth of the price of the exact clock. It moves every 1 to 10 ms. */
static int64_t coarse_tick(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    return now.tv_nsec;
}

void rondo__fibers_begin_round(struct rondo__fibers *fibers)
{
    fibers->turns = TURNS_PER_ROUND;
    fibers->tick = coarse_tick();
}

bool rondo__fibers_take_turn(struct rondo__fibers *fibers, bool minds_the_time)
{
    if (minds_the_time && coarse_tick() != fibers->tick)
        fibers->turns = 0;
    return --fibers->turns > 0;
}

/* Its frames lie just below it, and have probably left the cache. */
RONDO__INLINE void prefetch(const struct rondo__fiber *fiber)
{
    for (size_t line = 0; fiber && line <= SHALLOW_LINES; line++)
        __builtin_prefetch((const char *)fiber - line * RONDO__CACHE_LINE, 1);
}

static void append_ready(struct rondo__fiber *fiber)
{
    struct rondo__fibers *fibers = fiber->fibers;
    fiber->next = NULL;
    *(fibers->first_ready ? &fibers->last_ready->next : &fibers->first_ready) = fiber;
    fibers->last_ready = fiber;
}

static struct rondo__fiber *take_ready(struct rondo__fibers *fibers)
{
    struct rondo__fiber *fiber = fibers->first_ready;
    fibers->first_ready = fiber->next;
    prefetch(fiber->next);
    return fiber;
}

void rondo__fiber_ready(void *which)
{
    struct rondo__fiber *fiber = which;
    if (fiber->is_suspended)
        append_ready(fiber);
    fiber->is_suspended = false;
}

void rondo__fibers_ready_all(struct rondo__fibers *fibers)
{
    for (struct rondo__fiber *fiber = fibers->newest; fiber; fiber = fiber->older)
        rondo__fiber_ready(fiber);
}

/* NULL is home. */
static struct rondo__fiber *choose_next(struct rondo__fibers *fibers)
{
    return fibers->is_resuming && fibers->first_ready && rondo__fibers_take_turn(fibers, true)
               ? take_ready(fibers)
               : NULL;
}

RONDO__INLINE void leave_for(struct rondo__fiber *fiber, struct rondo__fiber *next)
{
    fiber->fibers->current = next;
    rondo__point_switch(&fiber->point, next ? &next->point : &fiber->fibers->home, false);
}

static void enter_from_home(struct rondo__fiber *fiber)
{
    fiber->fibers->current = fiber;
    rondo__point_switch(&fiber->fibers->home, &fiber->point, false);
}

bool rondo__fiber_suspend(struct rondo__fiber *fiber, int64_t deadline)
{
    struct rondo__fibers *fibers = fiber->fibers;
    fiber->has_alarm = deadline != RONDO_FOREVER;
    if (fiber->has_alarm) {
        fiber->alarm->node.time = deadline;
        rondo__wheel_add(&fibers->alarms, &fiber->alarm->node);
    }
    fiber->is_suspended = true;
    leave_for(fiber, choose_next(fibers));
    if (fiber->has_alarm)
        rondo__wheel_remove(&fibers->alarms, &fiber->alarm->node);
    return fiber->has_alarm || deadline == RONDO_FOREVER;
}

void rondo__fiber_yield(struct rondo__fiber *fiber)
{
    struct rondo__fiber *next = choose_next(fiber->fibers);
    append_ready(fiber);
    leave_for(fiber, next);
}

bool rondo__fibers_resume(struct rondo__fibers *fibers)
{
    if (!fibers->first_ready)
        return false;
    rondo__fibers_begin_round(fibers);
    fibers->is_resuming = true;
    enter_from_home(take_ready(fibers));
    fibers->is_resuming = false;
    return true;
}

static void add_spare(struct rondo__fiber *fiber)
{
    fiber->is_in_use = false;
    fiber->next = fiber->fibers->spare;
    fiber->fibers->spare = fiber;
    fiber->fibers->spare_count++;
}

static struct rondo__fiber *take_spare(struct rondo__fibers *fibers)
{
    struct rondo__fiber *fiber = fibers->spare;
    fibers->spare = fiber->next;
    prefetch(fiber->next);
    fibers->fewest_spare = (int)rondo__min(fibers->fewest_spare, --fibers->spare_count);
    return fiber;
}

static void live(void *arg)
{
    struct rondo__fiber *fiber = arg;
    struct rondo__fibers *fibers = fiber->fibers;
    rondo__point_arrive(&fiber->point, NULL);
    while (fiber->is_in_use) {
        fibers->body(fibers->arg);
        add_spare(fiber);
        leave_for(fiber, choose_next(fibers));
    }
    fibers->current = NULL;
    rondo__point_switch(&fiber->point, &fibers->home, true);
}

int rondo__fibers_reserve(struct rondo__fibers *fibers)
{
    struct rondo__fiber_stack stack;
    if (fibers->spare)
        return 0;
    struct rondo__alarm *alarm = rondo__alloc(sizeof *alarm);
    if (!alarm)
        return -ENOMEM;
    if (rondo__stacks_take(&fibers->stacks, &stack) < 0) {
        rondo__free(alarm, sizeof *alarm);
        return -ENOMEM;
    }
    struct rondo__fiber *fiber =
        (struct rondo__fiber *)(void *)(stack.bottom + fibers->stacks.size) - 1;
    *fiber = (struct rondo__fiber){.fibers = fibers,
                                   .alarm = alarm,
                                   .older = fibers->newest,
                                   .link = &fibers->newest,
                                   .stack = stack};
    alarm->fiber = fiber;
    if (fiber->older)
        fiber->older->link = &fiber->older;
    fibers->newest = fiber;
    rondo__point_init(&fiber->point, stack.bottom, (char *)fiber, live, fiber);
    add_spare(fiber);
    return 0;
}

void rondo__fibers_start(struct rondo__fibers *fibers)
{
    struct rondo__fiber *fiber = take_spare(fibers);
    fiber->is_in_use = true;
    enter_from_home(fiber);
}

static void destroy_spares(struct rondo__fibers *fibers, int count)
{
    for (; count > 0; count--) {
        struct rondo__fiber *fiber = take_spare(fibers);
        enter_from_home(fiber); /* so that it ends */
        rondo__point_destroy(&fiber->point);
        *fiber->link = fiber->older;
        if (fiber->older)
            fiber->older->link = fiber->link;
        rondo__free(fiber->alarm, sizeof *fiber->alarm);
        rondo__stacks_give(&fibers->stacks, fiber->stack);
    }
    rondo__stacks_sweep(&fibers->stacks);
}

static void trim(struct rondo__fibers *fibers, int64_t now)
{
    if (now >= fibers->trim_time) {
        int unused = (int)rondo__min(fibers->fewest_spare, fibers->spare_count - SPARES_KEPT);
        int fewest = fibers->fewest_spare;
        destroy_spares(fibers, (int)rondo__min(unused, TRIM_BATCH));
        fibers->fewest_spare = fewest - TRIM_BATCH;
        if (unused <= TRIM_BATCH)
            fibers->trim_time = RONDO_FOREVER;
    }
    if (fibers->trim_time == RONDO_FOREVER && fibers->spare_count > SPARES_KEPT) {
        fibers->trim_time = now + TRIM_INTERVAL;
        fibers->fewest_spare = fibers->spare_count;
    }
}

/* A round's worth at a time, so that they are still in the cache when they run. */
static void ring_alarms(struct rondo__fibers *fibers, int64_t now)
{
    struct rondo__node *alarm;
    for (int i = 0; i < TURNS_PER_ROUND && (alarm = rondo__wheel_take(&fibers->alarms, now)); i++) {
        struct rondo__fiber *fiber = RONDO__CONTAINER(alarm, struct rondo__alarm, node)->fiber;
        prefetch(fiber);
        fiber->has_alarm = false;
        rondo__fiber_ready(fiber);
        if (i > 0)
            fibers->alarms_are_crowded = true;
    }
}

void rondo__fibers_collect(struct rondo__fibers *fibers, int64_t now)
{
    rondo__reactor_poll(fibers->reactor);
    rondo__waiters_take_inbox(fibers);
    ring_alarms(fibers, now);
    trim(fibers, now);
}

void rondo__fibers_sleep(struct rondo__fibers *fibers, int64_t deadline)
{
    int64_t own = rondo__min(rondo__wheel_earliest(&fibers->alarms), fibers->trim_time);
    if (fibers->alarms_are_crowded)
        own = rondo__max(own, rondo_now() + CROWDED_ALARM_SLACK);
    fibers->alarms_are_crowded = false;
    atomic_store(&fibers->may_sleep, true); /* pairs with rondo__waiter_signal() */
    if (!atomic_load(&fibers->inbox))
        rondo__reactor_wait(fibers->reactor, rondo__min(deadline, own));
    atomic_store_explicit(&fibers->may_sleep, false, memory_order_relaxed);
}

void rondo__fibers_open(struct rondo__fibers *fibers, struct rondo__reactor *reactor,
                        size_t stack_size, void (*body)(void *arg), void *arg)
{
    fibers->reactor = reactor;
    fibers->body = body;
    fibers->arg = arg;
    fibers->trim_time = RONDO_FOREVER;
    rondo__stacks_init(&fibers->stacks, stack_size);
    rondo__this_thread()->fibers = fibers;
}

void rondo__fibers_close(struct rondo__fibers *fibers)
{
    destroy_spares(fibers, fibers->spare_count);
    rondo__this_thread()->fibers = NULL;
}
