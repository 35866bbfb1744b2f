#include "future_scenario.h"

#include "scheduler/model.h"

#include "future/futures.h"

#include <string.h>

#define MOST_FUTURES 8
#define DELAY RONDO_MS(1)
#define ATTEMPTS 3
#define TWO_LOOK_UPS RONDO_MS(25)

struct entry {
    char letter;
    rondo_future *future; /* NULL if it was refused, or has been released */
    bool accepted;
    bool running;
    bool cancelled;     /* a cancel has said that it ended it */
    int64_t not_before; /* for its next run */
    int runs;
    int cleanups;
};

static const struct future_scenario *scenario;

static struct {
    struct entry entries[MOST_FUTURES];
    struct entry *end;
    rondo_promise *promise;
    int values; /* that are yet to be destroyed */
    int busy_workers;
    bool unblocked;
    bool may_cancel;
    bool shutting_down;
    bool closed;
} seen;

static bool is_one_of(const struct entry *entry, const char *letters)
{
    return strchr(letters, entry->letter) != NULL;
}

static bool has_ended(rondo_future *future)
{
    return rondo_future_wait(future, 0, NULL) == 0;
}

static void destroy_value(void *unused)
{
    (void)unused;
    MODEL_REQUIRE(seen.values-- > 0, "a value is destroyed twice");
}

static int work(void *arg)
{
    struct entry *entry = arg;
    MODEL_REQUIRE(!entry->running && entry->runs < (entry->letter == 'r' ? ATTEMPTS : 1),
                  "a function runs twice");
    MODEL_REQUIRE(!entry->cancelled && !entry->cleanups, "a function runs after its end");
    MODEL_REQUIRE(rondo_now() >= entry->not_before, "an attempt is early");
    entry->not_before = rondo_now() + DELAY;
    entry->running = true;
    entry->runs++;
    model_step(NULL, true, "the user's function");
    entry->running = false;
    if (entry->letter == 'f' || (entry->letter == 'r' && entry->runs < ATTEMPTS))
        return -EIO;
    if (entry->letter != 'o') {
        seen.values++;
        MUST_SUCCEED(rondo_return_value(entry, destroy_value));
    }
    return 0;
}

static void clean_up(void *arg)
{
    struct entry *entry = arg;
    MODEL_REQUIRE(!entry->running && entry->cleanups++ == 0, "a cleanup is early or doubled");
}

static int step(rondo_future *source, void *entry)
{
    MODEL_REQUIRE(rondo_future_code(source) == 0, "a step runs, but its source has not succeeded");
    return work(entry);
}

static void observe(rondo_future *source, void *entry)
{
    MODEL_REQUIRE(has_ended(source), "an observer runs before its source has ended");
    work(entry);
}

static int do_nothing(void *unused)
{
    (void)unused;
    return 0;
}

static int chain(rondo_future *source, void *entry, rondo_future **next)
{
    step(source, entry);
    if (is_one_of(entry, "j"))
        return rondo_promise_create(stage.runtime, &seen.promise, next);
    return rondo_async(stage.pool, next, do_nothing, NULL) ? -ECANCELED : 0;
}

static int submit(struct entry *entry)
{
    rondo_async_options options = {.fn = work, .arg = entry, .cleanup = clean_up};
    if (entry->letter == 'r')
        options.retry = (rondo_retry){
            .attempts = ATTEMPTS, .first_delay = DELAY, .max_delay = DELAY, .jitter = RONDO_ZERO};
    options.delay = entry->letter == 'd' ? DELAY : 0;
    entry->not_before = rondo_now() + options.delay;
    return rondo_async_with(stage.pool, &entry->future, &options);
}

static int make(struct entry *entry)
{
    rondo_future **future = &entry->future;
    switch (entry->letter) {
    case 'n':
    case 'i':
        return rondo_future_then(entry[-1].future, future,
                                 entry->letter == 'n' ? stage.pool : RONDO_INLINE, step, entry);
    case 'o':
        return rondo_future_when_complete(entry[-1].future, future, stage.pool, observe, entry);
    case 'h':
    case 'j':
        return rondo_future_chain(entry[-1].future, future, stage.pool, chain, entry);
    case 'm':
        return rondo_future_time_out(entry[-1].future, future, DELAY);
    case 'l':
    case 'y':
        return (entry->letter == 'l' ? rondo_future_all : rondo_future_any)(
            stage.runtime, future, (rondo_future *[]){entry[-2].future, entry[-1].future}, 2);
    case 'p':
        return rondo_promise_create(stage.runtime, &seen.promise, future);
    default:
        return submit(entry);
    }
}

static void add_entry(char letter)
{
    MODEL_REQUIRE(seen.end < seen.entries + MOST_FUTURES, "too many futures");
    struct entry *entry = seen.end++;
    entry->letter = letter;
    int error = make(entry);
    MODEL_REQUIRE(!error || (error == -ESHUTDOWN && seen.shutting_down), "%s", rondo_error());
    entry->accepted = !error;
}

static void check_result(const struct entry *entry, int code)
{
    MODEL_REQUIRE(!entry->running, "a future has ended while its function runs");
    MODEL_REQUIRE(!is_one_of(entry, "afrd") || entry->cleanups == 1, "it ends before its cleanup");
    MODEL_REQUIRE(!entry->cancelled || code == -ECANCELED, "a cancel did not end it so");
    MODEL_REQUIRE(code != -ECANCELED || seen.may_cancel, "a future is cancelled by nobody");
    MODEL_REQUIRE(code != 0 || !is_one_of(entry, "ardni") ||
                      rondo_future_value(entry->future) == entry,
                  "a future has succeeded without its value");
    if (!is_one_of(entry, "ly") || code == -ECANCELED)
        return;
    int ended = has_ended(entry[-1].future) + has_ended(entry[-2].future);
    MODEL_REQUIRE(ended >= (entry->letter == 'l' ? 2 : 1), "a future ends before its inputs");
}

