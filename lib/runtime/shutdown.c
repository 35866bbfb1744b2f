/* The shutdown. The keeper takes it through its phases, so that nobody has to wait for it. It polls
 * the counters, so that no task pays for the chance of one. */
#include "runtime/runtime.h"

#include "future/future.h"
#include "pool/carrier.h"

#include <inttypes.h>
#include <sys/eventfd.h>

#define THREAD_EXIT_GRACE RONDO_S(1) /* for stop hooks, once all tasks have ended */
#define STUCK_AFTER RONDO_S(30)
#define STUCK_POLL_INTERVAL RONDO_MS(100)

static bool is_drained(rondo_runtime *rt)
{
    uint64_t ended = rondo__host_ended(&rt->host);
    /* In this order, since a retry goes from a pool to its hold and back. */
    return rondo__futures_held(rt->host.futures) == 0 && ended == rondo__host_accepted(&rt->host);
}

static bool is_deserted(rondo_runtime *rt)
{
    RONDO__EACH_POOL (pool, &rt->host)
        if (!rondo__pool_is_deserted(pool))
            return false;
    return is_drained(rt);
}

static void for_each_pool(rondo_runtime *rt, void (*step)(rondo_pool *pool))
{
    RONDO__EACH_POOL (pool, &rt->host)
        step(pool);
}

static void decide(rondo_runtime *rt, bool drained)
{
    struct rondo__shutdown *shutdown = &rt->shutdown;
    if (!drained)
        for_each_pool(rt, rondo__pool_log_interruption);
    for_each_pool(rt, rondo__pool_end);
    for_each_pool(rt, rondo__pool_cancel_waiting);
    int64_t held = rondo__futures_cancel_held(rt->host.futures);
    if (held > 0)
        rondo__log(&rt->host.log, RONDO_LOG_WARNING,
                   "shutdown cancelled %" PRId64 " open promises, retries or time-outs", held);
    rondo__scheduler_cancel_all(&rt->scheduler);
    for_each_pool(rt, rondo__carriers_await_woken);
    if (!drained)
        for_each_pool(rt, rondo__pool_log_running);
    rondo__log_flush(&rt->host.log);
    shutdown->outcome = drained ? 0 : -ETIMEDOUT;
    atomic_store(&shutdown->phase, RONDO__STOPPING);
    rondo__latch_raise(&shutdown->decided);
    eventfd_write(shutdown->event_fd, 1);
}

static void drain(rondo_runtime *rt, int64_t now)
{
    struct rondo__shutdown *shutdown = &rt->shutdown;
    rondo__timers_await_posts(&rt->timers); /* until then, no pool counts such a firing */
    bool drained = is_drained(rt);
    if (drained && atomic_load(&shutdown->phase) == RONDO__DRAINING) {
        for_each_pool(rt, rondo__pool_seal);
        atomic_store(&shutdown->phase, RONDO__SEALED);
        drained = is_drained(rt);
    }
    if (drained || now >= atomic_load(&shutdown->deadline))
        decide(rt, drained);
}

static int64_t advance(struct rondo__errand *errand)
{
    rondo_runtime *rt = RONDO__CONTAINER(errand, rondo_runtime, shutdown.errand);
    struct rondo__shutdown *shutdown = &rt->shutdown;
    int64_t now = rondo_now();
    if (atomic_load(&shutdown->phase) < RONDO__STOPPING)
        drain(rt, now);
    if (atomic_load(&shutdown->phase) == RONDO__STOPPING && is_deserted(rt)) {
        atomic_store(&shutdown->phase, RONDO__STOPPED);
        rondo__latch_raise(&shutdown->stopped);
    }
    if (atomic_load(&shutdown->phase) != RONDO__STOPPED) {
        bool stuck = shutdown->abandoned && now - shutdown->began > STUCK_AFTER;
        return now + (stuck ? STUCK_POLL_INTERVAL : rondo__poll_interval(shutdown->began, now));
    }
    if (shutdown->abandoned)
        rondo__keeper_stop(&rt->host.keeper, rondo__runtime_free, rt);
    return RONDO_FOREVER;
}

int rondo__shutdown_init(struct rondo__shutdown *shutdown)
{
    shutdown->errand.run = advance;
    atomic_init(&shutdown->deadline, RONDO_FOREVER);
    shutdown->event_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    return shutdown->event_fd < 0 ? rondo__fail_system(-errno, "cannot open an eventfd") : 0;
}

