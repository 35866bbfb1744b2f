// Boost.Asio's timers, on an io_context that another thread runs.
#include "timer/adapter.h"

#include <thread>
#include <utility> // Boost 1.74 uses std::exchange without including this.
#include <vector>

#include <boost/asio/basic_waitable_timer.hpp>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>

namespace asio = boost::asio;
using Clock = std::chrono::steady_clock;
// steady_timer's executor is type-erased, which makes it larger and slower than this.
using Timer =
    asio::basic_waitable_timer<Clock, asio::wait_traits<Clock>, asio::io_context::executor_type>;

const bool timers_may_be_early = false;

static asio::io_context *context;
static std::vector<Timer> *timers;
static fired_fn fired;

bool timers_start(const timers_setup *setup)
{
    constexpr int threads = 1;
    context = new asio::io_context(threads);
    timers = new std::vector<Timer>;
    timers->reserve(setup->count);
    fired = setup->fired;
    std::thread([work = asio::make_work_guard(*context)] { context->run(); }).detach();
    return wants_variant(setup, "default");
}

void *timers_create(size_t)
{
    return &timers->emplace_back(context->get_executor());
}

void timers_arm(void *handle, int64_t delay)
{
    auto *timer = static_cast<Timer *>(handle);
    timer->expires_after(std::chrono::nanoseconds(delay));
    timer->async_wait([index = timer - timers->data()](const boost::system::error_code &error) {
        if (!error)
            fired(reinterpret_cast<void *>(index));
    });
}

void timers_cancel(void *timer)
{
    static_cast<Timer *>(timer)->cancel();
}
