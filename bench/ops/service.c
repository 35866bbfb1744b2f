#include "ops/service.h"

#include "common/clock.h"
#include "common/must.h"
#include "common/must_rondo.h"
#include "common/units.h"

#include <inttypes.h>
#include <rondo/metrics.h>
#include <rondo/ops.h>

enum {
    THREADS_IN_A_POOL = 2,
    TASKS_FOR_A_POOL = 100,
};

const char *const route_names[ROUTES] = {"In process", "Over HTTP"};

int do_nothing(void *arg)
{
    (void)arg;
    return 0;
}

static void add_pool(rondo_runtime *rt, int64_t number)
{
    struct label name = label_of("customer-pool-%" PRId64, number);
    rondo_pool_options options = {.name = name.text, .core_size = THREADS_IN_A_POOL};
    rondo_pool *pool;
    must_rondo(rondo_pool_create(rt, &pool, &options));
    for (int i = 0; i < TASKS_FOR_A_POOL; i++)
        must_rondo(rondo_submit(pool, do_nothing, NULL));
    must_rondo(rondo_pool_wait_idle(pool, RONDO_FOREVER));
}

/* After a run its series have all their digits, and cost more to print than zeros. */
static void add_job(rondo_runtime *rt, int64_t number)
{
    struct label name = label_of("reconcile-account-%" PRId64, number);
    rondo_job_options options = {.name = name.text, .fn = do_nothing, .fixed_rate = RONDO_S(3600)};
    must_rondo(rondo_schedule(rt, NULL, &options));
}

static int64_t jobs_that_ran(rondo_runtime *rt)
{
    rondo_snapshot *snapshot;
    must_rondo(rondo_snapshot_take(rt, &snapshot));
    int64_t count = 0;
    const rondo_job_summary *job;
    for (size_t i = 0; (job = rondo_snapshot_job(snapshot, i)); i++)
        count += job->completed.count > 0;
    rondo_snapshot_free(snapshot);
    return count;
}

static void must_curl(CURLcode code)
{
    if (code != CURLE_OK)
        errx(EXIT_FAILURE, "scraping: %s", curl_easy_strerror(code));
}

static size_t discard(const char *bytes, size_t size, size_t count, void *user)
{
    (void)bytes;
    (void)user;
    return size * count;
}

/* It keeps its connection from one scrape to the next, as Prometheus does. */
static CURL *open_client(int port)
{
    struct label url = label_of("http://127.0.0.1:%d/actuator/prometheus", port);
    CURL *client = curl_easy_init();
    must_curl(curl_easy_setopt(client, CURLOPT_URL, url.text));
    must_curl(curl_easy_setopt(client, CURLOPT_PROXY, ""));
    must_curl(curl_easy_setopt(client, CURLOPT_FAILONERROR, 1L));
    must_curl(curl_easy_setopt(client, CURLOPT_TIMEOUT, 60L));
    must_curl(curl_easy_setopt(client, CURLOPT_WRITEFUNCTION, discard));
    return client;
}

/* Warnings of full pools are to be expected. */
static void log_errors(rondo_log_level level, const char *line, void *user)
{
    (void)user;
    if (level == RONDO_LOG_ERROR)
        warnx("%s", line);
}

struct service service_open(struct size size)
{
    rondo_runtime *rt;
    must_rondo(rondo_open(&rt, &(rondo_options){.log = log_errors}));
    for (int64_t i = 0; i < size.pools; i++)
        add_pool(rt, i);
    for (int64_t i = 0; i < size.jobs; i++)
        add_job(rt, i);
    while (jobs_that_ran(rt) < size.jobs)
        sleep_until(clock_now() + 10 * MILLISECOND);
    int port;
    must_rondo(rondo_http_serve(rt, NULL, &port));
    return (struct service){rt, open_client(port)};
}

void service_close(struct service *service)
{
    curl_easy_cleanup(service->client);
    rondo_close(service->rt);
}

static size_t scrape_in_process(rondo_runtime *rt)
{
    char *text;
    size_t length;
    FILE *stream = open_memstream(&text, &length);
    rondo_snapshot *snapshot;
    must_rondo(rondo_snapshot_take(rt, &snapshot));
    must_rondo(rondo_snapshot_print(snapshot, stream));
    rondo_snapshot_free(snapshot);
    must(fclose(stream) == 0 ? 0 : errno, "closing the text");
    free(text);
    return length;
}

static size_t scrape_over_http(CURL *client)
{
    curl_off_t length;
    must_curl(curl_easy_perform(client));
    must_curl(curl_easy_getinfo(client, CURLINFO_SIZE_DOWNLOAD_T, &length));
    return (size_t)length;
}

size_t service_scrape(struct service *service, enum route route)
{
    return route == IN_PROCESS ? scrape_in_process(service->rt) : scrape_over_http(service->client);
}
