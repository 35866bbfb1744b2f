/* The keys of stores and locks, in a build without librondo-cluster. */
#include "reading.h"

TEST(they_are_refused_unless_they_ask_for_nothing)
{
    const char *files[] = {"rondo.store.url: sqlite:a.db", "rondo.store.timeout: 1s",
                           "rondo.store.connections: 2", "rondo.jobs.j.lock: true",
                           "rondo.jobs.j.lock.at-most-for: 1m"};
    for (int i = 0; i < COUNT(files); i++)
        assert_error("built without librondo-cluster", files[i]);
    assert_gives("lock: false", "rondo.jobs.j.lock: false");
}
