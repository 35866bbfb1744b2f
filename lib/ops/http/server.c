/* Starts and stops libmicrohttpd, and keeps its clients within limits. */
#include "http/server.h"

#include <arpa/inet.h>
#include <pthread.h>
#include <rondo/extend.h>
#include <stdlib.h>
#include <string.h>

#define MOST_CONNECTIONS 128U
#define IDLE_SECONDS 10U
#define CONNECTION_MEMORY ((size_t)32 * 1024)

union address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
};

static int parse_address(union address *address, const char *text, int port)
{
    if (port < 0 || port > UINT16_MAX)
        return rondo_fail(-EINVAL, "port is %d: use 1 to 65535, or 0 for any that is free", port);
    address->v4 = (struct sockaddr_in){.sin_family = AF_INET, .sin_port = htons((uint16_t)port)};
    if (inet_pton(AF_INET, strcasecmp(text, "localhost") ? text : "127.0.0.1",
                  &address->v4.sin_addr))
        return 0;
    address->v6 =
        (struct sockaddr_in6){.sin6_family = AF_INET6, .sin6_port = htons((uint16_t)port)};
    if (inet_pton(AF_INET6, text, &address->v6.sin6_addr))
        return 0;
    return rondo_fail(-EINVAL, "address is \"%.100s\": use a numeric one, such as 127.0.0.1 or ::1",
                      text);
}

static bool is_loopback(const union address *address)
{
    if (address->any.sa_family == AF_INET)
        return ntohl(address->v4.sin_addr.s_addr) >> 24 == IN_LOOPBACKNET;
    const struct in6_addr *v6 = &address->v6.sin6_addr;
    return IN6_IS_ADDR_LOOPBACK(v6) ||
           (IN6_IS_ADDR_V4MAPPED(v6) && v6->s6_addr[12] == IN_LOOPBACKNET);
}

/* At its own limit libmicrohttpd leaves clients waiting. This refuses them. */
static enum MHD_Result admit(void *arg, const struct sockaddr *peer, socklen_t size)
{
    (void)peer, (void)size;
    const struct rondo__server *server = arg;
    return server->connections < MOST_CONNECTIONS ? MHD_YES : MHD_NO;
}

static void count_connection(void *arg, struct MHD_Connection *connection, void **state,
                             enum MHD_ConnectionNotificationCode event)
{
    (void)connection, (void)state;
    struct rondo__server *server = arg;
    server->connections += event == MHD_CONNECTION_NOTIFY_STARTED ? 1 : -1U;
}

/* "mail%00x" must not mean "mail". No name holds the byte that stands in for the NUL. */
static size_t unescape(void *arg, struct MHD_Connection *connection, char *text)
{
    (void)arg, (void)connection;
    size_t size = MHD_http_unescape(text);
    for (size_t i = 0; i < size; i++)
        if (!text[i])
            text[i] = '\xff';
    return size;
}

static bool has_body(const struct rondo__request *request)
{
    const char *length = rondo__request_header(request, MHD_HTTP_HEADER_CONTENT_LENGTH);
    return (length && length[strspn(length, "0")]) ||
           rondo__request_header(request, MHD_HTTP_HEADER_TRANSFER_ENCODING);
}

/* A request's state is NULL at first, then the server, and its errand for as long as it has one. */
static struct rondo__errand *take_errand(void *server, void **state)
{
    struct rondo__errand *errand = *state == server ? NULL : *state;
    *state = server;
    return errand;
}

/* The connection may be closed before its errand's reply has been asked for. */
static void end_request(void *server, struct MHD_Connection *connection, void **state,
                        enum MHD_RequestTerminationCode reason)
{
    (void)connection, (void)reason;
    struct rondo__errand *errand = take_errand(server, state);
    struct MHD_Response *unsent = errand ? rondo__errand_finish(errand).response : NULL;
    if (unsent)
        MHD_destroy_response(unsent);
}

static enum MHD_Result respond(struct rondo__server *server, struct rondo__request *request,
                               void **state)
{
    struct rondo__errand *errand = take_errand(server, state);
    request->errands = &server->errands;
    struct rondo__reply reply = errand ? rondo__errand_finish(errand) : rondo__route(request);
    if (!request->errand)
        return rondo__reply_send(reply, request->connection);
    *state = request->errand;
    return MHD_YES;
}

