/* A permit on its way to a waiter that may be giving up. The scripts (see stage.h) have:
 *
 *   a  acquire on a virtual thread, for 1 ms      r  release
 *   A  the same, without a limit                  d  destroy, unless someone still waits
 *   b  acquire on this thread, for 1 ms           k  cancel the last `A` */
#include "checks.h"
#include "scheduler/model.h"
#include "stage.h"

#include <rondo/io.h>

struct waiter_scenario {
    char *before;
    char *scripts[MOST_SCRIPTS];
};

static struct books {
    rondo_semaphore *semaphore; /* NULL once destroyed */
    rondo_future *patient;
    int permits;
    int waiting_for_ever;
} books;

static int acquire(int64_t timeout)
{
    int error = rondo_semaphore_acquire(books.semaphore, timeout);
    books.permits -= !error;
    MODEL_REQUIRE(books.permits >= 0, "a permit was given twice");
    return 0;
}

static int acquire_briefly(void *unused)
{
    (void)unused;
    return acquire(RONDO_MS(1));
}

static int acquire_patiently(void *unused)
{
    (void)unused;
    books.waiting_for_ever++;
    acquire(RONDO_FOREVER);
    books.waiting_for_ever--;
    return 0;
}

static void act(char letter)
{
    if (letter == 'a') {
        MUST_SUCCEED(rondo_submit(stage.pool, acquire_briefly, NULL));
    } else if (letter == 'A') {
        MUST_SUCCEED(rondo_async(stage.pool, &books.patient, acquire_patiently, NULL));
    } else if (letter == 'b') {
        acquire_briefly(NULL);
    } else if (letter == 'r') {
        books.permits++;
        MUST_SUCCEED(rondo_semaphore_release(books.semaphore));
    } else if (letter == 'k') {
        rondo_future_cancel(books.patient);
    } else if (rondo_semaphore_destroy(books.semaphore) == 0) {
        books.semaphore = NULL;
    }
}

static void require_permits_add_up(void)
{
    while (rondo_semaphore_acquire(books.semaphore, 0) == 0)
        books.permits--;
    MODEL_REQUIRE(books.permits == 0, "a permit was lost, or made up");
    MUST_SUCCEED(rondo_semaphore_destroy(books.semaphore));
}

/* Each scenario gives its `A` a cancel or enough permits. */
static void run(const void *arg)
{
    const struct waiter_scenario *scenario = arg;
    books = (struct books){0};
    stage_open((rondo_pool_options){.virtual_threads = true, .max_size = 4}, act);
    MUST_SUCCEED(rondo_semaphore_create(&books.semaphore, 0));
    stage_start(scenario->before, scenario->scripts);
    stage_race_past_deadlines();
    MODEL_REQUIRE(books.waiting_for_ever == 0, "a waiter was not woken");
    if (books.semaphore)
        require_permits_add_up();
    rondo_future_release(books.patient);
    rondo_close(stage.runtime);
}

#define SCENARIO(...) run, &(const struct waiter_scenario){__VA_ARGS__}, {1, 500}, {2, 10000}, false

const struct model_check waiter_checks[] = {
    {"waiter/inbox", SCENARIO("A", {"r"})},
    {"waiter/cancel", SCENARIO("A", {"k"})},
    {"waiter/cancel-or-permit", SCENARIO("A.", {"k", "r"})},
    {"waiter/destroy-after-cancel", SCENARIO("A.", {"k", "rd"})},
    {"waiter/destroy-after-time-out", SCENARIO("a.t", {"rd"})},
    {"waiter/thread", SCENARIO("", {"b", "tr"})},
    {"waiter/line", SCENARIO("aA.", {"b", "trr", "r"})},
    {0},
};
