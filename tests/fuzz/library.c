/* The small parsers of the libraries. */
#include "fuzz.h"

#include "base/cpus.h"
#include "durable/attempt.c" /* NOLINT(bugprone-suspicious-include): for restore_context() */
#include "settings/duration.h"

#include <jansson.h>
#include <rondo/cluster.h>
#include <sys/stat.h>
#include <unistd.h>

FUZZ_TEXT(duration)
{
    int64_t duration;
    int64_t again;
    char spelling[32];
    if (!rondo__parse_duration(text, &duration))
        return;
    rondo__format_duration(spelling, sizeof spelling, duration);
    assert(duration >= 0 && rondo__parse_duration(spelling, &again) && again == duration);
}

FUZZ_TEXT(cpu_list)
{
    struct rondo__cpus cpus;
    if (!rondo__cpus_parse(&cpus, text))
        return;
    assert(!text[strspn(text, "0123456789,- ")]);
    assert(CPU_ISSET_S(strtoul(text, NULL, 10), sizeof cpus.set, cpus.set));
}

/* Relative to the working directory. */
static void write_file(const char *path, const char *text)
{
    char *copy = strdupa(path);
    for (char *slash = copy; (slash = strchr(slash, '/')); *slash++ = '/') {
        *slash = '\0';
        mkdir(copy, 0700);
    }
    FILE *file = fopen(path, "we");
    assert(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

FUZZ_TEXT(cgroup)
{
    struct rondo__cpus cpus;
    const char *scratch = getenv("TMPDIR");
    assert(scratch && chdir(scratch) == 0 && rondo__cpus_parse(&cpus, "0-63"));
    write_file("proc/self/cgroup", next_part(&text));
    const char *quota = next_part(&text);
    write_file("sys/fs/cgroup/cpu.max", quota);
    write_file("sys/fs/cgroup/cpu/cpu.cfs_quota_us", quota);
    write_file("sys/fs/cgroup/cpu/cpu.cfs_period_us", next_part(&text));
    int usable = rondo__cpus_usable(&cpus, ".");
    assert(usable >= 1 && usable <= 64);
}

/* Jansson has a UTF-8 decoder of its own. */
FUZZ_TEXT(name)
{
    json_t *string = json_string(text);
    assert((rondo_name_check(text) == 0) == (string && *text && strlen(text) <= RONDO_MAX_NAME));
    json_decref(string);
}

/* The check connects to nothing. */
FUZZ_TEXT(store_url)
{
    int error = rondo_store_check_url(text);
    assert(error == 0 || (error == -EINVAL && !strstr(rondo_error(), "hush")));
}

FUZZ(stored_context)
{
    struct rondo__rows rows = {0};
    const int64_t numbers[RONDO__NUMBERS] = {[RONDO__ID] = 7};
    const struct rondo__bytes columns[RONDO__BYTES] = {
        [RONDO__CONTEXT] = {(const char *)bytes, size}};
    assert(rondo__rows_add(&rows, numbers, columns) == 0);
    int error = restore_context(rows.first);
    const char *id = rondo_context_get("rondo.task");
    assert(error ? error == -EINVAL || error == -E2BIG : !id || strcmp(id, "7") == 0);
    rondo_context_clear();
    rondo__rows_clear(&rows);
    return 0;
}
