/* Cluster locks on one store. */
#include "cluster/measure.h"
#include "common/flags.h"
#include "common/must_rondo.h"

#include <rondo/cluster.h>
#include <stdio.h>
#include <string.h>
#include <sysexits.h>

static const char about[] =
    "Times a lock's acquire and release against the store's bare client, and the start of many "
    "locked jobs that are due at once. It writes to the store in STORE_URL, which tools/bench "
    "starts for it.";

static const struct client *client_for(const char *url)
{
    must_rondo(rondo_store_check_url(url));
    return *url == 'p' ? &postgres_client : *url == 'r' ? &redis_client : &sqlite_client;
}

int main(int argc, char **argv)
{
    int64_t pairs = 100;
    int64_t repeats = 15;
    int64_t jobs = 1000;
    int64_t bursts = 5;
    const struct flag flags[] = {
        {"pairs", "Acquires and releases of each contender in a repeat", .count = &pairs,
         .positive = true},
        {"repeats", "Repeats of those; 0 for none", .count = &repeats},
        {"jobs", "Jobs that are due at once", .count = &jobs, .positive = true},
        {"bursts", "Times that they are due; 0 for none", .count = &bursts},
        {0},
    };
    flags_parse(argc, argv, about, flags);
    const char *url = getenv("STORE_URL");
    if (!url)
        errx(EX_USAGE, "STORE_URL is not set: run tools/bench locks");
    const struct client *client = client_for(url);
    printf("## %s\n\n", client->store);
    if (repeats)
        measure_pairs(client, url, pairs, (size_t)repeats);
    if (bursts)
        measure_bursts(url, jobs, (size_t)bursts);
    return 0;
}
