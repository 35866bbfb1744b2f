/* The table of routes, and what a request must pass to reach one. */
#include "http/server.h"

#include <string.h>

enum trait {
    PLAIN = 0,
    SNAPSHOT = 1,   /* its handler gets one */
    CHANGE = 2,     /* POST, with the token; the others are GET */
    ASKS_STORE = 4, /* its handler runs on another thread */
};

static rondo__handler get_links;

static const struct route {
    const char *path;     /* a final star stands for anything */
    const char *endpoint; /* its name in the exposure list; NULL if it is always there */
    unsigned traits;
    rondo__handler *handler;
} routes[] = {
    {"/actuator", NULL, PLAIN, get_links},
    {"/actuator/", NULL, PLAIN, get_links},
    {"/actuator/health", "health", PLAIN, rondo__get_health},
    {"/actuator/metrics", "metrics", SNAPSHOT, rondo__get_meter_names},
    {"/actuator/metrics/*", "metrics", SNAPSHOT, rondo__get_meter},
    {"/actuator/prometheus", "prometheus", SNAPSHOT, rondo__get_prometheus},
    {"/actuator/scheduledtasks", "scheduledtasks", SNAPSHOT, rondo__get_scheduled_tasks},
    {"/", "rondo", PLAIN, rondo__lead_to_page},
    {"/actuator/rondo", "rondo", PLAIN, rondo__get_page},
    {"/actuator/rondo/", "rondo", PLAIN, rondo__lead_to_page},
    {"/actuator/rondo/page/*", "rondo", PLAIN, rondo__get_page_file},
    {"/actuator/rondo/service", "rondo", PLAIN, rondo__get_service},
    {"/actuator/rondo/pools", "rondo", SNAPSHOT, rondo__get_pools},
    {"/actuator/rondo/pools/resize", "rondo", CHANGE, rondo__resize_pool},
    {"/actuator/rondo/jobs", "rondo", SNAPSHOT, rondo__get_jobs},
    {"/actuator/rondo/jobs/pause", "rondo", CHANGE, rondo__pause_job},
    {"/actuator/rondo/jobs/resume", "rondo", CHANGE, rondo__resume_job},
    {"/actuator/rondo/jobs/run", "rondo", CHANGE, rondo__run_job},
    {"/actuator/rondo/tasks", "rondo", SNAPSHOT, rondo__get_task_kinds},
    {"/actuator/rondo/tasks/failed", "rondo", ASKS_STORE, rondo__get_failed_tasks},
    {"/actuator/rondo/tasks/retry", "rondo", CHANGE | ASKS_STORE, rondo__retry_task},
};

#define ROUTES (sizeof routes / sizeof *routes)
_Static_assert(ROUTES <= 64, "a server has one bit for each route");

static bool lists(const char *list, const char *name)
{
    static const char separators[] = ", \t\r\n";
    for (size_t length; *(list += strspn(list, separators)); list += length) {
        length = strcspn(list, separators);
        if (length == strlen(name) && strncasecmp(list, name, length) == 0)
            return true;
    }
    return false;
}

uint64_t rondo__routes_exposed_by(const char *list)
{
    uint64_t exposed = 0;
    for (size_t i = 0; i < ROUTES; i++)
        if (!routes[i].endpoint || lists(list, "*") || lists(list, routes[i].endpoint))
            exposed |= UINT64_C(1) << i;
    return exposed;
}

static const struct route *find_route(const struct rondo__server *server, const char *path)
{
    for (size_t i = 0; i < ROUTES; i++) {
        size_t fixed = strcspn(routes[i].path, "*");
        if (server->exposed >> i & 1 && strncmp(path, routes[i].path, fixed) == 0 &&
            (routes[i].path[fixed] || !path[fixed]))
            return &routes[i];
    }
    return NULL;
}

static json_t *link_to(const struct rondo__request *request, const char *path)
{
    const char *host = rondo__request_header(request, MHD_HTTP_HEADER_HOST);
    char url[512];
    snprintf(url, sizeof url, "%s%.300s%s", host ? "http://" : "", host ? host : "", path);
    return json_pack("{so sb}", "href", rondo__json_text(url), "templated", !!strchr(path, '{'));
}

static struct rondo__reply get_links(const struct rondo__request *request)
{
    static const char *const known[][2] = {
        {"self", "/actuator"},
        {"health", "/actuator/health"},
        {"metrics", "/actuator/metrics"},
        {"metrics-requiredMetricName", "/actuator/metrics/{requiredMetricName}"},
        {"prometheus", "/actuator/prometheus"},
        {"scheduledtasks", "/actuator/scheduledtasks"},
        {"rondo", "/actuator/rondo"},
    };
    json_t *links = json_object();
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        if (find_route(request->server, known[i][1]))
            links = rondo__json_put(links, known[i][0], link_to(request, known[i][1]));
    return rondo__reply_json(MHD_HTTP_OK, json_pack("{so}", "_links", links));
}

static struct rondo__reply refuse_method(const char *allowed)
{
    return rondo__reply_add_header(
        rondo__reply_error(MHD_HTTP_METHOD_NOT_ALLOWED, "use a method that the Allow header lists"),
        MHD_HTTP_HEADER_ALLOW, allowed);
}

static struct rondo__reply handle(const struct route *route, struct rondo__request *request)
{
    return route->traits & ASKS_STORE ? rondo__errand_start(request, route->handler)
                                      : route->handler(request);
}

static struct rondo__reply change(const struct route *route, struct rondo__request *request)
{
    if (strcmp(request->method, MHD_HTTP_METHOD_POST) != 0)
        return refuse_method("POST");
    if (!*request->server->token)
        return rondo__reply_error(MHD_HTTP_FORBIDDEN,
                                  "changes are off: start the endpoint with a token");
    if (rondo__request_has_token(request))
        return handle(route, request);
    rondo__request_log(request, RONDO_LOG_WARNING, "was refused %s: wrong or missing token",
                       route->path);
    return rondo__reply_add_header(
        rondo__reply_error(MHD_HTTP_UNAUTHORIZED,
                           "wrong or missing token: send \"Authorization: Bearer TOKEN\""),
        MHD_HTTP_HEADER_WWW_AUTHENTICATE, "Bearer");
}

static struct rondo__reply look(const struct route *route, struct rondo__request *request)
{
    if (strcmp(request->method, MHD_HTTP_METHOD_GET) != 0 &&
        strcmp(request->method, MHD_HTTP_METHOD_HEAD) != 0)
        return refuse_method("GET, HEAD");
    int error =
        route->traits & SNAPSHOT ? rondo_snapshot_take(request->server->rt, &request->snapshot) : 0;
    struct rondo__reply reply = error ? rondo__reply_failure(error) : handle(route, request);
    rondo_snapshot_free(request->snapshot);
    return reply;
}

struct rondo__reply rondo__route(struct rondo__request *request)
{
    if (!rondo__request_has_safe_host(request))
        return rondo__reply_error(MHD_HTTP_FORBIDDEN,
                                  "on loopback, the Host header must be localhost or an address");
    const struct route *route = find_route(request->server, request->path);
    if (!route)
        return rondo__reply_error(MHD_HTTP_NOT_FOUND,
                                  "no such path, or not exposed: see /actuator");
    request->rest = request->path + strcspn(route->path, "*");
    return route->traits & CHANGE ? change(route, request) : look(route, request);
}
