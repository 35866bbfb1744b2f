/* An acquire and a release of a free lock, one after another. */
#include "cluster/measure.h"
#include "common/clock.h"
#include "common/must.h"
#include "common/must_rondo.h"
#include "common/summary.h"
#include "common/table.h"

#include <linux/tcp.h>
#include <netinet/in.h>
#include <rondo/cluster.h>

#define MOST_DESCRIPTORS 256

enum {
    RONDO,
    BARE,
    SHEDLOCK,
    CONTENDERS
};

/* Each has a sample for every repeat. */
enum {
    ACQUIRE,
    RELEASE,
    ACQUIRE_RATIO,
    RELEASE_RATIO,
    CPU,
    FIGURES
};

struct contender {
    const char *name;
    const char *lock_name;
    struct protocol protocol;
    void *connection;
    double *figures[FIGURES];
    int64_t trips[2];
};

struct holder {
    rondo_store *store;
    rondo_lock *lock;
};

static bool acquire_by_rondo(void *connection, const char *name, const char *owner)
{
    (void)owner;
    struct holder *holder = connection;
    must_rondo(
        rondo_lock_acquire(holder->store, &holder->lock, &(rondo_lock_options){.name = name}));
    return true;
}

static bool release_by_rondo(void *connection, const char *name, const char *owner)
{
    (void)name, (void)owner;
    must_rondo(rondo_lock_release(((struct holder *)connection)->lock));
    return true;
}

/* As long as Rondo's. */
static struct label new_owner(void)
{
    static long count;
    return label_of("ADDED:2027-01-01T00:00:00Z@bench-host:%032ld", count++);
}

static double time_step(const struct contender *contender, int step, const struct label *owner)
{
    lock_step *call = step == ACQUIRE ? contender->protocol.acquire : contender->protocol.release;
    int64_t start = clock_now();
    if (!call(contender->connection, contender->lock_name, owner->text))
        errx(EXIT_FAILURE, "%s was refused its lock", contender->name);
    return (double)(clock_now() - start);
}

/* The kernel counts each socket's segments with data. A request fits in one. */
static int64_t trips_so_far(void)
{
    int64_t trips = sqlite_commits();
    for (int fd = 0; fd < MOST_DESCRIPTORS; fd++) {
        struct tcp_info info = {0};
        if (getsockopt(fd, IPPROTO_TCP, TCP_INFO, &info, &(socklen_t){sizeof info}) == 0)
            trips += info.tcpi_data_segs_out - info.tcpi_total_retrans;
    }
    return trips;
}

static void count_trips(struct contender *contender)
{
    struct label owner = new_owner();
    for (int step = ACQUIRE; step <= RELEASE; step++) {
        int64_t before = trips_so_far();
        time_step(contender, step, &owner);
        contender->trips[step] = trips_so_far() - before;
    }
}

static void take_turn(struct contender *contender, size_t pairs, size_t repeat)
{
    double *times = must_calloc(2 * pairs, sizeof *times);
    int64_t cpu = clock_read(CLOCK_PROCESS_CPUTIME_ID);
    for (size_t i = 0; i < pairs; i++) {
        struct label owner = new_owner();
        times[i] = time_step(contender, ACQUIRE, &owner);
        times[pairs + i] = time_step(contender, RELEASE, &owner);
    }
    cpu = clock_read(CLOCK_PROCESS_CPUTIME_ID) - cpu;
    contender->figures[CPU][repeat] = (double)cpu / (double)pairs;
    contender->figures[ACQUIRE][repeat] = summarize(times, pairs).median;
    contender->figures[RELEASE][repeat] = summarize(times + pairs, pairs).median;
    free(times);
}

static void run_repeat(struct contender *all, size_t pairs, size_t repeat)
{
    for (size_t i = 0; i < CONTENDERS; i++)
        take_turn(&all[(repeat + i) % CONTENDERS], pairs, repeat);
    for (size_t i = 0; i < CONTENDERS; i++)
        for (int step = ACQUIRE; step <= RELEASE; step++)
            all[i].figures[ACQUIRE_RATIO + step][repeat] =
                all[RONDO].figures[step][repeat] / all[i].figures[step][repeat];
}

static void add_row(struct table *table, struct contender *contender, size_t repeats, bool is_peer)
{
    table_add(table, label_of("%s", contender->name));
    for (int figure = 0; figure < FIGURES; figure++) {
        struct summary all = summarize(contender->figures[figure], repeats);
        if (figure != ACQUIRE_RATIO && figure != RELEASE_RATIO)
            table_add(table, duration_label(all.median));
        else if (is_peer)
            table_add(table, label_of("%.2f (%.2f to %.2f)", all.median, all.min, all.max));
        else
            table_add(table, label_of("-"));
        free(contender->figures[figure]);
    }
    table_add(table,
              label_of("%d, %d", (int)contender->trips[ACQUIRE], (int)contender->trips[RELEASE]));
}

static void report(struct contender *all, size_t repeats, const char *trips)
{
    const char *headings[] = {"Contender",       "Acquire",    "Release", "Rondo's acquire",
                              "Rondo's release", "CPU a pair", trips};
    struct table table = {.columns = sizeof headings / sizeof *headings};
    for (size_t i = 0; i < table.columns; i++)
        table_add(&table, label_of("%s", headings[i]));
    for (size_t i = 0; i < CONTENDERS; i++)
        add_row(&table, &all[i], repeats, i != RONDO);
    table_finish(&table, stdout);
    puts("\nThe target is one of each, and at most 1.3 times the bare client's time.\n");
}

/* Rondo makes the name's records, and a first turn prepares the statements. */
static void prepare(struct contender *contender, struct holder *holder, size_t pairs,
                    size_t repeats)
{
    acquire_by_rondo(holder, contender->lock_name, NULL);
    release_by_rondo(holder, contender->lock_name, NULL);
    for (int figure = 0; figure < FIGURES; figure++)
        contender->figures[figure] = must_calloc(repeats, sizeof(double));
    take_turn(contender, pairs, 0);
    count_trips(contender);
}

void measure_pairs(const struct client *client, const char *url, int64_t pairs, size_t repeats)
{
    rondo_runtime *rt;
    struct holder holder;
    count_sqlite_commits();
    must_rondo(rondo_open(&rt, NULL));
    must_rondo(rondo_store_open(rt, &holder.store, url));
    void *connection = client->connect(url);
    struct contender all[CONTENDERS] = {
        {"Rondo", "bench-a", {acquire_by_rondo, release_by_rondo}, .connection = &holder},
        {"Bare client", "bench-b", client->as_rondo, .connection = connection},
        {"ShedLock's statements", SHEDLOCK_NAME, client->as_shedlock, .connection = connection},
    };
    for (size_t i = 0; i < CONTENDERS; i++)
        prepare(&all[i], &holder, (size_t)pairs, repeats);
    for (size_t repeat = 0; repeat < repeats; repeat++)
        run_repeat(all, (size_t)pairs, repeat);
    report(all, repeats, client == &sqlite_client ? "Commits" : "Round trips");
    client->disconnect(connection);
    rondo_close(rt);
}
