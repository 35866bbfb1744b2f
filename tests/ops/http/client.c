#include "client.h"

static char origin[64];

void talk_to(const char *host, int port)
{
    snprintf(origin, sizeof origin, "http://%s:%d", host, port);
}

int serve_with(rondo_http_options options)
{
    int port = 0;
    assert_ok(rondo_http_serve(runtime(), &options, &port));
    bool is_v6 = options.address && strchr(options.address, ':');
    talk_to(is_v6 ? "[::1]" : "127.0.0.1", port);
    return port;
}

/* Takes `text`. */
static char *kept(char *text)
{
    assert_non_null(text);
    size_t size = text ? strlen(text) + 1 : 1;
    char *copy = memcpy(test_memory(size), text ? text : "", size);
    free(text);
    return copy;
}

const char *text_of(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return kept(length < 0 ? NULL : text);
}

const char *escaped(const char *text)
{
    return kept(curl_easy_escape(NULL, text, 0));
}

static void release_json(void *json)
{
    json_decref(json);
}

CURL *new_session(void)
{
    CURL *session = curl_easy_init();
    before_closing(curl_easy_cleanup, session);
    return session;
}

static long perform(CURL *curl, struct request request, FILE *headers, FILE *body)
{
    struct curl_slist *extra = request.header ? curl_slist_append(NULL, request.header) : NULL;
    curl_easy_reset(curl);
    curl_easy_setopt(curl, CURLOPT_URL, text_of("%s%s", origin, request.path));
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, (long)(PATIENCE / RONDO_S(1)));
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request.method);
    curl_easy_setopt(curl, CURLOPT_NOBODY, (long)(request.method && *request.method == 'H'));
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, extra);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, headers);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, body);
    if (request.body)
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request.body);
    long status = 0;
    if (curl_easy_perform(curl) == CURLE_OK)
        curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    curl_slist_free_all(extra);
    return status;
}

struct response send_request(struct request request)
{
    char *texts[2];
    size_t sizes[2];
    FILE *headers = open_memstream(&texts[0], &sizes[0]);
    FILE *body = open_memstream(&texts[1], &sizes[1]);
    CURL *curl = request.session ? request.session : curl_easy_init();
    long status = perform(curl, request, headers, body);
    if (!request.session)
        curl_easy_cleanup(curl);
    fclose(headers);
    fclose(body);
    json_t *json = json_loads(texts[1], JSON_REJECT_DUPLICATES, NULL);
    before_closing(release_json, json);
    return (struct response){status, kept(texts[0]), kept(texts[1]), json};
}

json_t *member(json_t *json, const char *path)
{
    for (size_t length; *path; path += length + (path[length] == '/')) {
        length = strcspn(path, "/");
        json = json_is_array(json) ? json_array_get(json, strtoul(path, NULL, 10))
                                   : json_object_getn(json, path, length);
    }
    return json;
}

const char *single_quoted(json_t *json)
{
    if (!json)
        return "absent";
    char *text = kept(json_dumps(json, JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(12)));
    for (char *quote = text; (quote = strchr(quote, '"'));)
        *quote = '\'';
    return text;
}
