// folly's HHWheelTimer, with its default tick. Only its EventBase's thread may touch it, so the
// caller is that thread.
#include "timer/adapter.h"

#include <folly/io/async/EventBase.h>
#include <folly/io/async/HHWheelTimer.h>

namespace
{
struct Timer final : folly::HHWheelTimer::Callback {
    void timeoutExpired() noexcept override;
};
} // namespace

const bool timers_may_be_early = true;

static folly::EventBase *loop;
static folly::HHWheelTimer *wheel;
static Timer *timers;
static fired_fn fired;

void Timer::timeoutExpired() noexcept
{
    fired(reinterpret_cast<void *>(this - timers));
}

bool timers_start(const timers_setup *setup)
{
    loop = new folly::EventBase;
    wheel = &loop->timer();
    timers = new Timer[setup->count];
    fired = setup->fired;
    return wants_variant(setup, "default");
}

void *timers_create(size_t index)
{
    return &timers[index];
}

void timers_arm(void *timer, int64_t delay)
{
    auto timeout = std::chrono::ceil<std::chrono::milliseconds>(std::chrono::nanoseconds(delay));
    wheel->scheduleTimeout(static_cast<Timer *>(timer), timeout);
}

void timers_cancel(void *timer)
{
    static_cast<Timer *>(timer)->cancelTimeout();
}

void timers_run_loop()
{
    loop->loop();
}
