/* Finds a zone's file and reads it. Inside this file, -ENOENT means that there is none. */
#include "cron/zone.h"

#include "base/error.h"
#include "base/memory.h"
#include "cron/history.h"
#include "cron/tzif.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define DEFAULT_DIRECTORY "/usr/share/zoneinfo"
#define SYSTEM_FILE "/etc/localtime"
#define MAX_NAME_LENGTH 255

static int fail_with_errno(void)
{
    int code = -errno;
    return rondo__fail_with(code, rondo__code_in_words(code));
}

static int read_zone(struct rondo__zone **zone, int file, size_t size)
{
    size_t room = size + 1; /* never 0 */
    char *bytes = rondo__alloc(room);
    if (!bytes)
        return -ENOMEM;
    size_t length = 0;
    ssize_t got;
    while ((got = TEMP_FAILURE_RETRY(read(file, bytes + length, size - length))) > 0)
        length += (size_t)got;
    int error = got < 0 ? fail_with_errno() : rondo__tzif_parse(zone, bytes, length);
    rondo__free(bytes, room);
    return error;
}

static int check_and_read_zone(struct rondo__zone **zone, int file)
{
    struct stat status;
    if (fstat(file, &status) < 0)
        return fail_with_errno();
    if (S_ISDIR(status.st_mode))
        return RONDO__FAIL(-EINVAL, "it is a directory: name a zone inside it");
    if (!S_ISREG(status.st_mode))
        return RONDO__FAIL(-EINVAL, "it is not a regular file");
    if (status.st_size > RONDO__TZIF_MAX_SIZE)
        return RONDO__FAIL(-EINVAL, "it is too large for a TZif file: the limit is %d bytes",
                           RONDO__TZIF_MAX_SIZE);
    return read_zone(zone, file, (size_t)status.st_size);
}

static int load_file(struct rondo__zone **zone, const char *path)
{
    /* Opening a FIFO would otherwise wait for a writer. */
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (file < 0 && (errno == ENOENT || errno == ENOTDIR))
        return RONDO__FAIL(-ENOENT, "there is no %s", path);
    int error = file < 0 ? fail_with_errno() : check_and_read_zone(zone, file);
    if (file >= 0)
        close(file);
    return error ? RONDO__FAIL(error, "%s: %s", path, rondo_error()) : 0;
}

static int load_rule(struct rondo__zone **zone, struct rondo__rule rule)
{
    *zone = rondo__zone_new(0);
    if (!*zone)
        return -ENOMEM;
    (*zone)->rule = rule;
    return 0;
}

static int load_utc(struct rondo__zone **zone)
{
    return load_rule(zone, (struct rondo__rule){0});
}

static int load_named(struct rondo__zone **zone, const char *name)
{
    if (strcmp(name, "UTC") == 0)
        return load_utc(zone);
    if (name[0] == '/' || strstr(name, ".."))
        return RONDO__FAIL(-EINVAL, "use an IANA name such as Europe/Berlin, not a path");
    if (strlen(name) > MAX_NAME_LENGTH)
        return RONDO__FAIL(-EINVAL, "the name is longer than %d bytes", MAX_NAME_LENGTH);

    const char *directory = secure_getenv("TZDIR");
    if (!directory || !*directory)
        directory = DEFAULT_DIRECTORY;
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s/%s", directory, name) >= (int)sizeof path)
        return RONDO__FAIL(-EINVAL, "TZDIR is too long");
    return load_file(zone, path);
}

/* As in libc, a file comes before a rule of the same name. Unlike libc, nonsense is not UTC. */
static int load_from_tz(struct rondo__zone **zone, const char *tz)
{
    if (!*tz)
        return load_utc(zone);
    int error = tz[0] == '/' ? load_file(zone, tz) : load_named(zone, tz);
    if (error != -ENOENT)
        return error;
    if (strcmp(tz, SYSTEM_FILE) == 0)
        return load_utc(zone);
    struct rondo__rule rule;
    return rondo__rule_parse(&rule, rondo__span_of(tz)) ? load_rule(zone, rule) : error;
}

static int explain(int error, const char *what, const char *name)
{
    if (error == -ENOENT)
        return RONDO__FAIL(-EINVAL,
                           "%s \"%.64s\" is unknown: %s; use an IANA name such as Europe/Berlin, "
                           "in that case of letters, and check that tzdata is installed",
                           what, name, rondo_error());
    return error ? RONDO__FAIL(error, "%s \"%.64s\": %s", what, name, rondo_error()) : 0;
}

int rondo__zone_load(struct rondo__zone **zone, const char *name)
{
    if (name && *name)
        return explain(load_named(zone, name), "time zone", name);
    const char *tz = secure_getenv("TZ");
    const char *what = tz ? "the time zone in TZ" : "the system's time zone";
    if (!tz)
        tz = SYSTEM_FILE;
    return explain(load_from_tz(zone, tz + (tz[0] == ':')), what, tz);
}
