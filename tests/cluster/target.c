#include "cluster/target.h"

#include "redis/url.h"

#include <ctype.h>
#include <rondo/base.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void require(bool holds)
{
    if (!holds)
        abort();
}

static void spell(FILE *url, const char *before, const char *part)
{
    if (part)
        fputs(before, url);
    for (const unsigned char *byte = (const unsigned char *)part; byte && *byte; byte++)
        fprintf(url, isalnum(*byte) ? "%c" : "%%%02x", *byte);
}

char *spell_url(const struct rondo__redis_url *parts)
{
    char *text;
    size_t size;
    FILE *url = open_memstream(&text, &size);
    fputs(parts->has_tls ? "rediss://" : "redis://", url);
    spell(url, "", parts->user);
    spell(url, ":", parts->password);
    fputs(parts->password ? "@" : "", url);
    bool needs_brackets = strchr(parts->host, ':') || *parts->host == '[';
    fprintf(url, needs_brackets ? "[%s]:%d" : "%s:%d", parts->host, parts->port);
    spell(url, "/", parts->database);
    spell(url, "?prefix=", parts->prefix);
    spell(url, "&environment=", parts->environment);
    spell(url, "&cacert=", parts->cacert);
    spell(url, "&cert=", parts->cert);
    spell(url, "&key=", parts->key);
    fclose(url);
    return text;
}

static void require_a_round_trip(const struct rondo__redis_url *parsed)
{
    struct rondo__redis_url again;
    char *spelling = spell_url(parsed);
    if (strlen(spelling) <= RONDO__LONGEST_REDIS_URL) {
        require(rondo__redis_url_parse(&again, spelling) == 0);
        char *second = spell_url(&again);
        require(strcmp(spelling, second) == 0);
        free(second);
    }
    free(spelling);
}

int fuzz_redis_url(const uint8_t *bytes, size_t size)
{
    if (size == 0)
        return 0;
    char *url;
    char *rest = strndup((const char *)bytes + 1, size - 1);
    require(asprintf(&url, "redis%s://%s", bytes[0] == 's' ? "s" : "", rest) > 0);
    struct rondo__redis_url parsed;
    int error = rondo__redis_url_parse(&parsed, url);
    if (error) {
        require(error == -EINVAL && !strstr(rondo_error(), "hush"));
    } else {
        require(*parsed.host && !strchr(parsed.host, '@'));
        require(parsed.port >= 1 && parsed.port <= UINT16_MAX);
        require_a_round_trip(&parsed);
    }
    free(rest);
    free(url);
    return 0;
}
