/* Locks on Redis, each step as one call of lock.lua. */
#include "driver.h"
#include "redis/url.h"

#include "schemas.h"

#include <fcntl.h>
#include <hiredis.h>
#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef RONDO__HAS_REDIS_TLS
#include <hiredis_ssl.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#endif

struct redis {
    redisContext *context;
    struct rondo__redis_url url;
    char script[41];
};

static int fail_in(const redisContext *context, int code)
{
    return rondo_fail(code, "%s", context->errstr);
}

#ifdef RONDO__HAS_REDIS_TLS
/* The socket blocks, so OpenSSL still wants to read only if its time limit has passed. */
static int explain_handshake(const redisContext *context, const SSL *session)
{
    long verdict = SSL_get_verify_result(session);
    if (verdict != X509_V_OK)
        return rondo_fail(-EACCES, "its certificate was refused: %s",
                          X509_verify_cert_error_string(verdict));
    bool is_late = SSL_want_read(session) && errno == EAGAIN;
    return is_late ? rondo__fail_for_time() : fail_in(context, -ECONNREFUSED);
}

/* hiredis's own helper would not check the server's name. */
static int start_tls(struct redis *redis)
{
    const struct rondo__redis_url *url = &redis->url;
    SSL_CTX *settings = SSL_CTX_new(TLS_client_method());
    bool has_files =
        settings &&
        (url->cacert ? SSL_CTX_load_verify_locations(settings, url->cacert, NULL)
                     : SSL_CTX_set_default_verify_paths(settings)) &&
        (!url->cert || (SSL_CTX_use_certificate_chain_file(settings, url->cert) &&
                        SSL_CTX_use_PrivateKey_file(settings, url->key ? url->key : url->cert,
                                                    SSL_FILETYPE_PEM)));
    SSL *session = has_files ? SSL_new(settings) : NULL;
    SSL_CTX_free(settings);
    if (!session)
        return rondo_fail(-EACCES, "cannot read the files that cacert, cert and key name");
    SSL_set_verify(session, SSL_VERIFY_PEER, NULL);
    if (SSL_set1_host(session, url->host) && SSL_set_tlsext_host_name(session, url->host) &&
        redisInitiateSSL(redis->context, session) == REDIS_OK)
        return 0;
    int error = explain_handshake(redis->context, session);
    SSL_free(session);
    return error;
}
#else
static int start_tls(struct redis *redis)
{
    (void)redis;
    return rondo_fail(
        -EINVAL, "rediss:// needs a Rondo built with hiredis 1.0 or later, and its TLS library");
}
#endif

static int check_url(const char *url)
{
    struct rondo__redis_url parsed;
    int error = rondo__redis_url_parse(&parsed, url);
#ifndef RONDO__HAS_REDIS_TLS
    if (!error && parsed.has_tls)
        return start_tls(NULL);
#endif
    return error;
}

/* hiredis writes without MSG_NOSIGNAL, and the caller's thread may not expect a SIGPIPE. */
static int without_sigpipe(int (*step)(struct redis *redis), struct redis *redis)
{
    sigset_t pipe;
    sigset_t before;
    sigemptyset(&pipe);
    sigaddset(&pipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &pipe, &before);
    int error = step(redis);
    if (error)
        sigtimedwait(&pipe, NULL, &(struct timespec){0});
    if (!sigismember(&before, SIGPIPE))
        pthread_sigmask(SIG_SETMASK, &before, NULL);
    return error;
}

static int flush(struct redis *redis)
{
    for (int is_done = false; !is_done;)
        if (redisBufferWrite(redis->context, &is_done) != REDIS_OK)
            return fail_in(redis->context, -EIO);
    return 0;
}

static int read_some(struct redis *redis)
{
    return redisBufferRead(redis->context) == REDIS_OK ? 0 : fail_in(redis->context, -EIO);
}

/* With TLS, a read may write too: an alert, to a server that has gone. */
static int await_reply(struct redis *redis, redisReply **reply, int64_t deadline)
{
    redisContext *context = redis->context;
    while (redisGetReplyFromReader(context, (void **)reply) == REDIS_OK && !*reply) {
        int ready = rondo__await_server(context->fd, POLLIN, deadline);
        if (ready < 0)
            return ready;
        int error = redis->url.has_tls ? without_sigpipe(read_some, redis) : read_some(redis);
        if (error)
            return error;
    }
    return *reply ? 0 : fail_in(context, -EIO);
}

/* An old server's answer to a command that it does not know repeats the arguments. */
static int refuse(const redisReply *reply, const char *format)
{
    bool is_full = strncmp(reply->str, "ERR max number of clients", 25) == 0;
    if (strncmp(format, "AUTH", 4) == 0 && !is_full)
        return rondo_fail(-EACCES, "the user or the password was refused");
    bool is_denied = strncmp(reply->str, "NOAUTH", 6) == 0 ||
                     strncmp(reply->str, "NOPERM", 6) == 0 || strstr(reply->str, "DB index");
    return rondo_fail(is_denied ? -EACCES : -EIO, "%s", reply->str);
}

/* The caller frees `*reply` in any case. hiredis sends each argument as it is, spaces and all. */
__attribute__((format(printf, 4, 5))) static int command(struct redis *redis, redisReply **reply,
                                                         int64_t deadline, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int error = redisvAppendCommand(redis->context, format, arguments) == REDIS_OK
                    ? 0
                    : rondo__fail_for_memory();
    va_end(arguments);
    freeReplyObject(*reply);
    *reply = NULL;
    if (error || (error = without_sigpipe(flush, redis)) ||
        (error = await_reply(redis, reply, deadline)))
        return error;
    return *reply && (*reply)->type == REDIS_REPLY_ERROR ? refuse(*reply, format) : 0;
}

