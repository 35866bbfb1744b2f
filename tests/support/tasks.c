#include "support/test.h"

int do_nothing(void *arg)
{
    (void)arg;
    return 0;
}

int submit_nothing(void *pool)
{
    return rondo_submit(pool, do_nothing, NULL);
}

int count_up(void *counter)
{
    atomic_fetch_add((atomic_int *)counter, 1);
    return 0;
}

atomic_int *new_counter(void)
{
    return test_memory(sizeof(atomic_int));
}

/* Relaxed, so that it lends the library no ordering that ThreadSanitizer would count. */
static int tick(void)
{
    static atomic_int clock;
    return atomic_fetch_add_explicit(&clock, 1, memory_order_relaxed) + 1;
}

struct probe *new_probes(int count)
{
    return test_memory((size_t)count * sizeof(struct probe));
}

int probe_run(void *probe)
{
    static _Thread_local pid_t this_thread;
    if (!this_thread)
        this_thread = gettid();
    struct probe *self = probe;
    self->thread = this_thread;
    self->ran_at = tick();
    self->runs++;
    return self->result;
}

void probe_clean_up(void *probe)
{
    struct probe *self = probe;
    self->cleaned_at = tick();
    self->cleanups++;
}

void probe_note_report(const rondo_task_report *report)
{
    if (report->fn != probe_run)
        return;
    struct probe *probe = report->arg;
    probe->reported_at = tick();
    probe->drops += report->outcome != RONDO_FAILED;
}

rondo_task probe_task(struct probe *probe)
{
    return (rondo_task){.fn = probe_run, .arg = probe, .cleanup = probe_clean_up};
}

int submit_probe(rondo_pool *pool, struct probe *probe)
{
    rondo_task task = probe_task(probe);
    return rondo_submit_task(pool, &task);
}

struct probe *submit_probes(rondo_pool *pool, int count)
{
    struct probe *probes = new_probes(count);
    for (int i = 0; i < count; i++)
        assert_ok(submit_probe(pool, &probes[i]));
    return probes;
}

static void assert_ended(const struct probe *probe, int runs, int drops)
{
    assert_int_equal(probe->runs, runs);
    assert_int_equal(probe->drops, drops);
    assert_int_equal(probe->cleanups, runs + drops);
    assert_true(probe->cleaned_at >= probe->ran_at && probe->cleaned_at >= probe->reported_at);
}

void assert_ran(const struct probe *probes, int count)
{
    for (int i = 0; i < count; i++)
        assert_ended(&probes[i], 1, 0);
}

void assert_ran_in_order(const struct probe *probes, int count)
{
    assert_ran(probes, count);
    for (int i = 1; i < count; i++)
        assert_true(probes[i - 1].ran_at < probes[i].ran_at);
}

void assert_dropped(const struct probe *probes, int count)
{
    for (int i = 0; i < count; i++)
        assert_ended(&probes[i], 0, 1);
}

void assert_untouched(const struct probe *probe)
{
    assert_ended(probe, 0, 0);
}

struct gate *occupy(rondo_pool *pool, int workers)
{
    struct gate *gate = new_gate();
    for (int i = 1; i <= workers; i++) {
        assert_ok(rondo_try_submit(pool, gate_wait, gate));
        eventually(gate->arrivals == i);
    }
    return gate;
}

int fill(rondo_pool *pool)
{
    int taken = 0;
    int result;
    while ((result = rondo_try_submit(pool, do_nothing, NULL)) == 0)
        assert_true(++taken <= RONDO_MAX_QUEUE_CAPACITY);
    assert_fails(result, -EAGAIN, "is full");
    return taken;
}

struct full_pool new_full_pool_with(rondo_pool_options options)
{
    options.core_size = 1;
    options.queue_capacity = options.queue_capacity ? options.queue_capacity : 1;
    struct full_pool full = {.pool = new_pool_with(options)};
    full.gate = occupy(full.pool, 1);
    full.queued = submit_probes(full.pool, (int)stats_of(full.pool).queue_capacity);
    return full;
}

void drain(struct full_pool full)
{
    gate_open(full.gate);
    wait_idle(full.pool);
}

struct pending_submit {
    rondo_pool *pool;
    struct probe *probe;
};

static int submit_pending(void *arg)
{
    const struct pending_submit *submit = arg;
    return submit_probe(submit->pool, submit->probe);
}

struct background *block_a_submitter(rondo_pool *pool, struct probe *probe)
{
    int blocked = stats_of(pool).blocked;
    struct pending_submit *submit = test_memory(sizeof *submit);
    *submit = (struct pending_submit){pool, probe};
    struct background *submitter = in_background(submit_pending, submit);
    eventually(stats_of(pool).blocked == blocked + 1);
    return submitter;
}

static int keep_result(void *arg)
{
    struct background *call = arg;
    call->result = call->fn(call->arg);
    call->returned = true;
    return 0;
}

int call_on(rondo_pool *pool, rondo_fn fn, void *arg)
{
    struct background *call = test_memory(sizeof *call);
    call->fn = fn;
    call->arg = arg;
    assert_ok(rondo_try_submit(pool, keep_result, call));
    eventually(call->returned);
    return call->result;
}
