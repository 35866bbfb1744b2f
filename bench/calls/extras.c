/* librondo-ops, librondo-cluster on SQLite, and the `rondo` command. */
#include "calls/calls.h"

#include <fcntl.h>
#include <rondo/cluster.h>
#include <rondo/ops.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

static char *settings;
static char *url;
static rondo_store *store;
static rondo_durable_task *tasks;

static void write_settings(void)
{
    settings = must_format("%s/application.yml", directory);
    FILE *file = fopen(settings, "w");
    if (!file)
        err(EXIT_FAILURE, "%s", settings);
    fputs("rondo:\n  jobs:\n", file);
    for (int64_t i = 0; i < size; i++)
        fprintf(file, "    %s:\n      fixed-rate: 1h\n", name_of(i).text);
    fclose(file);
}

static void open_config(void)
{
    rondo_runtime *brief;
    must_rondo(rondo_open_config(&brief, settings, &quiet));
    rondo_close(brief);
}

static void serve(void)
{
    rondo_runtime *brief;
    must_rondo(rondo_open(&brief, NULL));
    must_rondo(rondo_http_serve(brief, NULL, NULL));
    rondo_close(brief);
}

static void put_batch(void)
{
    must_rondo(rondo_durable_put_batch(store, tasks, (size_t)size, NULL));
}

static void fill_store(void)
{
    url = must_format("sqlite:%s/store.db", directory);
    must_rondo(rondo_store_open(runtime, &store, url));
    tasks = must_calloc((size_t)size, sizeof *tasks);
    for (int64_t i = 0; i < size; i++)
        tasks[i] = (rondo_durable_task){.kind = "mail", .payload = "20417", .size = 5};
    put_batch();
}

static void open_store(void)
{
    rondo_runtime *brief;
    rondo_store *again;
    must_rondo(rondo_open(&brief, NULL));
    must_rondo(rondo_store_open(brief, &again, url));
    rondo_close(brief);
}

static void note_id(const rondo_durable_entry *entry, void *id)
{
    *(int64_t *)id = entry->id;
}

static int64_t last_listed(rondo_durable_query query)
{
    int64_t id = 0;
    query.each = note_id;
    query.user = &id;
    must_rondo(rondo_durable_list(store, &query));
    return id;
}

static void list(void)
{
    last_listed((rondo_durable_query){0});
}

static void list_failed(void)
{
    last_listed((rondo_durable_query){.only_failed = true});
}

static void put_and_delete(void)
{
    must_rondo(rondo_durable_put_batch(store, tasks, 1, NULL));
    must_rondo(rondo_durable_delete(store, last_listed((rondo_durable_query){.limit = 1})));
}

static void run(const char *const words[])
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    pid_t child;
    int status;
    must(posix_spawn(&child, words[0], &actions, NULL, (char **)(uintptr_t)words, environ),
         words[0]);
    posix_spawn_file_actions_destroy(&actions);
    if (waitpid(child, &status, 0) < 0 || status != 0)
        errx(EXIT_FAILURE, "rondo %s failed", words[1]);
}

#define RUN(...) run((const char *const[]){RONDO_COMMAND, __VA_ARGS__, NULL})

static void run_version(void)
{
    RUN("--version");
}

static void run_check(void)
{
    RUN("check", settings);
}

static void run_cron(void)
{
    RUN("cron", "next", "0 30 2 * * *", "--zone", "Europe/Berlin", "--count",
        label_of("%lld", (long long)size).text);
}

static void run_size(void)
{
    RUN("size", "--rate", label_of("%lld", (long long)size).text, "--compute", "1us", "--wait",
        "40ms", "--delay", "250ms", "--cores", "2");
}

static void run_lock(void)
{
    RUN("lock", url, "report", "--", "true");
}

static void run_tasks(void)
{
    RUN("tasks", url, "list");
}

const struct call extra_calls[] = {
    {"open_config with N jobs, close", open_config, 1, 1000, .prepare = write_settings},
    {"open, http_serve, close", serve, .small = 1},
    {"open, store_open with N tasks, close", open_store, 100, 100000, .prepare = fill_store},
    {"durable_put_batch of N: each", put_batch, 1, 10000, fill_store, .is_for_each = true},
    {"durable_list, 100 of N", list, 100, 100000, .prepare = fill_store},
    {"durable_list, the failed of N", list_failed, 100, 100000, .prepare = fill_store},
    {"durable_put, list, delete, N tasks", put_and_delete, 100, 100000, .prepare = fill_store},
    {"rondo --version", run_version, .small = 1},
    {"rondo check, N jobs", run_check, 1, 1000, .prepare = write_settings},
    {"rondo cron next --count N", run_cron, 1, 1000, .prepare = NULL},
    {"rondo size --rate N", run_size, 500, 100000, .prepare = NULL},
    {"rondo lock", run_lock, 1, .prepare = fill_store},
    {"rondo tasks list, N tasks", run_tasks, 100, 100000, .prepare = fill_store},
    {0},
};
