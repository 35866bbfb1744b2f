/* Files as people write and save them. */
#include "reading.h"

#include <iconv.h>

#define POOL "rondo.pools.a."

TEST(a_real_file_gives_its_values_and_their_lines)
{
    const char *text = report(sample(SAMPLE));
    assert_contains(text, "default.core-size: 3  # " FILE_NAME
                          ":25: spring.task.execution.pool.core-size\n");
    assert_contains(text, "default.thread-prefix: \"orders-\"");
    assert_contains(text, "default.when-full: caller-runs  # default\n");
    assert_contains(text, "scheduling.max-size: 2  # " FILE_NAME ":32");
    assert_contains(text, "close-timeout: 20s  # " FILE_NAME ":31");
    assert_contains(text, "mail.core-size: 1  # " FILE_NAME ":9\n");
    assert_contains(text, "mail.queue-capacity: 50 ");
    assert_contains(text, "include: \"health,prometheus\"");
    assert_int_equal(count_in(text, "notice"), 0);
}

static const char *report_in(const char *encoding, const char *yaml)
{
    size_t left = strlen(yaml);
    size_t room = 2 * left;
    char *from = memcpy(test_memory(left), yaml, left);
    char *start = test_memory(room);
    char *end = start;
    iconv_t converter = iconv_open(encoding, "UTF-8");
    assert_int_equal(iconv(converter, &from, &left, &end, &room), 0);
    iconv_close(converter);
    return report_with(start, (size_t)(end - start), VARIABLES());
}

TEST(the_encoding_and_the_line_ends_change_nothing)
{
    const char *clean = report("# 线程池\nv: 1\nrondo.pools:\n  订单:\n    core-size: 2 # 核心\n");
    const char *saved =
        "\xef\xbb\xbf# 线程池\r\nv: 1\r\nrondo.pools:\r\n  订单:\r\n    core-size: 2 # 核心";
    assert_contains(clean, "\"rondo.pools.订单.core-size\": 2  # " FILE_NAME ":5\n");
    assert_string_equal(report(saved), clean);
    assert_string_equal(report_in("UTF-16LE", saved), clean);
    assert_string_equal(report_in("UTF-16BE", saved), clean);
    assert_contains(report_in("GBK", "a: 1\n# 线程池\n"), "save the file as UTF-8");
}

TEST(files_without_settings_give_the_defaults)
{
    const char *files[] = {"\n",
                           "# nothing",
                           "---\n---\n",
                           "{}",
                           "~",
                           "rondo:",
                           "spring:\n  task:\n    execution: {}",
                           "spring.task.execution.pool.core-size:",
                           "rondo.pools.default.max-size: null"};
    for (int i = 0; i < COUNT(files); i++)
        assert_string_equal(report(files[i]), report(""));
}

TEST(other_programs_may_write_what_they_like)
{
    assert_string_equal(
        report("a: ${NO}\na: ${\nb: !x [1, {c: d}]\n? [e]\n: @f.g@-@h@\nspring: {x: 1}\n"
               "spring: {y: &y 2, z: &y \"\\0\"}\nmanagement.endpoint.health.x: 1"),
        report(""));
}

TEST(an_empty_section_makes_a_pool_with_the_defaults)
{
    assert_gives(POOL "queue-capacity: 1024", "rondo.pools.a:");
}

TEST(names_keep_their_spelling_and_may_have_dots_in_brackets)
{
    const char *yaml = "rondo.pools:\n  io-1.nice: 1\n  io1.nice: 2\n  \"[a.B]\": {nice: 3}";
    assert_gives("io-1.nice: 1", yaml);
    assert_gives("io1.nice: 2", yaml);
    assert_gives("\"rondo.pools.[a.B].nice\": 3", yaml);
}

