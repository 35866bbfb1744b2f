/* Real processes with wrong clocks are killed and frozen, and their server is restarted. Their
 * journal must show that no occurrence started twice, and that no two were ever sure of one lock.
 */
#include "cluster/journal.h"
#include "cluster/nodes.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>

#define NODES 3
#define MOST_ENTRIES 100000
#define WIDEST_SKEW_MS 20000

struct cluster {
    struct random random;
    pid_t processes[NODES];
    int channels[NODES];
    int journal;
    size_t count;
    struct entry entries[MOST_ENTRIES];
    int starts[JOBS];
    struct entry latest[JOBS];
};

static void start_node(struct cluster *cluster, int node, const char *mode)
{
    int skew = random_between(&cluster->random, 2000, WIDEST_SKEW_MS) * (node % 2 ? -1 : 1);
    const char *journal = text("/proc/%d/fd/%d", getpid(), cluster->journal);
    cluster->processes[node] = spawn((const char *[]){NODE, store_url(), journal, text("%d", node),
                                                      text("%d", skew), mode, NULL},
                                     &cluster->channels[node]);
}

/* Returns its wait status. */
static int end_node(struct cluster *cluster, int node, int signal)
{
    int status = -1;
    kill(cluster->processes[node], signal);
    close(cluster->channels[node]);
    waitpid(cluster->processes[node], &status, 0);
    cluster->processes[node] = 0;
    return status;
}

static void kill_node(struct cluster *cluster, int node)
{
    int status = end_node(cluster, node, SIGKILL);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
}

static void end_cluster(void *arg)
{
    struct cluster *cluster = arg;
    for (int node = 0; node < NODES; node++)
        if (cluster->processes[node])
            end_node(cluster, node, SIGKILL);
    close(cluster->journal);
}

static struct cluster *new_cluster(void)
{
    struct cluster *cluster = test_memory(sizeof *cluster);
    cluster->random = random_stream((int)store_kind());
    cluster->journal = memfd_create("journal", MFD_CLOEXEC);
    before_closing(end_cluster, cluster);
    return cluster;
}

static const struct cluster *caught_up(struct cluster *cluster)
{
    struct entry entry;
    while (pread(cluster->journal, &entry, sizeof entry, (off_t)(cluster->count * sizeof entry)) ==
           sizeof entry) {
        assert_true(cluster->count < MOST_ENTRIES);
        cluster->entries[cluster->count++] = entry;
        cluster->starts[entry.job] += entry.event == STARTED;
        if (entry.fence > cluster->latest[entry.job].fence)
            cluster->latest[entry.job] = entry;
    }
    return cluster;
}

/* Returns the node that has just started it. */
static int await_long_run(struct cluster *cluster)
{
    uint64_t fence = caught_up(cluster)->latest[LONG_RATE].fence;
    eventually(caught_up(cluster)->latest[LONG_RATE].fence > fence);
    return (int)cluster->latest[LONG_RATE].node;
}

static void kill_the_owner(struct cluster *cluster)
{
    int owner = await_long_run(cluster);
    kill_node(cluster, owner);
    start_node(cluster, owner, NULL);
}

/* It wakes in its successor's run. On SQLite there is none, if it froze inside a transaction. */
static void freeze_the_owner(struct cluster *cluster)
{
    int owner = await_long_run(cluster);
    kill(cluster->processes[owner], SIGSTOP);
    int64_t limit = store_kind() == SQLITE ? rondo_now() + 2 * LEASE : RONDO_FOREVER;
    eventually(caught_up(cluster)->latest[LONG_RATE].node != owner || rondo_now() > limit);
    kill(cluster->processes[owner], SIGCONT);
}

static void restart_the_server(struct cluster *cluster)
{
    await_long_run(cluster);
    tell_server(random_one_in(&cluster->random, 3) ? "stop" : "kill");
    rondo_sleep(RONDO_MS(random_between(&cluster->random, 0, quick_or_slow(100, 500))));
    tell_server("start");
}

static int by_job_fence_and_time(const void *left, const void *right)
{
    const struct entry *a = left;
    const struct entry *b = right;
    return a->job != b->job       ? a->job - b->job
           : a->fence != b->fence ? (a->fence > b->fence) - (a->fence < b->fence)
                                  : (a->time > b->time) - (a->time < b->time);
}

