/* The threads of one run, their clock, and the choices that a schedule is made of. */
#include "internal.h"

#include "base/clock.h"

#include <limits.h>
#include <stdio.h>

#define NOBODY (-2)
#define MOST_STEPS 500000
#define TIME_SLICE 400 /* steps, after which a thread that never blocks lets the next one run */
#define POLLING_TIME RONDO_US(50)
#define STALL_TIME RONDO_US(1500)
#define SWITCHES_SHOWN 100

struct thread {
    void *(*body)(void *);
    void *arg;
    const void *channel; /* what it waits for, or NULL */
    int64_t deadline;
    const char *site; /* of its latest step */
    long writes_at_last_poll;
    int mutexes;
    bool awaits_holder;
    bool exited;
};

static struct thread threads[MODEL_MAX_THREADS];

static struct {
    const struct model_check *check;
    int count;
    int current;
    int freezable;
    int frozen;
    bool racing;
    bool coasting; /* a poller is running, undisturbed, up to its next look at the clock */
    int64_t now;
    long steps;
    long slice_end;
    long writes;
    long switches;
} run;

static struct change {
    int thread;
    const char *site;
    const char *reason;
} changes[SWITCHES_SHOWN];

/* Channels of the scheduler's own. */
static const char settling, polling, stalling;

static bool can_run(int id)
{
    const struct thread *thread = &threads[id];
    if (thread->exited || id == run.frozen)
        return false;
    return !thread->channel || thread->deadline <= run.now ||
           (thread->channel == &polling && thread->writes_at_last_poll != run.writes);
}

static bool awaits_deadline(int id)
{
    return threads[id].channel && threads[id].deadline != RONDO_FOREVER && id != run.frozen &&
           !can_run(id);
}

/* Appends the threads that pass the test, starting after the current one. */
static int list_threads(int *list, int length, bool (*test)(int id), bool with_current)
{
    for (int i = 1; i < run.count + with_current; i++)
        if (test((run.current + i) % run.count))
            list[length++] = (run.current + i) % run.count;
    return length;
}

static void switch_to(int id, const char *reason)
{
    if (awaits_deadline(id))
        run.now = threads[id].deadline;
    run.slice_end = run.steps + TIME_SLICE;
    run.coasting = false;
    int from = run.current;
    if (id == from)
        return;
    changes[run.switches++ % SWITCHES_SHOWN] = (struct change){from, threads[from].site, reason};
    run.current = id;
    coroutine_switch(from, id);
}

/* One that naps for a brief lock is only held up too, unless the holder may be frozen. */
static bool anyone_stalls(void)
{
    for (int id = 0; id < run.count; id++)
        if (threads[id].channel == &stalling || (threads[id].awaits_holder && run.frozen == NOBODY))
            return true;
    return false;
}

static int successor_when_all_wait(void)
{
    int earliest = NOBODY;
    for (int id = 0; id < run.count; id++) {
        if (threads[id].channel == &settling && !anyone_stalls()) {
            threads[id].channel = NULL;
            return id;
        }
        if (awaits_deadline(id) &&
            (earliest == NOBODY || threads[id].deadline < threads[earliest].deadline))
            earliest = id;
    }
    MODEL_REQUIRE(earliest != NOBODY, "deadlock: every thread waits for ever");
    return earliest;
}

static void give_way(const char *reason)
{
    int ready[MODEL_MAX_THREADS];
    int count = list_threads(ready, 0, can_run, true);
    int choice = run.racing ? search_choose(count, !run.check->free_successors) : 0;
    switch_to(count ? ready[choice] : successor_when_all_wait(), reason);
}

/* A preempted thread runs again when another blocks. The last option keeps it away for longer,
 * while time limits come and go. */
static void offer_preemption(void)
{
    int options[MODEL_MAX_THREADS] = {run.current};
    int count = list_threads(options, 1, can_run, false);
    count = list_threads(options, count, awaits_deadline, false);
    int choice = search_choose(count + !run.check->free_successors, true);
    if (choice == count)
        model_wait(&stalling, run.now + STALL_TIME);
    else if (choice)
        switch_to(options[choice], "is preempted before");
}

static void offer_freeze(void)
{
    bool chosen = run.freezable == run.current || run.freezable == MODEL_ANY_THREAD;
    if (!chosen || run.current == 0 || threads[run.current].mutexes || !search_choose(2, false))
        return;
    run.freezable = NOBODY;
    run.frozen = run.current;
    give_way("is frozen before");
}

