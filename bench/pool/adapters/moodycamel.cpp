// Plain threads on moodycamel's BlockingConcurrentQueue, with the tokens that its author advises.
#include "pool/adapter.h"

#include <concurrentqueue/blockingconcurrentqueue.h>

#include <new>
#include <thread>

using Queue = moodycamel::BlockingConcurrentQueue<void *>;

// One task at a time: a worker that took a batch would keep tasks from idle workers.
static void run_worker(Queue *queue, task_fn task)
{
    moodycamel::ConsumerToken token(*queue);
    for (void *arg = nullptr;; task(arg))
        queue->wait_dequeue(token, arg);
}

bool pool_start(const pool_setup *setup)
{
    auto *queue = new Queue;
    current_pool = queue;
    for (int i = 0; i < setup->workers; i++)
        std::thread(run_worker, queue, setup->task).detach();
    return asks_for_defaults(setup);
}

void pool_submit(void *arg)
{
    auto *queue = static_cast<Queue *>(current_pool);
    // A token serves one queue.
    thread_local const struct {
        Queue *queue;
        moodycamel::ProducerToken token;
    } first = {queue, moodycamel::ProducerToken(*queue)};
    if (!(queue == first.queue ? queue->enqueue(first.token, arg) : queue->enqueue(arg)))
        throw std::bad_alloc();
}