/* In the order of their fences, a job's runs are for ever later occurrences, and none is early. */
static void check_start(const struct entry *start, const struct entry *previous)
{
    bool is_cron = start->job >= FIRST_CRON;
    if (is_cron)
        assert_int_equal(start->occurrence % RONDO_S(1), 0);
    if (start->job != BRIEF_DELAY)
        assert_true(start->time + RONDO_US(1) >= start->occurrence);
    if (!previous || previous->job != start->job)
        return;
    assert_true(start->fence > previous->fence);
    assert_true(start->occurrence - previous->occurrence >=
                (is_cron ? RONDO_S(1) : PERIOD - RONDO_US(1)));
}

static void check_journal(struct cluster *cluster)
{
    caught_up(cluster);
    qsort(cluster->entries, cluster->count, sizeof *cluster->entries, by_job_fence_and_time);
    const struct entry *last[2] = {0};
    for (size_t i = 0; i < cluster->count; i++) {
        const struct entry *entry = &cluster->entries[i];
        const struct entry *previous = last[entry->event];
        if (entry->event == STARTED)
            check_start(entry, previous);
        else if (previous && previous->job == entry->job)
            assert_true(entry->time >= previous->time);
        last[entry->event] = entry;
    }
}

static int count_starts(struct cluster *cluster, int first_job, int end)
{
    int count = 0;
    for (int job = first_job; job < end; job++)
        count += caught_up(cluster)->starts[job];
    return count;
}

STORE_TEST(no_occurrence_starts_twice_and_no_two_nodes_hold_one_lock)
{
    struct cluster *cluster = new_cluster();
    for (int node = 0; node < NODES; node++)
        start_node(cluster, node, NULL);
    int rounds = 0;
    for (int64_t end = rondo_now() + RONDO_S(quick_or_slow(0, 20)); !rounds || rondo_now() < end;
         rounds++) {
        kill_the_owner(cluster);
        freeze_the_owner(cluster);
        restart_the_server(cluster);
    }
    await_long_run(cluster);
    eventually(count_starts(cluster, FIRST_CRON, JOBS) >= quick_or_slow(1, 200));
    eventually(count_starts(cluster, 0, FIRST_CRON) >= quick_or_slow(20, 200));
    for (int node = 0; node < NODES; node++)
        assert_int_equal(end_node(cluster, node, SIGCONT), 0);
    check_journal(cluster);
    print_message("%d kills, freezes and restarts each; %d cron runs and %d others\n", rounds,
                  count_starts(cluster, FIRST_CRON, JOBS), count_starts(cluster, 0, FIRST_CRON));
}

STORE_TEST(the_run_of_a_node_that_died_is_not_repeated_and_raises_one_alert)
{
    struct cluster *cluster = new_cluster();
    struct diary *survivors[] = {new_node(0), new_node(0), new_node(0)};
    start_node(cluster, 0, "stuck");
    eventually(caught_up(cluster)->starts[LONG_RATE] == 1);
    for (int i = 0; i < COUNT(survivors); i++)
        share(survivors[i], .name = "0", .fixed_rate = HOUR);
    kill_node(cluster, 0);
    eventually(alerts_told(RONDO_ABANDONED_RUN, true) > 0);
    assert_string_equal(last_alert(RONDO_ABANDONED_RUN).subject, "0");
    give_it_a_moment();
    uint64_t noticed = 0;
    for (int i = 0; i < COUNT(survivors); i++) {
        assert_ok(rondo_shutdown(survivors[i]->rt, PATIENCE));
        noticed += status_of(survivors[i]).abandoned_runs;
        assert_int_equal(survivors[i]->count, 0);
    }
    assert_int_equal(noticed, 1);
    const struct diary *latecomer = share(new_node(0), .name = "0", .fixed_rate = HOUR);
    assert_ok(rondo_job_run_now(latecomer->job));
    eventually(status_of(latecomer).completed == 1);
    assert_true(latecomer->runs[0].manual);
    assert_int_equal(alerts_told(RONDO_ABANDONED_RUN, true), 1);
}
