/* Real stores for cmocka suites, through the script `server`. In meson.build, give the suite
 * `on_stores` as its settings. A server starts when a test first needs it, and ends with the suite.
 *
 *     STORE_TEST(a_lock_is_taken)          one test on each store, which it finds empty and running
 *     {
 *         rondo_store *store = open_store(runtime());
 *         tell_server("freeze");
 *     }
 *
 * Main thread only. */
#ifndef TESTS_CLUSTER_STORES_H
#define TESTS_CLUSTER_STORES_H

#include "support/test.h"

#include <rondo/cluster.h>

enum store_kind {
    SQLITE,
    POSTGRESQL,
    REDIS,
    POSTGRESQL_TLS,
    REDIS_TLS,
    STORE_KINDS
};

#define RUN_ON(kind, sentence)                                                                     \
    TEST(sentence##_on_##kind)                                                                     \
    {                                                                                              \
        use_store(kind);                                                                           \
        sentence();                                                                                \
    }

#define TEST_ON(kind, sentence)                                                                    \
    static void sentence(void);                                                                    \
    RUN_ON(kind, sentence)                                                                         \
    static void sentence(void)

/* On PostgreSQL and on Redis. */
#define SERVER_TEST(sentence)                                                                      \
    static void sentence(void);                                                                    \
    RUN_ON(POSTGRESQL, sentence)                                                                   \
    RUN_ON(REDIS, sentence)                                                                        \
    static void sentence(void)

/* On the stores that hold tasks. */
#define DURABLE_TEST(sentence)                                                                     \
    static void sentence(void);                                                                    \
    RUN_ON(SQLITE, sentence)                                                                       \
    TEST_ON(POSTGRESQL, sentence)

#define STORE_TEST(sentence)                                                                       \
    static void sentence(void);                                                                    \
    RUN_ON(SQLITE, sentence)                                                                       \
    SERVER_TEST(sentence)

/* Must come first in a test. What follows is about this store. */
void use_store(enum store_kind kind);
enum store_kind store_kind(void);
const char *store_url(void);
rondo_store *open_store(rondo_runtime *rt);

/* For a test that spends long waiting: skips it, except in the suite "slow". */
#define leave_to_the_slow_suite() (quick_or_slow(true, false) ? skip() : (void)0)

/* "stop", "kill", "start", "restart", "freeze" or "thaw". Data outlives them all. SQLite has no
 * server, so there another connection holds the file's write lock meanwhile. */
void tell_server(const char *order);

/* Run SQL or a Redis command as the administrator, and fail the test if that fails. They return the
 * first value of the answer as text, or "" for none. Redis's format is that of hiredis, in which
 * each %s is one argument. */
const char *sql(const char *format, ...) __attribute__((format(printf, 1, 2)));
const char *redis(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Like those, this text lasts until the end of the test. */
char *text(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Starts a program with a socket as its input and output, which is returned as `*channel`. */
pid_t spawn(const char *const arguments[], int *channel);

#endif
