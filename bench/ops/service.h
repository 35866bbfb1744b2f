/* A runtime with pools and jobs that have all run, and the two ways to scrape it. */
#ifndef BENCH_OPS_SERVICE_H
#define BENCH_OPS_SERVICE_H

#include <curl/curl.h>
#include <rondo/rondo.h>

struct size {
    int64_t pools;
    int64_t jobs;
};

struct service {
    rondo_runtime *rt;
    CURL *client;
};

enum route {
    IN_PROCESS,
    OVER_HTTP,
    ROUTES,
};

extern const char *const route_names[ROUTES];

int do_nothing(void *arg);

/* The runtime's built-in pools come on top of the size. */
struct service service_open(struct size size);
void service_close(struct service *service);

/* Gets the whole of the Prometheus text, and returns its length. */
size_t service_scrape(struct service *service, enum route route);

#endif
