// Boost.Asio's thread_pool.
#include "pool/adapter.h"

#include <utility> // Boost 1.74 uses std::exchange without including this.

#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>

static task_fn task;

bool pool_start(const pool_setup *setup)
{
    current_pool = new boost::asio::thread_pool(static_cast<size_t>(setup->workers));
    task = setup->task;
    return asks_for_defaults(setup);
}

void pool_submit(void *arg)
{
    boost::asio::post(*static_cast<boost::asio::thread_pool *>(current_pool), [arg] { task(arg); });
}
