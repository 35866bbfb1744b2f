/* The lock by itself, and beside ShedLock, whose side is played by its own statements. */
#include "cluster/nodes.h"

#define RACERS 4

static rondo_store *new_store(void)
{
    return open_store(runtime());
}

STORE_TEST(a_lock_has_one_holder_at_a_time_and_each_a_larger_fence)
{
    rondo_store *stores[] = {new_store(), new_store()};
    uint64_t fence = 0;
    for (int turn = 0; turn < 4; turn++) {
        rondo_lock *lock = hold(stores[turn % 2], .name = "a");
        assert_true(rondo_lock_fence(lock) > fence);
        fence = rondo_lock_fence(lock);
        rondo_lock *second = lock;
        assert_fails(acquire(stores[0], &second, .name = "a"), -EBUSY, "\"a\" is held elsewhere");
        assert_null(second);
        assert_int_equal(try_lock(stores[1], "a"), -EBUSY);
        assert_ok(try_lock(stores[1], "A"));
        assert_ok(rondo_lock_release(lock));
    }
}

STORE_TEST(the_lease_is_30_seconds_of_which_the_holder_counts_on_27)
{
    rondo_store *store = new_store();
    int64_t earliest = (real_time() + RONDO_S(30)) / RONDO_MS(1) - 1;
    const rondo_lock *lock = hold(store, .name = "a");
    int64_t expiry = expiry_of("a");
    assert_in_range(expiry, earliest, (real_time() + RONDO_S(30)) / RONDO_MS(1) + 1);
    assert_in_range(rondo_lock_time_left(lock), RONDO_S(27) - PATIENCE, RONDO_S(27));
}

STORE_TEST(at_least_for_counts_from_the_start_and_outlasts_the_release)
{
    rondo_store *store = new_store();
    rondo_lock *lock = hold(store, .name = "a", .at_most_for = 2 * HOUR, .at_least_for = HOUR);
    int64_t end = expiry_of("a") - HOUR / RONDO_MS(1);
    assert_ok(rondo_lock_release(lock));
    assert_in_range(expiry_of("a"), end - 1000, end + 1000);
    assert_int_equal(try_lock(store, "a"), -EBUSY);

    int64_t start = rondo_now();
    assert_ok(rondo_lock_release(hold(store, .name = "b", .at_least_for = RONDO_MS(30))));
    eventually(try_lock(store, "b") == 0);
    assert_true(rondo_now() - start >= RONDO_MS(29));
}

STORE_TEST(a_stale_release_leaves_the_successor_alone)
{
    rondo_store *store = new_store();
    rondo_lock *stale = hold(store, .name = "a", .at_most_for = HOUR);
    expire("a");
    const rondo_lock *successor = hold(store, .name = "a", .at_most_for = DAY);
    assert_true(rondo_lock_fence(successor) > rondo_lock_fence(stale));
    int64_t expiry = expiry_of("a");
    rondo_lock_release(stale);
    assert_int_equal(expiry_of("a"), expiry);
    assert_int_equal(try_lock(store, "a"), -EBUSY);
}

STORE_TEST(closing_releases_the_locks_that_are_left)
{
    hold(new_store(), .name = "a", .at_most_for = HOUR);
    close_runtime();
    assert_ok(try_lock(new_store(), "a"));
}

STORE_TEST(fences_grow_even_if_the_store_forgets)
{
    rondo_store *store = new_store();
    rondo_lock *lock = hold(store, .name = "a");
    uint64_t fence = rondo_lock_fence(lock);
    assert_ok(rondo_lock_release(lock));
    if (store_kind() == REDIS) {
        redis("FLUSHALL");
        redis("SCRIPT FLUSH");
    } else {
        sql("DELETE FROM rondo_lock");
    }
    assert_true(rondo_lock_fence(hold(store, .name = "a")) > fence);
}

struct race {
    rondo_store *stores[2];
    atomic_int racers;
    atomic_int holders;
    atomic_int wins;
    _Atomic uint64_t fence;
};

