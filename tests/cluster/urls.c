/* Reading a store's URL. Nothing here connects. */
#include "cluster/stores.h"
#include "cluster/target.h"
#include "redis/url.h"

static void assert_reads_as(const char *url, const char *expected)
{
    struct rondo__redis_url parsed;
    assert_ok(rondo__redis_url_parse(&parsed, url));
    char *spelling = spell_url(&parsed);
    assert_string_equal(spelling, expected);
    free(spelling);
}

#define DEFAULTS "?prefix=job%2dlock&environment=default"

TEST(what_a_redis_url_leaves_out_has_a_default)
{
    assert_reads_as("redis://", "redis://localhost:6379" DEFAULTS);
    assert_reads_as("redis://db/?", "redis://db:6379" DEFAULTS);
    assert_reads_as("redis://word@db/2", "redis://:word@db:6379/2" DEFAULTS);
    assert_reads_as("redis://me:a:b?c@[::1]", "redis://me:a%3ab%3fc@[::1]:6379" DEFAULTS);
}

TEST(a_bad_url_is_refused_with_its_cure)
{
    static const char *const rows[][2] = {
        {NULL, "missing"},
        {"", "missing"},
        {"mysql://db", "must start with"},
        {"sqlite:", "path"},
        {"sqlite::memory:", "path"},
        {"redis://db:0", "port"},
        {"redis://db:65536", "port"},
        {"redis://db/x", "number of a database"},
        {"redis://[::1", "IPv6"},
        {"redis://db?cacert=x", "rediss://"},
        {"redis://db?prefix", "NAME=VALUE"},
        {"redis://:a@b@db", "%40"},
        {"redis://:5%@db", "%25"},
    };
    for (int i = 0; i < COUNT(rows); i++)
        assert_fails(rondo_store_check_url(rows[i][0]), -EINVAL, rows[i][1]);
    assert_ok(rondo_store_check_url(text("redis://%02039d", 0)));
    assert_fails(rondo_store_check_url(text("redis://%02040d", 0)), -EINVAL, "2,047");
}

static const char *any_bytes(struct random *random)
{
    char *bytes = test_memory(16);
    for (int i = random_between(random, 1, 15); i-- > 0;)
        bytes[i] = (char)random_between(random, 1, 255);
    return bytes;
}

static struct rondo__redis_url any_parts(struct random *random)
{
    static const char *const hosts[] = {"db", "10.0.0.1", "::1", "a-b.example"};
    struct rondo__redis_url parts = {.has_tls = random_one_in(random, 2)};
    parts.password = random_one_in(random, 4) ? NULL : any_bytes(random);
    parts.user = parts.password && random_one_in(random, 2) ? any_bytes(random) : NULL;
    parts.host = hosts[random_between(random, 0, COUNT(hosts) - 1)];
    parts.port = random_between(random, 1, UINT16_MAX);
    parts.database = random_one_in(random, 2) ? text("%d", random_between(random, 0, 99)) : NULL;
    parts.prefix = any_bytes(random);
    parts.environment = any_bytes(random);
    const char **files[] = {&parts.cacert, &parts.cert, &parts.key};
    for (int i = 0; i < COUNT(files) && parts.has_tls; i++)
        *files[i] = random_one_in(random, 2) ? any_bytes(random) : NULL;
    return parts;
}

TEST(any_parts_come_back_as_they_were_written)
{
    struct random random = random_stream(0);
    for (int round = quick_or_slow(2000, 100000); round-- > 0;) {
        struct rondo__redis_url parts = any_parts(&random);
        char *url = spell_url(&parts);
        assert_reads_as(url, url);
        free(url);
    }
}

TEST(any_jumble_is_read_or_refused_without_being_repeated)
{
    static const char *const pieces[] = {"hush", ":",     "@",       "/",    "?",    "&",
                                         "=",    "%",     "%4",      "%00",  "[",    "]",
                                         "1",    "65536", "prefix=", "key=", "\xff", " "};
    struct random random = random_stream(1);
    for (int round = quick_or_slow(20000, 2000000); round-- > 0;) {
        char input[128] = {random_one_in(&random, 2) ? 's' : '-'};
        char *end = input + 1;
        for (int count = random_between(&random, 0, 12); count-- > 0;)
            end = stpcpy(end, pieces[random_between(&random, 0, COUNT(pieces) - 1)]);
        assert_int_equal(fuzz_redis_url((const uint8_t *)input, (size_t)(end - input)), 0);
    }
}