void *model_step(const volatile void *address, bool writes, const char *site)
{
    threads[run.current].site = site;
    MODEL_REQUIRE(++run.steps < MOST_STEPS, "livelock: the run does not end");
    run.coasting &= !writes;
    if (!run.coasting) {
        if (run.steps > run.slice_end)
            give_way("has used its time slice before");
        if (run.racing && search_may_preempt())
            offer_preemption();
        if (run.racing)
            offer_freeze();
    }
    MODEL_REQUIRE(!heap_is_freed(address), "use after free at %s", site);
    run.writes += writes;
    return (void *)(uintptr_t)address;
}

bool model_wait(const void *channel, int64_t deadline)
{
    struct thread *self = &threads[run.current];
    self->channel = channel;
    self->deadline = deadline;
    give_way(channel == &stalling ? "stalls before" : "waits after");
    bool woken = !self->channel;
    self->channel = NULL;
    return woken;
}

void model_wake(const void *channel, int count)
{
    for (int id = 0; id < run.count && count > 0; id++) {
        if (threads[id].channel == channel) {
            threads[id].channel = NULL;
            count--;
        }
    }
}

/* After a pass during which nothing was written, further passes would be the same. */
void model_relax(void)
{
    struct thread *self = &threads[run.current];
    if (!run.coasting && self->writes_at_last_poll == run.writes) {
        model_wait(&polling, run.now + POLLING_TIME);
        run.coasting = self->writes_at_last_poll == run.writes;
    }
    self->writes_at_last_poll = run.writes;
}

void __real_rondo__wait_for_holder(unsigned tries);

void __wrap_rondo__wait_for_holder(unsigned tries)
{
    threads[run.current].awaits_holder = true;
    __real_rondo__wait_for_holder(tries);
    threads[run.current].awaits_holder = false;
}

int64_t threads_read_clock(void)
{
    if (run.coasting)
        run.slice_end = run.steps + TIME_SLICE;
    run.coasting = false;
    return ++run.now;
}

void model_pass_time(int64_t duration)
{
    run.now += duration;
}

void model_settle(void)
{
    model_wait(&settling, RONDO_FOREVER);
}

static void thread_entry(void)
{
    struct thread *self = &threads[run.current];
    self->body(self->arg);
    self->exited = true;
    model_wake(self, INT_MAX);
    give_way("exits after");
}

int model_spawn(void *(*body)(void *), void *arg)
{
    MODEL_REQUIRE(run.count < MODEL_MAX_THREADS, "too many threads");
    threads[run.count] = (struct thread){.body = body, .arg = arg, .site = "its start"};
    coroutine_prepare(run.count, thread_entry);
    return run.count++;
}

int model_self(void)
{
    return run.current;
}

bool model_has_exited(int thread)
{
    return threads[thread].exited;
}

void model_join(int thread)
{
    while (!threads[thread].exited)
        model_wait(&threads[thread], RONDO_FOREVER);
}

void model_begin_race(void)
{
    run.racing = true;
}

void model_end_race(void)
{
    run.racing = false;
}

bool model_goes_wrong(void)
{
    return run.racing && search_choose(2, true);
}

void model_may_freeze(int thread)
{
    run.freezable = thread;
}

bool model_is_frozen(int thread)
{
    return run.frozen == thread;
}

void model_thaw(void)
{
    run.freezable = run.frozen = NOBODY;
}

void threads_count_mutex(int change)
{
    threads[run.current].mutexes += change;
}

static void *run_check(void *unused)
{
    run.check->run(run.check->scenario);
    for (int id = 1; id < run.count; id++)
        model_join(id);
    MODEL_REQUIRE(heap_live_blocks() == 0, "%d blocks have leaked", heap_live_blocks());
    MODEL_REQUIRE(system_open_descriptors() == 0, "a descriptor has leaked");
    coroutine_switch(0, COROUTINE_OUTSIDE);
    return unused;
}

void threads_run(const struct model_check *check)
{
    run = (__typeof__(run)){
        .check = check, .freezable = NOBODY, .frozen = NOBODY, .now = RONDO_S(1000)};
    heap_reset();
    system_reset();
    coroutine_switch(COROUTINE_OUTSIDE, model_spawn(run_check, NULL));
}

void threads_print_schedule(void)
{
    for (long i = rondo__max(run.switches - SWITCHES_SHOWN, 0); i < run.switches; i++) {
        const struct change *change = &changes[i % SWITCHES_SHOWN];
        printf("  thread %d %s %s\n", change->thread, change->reason, change->site);
    }
    printf("  thread %d fails after %s\n", run.current, threads[run.current].site);
}
