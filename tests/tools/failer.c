/* Leaves tasks that have failed for good in a store.
 *
 *     failer URL KIND COUNT */
#include <rondo/cluster.h>
#include <semaphore.h>
#include <stdlib.h>

static sem_t tried;

static int fail(const void *payload, size_t size, void *arg)
{
    (void)payload, (void)size, (void)arg;
    sem_post(&tried);
    return rondo_fail(-EIO, "no\033[31m\ncaf\xe9");
}

static void keep_quiet(rondo_log_level level, const char *message, void *user)
{
    (void)level, (void)message, (void)user;
}

int main(int argc, char **argv)
{
    static rondo_durable_task tasks[2000];
    size_t count = argc == 4 ? strtoul(argv[3], NULL, 10) : SIZE_MAX;
    if (count > sizeof tasks / sizeof *tasks || sem_init(&tried, 0, 0) != 0)
        return EXIT_FAILURE;
    for (size_t i = 0; i < count; i++)
        tasks[i].kind = argv[2];
    rondo_runtime *rt = NULL;
    rondo_store *store;
    rondo_durable_options options = {.kind = argv[2], .fn = fail, .retry.attempts = 1};
    bool has_failed = rondo_open(&rt, &(rondo_options){.log = keep_quiet}) ||
                      rondo_store_open(rt, &store, argv[1]) ||
                      rondo_durable_put_batch(store, tasks, count, NULL) ||
                      rondo_durable_serve(store, &options);
    for (size_t i = 0; i < count && !has_failed; i++)
        sem_wait(&tried);
    rondo_close(rt);
    return has_failed;
}
