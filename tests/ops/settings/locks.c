/* The keys of stores and locks. */
#include "reading.h"

#define STORE "rondo.store.url: sqlite:a.db\n"
#define LOCK "rondo.jobs.j.lock"

TEST(a_lock_is_a_flag_or_its_times)
{
    assert_gives(LOCK ": true", STORE LOCK ": yes");
    assert_gives(LOCK ": true", STORE, "RONDO_JOBS_J_LOCK=true");
    assert_gives(LOCK ": true", STORE LOCK ": {at-least-for: 0s}");
    assert_gives(LOCK ".at-most-for: 5m", STORE LOCK ": {at-most-for: 5m, at-least-for: 1m}");
    assert_gives(LOCK ".at-least-for: 10s", STORE, "RONDO_JOBS_J_LOCK_AT_LEAST_FOR=10s");
}

TEST(the_highest_layer_decides)
{
    assert_gives(LOCK ": false", LOCK ": {at-most-for: 5m}", "RONDO_JOBS_J_LOCK=false");
    assert_gives(LOCK ": false", LOCK ".at-most-for: 5m\n" LOCK ": false");
    assert_contains(report(STORE LOCK ": false\n---\n" LOCK ".at-most-for: 5m"),
                    LOCK ": true  # " FILE_NAME ":4");
}

TEST(mistakes_get_their_line_and_cure)
{
    assert_error(FILE_NAME ":2: " LOCK ": a lock needs a store", "\n" LOCK ": true");
    assert_error("set rondo.store.url", "rondo.store.url: ${URL:}\n" LOCK ".at-most-for: 1m");
    assert_error(":3: " LOCK ".at-least-for: lock.at-least-for is longer than at-most-for",
                 STORE LOCK ": true\n" LOCK ".at-least-for: 1m");
    assert_error("use 100ms to 366d", STORE LOCK ".at-most-for: 30");
    assert_error("mean " LOCK ".at-most-for?", STORE LOCK ": {at-most-fro: 1m}");
    assert_error("at most 64", repeated(STORE "rondo.jobs.", "n", 65, ".lock: true"));
    assert_error("use 10ms to 1h", STORE "rondo.store.timeout: 0");
    assert_error("use 1 to 64", STORE "rondo.store.connections: 65");
    assert_error(":1: rondo.store.url: the store's URL must", "rondo.store.url: mysql://db");
}

TEST(the_url_is_never_shown)
{
    const char *files[] = {
        "rondo.store.url: postgresql://u:hunter2@db/shop",
        "rondo.store.url: jdbc:postgresql://db/shop?password=hunter2",
        "rondo.store.url: postgresql://u:hunter2%zz@db/shop",
        "rondo.store.url: redis://:hunter2@x@db",
        "rondo.store.url: redis://:${hunter2}@db",
        "rondo.store.uri: redis://:hunter2@db",
        "rondo.store: redis://:hunter2@db",
        "rondo.store:\n  url:redis://:hunter2@db",
        "rondo.store: {url:redis://u:hunter2@db}",
        "rondo.store.url: redis://:hunter2@db\nrondo.pools.a.nice: ${rondo.store.url}",
    };
    for (int i = 0; i < COUNT(files); i++)
        if (strstr(report(files[i]), "hunter2"))
            fail_msg("%s", report(files[i]));
    assert_gives("rondo.store.url: \"(secret)\"", "", "RONDO_STORE_URL=redis://:hunter2@db");
}
