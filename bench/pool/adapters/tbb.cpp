// oneTBB's task_arena::enqueue.
#include "pool/adapter.h"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>

static task_fn task;

bool pool_start(const pool_setup *setup)
{
    // The limit counts one application thread, and by default allows no more threads than CPUs.
    static const tbb::global_control limit(tbb::global_control::max_allowed_parallelism,
                                           static_cast<size_t>(setup->workers) + 1);
    const unsigned slots_for_submitters = 0;
    auto *arena = new tbb::task_arena(setup->workers, slots_for_submitters);
    arena->initialize();
    current_pool = arena;
    task = setup->task;
    return asks_for_defaults(setup);
}

void pool_submit(void *arg)
{
    static_cast<tbb::task_arena *>(current_pool)->enqueue([arg] { task(arg); });
}
