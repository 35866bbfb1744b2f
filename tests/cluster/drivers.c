/* What is particular to one kind of store. */
#include "cluster/stores.h"

#include <fcntl.h>

static int take_and_release(void *store)
{
    rondo_lock *lock;
    int error = rondo_lock_acquire(store, &lock, &(rondo_lock_options){.name = "a"});
    return error ? error : rondo_lock_release(lock);
}

/* By 0.2 s, after they have begun. */
static void slow_down_claims(void)
{
    sql("CREATE OR REPLACE FUNCTION dawdle() RETURNS trigger LANGUAGE plpgsql"
        " AS 'BEGIN PERFORM pg_sleep(0.2); RETURN NEW; END';"
        "CREATE TRIGGER dawdle BEFORE INSERT ON shedlock FOR EACH ROW EXECUTE FUNCTION dawdle()");
}

TEST_ON(POSTGRESQL, a_claim_wins_a_lock_that_came_free_on_its_way)
{
    rondo_store *store = open_store(runtime());
    assert_ok(take_and_release(store));
    slow_down_claims();
    sql("UPDATE shedlock SET lock_until = (now() AT TIME ZONE 'UTC') + interval '0.19 s'");
    assert_ok(take_and_release(store));
}

TEST_ON(POSTGRESQL, one_silent_connection_closes_the_idle_ones)
{
    rondo_store *store = open_store(runtime());
    slow_down_claims();
    struct background *other = in_background(take_and_release, store);
    take_and_release(store);
    result_of(other);
    tell_server("freeze");
    rondo_lock *lock;
    rondo_lock_options brief = {.name = "b", .at_most_for = RONDO_S(1)};
    assert_fails(rondo_lock_acquire(store, &lock, &brief), -ETIMEDOUT, "in time");
    tell_server("thaw");
    eventually(!*sql("SELECT 1 FROM pg_stat_activity WHERE application_name = 'rondo'"));
}

TEST_ON(POSTGRESQL, a_refusal_is_known_by_its_code)
{
    rondo_store *store;
    const char *url = store_url();
    const char *joint = strchr(url, '?') ? "&" : "?";
    assert_fails(rondo_store_open(runtime(), &store, text("%s%spassword=wrong", url, joint)),
                 -EACCES, "28P01");
    assert_fails(rondo_store_open(runtime(), &store, text("%s%sdbname=absent", url, joint)),
                 -EACCES, "3D000");
}

TEST(a_password_is_not_taken_for_a_host)
{
    assert_fails(rondo_store_check_url("postgresql://localhost?password=hush@hush"), -EINVAL,
                 "%40");
    assert_ok(rondo_store_check_url("postgresql://me:who?@localhost/shop?sslmode=require"));
}

/* An error closes the connection, and the call is made again on a new one. */
TEST_ON(SQLITE, a_relative_path_stays_the_same_file)
{
    char *directory = text("%s", store_url() + strlen("sqlite:"));
    char *file = strrchr(directory, '/');
    *file++ = '\0';
    int before = open(".", O_PATH | O_CLOEXEC);
    assert_ok(chdir(directory));
    rondo_store *store;
    assert_ok(rondo_store_open(runtime(), &store, text("sqlite:%s", file)));
    assert_ok(fchdir(before));
    close(before);
    sql("DROP TABLE rondo_lock; DROP TABLE rondo_format");
    assert_ok(take_and_release(store));
    assert_string_equal(sql("SELECT name FROM rondo_lock"), "a");
}
