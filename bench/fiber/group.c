#include "common/cpu.h"
#include "fiber/measure.h"

static void (*group_task)(int64_t index);
static rondo_semaphore *all_done;
static struct {
    _Alignas(CACHE_LINE) _Atomic int64_t count;
} unfinished;

static int run_member(void *index)
{
    group_task((intptr_t)index);
    return --unfinished.count == 0 ? rondo_semaphore_release(all_done) : 0;
}

void run_group(rondo_pool *pool, int64_t count, void (*task)(int64_t index))
{
    if (!all_done)
        must_rondo(rondo_semaphore_create(&all_done, 0));
    group_task = task;
    unfinished.count = count;
    for (intptr_t i = 0; i < count; i++)
        must_rondo(rondo_submit(pool, run_member, (void *)i));
    must_rondo(rondo_semaphore_acquire(all_done, RONDO_FOREVER));
}
