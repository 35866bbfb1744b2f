/* Renewing a lease, and losing it. The cases of a test share one wait, as leases take real time. */
#include "cluster/nodes.h"

#define LEASE RONDO_S(1)
#define AMPLE_LEASE RONDO_S(2)

static struct diary *start_run(struct diary *node, const char *name, const char *pool,
                               int64_t lease)
{
    share(node, .name = name, .pool = pool, .fixed_rate = HOUR, .at_most_for = lease);
    eventually(node->count == 1);
    return node;
}

static rondo_pool *add_pool(const struct diary *node, rondo_pool_options options)
{
    rondo_pool *pool;
    assert_ok(rondo_pool_create(node->rt, &pool, &options));
    return pool;
}

static struct diary *node_with_wedged_pools(struct gate *gate)
{
    const rondo_pool_options one_thread = {.core_size = 1, .max_size = 1};
    struct diary *node =
        new_node_with((rondo_options){.default_pool = &one_thread, .scheduling_pool = &one_thread},
                      &(struct diary){.gate = gate});
    occupy(rondo_pool_find(node->rt, "default"), 1);
    return node;
}

static int drain_runtime(void *rt)
{
    return rondo_shutdown(rt, PATIENCE);
}

STORE_TEST(a_lease_is_renewed_with_wedged_pools_in_a_drain_and_after_the_close)
{
    const char *names[] = {"wedged", "draining", "closed", "plain"};
    struct gate *gate = new_gate();
    struct diary *nodes[] = {node_with_wedged_pools(gate), new_node(.gate = gate),
                             new_node_with((rondo_options){.close_timeout = RONDO_MS(1)},
                                           &(struct diary){.gate = gate})};
    rondo_store *store = open_store(runtime());
    for (int i = 0; i < COUNT(nodes); i++)
        start_run(nodes[i], names[i], NULL, AMPLE_LEASE);
    rondo_lock *plain = hold(store, .name = "plain", .at_most_for = AMPLE_LEASE);
    struct background *draining = in_background(drain_runtime, nodes[1]->rt);
    close_node(nodes[2]);

    int64_t goal = (real_time() + quick_or_slow(1, 2) * AMPLE_LEASE) / RONDO_MS(1) + 1;
    for (int i = 0; i < COUNT(names); i++) {
        eventually(rondo_sleep(RONDO_MS(20)) == 0 && expiry_of(names[i]) > goal);
        assert_int_equal(try_lock(store, names[i]), -EBUSY);
    }
    gate_open(gate);
    assert_ok(rondo_lock_release(plain));
    assert_ok(result_of(draining));
    for (int i = 0; i < COUNT(names); i++)
        eventually(try_lock(store, names[i]) == 0);
    assert_false(nodes[0]->asked_to_stop || nodes[1]->asked_to_stop);
    assert_int_equal(log_lines_with("never ended"), 0);
}

/* The clock is read first, so that a preemption cannot make the answer look late. */
static int work_until_asked(void *diary)
{
    int64_t *last_unasked = ((struct diary *)diary)->arg;
    for (int64_t start = rondo_now(), now = start;
         !rondo_cancel_requested() && now < start + PATIENCE; now = rondo_now()) {
        *last_unasked = now;
        rondo_sleep(RONDO_MS(1));
    }
    return -ECANCELED;
}

static int sleep_until_asked(void *diary)
{
    (void)diary;
    return rondo_sleep(2 * PATIENCE);
}

struct holders {
    struct diary *worker;
    struct diary *sleeper;
    rondo_lock *lock;
    int64_t *last_unasked;
};

static struct holders start_holders(void)
{
    struct holders all = {.last_unasked = test_memory(sizeof(int64_t))};
    all.worker = new_node(.then = work_until_asked, .arg = all.last_unasked);
    all.sleeper = new_node(.then = sleep_until_asked);
    add_pool(all.sleeper, (rondo_pool_options){.name = "virtual", .virtual_threads = true});
    start_run(all.sleeper, "sleeper", "virtual", LEASE);
    all.lock = hold(open_store(runtime()), .name = "plain", .at_most_for = LEASE);
    start_run(all.worker, "worker", NULL, LEASE);
    return all;
}

static void await_their_stop(const struct holders *all)
{
    eventually(!all->worker->running && !all->sleeper->running);
    assert_true(all->worker->asked_to_stop && all->sleeper->asked_to_stop);
    eventually(rondo_lock_time_left(all->lock) == 0);
}

static void check_their_loss(const struct holders *all)
{
    assert_fails(rondo_lock_release(all->lock), -ESTALE, "lost");
    eventually(status_of(all->worker).leases_lost == 1 && status_of(all->sleeper).leases_lost == 1);
    assert_int_equal(log_lines_with("lost its lease"), 2);
}

STORE_TEST(holders_are_told_when_their_lock_is_gone_and_leave_the_successor_alone)
{
    const char *names[] = {"worker", "sleeper", "plain"};
    int64_t expiries[COUNT(names)];
    struct holders all = start_holders();
    for (int i = 0; i < COUNT(names); i++) {
        expire(names[i]);
        hold(rondo_store_find(runtime()), .name = names[i], .at_most_for = HOUR);
        expiries[i] = expiry_of(names[i]);
    }
    await_their_stop(&all);
    check_their_loss(&all);
    for (int i = 0; i < COUNT(names); i++)
        assert_int_equal(expiry_of(names[i]), expiries[i]);
}

STORE_TEST(holders_are_told_before_their_lease_ends_when_the_store_is_silent)
{
    if (store_kind() != REDIS)
        leave_to_the_slow_suite();
    struct holders all = start_holders();
    tell_server("freeze");
    int64_t frozen = rondo_now();
    await_their_stop(&all);
    assert_true(*all.last_unasked < frozen + LEASE * 9 / 10);
    tell_server("thaw");
    check_their_loss(&all);
}
