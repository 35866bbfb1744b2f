/* All, any and time-outs. */
#include "support/diary.h"
#include "support/futures.h"

#define MANY 60

TEST(all_waits_for_every_input_and_ends_as_the_first_in_the_array_that_failed)
{
    struct random random = random_stream(0);
    for (int count = 0; count <= MANY; count++) {
        rondo_future *inputs[MANY + 1] = {0};
        int order[MANY] = {0};
        for (int i = 0; i < count; i++) {
            inputs[i] = promised();
            int other = random_between(&random, 0, i);
            order[i] = order[other];
            order[other] = i;
        }
        rondo_future *all = combine(rondo_future_all, inputs);
        int first = count;
        for (int i = 0; i < count; i++) {
            assert_pending(all);
            bool fails = random_one_in(&random, count / 2 + 2);
            settle(inputs[order[i]], fails ? -1 - order[i] : 1);
            first = fails && order[i] < first ? order[i] : first;
        }
        assert_ends(all, first < count ? -1 - first : 0);
    }
}

TEST(an_input_may_be_given_twice)
{
    rondo_future *input = promised();
    rondo_future *both = all_of(all_of(input, input), any_of(input, input));
    settle(input, -EIO);
    assert_ends(both, -EIO);
}

TEST(a_cancelled_all_cancels_its_inputs_and_still_waits_for_those_that_run)
{
    rondo_pool *pool = new_pool(.core_size = 1);
    struct gate *gate = new_gate();
    rondo_future *running = start(pool, .fn = gate_wait, .arg = gate);
    eventually(gate->arrivals == 1);
    struct probe *probe = new_probes(1);
    rondo_future *all = all_of(running, all_of(start_probe(pool, probe), promised()));
    assert_fails(rondo_future_cancel(all), -EINPROGRESS, "asked to stop");
    assert_dropped(probe, 1);
    assert_pending(all);
    gate_open(gate);
    assert_ends(all, -ECANCELED);
}

TEST(any_ends_as_the_first_to_end_and_the_others_go_on)
{
    for (int first = 0; first < 3; first++) {
        rondo_future *inputs[] = {promised(), promised(), promised(), NULL};
        rondo_future *any = combine(rondo_future_any, inputs);
        assert_pending(any);
        settle(inputs[first], first - 1);
        assert_ends(any, first - 1);
        settle(inputs[(first + 1) % 3], 9);
        assert_ends(any, first - 1);
    }
}

TEST(a_cancelled_any_or_time_out_spares_its_source)
{
    rondo_future *source = promised();
    rondo_future *races[] = {any_of(source), time_out(source, HOUR)};
    for (int i = 0; i < COUNT(races); i++)
        assert_ok(rondo_future_cancel(races[i]));
    settle(source, 0);
    for (int i = 0; i < COUNT(races); i++)
        assert_ends(races[i], -ECANCELED);
}

TEST(a_time_out_ends_on_time_and_its_source_goes_on)
{
    use_test_clock();
    rondo_future *source = promised();
    rondo_future *early = time_out(source, MINUTE);
    rondo_future *late = time_out(source, HOUR);
    advance(MINUTE - RONDO_MS(1));
    assert_pending(early);
    advance(RONDO_MS(1));
    assert_fails(rondo_future_code(early), -ETIMEDOUT, "time ran out");
    settle(source, 3);
    advance(DAY);
    assert_ends(early, -ETIMEDOUT);
    assert_ends(late, 3);
    assert_ends(time_out(source, 0), 3);
}

TEST(a_time_out_that_was_beaten_does_not_hold_up_a_shutdown)
{
    rondo_future *source = promised();
    time_out(source, HOUR);
    time_out(source, RONDO_FOREVER);
    settle(source, 0);
    assert_ok(rondo_shutdown(runtime(), PATIENCE));
}

TEST(a_time_out_fires_though_its_sources_pool_is_wedged_and_closing)
{
    rondo_pool *pool = new_pool(.core_size = 1);
    occupy(pool, 1);
    rondo_future *source = start(pool, .fn = do_nothing);
    assert_ok(rondo_shutdown_begin(runtime(), PATIENCE));
    assert_ends(time_out(source, RONDO_MS(1)), -ETIMEDOUT);
}