static const char *text_of(const redisReply *reply)
{
    return reply && reply->str ? reply->str : "";
}

static int prepare_session(struct redis *redis, int64_t deadline)
{
    const struct rondo__redis_url *url = &redis->url;
    redisReply *reply = NULL;
    int error = url->user ? command(redis, &reply, deadline, "AUTH %s %s", url->user, url->password)
                : url->password ? command(redis, &reply, deadline, "AUTH %s", url->password)
                                : 0;
    if (!error && url->database)
        error = command(redis, &reply, deadline, "SELECT %s", url->database);
    if (!error &&
        !(error = command(redis, &reply, deadline, "SETNX rondo:format %d", RONDO__FORMAT)) &&
        !(error = command(redis, &reply, deadline, "GET rondo:format")) &&
        !(error = rondo__check_format(strtoll(text_of(reply), NULL, 10))) &&
        !(error = command(redis, &reply, deadline, "SCRIPT LOAD %s", RONDO__REDIS_SCRIPT)))
        snprintf(redis->script, sizeof redis->script, "%s", text_of(reply));
    freeReplyObject(reply);
    return error;
}

struct dial {
    struct redis *redis;
    int64_t deadline;
};

/* Call it without signals: hiredis and OpenSSL take an interrupted wait for a failure. */
static int open_connection(void *arg)
{
    struct redis *redis = ((struct dial *)arg)->redis;
    int64_t deadline = ((struct dial *)arg)->deadline;
    int64_t left = rondo__time_until(deadline) + RONDO_MS(1);
    struct timeval limit = {left / RONDO_S(1), left % RONDO_S(1) / RONDO_US(1)};
    redis->context = redisConnectWithTimeout(redis->url.host, redis->url.port, limit);
    if (!redis->context)
        return rondo__fail_for_memory();
    if (redis->context->err || redisSetTimeout(redis->context, limit) != REDIS_OK ||
        redisEnableKeepAlive(redis->context) != REDIS_OK)
        return rondo_fail(rondo_now() < deadline ? -ECONNREFUSED : -ETIMEDOUT,
                          "cannot connect to %s, port %d: %s", redis->url.host, redis->url.port,
                          redis->context->errstr);
    fcntl(redis->context->fd, F_SETFD, FD_CLOEXEC);
    return redis->url.has_tls ? without_sigpipe(start_tls, redis) : 0;
}

static void disconnect(void *connection)
{
    struct redis *redis = connection;
    redisFree(redis->context);
#ifdef RONDO__HAS_REDIS_TLS
    ERR_clear_error(); /* or the thread's next use of OpenSSL would take them for its own */
#endif
    explicit_bzero(redis, sizeof *redis);
    free(redis);
}

static int connect_to(void **connection, const char *url, int64_t timeout, int64_t deadline)
{
    (void)timeout;
    struct redis *redis = calloc(1, sizeof *redis);
    if (!redis)
        return rondo__fail_for_memory();
    int error = rondo__redis_url_parse(&redis->url, url);
    if (error ||
        (error = rondo_without_signals(open_connection, &(struct dial){redis, deadline})) ||
        (error = prepare_session(redis, deadline)))
        disconnect(redis);
    else
        *connection = redis;
    return error;
}

/* A server that has forgotten the script gives an error, after which the channel connects afresh.
 */
static int call_script(struct redis *redis, const char *operation, struct rondo__lock_request *lock,
                       int64_t deadline)
{
    const char *prefix = redis->url.prefix;
    const char *environment = redis->url.environment;
    redisReply *reply = NULL;
    int error = command(redis, &reply, deadline,
                        "EVALSHA %s 2 %s:%s:%s rondo:%s:%s:%s %s %s %lld %d %lld %lld %lld %lld",
                        redis->script, prefix, environment, lock->name, prefix, environment,
                        lock->name, operation, lock->owner, (long long)lock->lease, lock->is_run,
                        (long long)lock->latest, (long long)lock->not_before,
                        (long long)lock->occurrence, (long long)lock->hold_until);
    redisReply **parts = !error && reply && reply->type == REDIS_REPLY_ARRAY && reply->elements == 5
                             ? reply->element
                             : NULL;
    if (parts)
        lock->answer =
            (struct rondo__lock_answer){parts[0]->integer, parts[1]->integer, parts[2]->integer,
                                        parts[3]->integer, parts[4]->integer};
    freeReplyObject(reply);
    return error || parts ? error : rondo_fail(-EIO, "its answer is not that of the lock's script");
}

static int claim(void *connection, void *request, int64_t deadline)
{
    return call_script(connection, "claim", request, deadline);
}

static int renew(void *connection, void *request, int64_t deadline)
{
    return call_script(connection, "renew", request, deadline);
}

static int release(void *connection, void *request, int64_t deadline)
{
    return call_script(connection, "release", request, deadline);
}

const struct rondo__driver rondo__redis = {
    .name = "Redis",
    .check_url = check_url,
    .connect = connect_to,
    .disconnect = disconnect,
    .operations = {[RONDO__CLAIM] = claim, [RONDO__RENEW] = renew, [RONDO__RELEASE] = release},
};
