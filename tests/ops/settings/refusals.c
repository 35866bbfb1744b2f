/* Errors name the place and the cure, limits hold, and secrets stay secret. */
#include "reading.h"

#define POOL "rondo.pools.a."
#define JOB "rondo.jobs.j."

TEST(an_unknown_key_gets_the_likely_one)
{
    assert_error(FILE_NAME ":3: spring.task.execution.pool.core-szie: unknown key: did you mean "
                           "spring.task.execution.pool.core-size?",
                 "spring.task.execution:\n  pool:\n    core-szie: 1");
    assert_error("mean spring.task.execution.pool.max-size?", "spring.task.execution.max-size: 1");
    assert_error("mean spring.task.scheduling.pool.size?", "spring.task.scheduling.pool-size: 1");
    assert_error("mean rondo.pools.mail.max-size?", "rondo.pool.mail.max-size: 1");
    assert_error("mean rondo.pools.NAME.core-size?", "rondo.pools.core-size: 1");
    assert_error("mean management.server.port?", "management.server.prot: 1");
    assert_error("mean rondo.jobs.j.cron?", JOB "corn: x");
    assert_error("docs/settings.md lists", POOL "elephant: 1");
    assert_error("rondo.a?b: unknown", "\"rondo.a\\nb\": 1");
}

TEST(a_bad_value_gets_the_good_ones)
{
    const char *sizes[] = {"-1", "1.5", "010", "ten", "16385", "99999999999999999999", "1 2"};
    for (int i = 0; i < COUNT(sizes); i++)
        assert_error("will not do: use 0 to 16384", repeated(POOL "core-size: ", sizes[i], 1, ""));
    assert_error(":1: " POOL "keep-alive: \"1.5s\" will not do: use a whole",
                 POOL "keep-alive: 1.5s");
    assert_error("use caller-runs, reject", POOL "when-full: drop");
    assert_error("true or false", POOL "grow-first: -1");
    assert_error("0 to 1", JOB "retry.jitter: nan");
    assert_error("numeric address", "management.server.address: example");
    assert_error("not a list", POOL "nice: [1]");
    assert_error("no build has filled in", POOL "thread-prefix: @name@");
    assert_error("this is a section", "spring.task.execution.pool:\n  core-size:4");
    assert_error("no dash before", "rondo.pools:\n  - name: a");
    assert_error("1 to 255 bytes", repeated("rondo.pools.", "n", 256, ".nice: 1"));
}

TEST(an_impossible_combination_names_its_line_in_the_words_of_the_file)
{
    assert_error(":2: " POOL "maxSize: max-size 2 is below core-size 4",
                 POOL "core-size: 4\n" POOL "maxSize: 2");
    assert_error("or use discard", POOL "queue-capacity: 0\n" POOL "when-full: discard-oldest");
    assert_error(
        "never be reached",
        "spring.task.execution.pool: {core-size: 1, max-size: 2, queue-capacity: unbounded}");
    assert_error(":2: " JOB "fixed-rate: cron is set too", JOB "cron: '-'\n" JOB "fixed-rate: 1s");
    assert_error(":2: " JOB "zone: ", JOB "fixed-rate: 1s\n" JOB "zone: UTC");
    assert_error(":2: " JOB "zone: ", JOB "cron: '@daily'\n" JOB "zone: Mars/Olympus");
    assert_error(":2: " JOB "cron: ", JOB "paused: no\n" JOB "cron: 0 2 * * *");
    assert_error(":2: " JOB "retry.max-delay: ",
                 JOB "retry.first-delay: 2s\n" JOB "retry.max-delay: 1s");
}

TEST(a_setting_stands_once_in_a_document)
{
    assert_error(":2: " POOL "max_size: line 1 sets this too",
                 POOL "maxSize: 1\n" POOL "max_size: 2");
    assert_error("line 1 sets",
                 "spring.task.execution.pool.max-size: 9\nrondo.pools.default.max-size: 9");
}