static int begin(rondo_runtime *rt, int64_t timeout, int64_t *deadline)
{
    int error = rondo__check_runtime(rt);
    if (error || (error = rondo__deadline(timeout, deadline)))
        return error;
    struct rondo__shutdown *shutdown = &rt->shutdown;
    pthread_mutex_lock(&rt->lock);
    atomic_store(&shutdown->deadline, rondo__min(atomic_load(&shutdown->deadline), *deadline));
    if (atomic_load(&shutdown->phase) == RONDO__RUNNING) {
        shutdown->began = rondo_now();
        atomic_store(&rt->timers.triggers_stopped, true);
        for_each_pool(rt, rondo__pool_begin_closing);
        atomic_store(&shutdown->phase, RONDO__DRAINING);
    }
    pthread_mutex_unlock(&rt->lock);
    rondo__keeper_post(&rt->host.keeper, &shutdown->errand);
    return 0;
}

int rondo_shutdown_begin(rondo_runtime *rt, int64_t timeout)
{
    int64_t deadline;
    return begin(rt, timeout, &deadline);
}

static int work_is_left(void)
{
    return RONDO__FAIL(-ETIMEDOUT, "the shutdown's deadline came with work left: see the log");
}

int rondo_shutdown_poll(rondo_runtime *rt)
{
    int error = rondo__check_runtime(rt);
    if (error)
        return error;
    enum rondo__phase phase = atomic_load(&rt->shutdown.phase);
    if (phase == RONDO__RUNNING)
        return RONDO__FAIL(-EINVAL, "no shutdown has begun: call rondo_shutdown_begin()");
    if (phase < RONDO__STOPPING)
        return RONDO__FAIL(-EINPROGRESS, "the runtime is still draining");
    return rt->shutdown.outcome ? work_is_left() : 0;
}

int rondo_shutdown_fd(const rondo_runtime *rt)
{
    int error = rondo__check_runtime(rt);
    return error ? error : rt->shutdown.event_fd;
}

/* False if a task, or a thread's stop hook, is stuck. */
static bool wait_for_threads(rondo_runtime *rt, int64_t deadline)
{
    if (is_drained(rt))
        deadline = rondo__max(deadline, rondo_now() + THREAD_EXIT_GRACE);
    return rondo__latch_wait(&rt->shutdown.stopped, deadline);
}

/* Whether waiting for the shutdown would be waiting for this very thread. */
static bool is_awaited(rondo_runtime *rt)
{
    return rondo__inside_host(&rt->host) || rondo__inside_step(rt->host.futures) ||
           rondo__keeper_is_self(&rt->host.keeper);
}

int rondo_shutdown(rondo_runtime *rt, int64_t timeout)
{
    bool decided_before = rt && atomic_load(&rt->shutdown.phase) >= RONDO__STOPPING;
    int64_t deadline;
    int error = begin(rt, timeout, &deadline);
    if (error)
        return error;
    if (is_awaited(rt))
        return RONDO__FAIL(-EDEADLK, "the shutdown has begun, but a task cannot wait for it");
    rondo__latch_wait(&rt->shutdown.decided, RONDO_FOREVER);
    if (rt->shutdown.outcome && !decided_before)
        return work_is_left();
    wait_for_threads(rt, deadline);
    /* After a full drain, the counters differ only while a late submit is being refused. */
    return !rt->shutdown.outcome || is_drained(rt) ? 0 : work_is_left();
}

/* On the keeper, so that it cannot free the runtime while the closing thread still posts to it. */
static int abandon(void *arg)
{
    rondo_runtime *rt = arg;
    rt->shutdown.abandoned = true;
    rondo__keeper_post(&rt->host.keeper, &rt->shutdown.errand);
    return 0;
}

void rondo_close(rondo_runtime *rt)
{
    if (!rt || RONDO__IS_INHERITED(rt->host.generation))
        return;
    rondo__context_tidy(rondo__this_thread(), true);
    if (atomic_load(&rt->shutdown.deadline) == RONDO_FOREVER)
        rondo_shutdown_begin(rt, rt->close_timeout);
    bool can_wait = !is_awaited(rt);
    if (can_wait)
        rondo__latch_wait(&rt->shutdown.decided, RONDO_FOREVER);
    rondo__extensions_close(rt);
    if (can_wait && wait_for_threads(rt, 0))
        rondo__keeper_stop(&rt->host.keeper, rondo__runtime_free, rt);
    else
        rondo__keeper_call(&rt->host.keeper, abandon, rt);
}
