/* Durable tasks on one store. */
#include "cluster/durable/trial.h"
#include "common/clock.h"
#include "common/flags.h"
#include "common/must.h"
#include "common/must_rondo.h"
#include "common/summary.h"
#include "common/table.h"

#include <rondo/cluster.h>
#include <string.h>
#include <sysexits.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define MOST_STARTS 1000

static const char about[] =
    "Measures durable tasks against a plain loop on the same database. It empties the tasks of the "
    "store in STORE_URL, which tools/bench starts for it.";

static int64_t repeats = 3;
static int64_t large_backlog = 1000000;

struct side {
    trial_fn *fn;
    struct trial trial;
};

static struct table start_table(const char *const *headings)
{
    struct table table = {0};
    while (headings[table.columns])
        table.columns++;
    for (size_t i = 0; i < table.columns; i++)
        table_add(&table, label_of("%s", headings[i]));
    return table;
}

static void finish_table(struct table *table, const char *note)
{
    table_finish(table, stdout);
    printf("\n%s\n\n", note);
    fflush(stdout);
}

/* Adds both rates, the first over the second, and both costs. They take turns at going first. */
static void compare(struct table *table, struct side first, struct side second)
{
    size_t count = (size_t)repeats;
    double *rates = must_calloc(5 * count, sizeof *rates);
    double *costs = rates + 2 * count;
    double *ratios = costs + 2 * count;
    for (size_t i = 0; i < count; i++) {
        for (size_t turn = i; turn < i + 2; turn++) {
            const struct side *side = turn % 2 ? &second : &first;
            struct outcome outcome = side->fn(&side->trial);
            rates[turn % 2 * count + i] = outcome.rate;
            costs[turn % 2 * count + i] = outcome.cpu;
        }
        ratios[i] = rates[i] / rates[count + i];
    }
    struct summary ratio = summarize(ratios, count);
    for (size_t side = 0; side < 2; side++)
        table_add(table, number_label(summarize(rates + side * count, count).median));
    table_add(table, label_of("%.2f (%.2f to %.2f)", ratio.median, ratio.min, ratio.max));
    for (size_t side = 0; side < 2; side++)
        table_add(table, duration_label(summarize(costs + side * count, count).median));
    free(rates);
}

static void measure_rates(struct trial trial)
{
    struct table table = start_table((const char *[]){"Task", "Workers", "Rondo", "Plain loop",
                                                      "Ratio", "Rondo's CPU", "Plain CPU", NULL});
    static const int workers[] = {2, 8, MOST_THREADS};
    for (trial.work = 0; trial.work <= MILLISECOND; trial.work += MILLISECOND) {
        for (size_t i = 0; i < COUNT(workers); i++) {
            trial.threads = workers[i];
            table_add(&table, label_of(trial.work ? "1 ms" : "empty"));
            table_add(&table, label_of("%d", trial.threads));
            compare(&table, (struct side){drain_by_rondo, trial},
                    (struct side){drain_plainly, trial});
        }
    }
    finish_table(&table, "Tasks a second, and the machine's CPU time for each. The target is 5.");
}

static void measure_starts(struct trial trial)
{
    struct table table = start_table((const char *[]){"Put on", "Tasks", "p50", "p99", NULL});
    double times[MOST_STARTS];
    trial.duration *= 10;
    for (int is_other = 0; is_other < 2; is_other++) {
        size_t count = time_starts(&trial, is_other, times, MOST_STARTS);
        sort_samples(times, count);
        table_add(&table, label_of(is_other ? "another node" : "the same node"));
        table_add(&table, label_of("%zu", count));
        table_add(&table, duration_label(quantile(times, count, 0.5)));
        table_add(&table, duration_label(quantile(times, count, 0.99)));
    }
    finish_table(&table, "From put to start. The target is a p50 under 5 ms on PostgreSQL.");
}

static void measure_backlog(struct trial small)
{
    struct table table = start_table((const char *[]){"Backlogs", "Large", "Small", "Ratio",
                                                      "Large's CPU", "Small's CPU", NULL});
    small.duration = 600 * SECOND;
    struct trial large = small;
    large.backlog = large_backlog;
    table_add(&table, label_of("%lld, %lld", (long long)large.backlog, (long long)small.backlog));
    compare(&table, (struct side){drain_by_rondo, large}, (struct side){drain_by_rondo, small});
    finish_table(&table, "Empty tasks a second, to the last. The target is 0.8.");
}

static void measure_puts(struct trial trial)
{
    struct table table = start_table((const char *[]){"Threads", "Rondo", "Plain INSERT", "Ratio",
                                                      "Rondo's CPU", "Plain CPU", NULL});
    for (trial.threads = 1; trial.threads <= 16; trial.threads *= 16) {
        table_add(&table, label_of("%d", trial.threads));
        compare(&table, (struct side){put_by_rondo, trial}, (struct side){put_plainly, trial});
    }
    finish_table(&table, "Puts a second, of one task each.");
}

static const struct part {
    const char *name;
    void (*measure)(struct trial trial);
} parts[] = {{"rates", measure_rates},
             {"starts", measure_starts},
             {"puts", measure_puts},
             {"backlog", measure_backlog}};

static void measure(struct trial trial, const struct part *first, size_t count)
{
    void *connections[MOST_THREADS];
    for (size_t i = 0; i < MOST_THREADS; i++)
        connections[i] = trial.plain->connect(trial.url);
    trial.connections = connections;
    printf("## %s\n\n", trial.plain->store);
    for (size_t i = 0; i < count; i++)
        first[i].measure(trial);
    for (size_t i = 0; i < MOST_THREADS; i++)
        trial.plain->disconnect(connections[i]);
}

static const struct part *find_part(const char *name)
{
    for (size_t i = 0; i < COUNT(parts); i++)
        if (strcmp(name, parts[i].name) == 0)
            return &parts[i];
    errx(EX_USAGE, "--only takes rates, starts, puts or backlog");
}

static const struct plain *plain_for(const char *url)
{
    if (!url)
        errx(EX_USAGE, "STORE_URL is not set: run tools/bench durable");
    must_rondo(rondo_store_check_url(url));
    if (*url == 'r')
        errx(EX_USAGE, "Redis cannot hold durable tasks");
    return *url == 'p' ? &plain_postgres : &plain_sqlite;
}

int main(int argc, char **argv)
{
    struct trial trial = {.threads = 8, .backlog = 10000, .duration = SECOND / 2};
    const char *only = NULL;
    const struct flag flags[] = {
        {"only", "One of rates, starts, puts and backlog", .text = &only},
        {"repeats", "Runs of each side", .count = &repeats, .positive = true},
        {"duration", "The longest run; ten times that for starts", .duration = &trial.duration,
         .positive = true},
        {"backlog", "Tasks that wait at the start", .count = &trial.backlog, .positive = true},
        {"large", "Tasks in the large backlog", .count = &large_backlog, .positive = true},
        {0},
    };
    flags_parse(argc, argv, about, flags);
    trial.url = getenv("STORE_URL");
    trial.plain = plain_for(trial.url);
    measure(trial, only ? find_part(only) : parts, only ? 1 : COUNT(parts));
    return 0;
}
