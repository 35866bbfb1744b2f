/* Options that are refused, and structs from older and newer headers. */
#include "support/test.h"

static const struct {
    rondo_pool_options options;
    const char *field;
    const char *cure;
} bad[] = {
    {{.core_size = -1}, "core_size is -1", "RONDO_NO_CORE_THREADS"},
    {{.core_size = RONDO_MAX_THREADS + 1}, "core_size is 16385", "use 1 to 16384"},
    {{.max_size = -1}, "max_size is -1", "use 1 to"},
    {{.max_size = RONDO_ZERO}, "max_size", "use 1 to"},
    {{.max_size = INT32_MAX}, "max_size", "use 1 to 16384"},
    {{.core_size = 4, .max_size = 2}, "max_size 2 is below core_size 4", "raise it"},
    {{.queue_capacity = -1}, "queue_capacity is -1", "RONDO_UNBOUNDED"},
    {{.queue_capacity = RONDO_MAX_QUEUE_CAPACITY + 1}, "queue_capacity", "use 1 to 16777216"},
    {{.queue_capacity = INT64_MAX}, "queue_capacity", "RONDO_UNBOUNDED"},
    {{.core_size = 1, .max_size = 2, .queue_capacity = RONDO_UNBOUNDED},
     "max_size 2 would never",
     "set a queue_capacity"},
    {{.queue_capacity = RONDO_HAND_OFF, .when_full = RONDO_DISCARD_OLDEST},
     "when_full",
     "set a queue_capacity"},
    {{.when_full = RONDO_ASK + 1}, "when_full is 7", "RONDO_CALLER_RUNS"},
    {{.when_full = RONDO_ASK}, "on_full is NULL", "set it"},
    {{.block_timeout = -1}, "block_timeout is -1", "positive"},
    {{.keep_alive = -1}, "keep_alive is -1", "positive"},
    {{.keep_alive = RONDO_UNBOUNDED}, "keep_alive", "positive"},
    {{.spin = -1}, "spin is -1", "positive"},
    {{.stack_size = 512}, "stack_size is 512", "in bytes"},
    {{.stack_size = SIZE_MAX}, "stack_size", "1 GiB"},
    {{.cpus = ""}, "cpus", "0-3,8"},
    {{.cpus = "all"}, "cpus is \"all\"", "0-3,8"},
    {{.nice = 20}, "nice is 20", "-20 to 19"},
    {{.nice = -21}, "nice is -21", "-20 to 19"},
    {{.realtime_priority = 100}, "realtime_priority is 100", "1 to 99"},
    {{.realtime_priority = -1}, "realtime_priority is -1", "1 to 99"},
    {{.nice = 1, .realtime_priority = 1}, "nice", "set only one"},
};

TEST(a_bad_option_is_refused_with_the_pool_the_field_and_the_cure)
{
    for (int i = 0; i < COUNT(bad); i++) {
        rondo_pool_options options = bad[i].options;
        options.name = "mail";
        rondo_pool *pool = rondo_pool_find(runtime(), "default");
        assert_fails(try_new_pool(&pool, options), -EINVAL, bad[i].field);
        assert_contains(rondo_error(), bad[i].cure);
        assert_contains(rondo_error(), "pool \"mail\"");
        assert_null(pool);
    }
    new_pool(.name = "mail");
}

TEST(a_bad_option_for_the_default_pool_fails_the_open)
{
    for (int i = 0; i < COUNT(bad); i++)
        assert_fails(open_runtime((rondo_options){.default_pool = &bad[i].options}), -EINVAL,
                     bad[i].field);
}

TEST(cpus_that_the_machine_lacks_are_refused)
{
    rondo_pool *pool;
    assert_fails(try_new_pool(&pool, (rondo_pool_options){.cpus = "8191"}), -EINVAL,
                 "cpus names no CPU");
}

static int create_named(const char *name)
{
    return rondo_pool_create(runtime(), NULL, &(rondo_pool_options){.name = name, .core_size = 1});
}

