#include "base/cpus.h"

#include "base/clock.h"
#include "base/system_file.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CPU_LIMIT (sizeof(struct rondo__cpus) * CHAR_BIT)
#define NO_QUOTA INT_MAX

static bool read_cpu(const char **text, size_t *cpu)
{
    char *end;
    *text += strspn(*text, " ");
    if (!isdigit((unsigned char)**text))
        return false;
    *cpu = strtoul(*text, &end, 10);
    *text = end + strspn(end, " ");
    return *cpu < CPU_LIMIT;
}

static bool skip(const char **text, char mark)
{
    bool found = **text == mark;
    *text += found;
    return found;
}

bool rondo__cpus_parse(struct rondo__cpus *cpus, const char *list)
{
    *cpus = (struct rondo__cpus){0};
    do {
        size_t first;
        if (!read_cpu(&list, &first))
            return false;
        size_t last = first;
        if (skip(&list, '-') && (!read_cpu(&list, &last) || last < first))
            return false;
        for (size_t cpu = first; cpu <= last; cpu++)
            CPU_SET_S(cpu, sizeof cpus->set, cpus->set);
    } while (skip(&list, ','));
    return *list == '\0';
}

void rondo__cpus_of_this_thread(struct rondo__cpus *cpus)
{
    *cpus = (struct rondo__cpus){0};
    sched_getaffinity(0, sizeof cpus->set, cpus->set);
}

static int64_t quota_in(const char *directory, bool unified)
{
    int64_t quota = rondo__read_number(directory, unified ? "cpu.max" : "cpu.cfs_quota_us", 0);
    int64_t period =
        rondo__read_number(directory, unified ? "cpu.max" : "cpu.cfs_period_us", unified);
    return quota > 0 && period > 0 ? (quota - 1) / period + 1 : NO_QUOTA;
}

/* Every ancestor's quota applies. Climbing also finds a container's own, which is mounted at the
 * top whatever the group's path says. */
static int64_t quota_of_group(const char *root, bool unified, const char *group)
{
    char directory[PATH_MAX];
    int top =
        snprintf(directory, sizeof directory, "%s/sys/fs/cgroup%s", root, unified ? "" : "/cpu");
    snprintf(directory + top, sizeof directory - (size_t)top, "%s", group);
    int64_t quota = quota_in(directory, unified);
    for (char *slash; (slash = strrchr(directory + top, '/'));) {
        *slash = '\0';
        quota = rondo__min(quota, quota_in(directory, unified));
    }
    return quota;
}

/* A line of /proc/self/cgroup is "ID:CONTROLLERS:PATH", without controllers under cgroup v2. */
static int64_t quota_of_line(const char *root, char *line)
{
    strsep(&line, ":");
    char *controllers = strsep(&line, ":");
    const char *group = strsep(&line, "\n");
    if (!controllers || !group)
        return NO_QUOTA;
    if (*controllers == '\0')
        return quota_of_group(root, true, group);
    for (const char *name; (name = strsep(&controllers, ","));)
        if (strcmp(name, "cpu") == 0)
            return quota_of_group(root, false, group);
    return NO_QUOTA;
}

int rondo__cpus_usable(const struct rondo__cpus *cpus, const char *root)
{
    int64_t usable = CPU_COUNT_S(sizeof cpus->set, cpus->set);
    char line[PATH_MAX];
    snprintf(line, sizeof line, "%s/proc/self/cgroup", root);
    FILE *groups = fopen(line, "re");
    if (groups) {
        while (fgets(line, sizeof line, groups))
            usable = rondo__min(usable, quota_of_line(root, line));
        fclose(groups);
    }
    return (int)rondo__max(usable, 1);
}

bool rondo__cpus_step_aside(void)
{
    struct rondo__cpus allowed;
    rondo__cpus_of_this_thread(&allowed);
    struct rondo__cpus others = allowed;
    CPU_CLR_S((size_t)sched_getcpu(), sizeof others.set, others.set);
    if (CPU_COUNT_S(sizeof others.set, others.set) == 0 ||
        sched_setaffinity(0, sizeof others.set, others.set) != 0)
        return false;
    sched_setaffinity(0, sizeof allowed.set, allowed.set);
    return true;
}