static int race_for_the_lock(void *arg)
{
    struct race *race = arg;
    rondo_store *store = race->stores[race->racers++ % 2];
    for (rondo_lock *lock; race->wins < 30;) {
        int error = acquire(store, &lock, .name = "a");
        if (error == -EBUSY)
            continue;
        if (error)
            return error;
        uint64_t fence = rondo_lock_fence(lock);
        bool is_sound = race->holders++ == 0 && atomic_exchange(&race->fence, fence) < fence;
        rondo_sleep(RONDO_US(200));
        race->wins++;
        race->holders--;
        if ((error = rondo_lock_release(lock)) || !is_sound)
            return error ? error : -EDOM;
    }
    return 0;
}

STORE_TEST(threads_that_race_never_hold_it_together)
{
    struct race *race = test_memory(sizeof *race);
    *race = (struct race){.stores = {new_store(), new_store()}};
    struct background *racers[RACERS];
    for (int i = 0; i < RACERS; i++)
        racers[i] = in_background(race_for_the_lock, race);
    for (int i = 0; i < RACERS; i++)
        assert_ok(result_of(racers[i]));
}

static bool is_stored_as(const char *name)
{
    if (store_kind() == REDIS)
        return *redis("GET job-lock:default:%s", name);
    const char *hex = "";
    for (; *name; name++)
        hex = text("%s%02X", hex, (unsigned char)*name);
    return store_kind() == SQLITE
               ? *sql("SELECT 1 FROM rondo_lock WHERE hex(name) = '%s'", hex)
               : *sql("SELECT 1 FROM shedlock WHERE convert_to(name, 'UTF8') = '\\x%s'", hex);
}

static const char *repeat(const char *part, int times)
{
    const char *whole = "";
    while (times-- > 0)
        whole = text("%s%s", whole, part);
    return whole;
}

STORE_TEST(odd_names_stay_text)
{
    const char *names[] = {
        "it's",  "a\"; --", "a", "a ",     "a b",           "%s%n",           "$1 ?1", "\\",
        "{a}:*", "007",     "7", "a\r\nb", repeat("x", 64), repeat("語", 64), "𝄞"};
    rondo_store *store = new_store();
    for (int i = 0; i < COUNT(names); i++) {
        hold(store, .name = names[i]);
        assert_true(is_stored_as(names[i]));
        assert_int_equal(try_lock(store, names[i]), -EBUSY);
    }
}

TEST_ON(SQLITE, bad_options_are_named)
{
    rondo_store *store = new_store();
    rondo_lock *lock;
    assert_fails(acquire(store, &lock, .name = NULL), -EINVAL, "name");
    assert_fails(acquire(store, &lock, .name = "\xff"), -EINVAL, "UTF-8");
    assert_fails(acquire(store, &lock, .name = repeat("x", 65)), -EINVAL, "at most 64");
    assert_fails(acquire(store, &lock, .name = "a", .at_most_for = 30), -EINVAL, "RONDO_S(30)");
    assert_fails(acquire(store, &lock, .name = "a", .at_least_for = HOUR), -EINVAL, "at_most_for");
    assert_fails(acquire(NULL, &lock, .name = "a"), -EINVAL, "store");
    assert_ok(rondo_lock_release(NULL));
    assert_ptr_equal(rondo_store_find(runtime()), store);
    rondo_store_options options = {.url = store_url(), .timeout = 5};
    assert_fails(rondo_store_open_with(runtime(), &store, &options), -EINVAL, "timeout");
    options = (rondo_store_options){.url = store_url(), .connections = -1};
    assert_fails(rondo_store_open_with(runtime(), &store, &options), -EINVAL, "connections");
}

#define UTC_NOW "timezone('utc', CURRENT_TIMESTAMP)"
#define JAVA "ADDED:2026-01-02T03:04:05.678Z@java:1"