TEST(a_name_must_be_given_short_enough_and_new)
{
    char name[RONDO_MAX_NAME + 2] = "";
    memset(name, 'n', RONDO_MAX_NAME + 1);
    assert_fails(create_named(NULL), -EINVAL, "name is missing");
    assert_fails(create_named(""), -EINVAL, "name is missing");
    assert_fails(create_named(name), -EINVAL, "at most 255 bytes");
    name[RONDO_MAX_NAME] = '\0';
    assert_ok(create_named(name));
    assert_string_equal(rondo_pool_name(rondo_pool_find(runtime(), name)), name);
    assert_fails(create_named(name), -EEXIST, "rondo_pool_find()");
    assert_fails(create_named("default"), -EEXIST, "\"default\" is taken");
}

TEST(the_name_is_copied)
{
    char name[] = "mail";
    rondo_pool *pool = new_pool(.name = name);
    name[0] = 'f';
    assert_ptr_equal(rondo_pool_find(runtime(), "mail"), pool);
}

TEST(fields_that_an_older_program_lacks_get_their_defaults)
{
    rondo_pool_options options = {.name = "old", .core_size = 3, .queue_capacity = -1};
    rondo_pool *pool;
    assert_ok(rondo_pool_create_sized(runtime(), &pool, &options,
                                      offsetof(rondo_pool_options, queue_capacity)));
    rondo_pool_limits limits = {.core_size = 2, .queue_capacity = -1};
    assert_ok(
        rondo_pool_reconfigure_sized(pool, &limits, offsetof(rondo_pool_limits, queue_capacity)));
    assert_int_equal(stats_of(pool).core_size, 2);
    assert_int_equal(stats_of(pool).queue_capacity, 1024);

    atomic_int *runs = new_counter();
    const struct {
        rondo_fn fn;
        void *arg;
    } tasks[] = {{count_up, runs}, {count_up, runs}, {count_up, runs}};
    assert_ok(rondo_submit_batch_sized(pool, (const void *)tasks, 3, NULL, sizeof tasks[0]));
    eventually(*runs == 3);

    rondo_runtime *rt;
    rondo_options old = {.default_pool = &options};
    assert_ok(rondo_open_sized(&rt, &old, offsetof(rondo_options, default_pool), sizeof options));
    rondo_close(rt);
    assert_ok(
        rondo_open_sized(&rt, &old, sizeof old, offsetof(rondo_pool_options, queue_capacity)));
    rondo_close(rt);
}

#define NEWER(type)                                                                                \
    struct {                                                                                       \
        type known;                                                                                \
        int64_t added;                                                                             \
    }

TEST(fields_that_a_newer_program_adds_are_fine_until_it_sets_one)
{
    rondo_pool *pool = new_pool(.core_size = 1);
    for (int added = 1; added >= 0; added--) {
        int code = added ? -EINVAL : 0;
        const char *cure = added ? "upgrade" : "";
        NEWER(rondo_pool_options) options = {{.name = "new"}, added};
        assert_fails(rondo_pool_create_sized(runtime(), NULL, &options.known, sizeof options), code,
                     cure);
        NEWER(rondo_pool_limits) limits = {{.core_size = 2}, added};
        assert_fails(rondo_pool_reconfigure_sized(pool, &limits.known, sizeof limits), code, cure);
        NEWER(rondo_task) task = {{.fn = do_nothing}, added};
        assert_fails(rondo_submit_batch_sized(pool, &task.known, 1, NULL, sizeof task), code, cure);
        NEWER(rondo_options) open = {.added = added};
        rondo_runtime *rt;
        assert_fails(rondo_open_sized(&rt, &open.known, sizeof open, sizeof options), code, cure);
        rondo_close(rt);
    }
}

TEST(stats_fill_exactly_the_struct_that_the_program_has)
{
    rondo_pool *pool = new_pool(.core_size = 1);
    NEWER(rondo_pool_stats) stats = {{.accepted = 5, .completed = 5}, 5};
    assert_ok(
        rondo_pool_get_stats_sized(pool, &stats.known, offsetof(rondo_pool_stats, completed)));
    assert_int_equal(stats.known.accepted, 0);
    assert_int_equal(stats.known.completed, 5);
    assert_ok(rondo_pool_get_stats_sized(pool, &stats.known, sizeof stats));
    assert_int_equal(stats.added, 0);
}
