/* Paths, queries, Host and Authorization, sent to this process's own endpoint on loopback. */
#include "fuzz.h"

#include <jansson.h>
#include <netinet/in.h>
#include <rondo/ops.h>
#include <unistd.h>

/* Its runtime is shut down, so that no resize starts threads by the thousand. */
static int port_of_endpoint(void)
{
    static rondo_runtime *rt;
    static int port;
    if (!rt) {
        assert(rondo_open(&rt, NULL) == 0);
        assert(rondo_http_serve(rt, &(rondo_http_options){.token = "token"}, &port) == 0);
        assert(rondo_shutdown(rt, RONDO_FOREVER) == 0);
    }
    return port;
}

static int connect_to_endpoint(void)
{
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons((uint16_t)port_of_endpoint()),
                                  .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    assert(rondo_connect(fd, (struct sockaddr *)&address, sizeof address, RONDO_FOREVER) == 0);
    return fd;
}

static void check_reply(int fd)
{
    static char reply[1 << 18];
    size_t size = 0;
    for (ssize_t got;
         (got = rondo_read(fd, reply + size, sizeof reply - 1 - size, RONDO_FOREVER)) > 0;)
        size += (size_t)got;
    reply[size] = '\0';
    char *body = strstr(reply, "\r\n\r\n");
    assert(body && strncmp(reply, "HTTP/1.1 ", 9) == 0 && strncmp(reply + 9, "500", 3) != 0);
    *body = '\0';
    json_t *json = json_loads(body + 4, 0, NULL);
    assert(json || !strstr(reply, "json"));
    json_decref(json);
}

/* Splitting a request into lines and words is libmicrohttpd's work. */
FUZZ_TEXT(request)
{
    if (!*text || strlen(text) > 1000 || strpbrk(text, "\r\n"))
        return;
    const char *method = *text++ == 'P' ? "POST" : "GET";
    const char *path = next_part(&text);
    const char *host = next_part(&text);
    if (*path != '/' || strchr(path, ' '))
        return;
    int fd = connect_to_endpoint();
    dprintf(fd, "%s %s HTTP/1.1\r\nHost: %s\r\nAuthorization: %s\r\nConnection: close\r\n\r\n",
            method, path, host, next_part(&text));
    check_reply(fd);
    close(fd);
}
