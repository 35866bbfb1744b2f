/* What a handler answers, and the JSON values that several of them need. */
#ifndef RONDO_OPS_HTTP_REPLY_H
#define RONDO_OPS_HTTP_REPLY_H

#include <jansson.h>
#include <microhttpd.h>
#include <stdbool.h>
#include <stdint.h>

/* NULL stands for "out of memory" in a response, and in every JSON value here. */
struct rondo__reply {
    unsigned status;
    struct MHD_Response *response;
};

/* These two take `body`, which is from malloc(), and `json`. */
struct rondo__reply rondo__reply_with(const char *type, char *body, size_t size);
struct rondo__reply rondo__reply_json(unsigned status, json_t *json);

struct rondo__reply rondo__reply_constant(unsigned status, const char *type, const char *text);
struct rondo__reply rondo__reply_error(unsigned status, const char *message);

/* The answer to a call that returned `error`, in the words of rondo_error(). */
struct rondo__reply rondo__reply_failure(int error);

struct rondo__reply rondo__reply_add_header(struct rondo__reply reply, const char *name,
                                            const char *value);
enum MHD_Result rondo__reply_send(struct rondo__reply reply, struct MHD_Connection *connection);

/* Any bytes: those that are not UTF-8 become U+FFFD. */
json_t *rondo__json_text(const char *bytes);

/* A time on the wall clock, in ISO 8601; null for "never". */
json_t *rondo__json_time(int64_t time);

/* These take the container and the value, and return the container, or NULL having freed both. */
json_t *rondo__json_append(json_t *array, json_t *value);
json_t *rondo__json_put(json_t *object, const char *key, json_t *value);

#endif
