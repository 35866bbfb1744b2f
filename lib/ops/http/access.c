/* Who may read, and who may make changes. */
#include "http/server.h"

#include <arpa/inet.h>
#include <string.h>

#define SCHEME "Bearer "

int rondo__check_token(const char *token)
{
    if (strlen(token) > RONDO__LONGEST_TOKEN)
        return rondo_fail(-EINVAL, "token is too long: use at most %d bytes", RONDO__LONGEST_TOKEN);
    for (size_t i = 0; token[i]; i++)
        if (token[i] < ' ' || token[i] > '~' || (token[i] == ' ' && (i == 0 || !token[i + 1])))
            return rondo_fail(-EINVAL,
                              "token cannot go in a header because of its byte %zu: use printable "
                              "ASCII, with no space or newline at either end",
                              i + 1);
    return 0;
}

/* The time depends only on the guess: the secret is padded with zeros, and all of it is read. */
static bool is_secret(const char *guess, const char secret[static RONDO__LONGEST_TOKEN + 1])
{
    size_t length = strlen(guess);
    volatile unsigned difference = 0;
    for (size_t i = 0; i <= RONDO__LONGEST_TOKEN; i++)
        difference |= (unsigned char)(secret[i] ^ guess[i < length ? i : length]);
    return difference == 0;
}

bool rondo__request_has_token(const struct rondo__request *request)
{
    const char *header = rondo__request_header(request, MHD_HTTP_HEADER_AUTHORIZATION);
    if (!header || strncasecmp(header, SCHEME, strlen(SCHEME)) != 0)
        return false;
    header += strlen(SCHEME);
    return is_secret(header + strspn(header, " "), request->server->token);
}

/* DNS rebinding: a web site may point its own name at 127.0.0.1, and so read through its visitor's
 * browser. The browser then sends that name, which is neither an address nor "localhost". */
bool rondo__request_has_safe_host(const struct rondo__request *request)
{
    const char *host = rondo__request_header(request, MHD_HTTP_HEADER_HOST);
    if (!request->server->on_loopback || !host)
        return true;
    bool is_v6 = *host == '[';
    char name[INET6_ADDRSTRLEN];
    struct in6_addr address;
    host += is_v6;
    snprintf(name, sizeof name, "%.*s", (int)strcspn(host, is_v6 ? "]" : ":"), host);
    return strcasecmp(name, "localhost") == 0 ||
           inet_pton(is_v6 ? AF_INET6 : AF_INET, name, &address) == 1;
}
