/* Completions that reach an event loop through one descriptor. */
#include "support/futures.h"

#include <poll.h>

static rondo_inbox *new_inbox(void)
{
    rondo_inbox *inbox;
    assert_ok(rondo_inbox_create(&inbox));
    return inbox;
}

static bool is_readable(const rondo_inbox *inbox)
{
    return poll(&(struct pollfd){.fd = rondo_inbox_fd(inbox), .events = POLLIN}, 1, 0) == 1;
}

TEST(deliveries_are_made_in_order_on_the_loops_thread_however_their_futures_ended)
{
    rondo_inbox *inbox = new_inbox();
    rondo_pool *pool = new_pool(.core_size = 1);
    struct gate *gate = occupy(pool, 1);
    rondo_future *sources[] = {promised(), start_probe(pool, failing_probe(-EIO)),
                               start(pool, .fn = do_nothing)};
    struct probe *probes = new_probes(COUNT(sources));
    for (int i = COUNT(sources); i-- > 0;)
        assert_ok(rondo_future_deliver(sources[i], inbox, probe_observe, &probes[i]));
    assert_false(is_readable(inbox));
    assert_ok(rondo_future_cancel(sources[0]));
    gate_open(gate);
    wait_idle(pool);
    assert_true(is_readable(inbox));
    assert_untouched(probes);
    assert_int_equal(rondo_inbox_run(inbox), COUNT(sources));
    for (int i = 0; i < COUNT(sources); i++) {
        assert_int_equal(probes[i].thread, gettid());
        assert_int_equal(probes[i].ran_at, probes[0].ran_at + i);
    }
    assert_false(is_readable(inbox));
    assert_int_equal(rondo_inbox_run(inbox), 0);
    assert_ok(rondo_inbox_destroy(inbox));
}

TEST(no_wake_up_is_lost_while_workers_race_with_the_loop)
{
    rondo_inbox *inbox = new_inbox();
    rondo_pool *pool = new_pool(.core_size = 3);
    struct probe *probe = new_probes(1);
    for (int i = 0; i < 2000; i++) {
        assert_ok(rondo_future_deliver(start(pool, .fn = do_nothing), inbox, probe_observe, probe));
        if (is_readable(inbox))
            assert_true(rondo_inbox_run(inbox) > 0);
    }
    while (probe->runs < 2000) {
        eventually(is_readable(inbox));
        rondo_inbox_run(inbox);
    }
    assert_ok(rondo_inbox_destroy(inbox));
}

TEST(an_inbox_cannot_be_destroyed_before_its_deliveries_and_makes_them_after_the_close)
{
    rondo_inbox *inbox = new_inbox();
    rondo_future *source = promised();
    struct probe *probe = new_probes(1);
    assert_ok(rondo_future_deliver(source, inbox, probe_observe, probe));
    assert_fails(rondo_inbox_destroy(inbox), -EBUSY, "expects 1");
    let_go(source);
    close_runtime();
    assert_ok(rondo_inbox_destroy(inbox));
    assert_int_equal(probe->runs, 1);
    assert_int_equal(failures_reported(), 1);
}

TEST(misuse_is_refused_in_words)
{
    rondo_inbox *inbox = new_inbox();
    assert_fails(rondo_inbox_create(NULL), -EINVAL, "inbox");
    assert_fails(rondo_inbox_fd(NULL), -EINVAL, "inbox");
    assert_fails(rondo_inbox_run(NULL), -EINVAL, "inbox");
    assert_fails(rondo_future_deliver(NULL, inbox, probe_observe, NULL), -EINVAL, "source");
    assert_fails(rondo_future_deliver(settled(0), NULL, probe_observe, NULL), -EINVAL, "inbox");
    assert_fails(rondo_future_deliver(settled(0), inbox, NULL, NULL), -EINVAL, "function");
    assert_ok(rondo_inbox_destroy(NULL));
    assert_ok(rondo_inbox_destroy(inbox));
}
