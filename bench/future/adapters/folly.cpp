// folly's futures, on a CPUThreadPoolExecutor with either of its unbounded queues.
#include "future/adapter.h"

#include <folly/executors/CPUThreadPoolExecutor.h>
#include <folly/futures/Future.h>

#include <string_view>
#include <vector>

using Executor = folly::CPUThreadPoolExecutor;

static Executor *executor;
static answer_fn task;
static std::vector<folly::SemiFuture<int>> futures;
static std::vector<folly::Try<int>> results;

bool futures_start(const futures_setup *setup)
{
    std::string_view variant = setup->variant;
    if (variant != "default" && variant != "lifo")
        return false;
    auto queue = variant == "lifo" ? Executor::makeLifoSemQueue() : Executor::makeDefaultQueue();
    auto workers = static_cast<size_t>(setup->workers);
    executor = new Executor(std::pair(workers, workers), std::move(queue));
    task = setup->task;
    futures.reserve(setup->count);
    return true;
}

// A bare promise saves the second shared state and the keep-alive tokens of folly::via().
static folly::SemiFuture<int> start(void *arg)
{
    folly::Promise<int> promise;
    auto future = promise.getSemiFuture();
    executor->add([arg, kept = std::move(promise)]() mutable { kept.setValue(task(arg)); });
    return future;
}

int futures_call(void *arg)
{
    return start(arg).get();
}

void futures_launch(size_t, void *arg)
{
    futures.push_back(start(arg));
}

// collectAll() consumes the futures, and hands over their results.
void futures_join()
{
    results = folly::collectAll(futures).get();
    futures.clear();
}

int futures_take(size_t index)
{
    return results[index].value();
}
