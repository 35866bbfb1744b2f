/* The test's endpoint, and libcurl to talk to it. All of it lasts until the test ends. */
#ifndef TESTS_OPS_HTTP_CLIENT_H
#define TESTS_OPS_HTTP_CLIENT_H

#include "support/diary.h"

#include <curl/curl.h>
#include <jansson.h>
#include <rondo/ops.h>

#define TOKEN "s3cret token"
#define AUTHORIZED "Authorization: Bearer " TOKEN
#define AWKWARD_NAME "<img src=x onerror=alert(1)> \"a\" 'b' \\ &amp; 50%+/../\n订单"

/* serve(.token = TOKEN): starts the endpoint that later requests go to, and returns its port. */
#define serve(...) serve_with((rondo_http_options){__VA_ARGS__})
int serve_with(rondo_http_options options);

/* For an endpoint that was started in another way. */
void talk_to(const char *host, int port);

struct request {
    const char *path;
    const char *method; /* default GET */
    const char *header;
    const char *body;
    CURL *session; /* keeps the connection open */
};

struct response {
    long status; /* 0 if no answer came */
    const char *headers;
    const char *body;
    json_t *json; /* NULL if the body is not JSON */
};

#define get(...) send_request((struct request){.path = __VA_ARGS__})
#define post(...) send_request((struct request){.method = "POST", .path = __VA_ARGS__})
struct response send_request(struct request request);

CURL *new_session(void);

const char *text_of(const char *format, ...) __attribute__((format(printf, 1, 2)));
const char *escaped(const char *text);

/* The member at a path such as "cron/0/runnable"; NULL if there is none. */
json_t *member(json_t *json, const char *path);

/* Compares with JSON in which ' stands for ". */
#define assert_json(json, expected) assert_string_equal(single_quoted(json), expected)
const char *single_quoted(json_t *json);

#define assert_refused(call, code, words)                                                          \
    do {                                                                                           \
        struct response refusal = (call);                                                          \
        assert_int_equal(refusal.status, code);                                                    \
        assert_contains(json_string_value(member(refusal.json, "message")), words);                \
    } while (0)

#endif
