// Taskflow's silent_async, which makes no future.
#include "pool/adapter.h"

#include <taskflow/taskflow.hpp>

static tf::Executor *executor;
static task_fn task;

bool pool_start(const pool_setup *setup)
{
    executor = new tf::Executor(static_cast<size_t>(setup->workers));
    task = setup->task;
    return asks_for_defaults(setup);
}

void pool_submit(void *arg)
{
    executor->silent_async([arg] { task(arg); });
}