TEST(values_take_their_usual_forms)
{
    assert_gives("keep-alive: 1500ms", POOL "keep-alive: 1500");
    assert_gives("keep-alive: 90s", POOL "keep-alive: PT1M30S");
    assert_gives("keep-alive: 0s", POOL "keep-alive: 0");
    assert_gives("queue-capacity: 0", POOL "queue-capacity: 0");
    assert_gives("queue-capacity: 10000", POOL "queue-capacity: 10_000");
    assert_gives("queue-capacity: unbounded", POOL "queue-capacity: 2147483647");
    assert_gives("a.core-size: 7", POOL "core-size: !!int ' 7 '");
    assert_gives("when-full: discard-oldest", POOL "when-full: DISCARD_OLDEST");
    assert_gives("a.core-times-out: true", POOL "allow-core-thread-time-out: Yes");
    assert_gives("stack-size: 262144", POOL "stack-size: 256KB");
    assert_gives("cpus: \"0,2-3\"", POOL "cpus: [0, 2-3]");
    assert_gives("retry.multiplier: 1.5", "rondo.jobs.j.retry.multiplier: 1.5");
    assert_gives("retry.jitter: 0", "rondo.jobs.j.retry.jitter: 0.0");
    assert_gives("prefix: \"@abc@ \\x0a\\\"\"", POOL "thread-prefix: \"@abc@ \\n\\\"\"");
}

TEST(a_merge_yields_to_own_keys_and_to_earlier_merges)
{
    const char *yaml = "x: &x {core-size: 1, max-size: 9, nice: 1}\ny: &y {<<: *x, nice: 2}\n"
                       "rondo.pools:\n  a: {<<: [*y, *x], coreSize: 3}\n  b: *y\n  b.max-size: 4";
    assert_gives("a.core-size: 3", yaml);
    assert_gives("a.max-size: 9", yaml);
    assert_gives("a.nice: 2", yaml);
    assert_gives("b.max-size: 4", yaml);
}

TEST(a_merge_is_shallow)
{
    const char *text =
        report("x: &x {retry: {attempts: 3}}\nrondo.jobs.j: {<<: *x, retry: {jitter: 1}}");
    assert_contains(text, "retry.jitter: 1");
    assert_int_equal(count_in(text, "attempts"), 0);
}

TEST(spring_keys_without_a_meaning_get_one_notice_each)
{
    const char *text = report("spring.threads.virtual.enabled: true\nspring.task.execution:\n"
                              "  shutdown.await-termination: false\n  simple: {a: 1, b: '${NO}'}\n"
                              "---\nspring.threads.virtual.enabled: on");
    assert_int_equal(count_in(text, "notice"), 3);
    assert_contains(text, ":6: spring.threads.virtual.enabled: no effect: C libraries block");
    assert_contains(
        text, ":3: spring.task.execution.shutdown.await-termination: no effect: Rondo drains");
    assert_string_equal(report("spring.threads.virtual.enabled: false"), report(""));
}

TEST(virtual_threads_have_defaults_and_ranges_of_their_own)
{
#define VIRTUAL "rondo.pools.a.virtual-threads: true\n"
    assert_gives("a.virtual-threads: true", "", "RONDO_POOLS_A_VIRTUALTHREADS=on");
    assert_contains(report(VIRTUAL), "a.max-size: 10000  # default");
    assert_contains(report(VIRTUAL), "a.slow-after: 100ms  # default");
    assert_gives("default.slow-after: 1m", VIRTUAL);
    assert_gives("a.slow-after: 2s", VIRTUAL "rondo.pools.a.slow-after: 2s");
    assert_gives("a.max-size: 4194304", "rondo.pools.a.max-size: 4194304\n" VIRTUAL);
    assert_error("4194304 with virtual-threads", VIRTUAL "rondo.pools.a.max-size: 4194305");
    assert_error(":1: rondo.pools.a.max-size: max-size is 16385: use 1 to 16384",
                 "rondo.pools.a.max-size: 16385");
    assert_gives("default.max-size: 50000", "spring.task.execution.pool.max-size: 50000",
                 "RONDO_POOLS_DEFAULT_VIRTUAL_THREADS=true");
    assert_gives("scheduling.max-size: 10000", "spring.task.scheduling.pool.size: 2",
                 "RONDO_POOLS_SCHEDULING_VIRTUAL_THREADS=true");
    assert_contains(report("spring.threads.virtual.enabled: true"),
                    "set rondo.pools.NAME.virtual-threads");
}

TEST(a_slip_in_a_section_gets_a_notice)
{
    assert_contains(report("spring.tasks.execution.pool.core-size: 1"),
                    "ignored: did you mean spring.task.execution.pool.core-size?");
    assert_contains(report("rnodo.pools.a.nice: 1"), "did you mean rondo.pools.a.nice?");
    assert_contains(report("", "SPRING_TASK_EXECUTION_POOL_CORSIZE=1"), "CORSIZE: ignored");
    assert_contains(report("rondo.jobs.j.pool: mial"), "rondo.pools has no \"mial\"");
}
