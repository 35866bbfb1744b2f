/* Seeded random files. */
#include "reading.h"

static const struct row {
    const char *key;
    const char *unit;
    int least;
    int most;
} rows[] = {
    {"spring.task.execution.pool.core-size", "", 0, 8},
    {"spring.task.execution.pool.max-size", "", 8, 99},
    {"spring.task.execution.pool.keep-alive", "s", 0, 7200},
    {"spring.task.scheduling.pool.size", "", 1, 9},
    {"rondo.pools.mail.queue-capacity", "", 0, 5000},
    {"rondo.pools.mail.block-timeout", "us", 0, 5000},
    {"rondo.jobs.sweep.fixed-delay", "ms", 1, 90000},
    {"rondo.jobs.sweep.retry.attempts", "", 1, 9},
    {"management.server.port", "", -1, 65535},
};

struct file {
    struct random *random;
    char text[4096];
    char variables[COUNT(rows)][96];
    char *environment[COUNT(rows) + 1];
    int variable_count;
};

#define append(file, ...) snprintf(strchr((file)->text, '\0'), 128, __VA_ARGS__)

static void append_respelt(struct file *file, const char *key)
{
    static const char *const dashes[] = {"-", "_", ""};
    for (int depth = 0; *key; key++)
        if (*key == '.' && random_one_in(file->random, 2))
            append(file, ":%s\n%*s", random_one_in(file->random, 4) ? " # 注释\r" : "", 2 * ++depth,
                   "");
        else if (*key == '-')
            append(file, "%s%c", dashes[random_between(file->random, 0, 2)], *++key & ~0x20);
        else
            append(file, "%c", *key);
}

static void add_variable(struct file *file, const char *key, const char *value)
{
    char *end = file->environment[file->variable_count] = file->variables[file->variable_count];
    file->variable_count++;
    for (; *key; key++)
        if (*key != '-' || random_one_in(file->random, 2))
            *end++ = (char)(*key == '.' || *key == '-' ? '_' : *key & ~0x20);
    stpcpy(stpcpy(end, "="), value);
}

static void add_disguised(struct file *file, const char *key, const char *value)
{
    int disguise = random_between(file->random, 0, 4);
    if (disguise < 2)
        append(file, "%s: overridden\n---\n", key);
    if (disguise == 0) {
        add_variable(file, key, value);
        return;
    }
    append_respelt(file, key);
    append(file, disguise == 2 ? ": ${UNSET:%s}\n" : ": '%s'\n", value);
    if (disguise == 3)
        append(file, "---\nspring.config.activate.on-profile: other\n%s: wrong\n---\n", key);
}

static void strip_comments(char *report)
{
    char *end = report;
    for (; *report; *end++ = *report++)
        if (strncmp(report, "  # ", 4) == 0)
            report += strcspn(report, "\n");
    *end = '\0';
}

static void check_one_file(struct random *random)
{
    struct file plain = {0};
    struct file disguised = {.random = random};
    for (const struct row *row = rows; row < rows + COUNT(rows); row++) {
        char value[32];
        snprintf(value, sizeof value, "%d%s", random_between(random, row->least, row->most),
                 row->unit);
        append(&plain, "%s: %s\n", row->key, value);
        add_disguised(&disguised, row->key, value);
    }
    char *reports[3];
    assert_ok(report_on(plain.text, strlen(plain.text), NULL, &reports[0]));
    assert_ok(
        report_on(disguised.text, strlen(disguised.text), disguised.environment, &reports[1]));
    assert_ok(report_on(reports[0], strlen(reports[0]), NULL, &reports[2]));
    for (int i = 0; i < COUNT(reports); i++)
        strip_comments(reports[i]);
    assert_string_equal(reports[1], reports[0]);
    assert_string_equal(reports[2], reports[0]);
    for (int i = 0; i < COUNT(reports); i++)
        free(reports[i]);
}

TEST(every_way_to_write_settings_gives_one_report_which_reads_back)
{
    struct random random = random_stream(1);
    for (int round = quick_or_slow(100, 5000); round > 0; round--)
        check_one_file(&random);
}

TEST(a_damaged_file_is_read_or_refused_clearly)
{
    static const char signs[] = " \n\t:-[]{}*&!$@#.,\"'<>|0a\xff";
    struct random random = random_stream(2);
    const char *whole = sample(SAMPLE);
    int size = (int)strlen(whole);
    uint8_t *bytes = test_memory((size_t)size);
    for (int round = quick_or_slow(500, 50000); round > 0; round--) {
        memcpy(bytes, whole, (size_t)size);
        for (int slips = random_between(&random, 1, 3); slips > 0; slips--)
            bytes[random_between(&random, 0, size - 1)] =
                (uint8_t)signs[random_between(&random, 0, COUNT(signs) - 1)];
        fuzz_settings(bytes, (size_t)size);
    }
}
