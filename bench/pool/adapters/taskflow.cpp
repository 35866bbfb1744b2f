// Taskflow's silent_async, which makes no future.
#include "pool/adapter.h"

#include <taskflow/taskflow.hpp>

static task_fn task;

bool pool_start(const pool_setup *setup)
{
    current_pool = new tf::Executor(static_cast<size_t>(setup->workers));
    task = setup->task;
    return asks_for_defaults(setup);
}

void pool_submit(void *arg)
{
    static_cast<tf::Executor *>(current_pool)->silent_async([arg] { task(arg); });
}