static bool java_acquires(void)
{
    if (store_kind() == REDIS)
        return *redis("SET job-lock:default:" JOB " " JAVA " NX PX 3600000");
    return *sql("INSERT INTO shedlock (name, lock_until, locked_at, locked_by)"
                " VALUES ('" JOB "', " UTC_NOW " + '1 hour', " UTC_NOW ", 'java')"
                " ON CONFLICT (name) DO UPDATE SET lock_until = excluded.lock_until,"
                " locked_at = excluded.locked_at, locked_by = 'java'"
                " WHERE shedlock.lock_until <= " UTC_NOW " RETURNING 1");
}

/* False if the lock was not its own. */
static bool java_releases(void)
{
    if (store_kind() == REDIS)
        return strcmp(redis("GET job-lock:default:" JOB), JAVA) == 0 &&
               *redis("DEL job-lock:default:" JOB) == '1';
    return *sql("UPDATE shedlock SET lock_until = " UTC_NOW " WHERE name = '" JOB
                "' AND locked_by = 'java' RETURNING 1");
}

SERVER_TEST(shedlock_and_rondo_exclude_each_other_in_any_time_zone)
{
    const char *zones[] = {"Pacific/Kiritimati", "Pacific/Pago_Pago"};
    for (int i = 0; i < COUNT(zones); i++) {
        if (store_kind() == POSTGRESQL)
            sql("ALTER ROLE rondo SET timezone = '%s'", zones[i]);
        rondo_store *store = new_store();
        assert_true(java_acquires());
        assert_int_equal(try_lock(store, JOB), -EBUSY);
        assert_true(java_releases());
        rondo_lock *lock = hold(store, .name = JOB);
        assert_false(java_acquires());
        assert_false(java_releases());
        assert_ok(rondo_lock_release(lock));
    }
    if (store_kind() == POSTGRESQL)
        assert_string_equal(sql("SELECT count(*) FROM shedlock"), "1");
}

SERVER_TEST(shedlock_waits_out_at_least_for)
{
    assert_ok(rondo_lock_release(
        hold(new_store(), .name = JOB, .at_most_for = HOUR, .at_least_for = HOUR)));
    assert_false(java_acquires());
}

SERVER_TEST(a_stale_owner_neither_renews_nor_releases_what_shedlock_holds)
{
    rondo_lock *stale = hold(new_store(), .name = JOB, .at_most_for = RONDO_MS(600));
    expire(JOB);
    assert_true(java_acquires());
    int64_t expiry = expiry_of(JOB);
    eventually(rondo_lock_time_left(stale) == 0);
    assert_fails(rondo_lock_release(stale), -ESTALE, "lost");
    assert_int_equal(expiry_of(JOB), expiry);
    assert_true(java_releases());
}

SERVER_TEST(an_occurrence_that_finds_shedlock_at_work_counts_as_made)
{
    struct diary *node = share(node_at(START + RONDO_S(1), 0), .cron = EACH_MINUTE);
    assert_true(java_acquires());
    advance_node(node, MINUTE);
    assert_int_equal(status_of(node).locked_elsewhere, 1);
    assert_true(java_releases());
    const struct diary *late = share(node_at(START + RONDO_S(90), 0), .cron = EACH_MINUTE);
    advance_node(node, MINUTE);
    assert_dues(node, MINUTE, "2");
    assert_int_equal(late->count, 0);
}

TEST_ON(REDIS, the_url_chooses_the_database_the_prefix_and_the_environment)
{
    rondo_store *store;
    assert_ok(rondo_store_open(runtime(), &store, text("%s/3", store_url())));
    hold(store, .name = JOB);
    assert_true(java_acquires());
    assert_ok(rondo_store_open(runtime(), &store,
                               text("%s?prefix=shop&environment=eu%%20west", store_url())));
    hold(store, .name = JOB);
    assert_contains(redis("GET %s", "shop:eu west:" JOB), "ADDED:");
}
