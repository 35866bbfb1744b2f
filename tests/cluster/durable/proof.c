/* Real producers and consumers are killed at random, and their server is restarted. Every task that
 * was acknowledged must run, none that was not committed may, and without faults none runs twice.
 */
#include "cluster/durable/ledger.h"
#include "cluster/stores.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>

#define CONSUMERS 3
#define NODES (CONSUMERS + 2)
#define SHORT_LEASE RONDO_MS(100)

struct shop {
    struct ledger *ledger;
    int file;
    rondo_store *store;
    pid_t processes[NODES];
    int channels[NODES];
};

static void start_node(struct shop *shop, int node)
{
    const char *ledger = text("/proc/%d/fd/%d", getpid(), shop->file);
    const char *role = node < CONSUMERS ? "consume" : "produce";
    shop->processes[node] =
        spawn((const char *[]){NODE, store_url(), ledger, role, NULL}, &shop->channels[node]);
}

/* Returns its wait status. Without a signal, it closes its runtime. */
static int end_node(struct shop *shop, int node, int signal)
{
    int status = -1;
    kill(shop->processes[node], signal);
    close(shop->channels[node]);
    waitpid(shop->processes[node], &status, 0);
    shop->processes[node] = 0;
    return status;
}

static void end_shop(void *arg)
{
    struct shop *shop = arg;
    for (int node = 0; node < NODES; node++)
        if (shop->processes[node])
            end_node(shop, node, SIGKILL);
    munmap(shop->ledger, sizeof *shop->ledger);
    close(shop->file);
}

static struct shop *new_shop(int64_t lease)
{
    struct shop *shop = test_memory(sizeof *shop);
    shop->store = open_store(runtime());
    shop->file = memfd_create("ledger", MFD_CLOEXEC);
    assert_ok(ftruncate(shop->file, sizeof *shop->ledger));
    shop->ledger =
        mmap(NULL, sizeof *shop->ledger, PROT_READ | PROT_WRITE, MAP_SHARED, shop->file, 0);
    assert_true(shop->ledger != MAP_FAILED);
    shop->ledger->lease = lease;
    before_closing(end_shop, shop);
    return shop;
}

static void open_for(struct shop *shop, int tasks)
{
    shop->ledger->limit = tasks;
    for (int node = 0; node < NODES; node++)
        start_node(shop, node);
}

static int unfinished(const struct shop *shop, bool only_failed)
{
    return rondo_durable_list(shop->store, &(rondo_durable_query){.only_failed = only_failed});
}

/* The producers go first, so that the consumers can finish. */
static void wind_down(struct shop *shop)
{
    for (int node = NODES; node-- > 0;) {
        if (node == CONSUMERS - 1)
            eventually(unfinished(shop, false) == 0);
        assert_int_equal(end_node(shop, node, 0), 0);
    }
}

struct totals {
    int fates[ACKNOWLEDGED + 1];
    int repeated;
};

static struct totals audit(const struct ledger *ledger)
{
    struct totals totals = {0};
    for (int i = 0; i < ledger->count; i++) {
        enum fate fate = ledger->tasks[i].fate;
        int runs = ledger->tasks[i].runs;
        if ((fate == ACKNOWLEDGED && runs == 0) || (fate == UNCOMMITTED && runs > 0))
            fail_msg("task %d, of fate %d, ran %d times", i, fate, runs);
        totals.fates[fate]++;
        totals.repeated += runs > 1;
    }
    print_message("%d acknowledged, %d not committed, %d unknown; %d ran more than once\n",
                  totals.fates[ACKNOWLEDGED], totals.fates[UNCOMMITTED], totals.fates[UNKNOWN],
                  totals.repeated);
    assert_true(totals.fates[ACKNOWLEDGED] > 0 && totals.fates[UNCOMMITTED] > 0);
    return totals;
}

static void await_runs(const struct shop *shop, int more)
{
    int goal = shop->ledger->runs + more;
    eventually(shop->ledger->runs >= goal);
}

DURABLE_TEST(without_faults_each_task_runs_once)
{
    struct shop *shop = new_shop(0);
    open_for(shop, quick_or_slow(500, 10000));
    for (int count = 0; count < shop->ledger->limit; count += 100)
        eventually(shop->ledger->count >= count + 100);
    wind_down(shop);
    struct totals totals = audit(shop->ledger);
    assert_int_equal(totals.repeated, 0);
    assert_int_equal(totals.fates[UNKNOWN], 0);
}

static void kill_one(struct shop *shop, struct random *random)
{
    int node = random_between(random, 0, NODES - 1);
    await_runs(shop, random_between(random, 1, 30));
    rondo_sleep(RONDO_US(random_between(random, 0, quick_or_slow(5000, 40000))));
    int status = end_node(shop, node, SIGKILL);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
    start_node(shop, node);
}

DURABLE_TEST(kills_and_restarts_lose_no_task_and_invent_none)
{
    struct shop *shop = new_shop(3 * SHORT_LEASE);
    struct random random = random_stream((int)store_kind());
    open_for(shop, MOST_TASKS - 100);
    int kills = quick_or_slow(10, 300);
    for (int i = 1; i <= kills; i++) {
        kill_one(shop, &random);
        if (i % 50 != 5)
            continue;
        tell_server(i % 100 == 5 ? "kill" : "stop");
        rondo_sleep(RONDO_MS(random_between(&random, 0, quick_or_slow(20, 500))));
        tell_server("start");
    }
    await_runs(shop, 1);
    wind_down(shop);
    print_message("%d kills\n", kills);
    audit(shop->ledger);
}

/* As a supervisor would. */
static bool revive_until_settled(struct shop *shop, int failed)
{
    if (waitpid(shop->processes[0], NULL, WNOHANG) > 0) {
        close(shop->channels[0]);
        start_node(shop, 0);
    }
    return unfinished(shop, true) >= failed && unfinished(shop, true) == unfinished(shop, false);
}

static void check_culprit(const rondo_durable_entry *entry, void *ledger)
{
    assert_true(((struct ledger *)ledger)->tasks[*(const int *)entry->payload].crashes);
    assert_contains(entry->error, "crashed");
}

DURABLE_TEST(tasks_that_crash_their_process_are_kept_and_the_innocent_complete)
{
    struct shop *shop = new_shop(SHORT_LEASE);
    int culprits = quick_or_slow(1, 3);
    for (int i = 0; i < 20; i++) {
        shop->ledger->tasks[i].crashes = i % 3 == 1 && i < 3 * culprits;
        assert_ok(rondo_durable_put(shop->store, KIND, &i, sizeof i));
    }
    start_node(shop, 0);
    eventually(revive_until_settled(shop, culprits));
    rondo_durable_query query = {.each = check_culprit, .user = shop->ledger};
    assert_int_equal(rondo_durable_list(shop->store, &query), culprits);
    for (int i = 0; i < 20; i++)
        assert_in_range(shop->ledger->tasks[i].runs, 1, 5);
}
