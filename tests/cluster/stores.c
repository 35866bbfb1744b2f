#include "cluster/stores.h"

#include <hiredis.h>
#include <libpq-fe.h>
#include <spawn.h>
#include <sqlite3.h>
#include <sys/socket.h>
#include <sys/wait.h>

/* Only servers are killed, never the machine, so what PostgreSQL has written is safe. */
#define QUICK_POSTGRESQL "-c", "fsync=off", "-c", "shared_buffers=8MB"
#define DURABLE_REDIS "--appendonly", "yes", "--appendfsync", "always"

static struct server {
    const char *arguments[8];
    pid_t script;
    int channel;
    char url[512];
} servers[STORE_KINDS] = {
    [SQLITE] = {.arguments = {SERVER, "sqlite"}},
    [POSTGRESQL] = {.arguments = {SERVER, "postgresql", QUICK_POSTGRESQL}},
    [REDIS] = {.arguments = {SERVER, "redis", DURABLE_REDIS}},
    [POSTGRESQL_TLS] = {.arguments = {SERVER, "postgresql", "--tls", QUICK_POSTGRESQL}},
    [REDIS_TLS] = {.arguments = {SERVER, "redis", "--tls"}},
};

static struct server *server;
static bool has_had_orders;
static sqlite3 *file_hog;

__attribute__((format(printf, 1, 0))) static char *text_from(const char *format, va_list arguments)
{
    char *made;
    int length = vasprintf(&made, format, arguments);
    assert_true(length >= 0);
    char *kept = memcpy(test_memory((size_t)length + 1), made, (size_t)length);
    free(made);
    return kept;
}

char *text(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *result = text_from(format, arguments);
    va_end(arguments);
    return result;
}

/* In a group of its own, so that a time-out's signal does not keep it from cleaning up. */
pid_t spawn(const char *const arguments[], int *channel)
{
    int ends[2];
    assert_return_code(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends), errno);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    char *const *argv;
    memcpy(&argv, &arguments, sizeof argv);
    pid_t child;
    int error = posix_spawn(&child, arguments[0], &actions, &attributes, argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    assert_int_equal(error, 0);
    *channel = ends[0];
    return child;
}

static void read_line(char *line, size_t size)
{
    size_t length = 0;
    while (length == 0 || line[length - 1] != '\n') {
        ssize_t count = TEMP_FAILURE_RETRY(read(server->channel, line + length, size - length));
        if (count <= 0) {
            print_error("%s has ended\n", SERVER);
            exit(EXIT_FAILURE);
        }
        length += (size_t)count;
    }
    line[length - 1] = '\0';
}

__attribute__((destructor)) static void end_servers(void)
{
    for (int kind = 0; kind < STORE_KINDS; kind++)
        if (servers[kind].script) {
            shutdown(servers[kind].channel, SHUT_WR);
            waitpid(servers[kind].script, NULL, 0);
        }
}

enum store_kind store_kind(void)
{
    return (enum store_kind)(server - servers);
}

const char *store_url(void)
{
    return server->url;
}

rondo_store *open_store(rondo_runtime *rt)
{
    rondo_store *store;
    assert_ok(rondo_store_open(rt, &store, store_url()));
    return store;
}

static const char *sqlite_path(void)
{
    return store_url() + strlen("sqlite:");
}

static int keep_first_value(void *first, int count, char **values, char **names)
{
    (void)names;
    if (!*(char **)first && count > 0 && values[0])
        *(char **)first = text("%s", values[0]);
    return 0;
}

static const char *run_on_sqlite(sqlite3 **database, const char *statement)
{
    char *first = NULL;
    assert_int_equal(sqlite3_open(sqlite_path(), database), SQLITE_OK);
    sqlite3_busy_timeout(*database, PATIENCE / RONDO_MS(1));
    if (sqlite3_exec(*database, statement, keep_first_value, &first, NULL) != SQLITE_OK)
        fail_msg("%s: %s", statement, sqlite3_errmsg(*database));
    return first ? first : "";
}

static const char *run_on_postgresql(const char *statement)
{
    PGconn *connection = PQconnectdb(text("%s%coptions=-cclient_min_messages%%3Derror", store_url(),
                                          strchr(store_url(), '?') ? '&' : '?'));
    PGresult *result = PQexec(connection, statement);
    const char *first = text("%s", PQntuples(result) > 0 ? PQgetvalue(result, 0, 0) : "");
    const char *error = text("%s", PQerrorMessage(connection));
    PQclear(result);
    PQfinish(connection);
    if (*error)
        fail_msg("%s: %s", statement, error);
    return first;
}

const char *sql(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *statement = text_from(format, arguments);
    va_end(arguments);
    if (store_kind() != SQLITE)
        return run_on_postgresql(statement);
    sqlite3 *database;
    const char *first = run_on_sqlite(&database, statement);
    sqlite3_close(database);
    return first;
}

static redisContext *connect_to_redis(void)
{
    char password[64];
    char port[8];
    assert_int_equal(sscanf(store_url(), "redis://:%63[^@]@127.0.0.1:%7s", password, port), 2);
    redisContext *context = redisConnect("127.0.0.1", (int)strtol(port, NULL, 10));
    assert_int_equal(context->err, 0);
    freeReplyObject(redisCommand(context, "AUTH %s", password));
    return context;
}

const char *redis(const char *format, ...)
{
    redisContext *context = connect_to_redis();
    va_list arguments;
    va_start(arguments, format);
    redisReply *reply = redisvCommand(context, format, arguments);
    va_end(arguments);
    redisFree(context);
    assert_non_null(reply);
    const redisReply *value = reply->elements ? reply->element[0] : reply;
    const char *first = value->type == REDIS_REPLY_INTEGER
                            ? text("%lld", value->integer)
                            : text("%s", value->str ? value->str : "");
    bool has_failed = reply->type == REDIS_REPLY_ERROR;
    freeReplyObject(reply);
    if (has_failed)
        fail_msg("%s: %s", format, first);
    return first;
}

static void hog_the_file(const char *order)
{
    sqlite3_close(file_hog);
    file_hog = NULL;
    if (strstr("stop kill freeze", order))
        run_on_sqlite(&file_hog, "BEGIN IMMEDIATE");
}

void tell_server(const char *order)
{
    has_had_orders = true;
    if (store_kind() == SQLITE) {
        hog_the_file(order);
        return;
    }
    char answer[8];
    dprintf(server->channel, "%s\n", order);
    read_line(answer, sizeof answer);
}

static void revive_server(void *unused)
{
    (void)unused;
    if (has_had_orders) {
        tell_server("thaw");
        tell_server("start");
    }
    has_had_orders = false;
}

static void empty_store(void)
{
    if (store_kind() == SQLITE) {
        unlink(sqlite_path());
        unlink(text("%s-wal", sqlite_path()));
        unlink(text("%s-shm", sqlite_path()));
    } else if (store_kind() == REDIS) {
        redis("FLUSHALL");
    } else if (store_kind() != REDIS_TLS) {
        sql("DROP SCHEMA public CASCADE; CREATE SCHEMA public");
    }
}

void use_store(enum store_kind kind)
{
    server = &servers[kind];
    if (!server->script) {
        server->script = spawn(server->arguments, &server->channel);
        read_line(server->url, sizeof server->url);
        fixture_take_baseline(); /* the channel stays open */
    }
    empty_store();
    before_closing(revive_server, NULL);
}
