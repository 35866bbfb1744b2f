/* redis[s]://[[USER]:PASSWORD@]HOST[:PORT][/DATABASE][?NAME=VALUE&...] */
#ifndef RONDO_CLUSTER_REDIS_URL_H
#define RONDO_CLUSTER_REDIS_URL_H

#include <stdbool.h>

#define RONDO__LONGEST_REDIS_URL 2047

/* The strings point into `text`. Those that the URL leaves out are NULL, unless they have defaults.
 */
struct rondo__redis_url {
    bool has_tls;
    const char *user;
    const char *password;
    const char *host;
    int port;
    const char *database;
    const char *prefix;
    const char *environment;
    const char *cacert;
    const char *cert;
    const char *key;
    char text[RONDO__LONGEST_REDIS_URL + 1];
};

int rondo__redis_url_parse(struct rondo__redis_url *parsed, const char *url);

#endif