/* Called after the headers, again after the request, and once more after an errand. To answer the
 * first call is to close the connection. */
static enum MHD_Result answer(void *server, struct MHD_Connection *connection, const char *path,
                              const char *method, const char *version, const char *body,
                              size_t *body_size, // NOLINT(readability-non-const-parameter)
                              void **state)
{
    (void)version, (void)body, (void)body_size;
    struct rondo__request request = {
        .server = server, .connection = connection, .method = method, .path = path};
    if (has_body(&request))
        return rondo__reply_send(rondo__reply_error(MHD_HTTP_CONTENT_TOO_LARGE,
                                                    "no request has a body: use the URL's query"),
                                 connection);
    if (*state)
        return respond(server, &request, state);
    *state = server;
    return MHD_YES;
}

struct launch {
    struct rondo__server *server;
    const union address *address;
};

/* Returns 0 or an errno. */
static int start(void *arg)
{
    struct rondo__server *server = ((struct launch *)arg)->server;
    const union address *address = ((struct launch *)arg)->address;
    unsigned flags = MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC | MHD_ALLOW_SUSPEND_RESUME |
                     (address->any.sa_family == AF_INET6 ? MHD_USE_DUAL_STACK : 0);
    errno = EIO;
    // clang-format off
    server->daemon = MHD_start_daemon(flags, 0, admit, server, answer, server,
        MHD_OPTION_SOCK_ADDR, &address->any,
        MHD_OPTION_NOTIFY_CONNECTION, count_connection, server,
        MHD_OPTION_NOTIFY_COMPLETED, end_request, server,
        MHD_OPTION_UNESCAPE_CALLBACK, unescape, NULL,
        MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS,
        MHD_OPTION_CONNECTION_MEMORY_LIMIT, CONNECTION_MEMORY,
        MHD_OPTION_END);
    // clang-format on
    return server->daemon ? 0 : errno;
}

static void stop(void *arg)
{
    struct rondo__server *server = arg;
    rondo__errands_close(&server->errands); /* libmicrohttpd aborts if any is still suspended */
    if (server->daemon)
        MHD_stop_daemon(server->daemon);
    explicit_bzero(server->token, sizeof server->token);
    free(server);
}

static int serve(struct rondo__server *server, const rondo_http_options *options, int *port)
{
    const char *host = options->address ? options->address : "127.0.0.1";
    const char *token = options->token ? options->token : "";
    union address address = {0};
    int error = parse_address(&address, host, options->port);
    if (error || (error = rondo__check_token(token)))
        return error;
    memcpy(server->token, token, strlen(token) + 1);
    server->exposed = rondo__routes_exposed_by(options->expose ? options->expose : "*");
    server->on_loopback = is_loopback(&address);
    error = rondo_without_signals(start, &(struct launch){server, &address});
    if (error)
        return rondo_fail(-error, "cannot listen on %s, port %d: %s", host, options->port,
                          strerror(error));
    *port = MHD_get_daemon_info(server->daemon, MHD_DAEMON_INFO_BIND_PORT)->port;
    return rondo_extend(server->rt, &(rondo_extension){.close = stop, .user = server});
}

int rondo_http_serve_sized(rondo_runtime *rt, const rondo_http_options *options, int *port,
                           size_t options_size)
{
    rondo_http_options known;
    int error = rondo_runtime_check(rt);
    if (error || (error = rondo_copy_sized(&known, sizeof known, options, options_size)))
        return error;
    struct rondo__server *server = calloc(1, sizeof *server);
    if (!server)
        return rondo_fail(-ENOMEM, "out of memory for the endpoint");
    server->rt = rt;
    server->errands = (struct rondo__errands){.lock = PTHREAD_MUTEX_INITIALIZER,
                                              .one_is_back = PTHREAD_COND_INITIALIZER};
    int bound = 0;
    error = serve(server, &known, &bound);
    if (error)
        stop(server);
    else if (port)
        *port = bound;
    return error;
}
