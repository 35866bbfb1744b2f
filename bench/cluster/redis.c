#include "cluster/client.h"
#include "common/must.h"
#include "common/must_rondo.h"

#include "redis/url.h"
#include "schemas.h"

#include <hiredis.h>
#include <stdio.h>

#define KEY "job-lock:default:%s"
#define DELETE_IF_OURS                                                                             \
    "return redis.call('GET', KEYS[1]) == ARGV[1] and redis.call('DEL', KEYS[1]) or 0"
#define DIGEST_SIZE 41

struct redis {
    redisContext *context;
    char rondo_script[DIGEST_SIZE];
    char shedlock_script[DIGEST_SIZE];
};

static redisReply *checked(redisReply *reply)
{
    if (!reply || reply->type == REDIS_REPLY_ERROR)
        errx(EXIT_FAILURE, "Redis: %s", reply ? reply->str : "the connection has failed");
    return reply;
}

/* Whether the reply is OK, or is or starts with 1. */
static bool says_yes(redisReply *reply)
{
    const redisReply *first = checked(reply)->elements ? reply->element[0] : reply;
    bool is_yes = first->type == REDIS_REPLY_STATUS || first->integer == 1;
    freeReplyObject(reply);
    return is_yes;
}

static bool call_script(const struct redis *redis, const char *operation, const char *name,
                        const char *owner, long long latest)
{
    return says_yes(
        redisCommand(redis->context, "EVALSHA %s 2 " KEY " rondo:" KEY " %s %s %d 0 %lld 0 0 0",
                     redis->rondo_script, name, name, operation, owner, LEASE_US, latest));
}

static bool claim(void *redis, const char *name, const char *owner)
{
    return call_script(redis, "claim", name, owner, LATEST_US);
}

static bool release(void *redis, const char *name, const char *owner)
{
    return call_script(redis, "release", name, owner, 0);
}

static bool acquire_as_shedlock(void *connection, const char *name, const char *owner)
{
    const struct redis *redis = connection;
    return says_yes(
        redisCommand(redis->context, "SET " KEY " %s NX PX %d", name, owner, LEASE_US / 1000));
}

static bool release_as_shedlock(void *connection, const char *name, const char *owner)
{
    const struct redis *redis = connection;
    return says_yes(redisCommand(redis->context, "EVALSHA %s 1 " KEY " %s", redis->shedlock_script,
                                 name, owner));
}

static void load(redisContext *context, const char *script, char *digest)
{
    redisReply *reply = checked(redisCommand(context, "SCRIPT LOAD %s", script));
    snprintf(digest, DIGEST_SIZE, "%s", reply->str);
    freeReplyObject(reply);
}

static void *connect_to(const char *url)
{
    struct rondo__redis_url parsed;
    must_rondo(rondo__redis_url_parse(&parsed, url));
    struct redis *redis = must_calloc(1, sizeof *redis);
    redis->context = redisConnect(parsed.host, parsed.port);
    if (!redis->context || redis->context->err)
        errx(EXIT_FAILURE, "cannot connect to Redis");
    if (parsed.password)
        says_yes(redisCommand(redis->context, "AUTH %s", parsed.password));
    load(redis->context, RONDO__REDIS_SCRIPT, redis->rondo_script);
    load(redis->context, DELETE_IF_OURS, redis->shedlock_script);
    return redis;
}

static void disconnect(void *redis)
{
    redisFree(((struct redis *)redis)->context);
    free(redis);
}

const struct client redis_client = {
    "Redis", connect_to, disconnect, {claim, release}, {acquire_as_shedlock, release_as_shedlock}};
