#include "store.h"

#include "sqlite/sqlite.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool is_file(const char *url)
{
    return strncmp(url, "sqlite:", strlen("sqlite:")) == 0;
}

/* All but the scheme, since a parameter may hold a password too. */
static void wipe(char *url)
{
    char *rest = strstr(url, "://");
    if (rest && !is_file(url))
        explicit_bzero(rest + strlen("://"), strlen(rest + strlen("://")));
}

int take_store_operand(struct store_operand *operand, char *argument)
{
    operand->url = strdup(argument);
    wipe(argument);
    return operand->url ? rondo_store_check_url(operand->url)
                        : rondo_fail(-ENOMEM, "out of memory");
}

/* Any other trouble is left for the store to report. */
static bool lacks_tables(const char *path)
{
    sqlite3 *database;
    bool lacks =
        sqlite3_open_v2(path, &database, SQLITE_OPEN_READWRITE, NULL) == SQLITE_OK &&
        sqlite3_exec(database, "SELECT 1 FROM rondo_format", NULL, NULL, NULL) == SQLITE_ERROR;
    sqlite3_close(database);
    return lacks;
}

int check_store_exists(const struct store_operand *operand)
{
    if (!is_file(operand->url))
        return 0;
    const char *path = rondo__lite_path(operand->url);
    if (access(path, F_OK) != 0)
        return rondo_fail(-EIO, "%s: %s", path, strerror(errno));
    return lacks_tables(path) ? rondo_fail(-EIO, "%s has none of Rondo's tables", path) : 0;
}

void reserve_standard_streams(void)
{
    int spare;
    while ((spare = open("/dev/null", O_RDONLY | O_CLOEXEC)) >= 0 && spare <= STDERR_FILENO)
        continue;
    if (spare >= 0)
        close(spare);
}

/* What the log would say comes back as the error of a call, and is reported once, there. */
static void keep_quiet(rondo_log_level level, const char *message, void *user)
{
    (void)level, (void)message, (void)user;
}

int open_store_operand(struct store_operand *operand)
{
    int error = rondo_open(&operand->rt, &(rondo_options){.log = keep_quiet});
    return error ? error : rondo_store_open(operand->rt, &operand->store, operand->url);
}

void close_store_operand(struct store_operand *operand)
{
    rondo_close(operand->rt);
    free(operand->url);
}
