// folly's CPUThreadPoolExecutor, on each of the queues that it offers.
#include "pool/adapter.h"

#include <folly/executors/CPUThreadPoolExecutor.h>
#include <folly/executors/task_queue/LifoSemMPMCQueue.h>

using Executor = folly::CPUThreadPoolExecutor;
using BoundedQueue = folly::LifoSemMPMCQueue<Executor::CPUTask, folly::QueueBehaviorIfFull::BLOCK>;

static task_fn task;

static std::unique_ptr<folly::BlockingQueue<Executor::CPUTask>> make_queue(const pool_setup *setup)
{
    if (variant_is(setup, "bounded"))
        return std::make_unique<BoundedQueue>(setup->capacity > 0 ? setup->capacity : 1024);
    if (variant_is(setup, "lifo") && setup->capacity == 0)
        return Executor::makeLifoSemQueue();
    return asks_for_defaults(setup) ? Executor::makeDefaultQueue() : nullptr;
}

bool pool_start(const pool_setup *setup)
{
    auto queue = make_queue(setup);
    if (!queue)
        return false;
    // With the minimum equal to the maximum, no thread starts late or times out.
    auto workers = static_cast<size_t>(setup->workers);
    current_pool = new Executor(std::pair(workers, workers), std::move(queue));
    task = setup->task;
    return true;
}

void pool_submit(void *arg)
{
    static_cast<Executor *>(current_pool)->add([arg] { task(arg); });
}
