#include "http/reply.h"

#include <rondo/base.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define REPLACEMENT_CHARACTER "\xef\xbf\xbd"

static const char *const common_headers[][2] = {
    {"Cache-Control", "no-store"},
    {"X-Content-Type-Options", "nosniff"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"Content-Security-Policy",
     "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
     "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
     "require-trusted-types-for 'script'"},
};

struct rondo__reply rondo__reply_add_header(struct rondo__reply reply, const char *name,
                                            const char *value)
{
    if (reply.response && MHD_add_response_header(reply.response, name, value) == MHD_NO) {
        MHD_destroy_response(reply.response);
        reply.response = NULL;
    }
    return reply;
}

struct rondo__reply rondo__reply_with(const char *type, char *body, size_t size)
{
    struct rondo__reply reply = {.status = MHD_HTTP_OK};
    if (body)
        reply.response = MHD_create_response_from_buffer(size, body, MHD_RESPMEM_MUST_FREE);
    if (!reply.response)
        free(body);
    return rondo__reply_add_header(reply, MHD_HTTP_HEADER_CONTENT_TYPE, type);
}

struct rondo__reply rondo__reply_constant(unsigned status, const char *type, const char *text)
{
    struct rondo__reply reply = rondo__reply_with(type, strdup(text), strlen(text));
    reply.status = status;
    return reply;
}

struct rondo__reply rondo__reply_json(unsigned status, json_t *json)
{
    char *text = json_dumps(json, JSON_COMPACT | JSON_REAL_PRECISION(16));
    json_decref(json);
    /* A program may have given jansson an allocator of its own. */
    json_free_t free_text;
    json_get_alloc_funcs(NULL, &free_text);
    if (!text)
        return (struct rondo__reply){0};
    struct rondo__reply reply = rondo__reply_constant(status, "application/json", text);
    free_text(text);
    return reply;
}

struct rondo__reply rondo__reply_error(unsigned status, const char *message)
{
    return rondo__reply_json(status, json_pack("{si ss so}", "status", (int)status, "error",
                                               MHD_get_reason_phrase_for(status), "message",
                                               rondo__json_text(message)));
}

static unsigned status_for(int error)
{
    switch (error) {
    case -EINVAL:
        return MHD_HTTP_BAD_REQUEST;
    case -ENOENT:
    case -ECANCELED:
        return MHD_HTTP_NOT_FOUND;
    default:
        return MHD_HTTP_SERVICE_UNAVAILABLE;
    }
}

struct rondo__reply rondo__reply_failure(int error)
{
    return rondo__reply_error(status_for(error), rondo_error());
}

enum MHD_Result rondo__reply_send(struct rondo__reply reply, struct MHD_Connection *connection)
{
    for (size_t i = 0; i < sizeof common_headers / sizeof *common_headers; i++)
        reply = rondo__reply_add_header(reply, common_headers[i][0], common_headers[i][1]);
    if (!reply.response)
        return MHD_NO; /* which closes the connection */
    enum MHD_Result result = MHD_queue_response(connection, reply.status, reply.response);
    MHD_destroy_response(reply.response);
    return result;
}

/* 0 if jansson would refuse the character that `bytes` starts with. */
static size_t character_size(const char *bytes)
{
    unsigned char lead = (unsigned char)*bytes;
    if (lead < 0x80)
        return 1;
    size_t size = strnlen(bytes, 2U + (lead >= 0xe0) + (lead >= 0xf0));
    json_t *character = json_stringn(bytes, size);
    size = json_string_length(character);
    json_decref(character);
    return size;
}

json_t *rondo__json_text(const char *bytes)
{
    char *text = malloc(strlen(bytes) * strlen(REPLACEMENT_CHARACTER) + 1);
    if (!text)
        return NULL;
    char *end = text;
    for (size_t size; *bytes; bytes += size ? size : 1) {
        size = character_size(bytes);
        end = size ? mempcpy(end, bytes, size) : stpcpy(end, REPLACEMENT_CHARACTER);
    }
    json_t *json = json_stringn(text, (size_t)(end - text));
    free(text);
    return json;
}

json_t *rondo__json_time(int64_t time)
{
    time_t seconds = time / RONDO_S(1);
    struct tm civil;
    if (time == RONDO_FOREVER || time < 0 || !gmtime_r(&seconds, &civil))
        return json_null();
    char text[32];
    strftime(text, sizeof text, "%FT%T", &civil);
    return json_sprintf("%s.%06dZ", text, (int)(time % RONDO_S(1) / RONDO_US(1)));
}

static json_t *unless_failed(json_t *container, int failed)
{
    if (failed)
        json_decref(container);
    return failed ? NULL : container;
}

json_t *rondo__json_append(json_t *array, json_t *value)
{
    return unless_failed(array, json_array_append_new(array, value));
}

json_t *rondo__json_put(json_t *object, const char *key, json_t *value)
{
    return unless_failed(object, json_object_set_new(object, key, value));
}