TEST(bad_yaml_gets_a_cure)
{
    assert_error(":2: found character that cannot start any token: indent with spaces",
                 "a:\n\tb: 1");
    assert_error("starts with * or & in quotes", JOB "cron: */5 * * * * *");
    assert_error("from line 1: close the quotes", "a: \"b\nc: d\n");
    assert_error("not a mapping", "server.port=1");
    assert_error("no anchor", "a: &a 1\n---\nb: *a");
    assert_error("merges only mappings", "a: {<<: 1}");
}

TEST(a_placeholder_must_end_in_a_value)
{
    assert_error("${LEVEL} has no value", POOL "nice: ${LEVEL}");
    assert_error("not closed", POOL "nice: ${LEVEL");
    assert_error("in a circle", POOL "nice: ${a}\na: ${b}\nb: ${a}");
}

/* Each of 12 levels mentions the one before it ten times. */
static const char *bomb(const char *first, const char *opening, const char *mention,
                        const char *closing)
{
    const char *yaml = first;
    for (int level = 1; level <= 12; level++) {
        char head[32];
        char part[32];
        snprintf(head, sizeof head, "\nk%d: &k%d %s", level, level, opening);
        snprintf(part, sizeof part, "%s%d%s", mention, level - 1, *mention == '$' ? "}" : ",");
        yaml = repeated(repeated(yaml, head, 1, ""), part, 10, closing);
    }
    return yaml;
}

TEST(nesting_and_expansion_have_limits)
{
    assert_gives("close-timeout: 30s", repeated(repeated("a: ", "[", 63, ""), "]", 63, ""));
    assert_error("limit is 64 levels", repeated("a: ", "[", 500000, ""));
    assert_error("inside its own anchor", "a: &a {b: *a}");
    assert_error("inside its own anchor", "a: &a {<<: *a}");
    assert_error("expand too far", bomb("k0: &k0 {a: 1}", "{", "a: *k", "}"));
    assert_error("expand too far", bomb("k0: &k0 {}", "{<<: [", "*k", "]}"));
    assert_error("expand too far", bomb(POOL "nice: ${k12}\nk0: ''", "", "${k", ""));
    assert_error("too long", bomb(POOL "nice: ${k12}\nk0: x", "", "${k", ""));
    assert_error("key is too long", repeated("? ", "k", 5000, "\n: 1"));
    assert_error("too many %TAG", repeated("", "%TAG !a! b\n", 101, "---"));
}

TEST(a_secret_is_never_shown)
{
    const char *files[] = {
        "rondo.http.token: hunter2",
        "rondo.http.tokn: hunter2",
        "rondo.http:\n  token:hunter2",
        "rondo.http: {token:hunter2}",
        "rondo.http.token: *hunter2",
        "rondo.http.token: ${hunter2}",
        "rondo.http.token: !hunter2",
        "rondo.http.token: [hunter2]",
        "rondo.http.token: hunter2é",
        "rondo.http.token: {hunter2}",
        "rondo.http: {token:hunter2[a.b]}",
        "rondo.http.token: hunter2\nrondo.pools.a.nice: ${rondo.http.token}",
    };
    for (int i = 0; i < COUNT(files); i++)
        if (strstr(report(files[i]), "hunter2"))
            fail_msg("%s", report(files[i]));
    assert_gives("token: \"(secret)\"", "", "RONDO_HTTP_TOKEN=hunter2\n");
}

TEST(a_size_or_a_duration_that_is_none_is_refused)
{
    const char *sizes[] = {"big", "1TB", "9000000000GB"};
    for (int i = 0; i < COUNT(sizes); i++)
        assert_error("will not do", repeated(POOL "stack-size: ", sizes[i], 1, ""));
    assert_error("will not do", POOL "keep-alive: 9223372036854775808ns");
}

TEST(profiles_have_a_limit)
{
    char yaml[1024] = "spring.profiles.active: p";
    for (int i = 0; i < 64; i++)
        snprintf(yaml + strlen(yaml), sizeof yaml - strlen(yaml), ",p%d", i);
    assert_error("too many profiles", yaml);
}
