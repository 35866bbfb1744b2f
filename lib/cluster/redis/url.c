#include "redis/url.h"

#include "driver.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define DEFAULT_PORT 6379

static int refuse(const char *cure)
{
    return rondo_fail(-EINVAL, "the store's URL is not a Redis one: %s", cure);
}

/* Ends the text at the first separator, and returns what follows; NULL if there is none. */
static char *cut(char *text, char separator)
{
    char *rest = text ? strchr(text, separator) : NULL;
    if (rest)
        *rest++ = '\0';
    return rest;
}

static bool decode(char *text)
{
    for (char *to = text; text && (*to = *text++); to++) {
        if (*to != '%')
            continue;
        if (!isxdigit((unsigned char)text[0]) || !isxdigit((unsigned char)text[1]))
            return false;
        *to = (char)strtol((char[]){text[0], text[1], '\0'}, NULL, 16);
        text += 2;
        if (!*to)
            return false;
    }
    return true;
}

static bool is_number(const char *text)
{
    return *text && strlen(text) <= 5 && !text[strspn(text, "0123456789")];
}

static const char **field_for(struct rondo__redis_url *parsed, const char *name)
{
    const struct {
        const char *name;
        const char **field;
        bool needs_tls;
    } known[] = {
        {"prefix", &parsed->prefix, false}, {"environment", &parsed->environment, false},
        {"cacert", &parsed->cacert, true},  {"cert", &parsed->cert, true},
        {"key", &parsed->key, true},
    };
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        if (strcmp(name, known[i].name) == 0 && (parsed->has_tls || !known[i].needs_tls))
            return known[i].field;
    return NULL;
}

static int read_parameters(struct rondo__redis_url *parsed, char *query)
{
    for (char *name = query, *next; name && *name; name = next) {
        next = cut(name, '&');
        char *value = cut(name, '=');
        const char **field = field_for(parsed, name);
        if (!field || !value || !decode(value))
            return refuse("its parameters may be prefix, environment and, with rediss://, cacert, "
                          "cert and key, each as NAME=VALUE");
        *field = value;
    }
    return 0;
}

/* As redis-cli has it, a lone word is the password. */
static int read_credentials(struct rondo__redis_url *parsed, char *credentials)
{
    char *password = cut(credentials, ':');
    if (!decode(credentials) || !decode(password))
        return refuse("write % in a password as %25");
    parsed->user = password && *credentials ? credentials : NULL;
    parsed->password = password ? password : credentials;
    return 0;
}

static int read_server(struct rondo__redis_url *parsed, char *host)
{
    char *after_brackets = *host == '[' ? cut(++host, ']') : host;
    const char *port = cut(after_brackets, ':');
    if (!after_brackets || (after_brackets != host && *after_brackets))
        return refuse("write an IPv6 address as [::1]:6379");
    parsed->host = *host ? host : "localhost";
    parsed->port = !port ? DEFAULT_PORT : is_number(port) ? (int)strtol(port, NULL, 10) : 0;
    return parsed->port < 1 || parsed->port > UINT16_MAX ? refuse("its port must be 1 to 65535")
                                                         : 0;
}

int rondo__redis_url_parse(struct rondo__redis_url *parsed, const char *url)
{
    *parsed = (struct rondo__redis_url){
        .has_tls = url[strlen("redis")] == 's', .prefix = "job-lock", .environment = "default"};
    if (strlen(url) > RONDO__LONGEST_REDIS_URL)
        return refuse("it is over 2,047 bytes long");
    char *credentials = parsed->text;
    const char *rest = strstr(url, "://") + 3;
    memcpy(credentials, rest, strlen(rest) + 1);
    int error = rondo__check_credentials(url);
    char *server = cut(credentials, '@');
    if (error || (server && (error = read_credentials(parsed, credentials))))
        return error;
    server = server ? server : credentials;
    char *query = cut(server, '?');
    const char *database = cut(server, '/');
    parsed->database = database && *database ? database : NULL;
    if (parsed->database && !is_number(parsed->database))
        return refuse("its path must be the number of a database");
    error = read_server(parsed, server);
    return error ? error : read_parameters(parsed, query);
}
