/* The status page's files, which the build embeds from page/. */
#include "http/server.h"

#include "http/page_files.h"

#include <string.h>

static const struct file {
    const char *name;
    const char *type;
    const char *text;
} files[] = {RONDO__PAGE_FILES};

static struct rondo__reply get_file(const char *name)
{
    for (size_t i = 0; i < sizeof files / sizeof *files; i++)
        if (strcmp(files[i].name, name) == 0)
            return rondo__reply_constant(MHD_HTTP_OK, files[i].type, files[i].text);
    return rondo__reply_error(MHD_HTTP_NOT_FOUND, "the page has no such file");
}

struct rondo__reply rondo__get_page(const struct rondo__request *request)
{
    (void)request;
    return get_file("index.html");
}

struct rondo__reply rondo__get_page_file(const struct rondo__request *request)
{
    return get_file(request->rest);
}

/* Relative, as the page's own links are, so that a proxy may add a prefix. */
struct rondo__reply rondo__lead_to_page(const struct rondo__request *request)
{
    return rondo__reply_add_header(rondo__reply_constant(MHD_HTTP_FOUND, "text/plain", ""),
                                   MHD_HTTP_HEADER_LOCATION,
                                   strcmp(request->path, "/") ? "../rondo" : "actuator/rondo");
}
