/* They run in this order. The floors come next to Rondo, since their figures follow the state of
 * the machine most closely. The tags:
 *
 *   native     a peer in C or C++
 *   jdk        a peer in Java whose workers run every task
 *   pool       a peer that comes as a whole pool
 *   bounded    a peer whose queue can be given a bound
 *   floor      the least that any pool must do
 *   bare       a queue without a pool
 *   timer      one-shot timers
 *   futures    a peer with futures
 *   virtual    virtual threads or goroutines
 *   conda-jvm  it runs on the conda environment's JVM
 *   may-stall  it is stopped early, and that is a result and no failure */
#include "peers/catalog.h"

#define POOL_JDK "pool/jdk/pool-jdk.jar"
#define TIMER_JDK "timer/jdk/timer-jdk.jar"
#define FUTURE_JDK "future/jdk/future-jdk.jar"
#define ALLOCATIONS "future/allocations-rondo"

const struct contender contenders[] = {
    {"rondo", "Rondo", "", "pool/pool-rondo", "default"},
    {"rondo-block", "Rondo, RONDO_BLOCK", "", "pool/pool-rondo", "block"},
    {"rondo-spin", "Rondo, .spin = RONDO_FOREVER", "", "pool/pool-rondo", "spin"},
    {"rondo-fuller", "Rondo, rondo_submit_task", "", "pool/pool-rondo", "fuller"},
    {"rondo-context", "Rondo, a context of three keys", "", "pool/pool-rondo", "context"},
    {"rondo-trace-id", "Rondo, a fresh trace id each time", "", "pool/pool-rondo", "trace-id"},
    {"rondo-epoll", "Rondo, on epoll", "", "pool/pool-rondo", "epoll"},
    {"rondo-static", "Rondo, linked statically", "", "pool/pool-rondo-static", "default"},
    {"cache-line", "A bare cache-line hand-off", "floor", "pool/pool-floor", "default"},
    {"futex", "A bare futex wake", "floor", "pool/pool-floor", "futex"},
    {"glib", "GLib", "native pool", "pool/pool-glib", "default"},
    {"libuv", "libuv", "native pool", "pool/pool-libuv", "default"},
    {"tbb", "oneTBB", "native pool", "pool/pool-tbb", "default"},
    {"asio", "Boost.Asio", "native pool", "pool/pool-asio", "default"},
    {"folly", "folly", "native pool", "pool/pool-folly", "default"},
    {"folly-lifo", "folly, LifoSem", "native pool", "pool/pool-folly", "lifo"},
    {"folly-bounded", "folly, bounded", "native pool bounded", "pool/pool-folly", "bounded"},
    {"taskflow", "Taskflow", "native pool", "pool/pool-taskflow", "default"},
    {"moodycamel", "Threads on moodycamel's queue", "native", "pool/pool-moodycamel", "default"},
    {"jdk-array", "JDK, ArrayBlockingQueue", "jdk pool bounded", POOL_JDK, "array"},
    {"jdk-linked", "JDK, LinkedBlockingQueue", "jdk pool bounded", POOL_JDK, "linked"},
    {"jdk-caller-runs", "JDK, LinkedBlockingQueue, CallerRunsPolicy", "bounded", POOL_JDK,
     "linked-caller-runs"},
    {"jdk-fork-join", "JDK, ForkJoinPool", "jdk pool", POOL_JDK, "fork-join"},
    {"rondo-queue", "Rondo's queue", "bare", "queue/queue-rondo", "default"},
    {"ck-ring", "ck_ring", "bare may-stall", "queue/queue-ck", "default"},
    {"rondo-timer", "Rondo", "timer", "timer/timer-rondo", "default"},
    {"rondo-precise", "Rondo, RONDO_PRECISE", "timer", "timer/timer-rondo", "precise"},
    {"uring-timeout", "A bare io_uring timeout", "timer", "timer/timer-floor", "default"},
    {"asio-timer", "Boost.Asio", "timer", "timer/timer-asio", "default"},
    {"libuv-timer", "libuv, on its own thread", "timer", "timer/timer-libuv", "default"},
    {"folly-timer", "folly's wheel, on its own thread", "timer", "timer/timer-folly", "default"},
    {"jdk-timer", "JDK, ScheduledThreadPoolExecutor", "timer", TIMER_JDK, "default"},
    {"rondo-jobs", "Rondo", "", "timer/jobs-rondo", "default"},
    {"rondo-future", "Rondo", "", "future/future-rondo", "default"},
    {"folly-future", "folly", "futures", "future/future-folly", "default"},
    {"folly-lifo-future", "folly, LifoSem", "futures", "future/future-folly", "lifo"},
    {"jdk-fork-join-future", "JDK, ForkJoinPool", "futures", FUTURE_JDK, "fork-join"},
    {"jdk-linked-future", "JDK, ThreadPoolExecutor", "futures", FUTURE_JDK, "linked"},
    {"rondo-heap", "Rondo", "", ALLOCATIONS, "default"},
    {"rondo-context-heap", "Rondo, a context of three keys", "", ALLOCATIONS, "context"},
    {"rondo-virtual", "Rondo", "virtual", "fiber/fiber-rondo", "default"},
    {"go", "Go", "virtual", "fiber/fiber-go", "default"},
    {"go-buffered", "Go, buffered channels", "", "fiber/fiber-go", "buffered"},
    {"jdk-virtual", "JDK", "virtual conda-jvm", "fiber/fiber-jdk.jar", "default"},
    {0},
};
