/* Request and reply over loopback TCP, with a task at each end of each connection. */
#include "common/clock.h"
#include "common/cpu.h"
#include "common/must.h"
#include "common/summary.h"
#include "fiber/measure.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    MESSAGE_SIZE = 64
};

struct connection {
    _Alignas(CACHE_LINE) int client;
    int server;
    double *delays;
    size_t count;
    size_t capacity;
};

static struct connection *connections;
static int64_t connection_count;
static int64_t window_start;
static int64_t window_end;

static int checked(int result, const char *what)
{
    if (result < 0)
        err(EXIT_FAILURE, "%s", what);
    return result;
}

static void raise_descriptor_limit(void)
{
    struct rlimit limit;
    checked(getrlimit(RLIMIT_NOFILE, &limit), "getrlimit");
    limit.rlim_cur = limit.rlim_max;
    checked(setrlimit(RLIMIT_NOFILE, &limit), "setrlimit");
}

static int without_delay(int fd)
{
    must_rondo(fd);
    checked(setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)), "TCP_NODELAY");
    return fd;
}

static void connect_all(void)
{
    struct sockaddr_in loopback = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    struct sockaddr *address = (struct sockaddr *)&loopback;
    socklen_t length = sizeof loopback;
    int listener = checked(socket(AF_INET, SOCK_STREAM, 0), "socket");
    checked(bind(listener, address, length), "bind");
    checked(listen(listener, 1), "listen");
    checked(getsockname(listener, address, &length), "getsockname");
    for (struct connection *each = connections; each < connections + connection_count; each++) {
        each->client = without_delay(checked(socket(AF_INET, SOCK_STREAM, 0), "socket"));
        must_rondo(rondo_connect(each->client, address, length, RONDO_S(10)));
        each->server = without_delay(rondo_accept(listener, NULL, NULL, RONDO_S(10)));
    }
    close(listener);
}

/* False at the end of the stream. */
static bool receive_message(int fd, void *message)
{
    ssize_t size = rondo_recv(fd, message, MESSAGE_SIZE, MSG_WAITALL, RONDO_FOREVER);
    must_rondo((int)size);
    return size == MESSAGE_SIZE;
}

static void send_message(int fd, const void *message)
{
    must_rondo((int)rondo_send(fd, message, MESSAGE_SIZE, 0, RONDO_FOREVER));
}

static void serve(int fd)
{
    char message[MESSAGE_SIZE];
    while (receive_message(fd, message))
        send_message(fd, message);
    close(fd);
}

static void note_delay(struct connection *connection, int64_t delay)
{
    if (connection->count == connection->capacity) {
        connection->capacity = 2 * connection->capacity + 256;
        connection->delays = reallocarray(connection->delays, connection->capacity, sizeof(double));
        if (!connection->delays)
            err(EXIT_FAILURE, "keeping the delays");
    }
    connection->delays[connection->count++] = (double)delay;
}

/* A request holds the time at which it was made, and must come back with it. */
static void ask(struct connection *connection)
{
    int64_t request[MESSAGE_SIZE / sizeof(int64_t)] = {clock_now()};
    int64_t reply[MESSAGE_SIZE / sizeof(int64_t)];
    while (request[0] < window_end) {
        send_message(connection->client, request);
        if (!receive_message(connection->client, reply) || reply[0] != request[0])
            errx(EXIT_FAILURE, "a wrong reply");
        request[0] = clock_now();
        if (reply[0] >= window_start)
            note_delay(connection, request[0] - reply[0]);
    }
    close(connection->client);
}

static void run_end(int64_t index)
{
    if (index < connection_count)
        serve(connections[index].server);
    else
        ask(&connections[index - connection_count]);
}

static void print_figures(void)
{
    size_t count = 0;
    for (int64_t i = 0; i < connection_count; i++)
        count += connections[i].count;
    double *delays = must_calloc(count + 1, sizeof *delays);
    for (size_t i = 0, filled = 0; filled < count; i++)
        for (size_t j = 0; j < connections[i].count; j++)
            delays[filled++] = connections[i].delays[j];
    sort_samples(delays, count);
    printf("{\"thousand_per_s\": %g, \"p50_ns\": %g, \"p99_ns\": %g}\n",
           1e6 * (double)count / (double)(window_end - window_start), quantile(delays, count, 0.5),
           quantile(delays, count, 0.99));
    free(delays);
}

void measure_echo(const struct settings *settings)
{
    connection_count = settings->tasks;
    connections = must_calloc((size_t)connection_count, sizeof *connections);
    raise_descriptor_limit();
    connect_all();
    window_start = clock_now() + settings->duration / 2;
    window_end = window_start + settings->duration;
    run_group(settings->pool, 2 * connection_count, run_end);
    print_figures();
}
