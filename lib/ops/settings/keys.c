#include "settings/keys.h"

#include <arpa/inet.h>
#include <string.h>

/* These two foresee rondo_http_serve()'s refusals, for `rondo check`. */
static bool is_address(const char *text)
{
    struct in6_addr address;
    return strcasecmp(text, "localhost") == 0 || inet_pton(AF_INET, text, &address) == 1 ||
           inet_pton(AF_INET6, text, &address) == 1;
}

static bool fits_in_header(const char *text)
{
    size_t length = 0;
    while (text[length] >= ' ' && text[length] <= '~')
        length++;
    return !text[length] && length <= 1024;
}

#define NAMES(...) ((const struct rondo__named_value[]){__VA_ARGS__, {0}})
#define FOREVER                                                                                    \
    {                                                                                              \
        "forever", RONDO_FOREVER                                                                   \
    }
#define LIKE "a whole number with ns, us, ms, s, m, h or d, as in 500ms"

#define KIND(name, shape, ...) static const struct rondo__kind name = {.form = shape, __VA_ARGS__}
#define RANGE(name, low, high, ...)                                                                \
    KIND(name, RONDO__INTEGER, .least = low, .most = high, __VA_ARGS__)
#define TIME(name, low, ...)                                                                       \
    KIND(name, RONDO__DURATION, .least = low, .most = INT64_MAX, __VA_ARGS__)

/* clang-format off */
KIND(text, RONDO__TEXT);
KIND(list, RONDO__LIST);
KIND(token, RONDO__SECRET, .accepts = fits_in_header, .advice = "up to 1024 bytes of printable ASCII");
KIND(secret, RONDO__SECRET);
KIND(address, RONDO__TEXT, .accepts = is_address, .advice = "a numeric address, such as 127.0.0.1 or ::1");
KIND(flag, RONDO__CHOICE, .advice = "true or false",
     .names = NAMES({"true", 1}, {"false", 0}, {"yes", 1}, {"no", 0}, {"on", 1}, {"off", 0},
                    {"1", 1}, {"0", 0}));
KIND(backend, RONDO__CHOICE, .advice = "io_uring or epoll",
     .names = NAMES({"io_uring", RONDO_IO_URING}, {"epoll", RONDO_EPOLL}));
KIND(when_full, RONDO__CHOICE, .advice = "caller-runs, reject, block, discard, discard-oldest or ask",
     .names = NAMES({"caller-runs", RONDO_CALLER_RUNS}, {"reject", RONDO_REJECT},
                    {"abort", RONDO_REJECT}, {"block", RONDO_BLOCK}, {"discard", RONDO_DISCARD},
                    {"discard-oldest", RONDO_DISCARD_OLDEST}, {"ask", RONDO_ASK}));
KIND(when_missed, RONDO__CHOICE, .advice = "run-once, skip or catch-up",
     .names = NAMES({"run-once", RONDO_RUN_ONCE}, {"skip", RONDO_SKIP}, {"catch-up", RONDO_CATCH_UP}));
KIND(stack, RONDO__BYTES, .least = 1 << 16, .most = 1 << 30, .advice = "64KB to 1GB");
KIND(factor, RONDO__REAL, .least = 1, .most = 1000, .advice = "1 to 1000, as in 1.5");
KIND(share, RONDO__REAL, .most = 1, .advice = "0 to 1, as in 0.5");
RANGE(core_threads, 0, RONDO_MAX_THREADS, .advice = "0 to 16384");
RANGE(threads, 1, RONDO_MAX_THREADS, .advice = "1 to 16384");
RANGE(tasks_at_once, 1, RONDO_MAX_VIRTUAL_THREADS, .advice = "1 to 16384, or to 4194304 with virtual-threads");
RANGE(capacity, 0, RONDO_MAX_QUEUE_CAPACITY, .advice = "0 to 16777216, or unbounded",
      .names = NAMES({"unbounded", RONDO_UNBOUNDED}, {"2147483647", RONDO_UNBOUNDED}));