static void await(const struct entry *entry, int64_t timeout)
{
    int code;
    if (!entry->future)
        return;
    MODEL_REQUIRE(rondo_future_wait(entry->future, timeout, &code) == 0, "future '%c' never ends",
                  entry->letter);
    check_result(entry, code);
}

static void cancel(struct entry *entry)
{
    seen.may_cancel = true;
    if (rondo_future_cancel(entry->future) != 0)
        return;
    MODEL_REQUIRE(!entry->cancelled, "two cancels have ended one future");
    entry->cancelled = true;
    await(entry, 0);
}

static void release(struct entry *entry)
{
    rondo_future *future = entry->future;
    entry->future = NULL;
    rondo_future_release(future);
}

static void complete_promise(void)
{
    rondo_promise *promise = seen.promise;
    if (!promise)
        return;
    seen.values++;
    int error = rondo_promise_complete(promise, 0, NULL, destroy_value);
    MODEL_REQUIRE(!error || (error == -ECANCELED && seen.may_cancel), "%s", rondo_error());
    seen.values -= error != 0;
    seen.promise = NULL;
    rondo_promise_release(promise);
}

static int follow_inside(void *unused)
{
    (void)unused;
    seen.busy_workers++;
    for (const char *letter = scenario->inside; *letter; letter++)
        stage.act(*letter);
    seen.busy_workers--;
    return 0;
}

static int block(void *unused)
{
    (void)unused;
    while (!seen.unblocked)
        model_wait(&seen.unblocked, RONDO_FOREVER);
    return 0;
}

static void shut_down(char letter)
{
    seen.shutting_down = true;
    seen.may_cancel |= letter == 'Z';
    seen.closed |= letter == 'Q';
    if (letter == 'X')
        MUST_SUCCEED(rondo_shutdown(stage.runtime, RONDO_FOREVER));
    else if (letter == 'Z')
        rondo_shutdown(stage.runtime, 0);
    else
        rondo_close(stage.runtime);
}

static void act(char letter)
{
    switch (letter) {
    case 'W':
        await(seen.end - 1, RONDO_FOREVER);
        break;
    case 'C':
    case 'F':
        cancel(letter == 'C' ? seen.end - 1 : seen.entries);
        break;
    case 'E':
        release(seen.end - 1);
        break;
    case 'K':
        complete_promise();
        break;
    case 'H':
    case 'B':
        MUST_SUCCEED(rondo_submit(stage.pool, letter == 'H' ? follow_inside : block, NULL));
        break;
    case 'U':
        seen.unblocked = true;
        model_wake(&seen.unblocked, 1);
        break;
    case 'X':
    case 'Z':
    case 'Q':
        shut_down(letter);
        break;
    default:
        add_entry(letter);
    }
}

static void *warm_this_cpu(void *unused)
{
    stage_warm(&rondo__futures_stripe(stage.pool->host->futures)->memory);
    stage_warm(&stage.pool->records);
    rondo_timer *timer = NULL;
    if (scenario->has_timers)
        MUST_SUCCEED(rondo_timer_create(stage.pool, &timer, do_nothing, NULL, 0));
    rondo_timer_release(timer);
    return unused;
}

static void audit_pool(void)
{
    rondo_pool_stats stats;
    MUST_SUCCEED(rondo_pool_get_stats(stage.pool, &stats));
    MODEL_REQUIRE(stats.accepted == stats.completed + stats.failed + stats.discarded +
                                        stats.expired + stats.cancelled,
                  "the counters do not add up");
    MODEL_REQUIRE(stats.queued + stats.deferred == 0, "an item is left in the pool");
    MODEL_REQUIRE(rondo__futures_held(stage.pool->host->futures) == 0, "a future is still held");
}

/* The handles outlive the runtime. The heap finds a future that is never freed. */
static void audit_after_close(void)
{
    int unseen_failures = 0;
    rondo_promise_release(seen.promise);
    for (struct entry *entry = seen.entries; entry < seen.end; entry++) {
        MODEL_REQUIRE(!is_one_of(entry, "afrd") || entry->cleanups == entry->accepted,
                      "a cleanup is lost, or follows an error");
        MODEL_REQUIRE(entry->letter != 'o' || entry->runs == 1, "an observer is lost");
        unseen_failures += entry->letter == 'f' && entry->runs && !entry->future;
        release(entry);
    }
    MODEL_REQUIRE(seen.values == 0, "a value is never destroyed");
    MODEL_REQUIRE(stage.reports == unseen_failures, "%d unseen failures made %d reports",
                  unseen_failures, stage.reports);
}

void future_scenario_run(const void *arg)
{
    scenario = arg;
    seen = (__typeof__(seen)){.end = seen.entries};
    stage_open(scenario->pool, act);
    for (int cpu = 0; cpu < 2; cpu++)
        model_join(model_spawn(warm_this_cpu, NULL));
    model_settle();
    stage_start(scenario->before, scenario->scripts);
    stage_race_past_deadlines();
    if (scenario->must_look_up)
        rondo_sleep(TWO_LOOK_UPS);

    MODEL_REQUIRE(seen.busy_workers == 0, "a worker is still waiting");
    for (const struct entry *entry = seen.entries; entry < seen.end; entry++)
        await(entry, 0);
    if (!seen.closed) {
        audit_pool();
        rondo_close(stage.runtime);
    }
    audit_after_close();
}
