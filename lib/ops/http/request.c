/* Reading a request's headers and query. */
#include "http/server.h"

#include <limits.h>
#include <netdb.h>
#include <rondo/extend.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

const char *rondo__request_header(const struct rondo__request *request, const char *name)
{
    return MHD_lookup_connection_value(request->connection, MHD_HEADER_KIND, name);
}

const char *rondo__request_parameter(const struct rondo__request *request, const char *name)
{
    return MHD_lookup_connection_value(request->connection, MHD_GET_ARGUMENT_KIND, name);
}

int rondo__request_up_to(const struct rondo__request *request, const char *name, int64_t most,
                         int64_t *number)
{
    const char *text = rondo__request_parameter(request, name);
    *number = -1;
    if (!text)
        return 0;
    errno = 0;
    long long value = strtoll(text, NULL, 10);
    if (!*text || text[strspn(text, "0123456789")] || errno || value > most)
        return rondo_fail(-EINVAL, "%s is \"%.40s\": use a whole number from 0 to %lld", name, text,
                          (long long)most);
    *number = value;
    return 0;
}

int rondo__request_number(const struct rondo__request *request, const char *name, int *number)
{
    int64_t wide;
    int error = rondo__request_up_to(request, name, INT_MAX, &wide);
    *number = (int)wide;
    return error;
}

struct census {
    const char *const *known;
    unsigned seen; /* a bit for each of them */
    int error;
};

static int refuse_unknown(const char *name, const char *const *known)
{
    char list[200] = "";
    for (size_t i = 0; known[i]; i++)
        snprintf(list + strlen(list), sizeof list - strlen(list), "%s%s", i ? ", " : "", known[i]);
    return rondo_fail(-EINVAL, "there is no parameter \"%.40s\": use %s", name, list);
}

static enum MHD_Result count_parameter(void *arg, enum MHD_ValueKind kind, const char *name,
                                       const char *value)
{
    (void)kind;
    struct census *census = arg;
    size_t index = 0;
    while (census->known[index] && strcmp(census->known[index], name) != 0)
        index++;
    if (!census->known[index])
        census->error = refuse_unknown(name, census->known);
    else if (!value || census->seen & 1U << index)
        census->error = rondo_fail(-EINVAL, "%s needs exactly one value", name);
    census->seen |= 1U << index;
    return census->error ? MHD_NO : MHD_YES;
}

int rondo__request_check_parameters(const struct rondo__request *request, const char *const *known)
{
    struct census census = {.known = known};
    MHD_get_connection_values(request->connection, MHD_GET_ARGUMENT_KIND, count_parameter, &census);
    return census.error;
}

void rondo__request_log(const struct rondo__request *request, rondo_log_level level,
                        const char *format, ...)
{
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    char peer[NI_MAXHOST] = "?";
    const struct sockaddr *address =
        MHD_get_connection_info(request->connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)
            ->client_addr;
    getnameinfo(address,
                address->sa_family == AF_INET ? sizeof(struct sockaddr_in)
                                              : sizeof(struct sockaddr_in6),
                peer, sizeof peer, NULL, 0, NI_NUMERICHOST);
    rondo_log(request->server->rt, level, "endpoint: %s %s", peer, text);
}
