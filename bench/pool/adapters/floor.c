/* No pool, but the least that any must do: one thread writes a cache line, and another sees it,
 * either by polling or when a futex wakes it. For one submitter; there is always one worker. */
#include "common/cpu.h"
#include "common/must.h"
#include "pool/adapter.h"

#include <linux/futex.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The lines are used in turn, so that a worker that is held up loses no task. */
enum {
    LINES = 64
};

static struct line {
    _Alignas(CACHE_LINE) _Atomic uint32_t ticket;
    void *arg;
} lines[LINES];

static struct {
    _Alignas(CACHE_LINE) uint32_t sent;
    _Alignas(CACHE_LINE) _Atomic uint32_t taken;
} progress;

static task_fn task;
static bool use_futex;

static void await_ticket(struct line *line, uint32_t ticket)
{
    uint32_t seen;
    /* Pairs with pool_submit(). There is no pause, which would only delay the next look. */
    while ((seen = atomic_load_explicit(&line->ticket, memory_order_acquire)) != ticket)
        if (use_futex)
            syscall(SYS_futex, &line->ticket, FUTEX_WAIT_PRIVATE, seen, NULL);
}

static void *run_worker(void *unused)
{
    for (uint32_t ticket = 1;; ticket++) {
        struct line *line = &lines[ticket % LINES];
        await_ticket(line, ticket);
        task(line->arg);
        /* Pairs with pool_submit(), which may then reuse the line. */
        atomic_store_explicit(&progress.taken, ticket, memory_order_release);
    }
    return unused;
}

bool pool_start(const struct pool_setup *setup)
{
    use_futex = variant_is(setup, "futex");
    if (!use_futex && !asks_for_defaults(setup))
        return false;
    task = setup->task;
    pthread_t worker;
    must(pthread_create(&worker, NULL, run_worker, NULL), "starting a worker");
    return true;
}

void pool_submit(void *arg)
{
    uint32_t ticket = ++progress.sent;
    struct line *line = &lines[ticket % LINES];
    line->arg = arg;
    atomic_store_explicit(&line->ticket, ticket, memory_order_release);
    if (use_futex)
        syscall(SYS_futex, &line->ticket, FUTEX_WAKE_PRIVATE, 1);

    /* Room is checked seldom, and for the tasks to come, so that it adds to no delay. */
    if (ticket % (LINES / 2) == 0)
        while (ticket - atomic_load_explicit(&progress.taken, memory_order_acquire) > LINES / 2)
            cpu_relax();
}
