/* A producer or a consumer, for proof.c. It runs until its input ends.
 * usage: node URL LEDGER produce|consume */
#include "cluster/durable/ledger.h"
#include "cluster/durable/own.h"
#include "support/random.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define LARGEST_BATCH 8

static struct ledger *ledger;
static rondo_store *store;

struct batch {
    int count;
    int indexes[LARGEST_BATCH];
    rondo_durable_task tasks[LARGEST_BATCH];
};

static int run(const void *payload, size_t size, void *arg)
{
    (void)size;
    (void)arg;
    int index = *(const int *)payload;
    if (index % 8 == 0 && !ledger->tasks[index].crashes)
        rondo_sleep(RONDO_MS(2));
    ledger->tasks[index].runs++;
    ledger->runs++;
    return ledger->tasks[index].crashes ? kill(getpid(), SIGKILL) : 0;
}

static void mark(const struct batch *batch, enum fate fate)
{
    for (int i = 0; i < batch->count; i++)
        ledger->tasks[batch->indexes[i]].fate = fate;
}

static bool put_in_transaction(const struct batch *batch, const struct own *own, bool commits)
{
    mark(batch, UNCOMMITTED);
    if (!own_run(own, "BEGIN") || own_put(own, store, batch->tasks, (size_t)batch->count, NULL))
        return false;
    if (!commits)
        return own_run(own, "ROLLBACK");
    mark(batch, UNKNOWN);
    if (!own_run(own, "COMMIT"))
        return false;
    mark(batch, ACKNOWLEDGED);
    return true;
}

static void fill(struct batch *batch, int count)
{
    batch->count = count;
    for (int i = 0; i < count; i++) {
        batch->indexes[i] = ledger->count++;
        batch->tasks[i] = (rondo_durable_task){KIND, &batch->indexes[i], sizeof(int), 0, NULL};
    }
}

static void produce(const char *url)
{
    struct random random = random_stream(ledger->count);
    struct own own = own_connect(url);
    while (poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, 1) == 0) {
        if (ledger->count >= ledger->limit)
            continue;
        struct batch batch;
        fill(&batch, random_between(&random, 1, LARGEST_BATCH));
        if (random_one_in(&random, 2)) {
            if (rondo_durable_put_batch(store, batch.tasks, (size_t)batch.count, NULL) == 0)
                mark(&batch, ACKNOWLEDGED);
        } else if (!put_in_transaction(&batch, &own, random_one_in(&random, 2))) {
            own_close(&own);
            own = own_connect(url);
        }
    }
    own_close(&own);
}

static int consume(void)
{
    int error = rondo_durable_serve(
        store, &(rondo_durable_options){.kind = KIND, .fn = run, .lease = ledger->lease});
    if (!error)
        getchar();
    return error;
}

static void keep_quiet(rondo_log_level level, const char *line, void *user)
{
    (void)level;
    (void)line;
    (void)user;
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return EXIT_FAILURE;
    ledger = mmap(NULL, sizeof *ledger, PROT_READ | PROT_WRITE, MAP_SHARED,
                  open(argv[2], O_RDWR | O_CLOEXEC), 0);
    rondo_runtime *rt = NULL;
    bool has_failed = ledger == MAP_FAILED ||
                      rondo_open(&rt, &(rondo_options){.log = keep_quiet}) ||
                      rondo_store_open(rt, &store, argv[1]);
    if (!has_failed && strcmp(argv[3], "produce") == 0)
        produce(argv[1]);
    else if (has_failed || (has_failed = consume()))
        fprintf(stderr, "the node gives up: %s\n", rondo_error());
    rondo_close(rt);
    return has_failed;
}
