/* rondo_open_config(), with a real store. */
#include "opening.h"

#include <rondo/cluster.h>

static rondo_job *hourly(const char *name, rondo_locker *locker)
{
    rondo_job *job;
    assert_ok(schedule(&job, .name = name, .fixed_rate = RONDO_S(3600), .lock = locker));
    return job;
}

static int try_lock(const char *name)
{
    rondo_lock *lock;
    return rondo_lock_acquire(rondo_store_find(runtime()), &lock,
                              &(rondo_lock_options){.name = name});
}

TEST(jobs_lock_in_the_store_of_the_file)
{
    char file[] = "/tmp/rondo-settings-XXXXXX";
    close(mkstemp(file));
    assert_ok(open_yaml(text_of("rondo.store: {url: 'sqlite:%s', timeout: 1m, connections: 2}\n"
                                "rondo.jobs:\n"
                                "  held.lock: true\n"
                                "  freed.lock: false\n"
                                "  kept.lock: {at-most-for: 1h, at-least-for: 30m}",
                                file)));
    assert_ok(try_lock("held"));
    assert_ok(try_lock("freed"));
    assert_int_equal(runs_in(hourly("held", NULL), RONDO_S(1)), 0);
    rondo_locker *locker = rondo_store_locker(rondo_store_find(runtime()));
    assert_int_equal(runs_in(hourly("freed", locker), RONDO_S(1)), 1);
    assert_int_equal(runs_in(hourly("kept", NULL), RONDO_S(1)), 1);
    assert_int_equal(try_lock("kept"), -EBUSY);
    close_runtime();
    unlink(file);
}

TEST(a_missing_or_broken_store_fails_the_opening)
{
    assert_int_equal(open_yaml("rondo.jobs.j.lock: true"), -EINVAL);
    assert_contains(rondo_error(), ":1: rondo.jobs.j.lock: a lock needs a store");
    assert_int_equal(open_yaml("\nrondo.store.url: sqlite:/dev/null/a.db"), -EIO);
    assert_contains(rondo_error(), ":2: rondo.store.url: SQLite: ");
}