RANGE(niceness, -20, 19, .advice = "-20 to 19");
RANGE(priority, 1, 99, .advice = "1 to 99");
RANGE(catch_ups, 1, RONDO_MAX_CATCH_UP, .advice = "1 to 1000");
RANGE(attempts, 1, INT32_MAX, .advice = "1 or more");
RANGE(port, -1, 65535, .advice = "1 to 65535, 0 for any that is free, or -1 for none");
RANGE(connections, 1, 64, .advice = "1 to 64");
KIND(call_limit, RONDO__DURATION, .least = RONDO_MS(10), .most = RONDO_S(3600), .advice = "10ms to 1h, as in 5s");
KIND(lease, RONDO__DURATION, .least = RONDO_MS(100), .most = RONDO_S(366) * 86400, .advice = "100ms to 366d, as in 30s");
TIME(delay, 0, .advice = LIKE);
TIME(timeout, 0, .advice = LIKE ", or forever", .names = NAMES(FOREVER));
TIME(limit, 1, .advice = LIKE ", above 0, or forever", .names = NAMES(FOREVER));
TIME(period, RONDO_SHORTEST_PERIOD, .advice = LIKE ", and at least 100us");
TIME(interval, RONDO_MS(10), .advice = LIKE ", and at least 10ms, or never",
     .names = NAMES({"never", RONDO_ZERO}));
TIME(spin, 0, .advice = LIKE ", adaptive or forever",
     .names = NAMES(FOREVER, {"adaptive", RONDO_ADAPTIVE}));

#define FIELD(owner, type, field) .scope = (owner), .offset = offsetof(type, field), .size = sizeof(((type *)0)->field)
#define RUNTIME(field) FIELD(RONDO__OF_RUNTIME, struct rondo__runtime_fields, field)
#define POOL(field) FIELD(RONDO__OF_POOL, rondo_pool_options, field)
#define JOB(field) FIELD(RONDO__OF_JOB, struct rondo__job_fields, field)

#define STILL_DRAINS "Rondo drains all the same, so that no task is lost; " \
                     "await-termination-period limits the wait"
#define ALWAYS_POOLS "Rondo always runs tasks in pools, and never starts a thread for each"
#define FIXED_PATH "the endpoint is always at /actuator"

