// Plain threads on moodycamel's BlockingConcurrentQueue, with the tokens that its author advises.
#include "pool/adapter.h"

#include <concurrentqueue/blockingconcurrentqueue.h>

#include <new>
#include <thread>

static moodycamel::BlockingConcurrentQueue<void *> *queue;

// One task at a time: a worker that took a batch would keep tasks from idle workers.
static void run_worker(task_fn task)
{
    moodycamel::ConsumerToken token(*queue);
    for (void *arg = nullptr;; task(arg))
        queue->wait_dequeue(token, arg);
}

bool pool_start(const pool_setup *setup)
{
    queue = new moodycamel::BlockingConcurrentQueue<void *>;
    for (int i = 0; i < setup->workers; i++)
        std::thread(run_worker, setup->task).detach();
    return asks_for_defaults(setup);
}

void pool_submit(void *arg)
{
    thread_local const moodycamel::ProducerToken token(*queue);
    if (!queue->enqueue(token, arg))
        throw std::bad_alloc();
}
