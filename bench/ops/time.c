/* The time of a scrape, and how it grows. */
#include "common/clock.h"
#include "common/must.h"
#include "common/summary.h"
#include "common/table.h"
#include "ops/measure.h"

#include <inttypes.h>
#include <stdlib.h>

static const int64_t percentages[] = {10, 50, 100, 200, 400};

struct timing {
    size_t bytes;
    struct summary times[ROUTES];
};

static struct timing time_scrapes(struct service *service, size_t repeats)
{
    struct timing timing = {0};
    double *samples = must_calloc(ROUTES * repeats, sizeof *samples);
    for (size_t i = 0; i < repeats; i++) {
        for (enum route route = 0; route < ROUTES; route++) {
            int64_t began = clock_now();
            timing.bytes = service_scrape(service, route);
            samples[route * repeats + i] = (double)(clock_now() - began);
        }
    }
    for (enum route route = 0; route < ROUTES; route++)
        timing.times[route] = summarize(&samples[route * repeats], repeats);
    free(samples);
    return timing;
}

static void add_row(struct table *table, struct size size, size_t repeats)
{
    struct service service = service_open(size);
    struct timing timing = time_scrapes(&service, repeats);
    service_close(&service);

    double megabytes = (double)timing.bytes / 1e6;
    table_add(table, label_of("%" PRId64 ", %" PRId64, size.pools, size.jobs));
    table_add(table, label_of("%s MB", number_label(megabytes).text));
    for (enum route route = 0; route < ROUTES; route++) {
        struct summary time = timing.times[route];
        table_add(table, label_of("%s (%s to %s)", duration_label(time.median).text,
                                  duration_label(time.min).text, duration_label(time.max).text));
        table_add(table, duration_label(time.median / megabytes));
    }
}

void measure_time(struct size size, size_t repeats)
{
    struct table table = {.columns = 2 + 2 * ROUTES};
    table_add(&table, label_of("Pools, jobs"));
    table_add(&table, label_of("Text"));
    for (enum route route = 0; route < ROUTES; route++) {
        table_add(&table, label_of("%s", route_names[route]));
        table_add(&table, label_of("Per MB"));
    }
    for (size_t i = 0; i < sizeof percentages / sizeof *percentages; i++) {
        struct size scaled = {size.pools * percentages[i] / 100, size.jobs * percentages[i] / 100};
        add_row(&table, scaled, repeats);
    }
    printf("The time of a scrape: the median of %zu, and the least and the most.\n\n", repeats);
    table_finish(&table, stdout);
}