const struct rondo__key rondo__keys[] = {
    {"rondo.backend", &backend, RUNTIME(options.backend)},
    {"rondo.close-timeout", &timeout, RUNTIME(options.close_timeout), .fallback = "30s"},
    {"rondo.log-interval", &interval, RUNTIME(options.log_interval), .fallback = "never"},
    {"rondo.http.token", &token, RUNTIME(http.token)},
    {"rondo.store.url", &secret, RUNTIME(store.url)},
    {"rondo.store.timeout", &call_limit, RUNTIME(store.timeout)},
    {"rondo.store.connections", &connections, RUNTIME(store.connections)},

    {"rondo.pools.*.core-size", &core_threads, POOL(core_size)},
    {"rondo.pools.*.max-size", &tasks_at_once, POOL(max_size)},
    {"rondo.pools.*.queue-capacity", &capacity, POOL(queue_capacity)},
    {"rondo.pools.*.when-full", &when_full, POOL(when_full)},
    {"rondo.pools.*.block-timeout", &timeout, POOL(block_timeout)},
    {"rondo.pools.*.keep-alive", &timeout, POOL(keep_alive)},
    {"rondo.pools.*.spin", &spin, POOL(spin)},
    {"rondo.pools.*.core-times-out", &flag, POOL(core_times_out)},
    {"rondo.pools.*.allow-core-thread-timeout", &flag, POOL(core_times_out)},
    {"rondo.pools.*.grow-first", &flag, POOL(grow_first)},
    {"rondo.pools.*.virtual-threads", &flag, POOL(virtual_threads)},
    {"rondo.pools.*.slow-after", &limit, POOL(slow_after), .fallback = "1m"},
    {"rondo.pools.*.thread-prefix", &text, POOL(thread_prefix)},
    {"rondo.pools.*.thread-name-prefix", &text, POOL(thread_prefix)},
    {"rondo.pools.*.cpus", &list, POOL(cpus)},
    {"rondo.pools.*.nice", &niceness, POOL(nice)},
    {"rondo.pools.*.realtime-priority", &priority, POOL(realtime_priority)},
    {"rondo.pools.*.stack-size", &stack, POOL(stack_size)},

    {"rondo.jobs.*.cron", &text, JOB(options.cron), .is_trigger = true},
    {"rondo.jobs.*.fixed-rate", &period, JOB(options.fixed_rate), .is_trigger = true},
    {"rondo.jobs.*.fixed-delay", &period, JOB(options.fixed_delay), .is_trigger = true},
    {"rondo.jobs.*.zone", &text, JOB(options.zone)},
    {"rondo.jobs.*.pool", &text, JOB(options.pool)},
    {"rondo.jobs.*.initial-delay", &delay, JOB(options.initial_delay)},
    {"rondo.jobs.*.jitter", &delay, JOB(options.jitter)},
    {"rondo.jobs.*.when-missed", &when_missed, JOB(options.when_missed)},
    {"rondo.jobs.*.catch-up-limit", &catch_ups, JOB(options.catch_up_limit)},
    {"rondo.jobs.*.time-limit", &limit, JOB(options.time_limit)},
    {"rondo.jobs.*.late-after", &limit, JOB(options.late_after)},
    {"rondo.jobs.*.precise", &flag, JOB(options.precise)},
    {"rondo.jobs.*.paused", &flag, JOB(options.paused)},
    {"rondo.jobs.*.retry.attempts", &attempts, JOB(options.retry.attempts)},
    {"rondo.jobs.*.retry.first-delay", &delay, JOB(options.retry.first_delay)},
    {"rondo.jobs.*.retry.max-delay", &period, JOB(options.retry.max_delay)},
    {"rondo.jobs.*.retry.multiplier", &factor, JOB(options.retry.multiplier)},
    {"rondo.jobs.*.retry.jitter", &share, JOB(options.retry.jitter)},
    {"rondo.jobs.*.lock.at-most-for", &lease, JOB(options.at_most_for)},
    {"rondo.jobs.*.lock.at-least-for", &delay, JOB(options.at_least_for)},
    {"rondo.jobs.*.lock", &flag, JOB(is_locked)},

    {"spring.task.execution.pool.core-size", &core_threads, POOL(core_size), .pool = "default"},
    {"spring.task.execution.pool.max-size", &tasks_at_once, POOL(max_size), .pool = "default"},
    {"spring.task.execution.pool.queue-capacity", &capacity, POOL(queue_capacity), .pool = "default"},
    {"spring.task.execution.pool.keep-alive", &timeout, POOL(keep_alive), .pool = "default"},
    {"spring.task.execution.pool.allow-core-thread-timeout", &flag, POOL(core_times_out), .pool = "default"},
    {"spring.task.execution.thread-name-prefix", &text, POOL(thread_prefix), .pool = "default"},
    {"spring.task.execution.shutdown.await-termination-period", &timeout, RUNTIME(execution_drain),
     .implies = "rondo.close-timeout"},
    {"spring.task.scheduling.pool.size", &threads, POOL(core_size), .pool = "scheduling",
     .implies = "max-size"},
    {"spring.task.scheduling.thread-name-prefix", &text, POOL(thread_prefix), .pool = "scheduling"},
    {"spring.task.scheduling.shutdown.await-termination-period", &timeout, RUNTIME(scheduling_drain),
     .implies = "rondo.close-timeout"},
    {"management.server.port", &port, RUNTIME(http.port), .fallback = "-1"},
    {"management.server.address", &address, RUNTIME(http.address), .fallback = "127.0.0.1"},
    {"management.endpoints.web.exposure.include", &list, RUNTIME(http.expose), .fallback = "*"},
    {"management.endpoints.web.exposure.exclude", &list, RUNTIME(hidden_endpoints)},

    {"spring.task.execution.shutdown.await-termination", &flag, .notice = STILL_DRAINS, .harmless = "true"},
    {"spring.task.scheduling.shutdown.await-termination", &flag, .notice = STILL_DRAINS, .harmless = "true"},
    {"spring.task.execution.pool.shutdown.accept-tasks-after-context-close", &flag, .harmless = "false",
     .notice = "during a shutdown, only the runtime's own tasks may submit"},
    {"spring.task.execution.propagate-context", &flag, .harmless = "true",
     .notice = "the context always follows a task"},
    {"spring.task.execution.mode", .notice = "the pool \"default\" always exists"},
    {"spring.task.execution.simple.**", .notice = ALWAYS_POOLS},
    {"spring.task.scheduling.simple.**", .notice = ALWAYS_POOLS},
    {"spring.threads.virtual.enabled", &flag, .harmless = "false",
     .notice = "C libraries block without yielding, so each pool must ask: "
               "set rondo.pools.NAME.virtual-threads"},
    {"spring.config.import", .notice = "Rondo reads only this file and those of its profiles"},
    {"management.server.ssl.**", .notice = "the endpoint speaks plain HTTP; put a proxy before it for TLS"},
    {"management.server.base-path", &text, .notice = FIXED_PATH, .harmless = "/"},
    {"management.endpoints.web.base-path", &text, .notice = FIXED_PATH, .harmless = "/actuator"},

    /* profiles.c has read the first two. The rest concern only Spring's own server. */
    {.path = "spring.config.activate.on-profile"},
    {.path = "spring.config.activate.on-cloud-platform"},
    {.path = "management.server.add-application-context-header"},
    {.path = "management.server.accesslog.**"},
    {.path = "management.server.jetty.**"},
    {.path = "management.server.servlet.**"},
    {.path = "management.server.tomcat.**"},
    {.path = "management.server.undertow.**"},
    {0},
};
/* clang-format on */
