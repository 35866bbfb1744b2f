/* Calls that meet a run of the timer's function. */
#include "support/diary.h"

#define THREADS 4

static struct diary *start_run(rondo_fn then)
{
    struct diary *diary = with_timer(new_diary(.gate = new_gate(), .then = then), NULL, 0);
    assert_ok(rondo_timer_arm(diary->timer, 0));
    eventually(diary->gate->arrivals == 1);
    return diary;
}

static int arm_at_once(void *diary)
{
    return rondo_timer_arm(((struct diary *)diary)->timer, 0);
}

static int cancel(void *diary)
{
    return rondo_timer_cancel(((struct diary *)diary)->timer, RONDO_FOREVER);
}

static int release(void *diary)
{
    rondo_timer_release(((struct diary *)diary)->timer);
    return 0;
}

TEST(a_cancel_that_times_out_has_still_disarmed_the_timer)
{
    struct diary *diary = start_run(NULL);
    assert_ok(arm_at_once(diary));
    assert_fails(rondo_timer_cancel(diary->timer, RONDO_MS(1)), -ETIMEDOUT, "still running");
    gate_open(diary->gate);
    assert_int_equal(cancel(diary), -EALREADY);
    assert_int_equal(diary->count, 1);
}

TEST(cancel_and_release_wait_for_the_run_and_stop_a_function_that_arms_itself)
{
    const rondo_fn calls[] = {cancel, release};
    for (int i = 0; i < COUNT(calls); i++) {
        struct diary *diary = start_run(arm_at_once);
        struct background *call = in_background(calls[i], diary);
        give_it_a_moment();
        assert_false(call->returned);
        gate_open(diary->gate);
        assert_ok(result_of(call));
        assert_false(diary->running);
        int count = diary->count;
        give_it_a_moment();
        assert_int_equal(diary->count, count);
    }
}

TEST(a_firing_during_a_run_waits_for_its_end)
{
    struct diary *diary = start_run(NULL);
    assert_ok(arm_at_once(diary));
    give_it_a_moment();
    assert_int_equal(diary->count, 1);
    gate_open(diary->gate);
    eventually(diary->count == 2);
}

static int arm_and_release(void *diary)
{
    arm_at_once(diary);
    return release(diary);
}

TEST(a_function_can_release_its_own_timer)
{
    struct diary *diary = start_run(arm_and_release);
    gate_open(diary->gate);
    eventually(!diary->running);
    give_it_a_moment();
    assert_int_equal(diary->count, 1);
}

struct racer {
    rondo_pool *pool;
    rondo_timer *shared;
    struct random random;
    int rounds;
};

/* Plain memory, so that the sanitizers see a run that a cancel or a release did not wait for. */
static int count_plainly(void *runs)
{
    sched_yield();
    ++*(int *)runs;
    return 0;
}

static int arm_and_linger(struct racer *racer, rondo_timer *timer)
{
    int error = rondo_timer_arm(timer, RONDO_US(random_between(&racer->random, 0, 60)));
    if (!random_one_in(&racer->random, 4))
        rondo_sleep(RONDO_US(random_between(&racer->random, 0, 60)));
    return error;
}

/* Each arming ends in one run, or in one cancel that says so. */
static bool race_once(struct racer *racer, int *runs)
{
    rondo_timer *timer;
    unsigned flags = random_one_in(&racer->random, 2) ? RONDO_PRECISE : 0;
    if (rondo_timer_create(racer->pool, &timer, count_plainly, runs, flags) != 0)
        return false;
    bool right = true;
    for (int i = 0; i < 3; i++) {
        *runs = 0;
        right &= arm_and_linger(racer, timer) == 0;
        int result = rondo_timer_cancel(timer, RONDO_FOREVER);
        right &= result == (*runs ? -EALREADY : 0) && *runs <= 1;
    }
    arm_and_linger(racer, timer);
    rondo_timer_release(timer);
    return right;
}

static int race_own_timers(void *arg)
{
    struct racer *racer = arg;
    int mistakes = 0;
    for (int i = 0; i < racer->rounds; i++) {
        int *runs = malloc(sizeof *runs);
        mistakes += !race_once(racer, runs);
        free(runs);
    }
    return mistakes;
}

static int race_shared_timer(void *arg)
{
    struct racer *racer = arg;
    int mistakes = 0;
    for (int i = 0; i < 4 * racer->rounds; i++) {
        mistakes += arm_and_linger(racer, racer->shared) != 0;
        if (random_one_in(&racer->random, 2))
            mistakes += rondo_timer_cancel(racer->shared, PATIENCE) == -ETIMEDOUT;
    }
    return mistakes;
}

static void race(rondo_fn body, rondo_pool *pool, rondo_timer *shared)
{
    struct racer *racers = test_memory(THREADS * sizeof *racers);
    struct background *calls[THREADS];
    for (int i = 0; i < THREADS; i++) {
        racers[i] = (struct racer){pool, shared, random_stream(i), quick_or_slow(100, 800)};
        calls[i] = in_background(body, &racers[i]);
    }
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(result_of(calls[i]), 0);
}

TEST(a_cancel_that_races_the_firing_tells_the_truth_and_a_release_frees_the_argument)
{
    race(race_own_timers, new_pool(.core_size = 2, .queue_capacity = 2), NULL);
}

TEST(a_timer_that_many_threads_arm_and_cancel_never_overlaps_itself_and_still_fires)
{
    rondo_pool *pool = new_pool(.core_size = 3);
    struct diary *diary = with_timer(NULL, pool, 0);
    race(race_shared_timer, pool, diary->timer);
    cancel(diary);
    int count = diary->count;
    assert_ok(arm_at_once(diary));
    eventually(diary->count == count + 1);
}
