/* Affinity and priority: from the options or the pool's creator, and never from a submitter. */
#include "support/test.h"

#include <sched.h>
#include <sys/resource.h>

#define LOWEST_PRIORITY 19

struct place {
    cpu_set_t cpus;
    int nice;
    int policy;
    struct sched_param realtime;
};

static struct place own_place(void)
{
    struct place place = {.nice = getpriority(PRIO_PROCESS, 0), .policy = sched_getscheduler(0)};
    sched_getaffinity(0, sizeof place.cpus, &place.cpus);
    sched_getparam(0, &place.realtime);
    return place;
}

static int note_place(void *place)
{
    *(struct place *)place = own_place();
    return 0;
}

static struct place *place_of_worker(rondo_pool *pool)
{
    struct place *place = test_memory(sizeof *place);
    call_on(pool, note_place, place);
    return place;
}

static void assert_same_place(const struct place *actual, struct place expected)
{
    assert_true(CPU_EQUAL(&actual->cpus, &expected.cpus));
    assert_int_equal(actual->nice, expected.nice);
    assert_int_equal(actual->policy, expected.policy);
}

static void keep_only(cpu_set_t *cpus, int cpu)
{
    CPU_ZERO(cpus);
    CPU_SET((size_t)cpu, cpus);
}

/* A thread cannot undo this without privilege, so it is done in the background. */
static void step_down(void)
{
    cpu_set_t cpus;
    keep_only(&cpus, sched_getcpu());
    sched_setaffinity(0, sizeof cpus, &cpus);
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + 1);
    sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0});
}

TEST(the_options_set_affinity_and_nice_and_the_default_size_follows_the_cpus)
{
    struct place before = own_place();
    struct place expected = before;
    int cpu = sched_getcpu();
    keep_only(&expected.cpus, cpu);
    expected.nice = before.nice < 0 ? 1 : before.nice + (before.nice < LOWEST_PRIORITY);
    expected.policy = SCHED_OTHER;
    char list[16];
    snprintf(list, sizeof list, "%d", cpu);

    rondo_pool *pool = new_pool(.cpus = list, .nice = expected.nice);
    assert_int_equal(stats_of(pool).core_size, 1);
    assert_same_place(place_of_worker(pool), expected);
    assert_same_place(&before, own_place());
}

struct errand {
    rondo_runtime *rt;
    rondo_pool *pool;
    struct place place;
};

static int create_from_below(void *arg)
{
    struct errand *errand = arg;
    step_down();
    errand->place = own_place();
    rondo_pool_options options = {.name = "low", .core_size = RONDO_NO_CORE_THREADS};
    return rondo_pool_create(errand->rt, &errand->pool, &options);
}

TEST(a_pool_takes_its_defaults_from_its_creator)
{
    struct errand *errand = test_memory(sizeof *errand);
    errand->rt = runtime();
    assert_ok(result_of(in_background(create_from_below, errand)));
    assert_same_place(place_of_worker(errand->pool), errand->place);
}

static int submit_from_below(void *arg)
{
    struct errand *errand = arg;
    step_down();
    return rondo_submit(errand->pool, note_place, &errand->place);
}

TEST(a_thread_that_a_submitter_sets_off_takes_nothing_from_it)
{
    rondo_pool *pools[] = {
        rondo_pool_find(runtime(), "default"),
        new_pool(.core_size = 1, .max_size = 2, .queue_capacity = RONDO_HAND_OFF),
        new_pool(.core_size = 1, .max_size = 2, .grow_first = true),
    };
    for (int i = 0; i < COUNT(pools); i++) {
        struct errand *errand = test_memory(sizeof *errand);
        errand->pool = pools[i];
        occupy(pools[i], stats_of(pools[i]).threads);
        assert_ok(result_of(in_background(submit_from_below, errand)));
        eventually(stats_of(pools[i]).completed == 1);
        assert_same_place(&errand->place, own_place());
    }
}

/* Whether the system grants these depends on who runs the tests. */
static rondo_pool *new_privileged_pool(rondo_pool_options options)
{
    rondo_pool *pool;
    options.core_size = 1;
    if (try_new_pool(&pool, options) != 0)
        assert_contains(rondo_error(), "needs CAP_SYS_NICE");
    return pool;
}

TEST(a_higher_priority_is_granted_or_the_error_says_what_it_needs)
{
    rondo_pool *pool = new_privileged_pool((rondo_pool_options){.nice = -5});
    if (pool)
        assert_int_equal(place_of_worker(pool)->nice, -5);
    pool = new_privileged_pool((rondo_pool_options){.realtime_priority = 3});
    if (pool) {
        const struct place *place = place_of_worker(pool);
        assert_int_equal(place->policy, SCHED_FIFO);
        assert_int_equal(place->realtime.sched_priority, 3);
    }
}
