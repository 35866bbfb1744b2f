/* librondo-ops: settings from YAML, and an HTTP endpoint. Link with pkg-config rondo-ops. */
#ifndef RONDO_OPS_H
#define RONDO_OPS_H

#include <rondo/rondo.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct rondo_http_options {
    const char *address; /* a numeric IPv4 or IPv6 address, or "localhost"; default 127.0.0.1 */
    int port;            /* default: any that is free */
    /* The endpoints to serve, with commas between: health, metrics, prometheus, scheduledtasks and
     * rondo, which is the page; or "*". Default: all. Other names are ignored. */
    const char *expose;
    const char *token; /* changes are refused until one is set, and then need it in a header */
} rondo_http_options;

RONDO_API int rondo_open_config_sized(rondo_runtime **rt, const char *yaml_path,
                                      const rondo_options *options, size_t options_size,
                                      size_t pool_options_size);
RONDO_API int rondo_http_serve_sized(rondo_runtime *rt, const rondo_http_options *options,
                                     int *port, size_t options_size);

/* rondo_open() with the settings of a Spring application.yml. It creates the file's pools, and
 * starts the endpoint if the file gives a port. `options` may be NULL. -EINVAL names the file, line
 * and key. */
static inline int rondo_open_config(rondo_runtime **rt, const char *yaml_path,
                                    const rondo_options *options)
{
    return rondo_open_config_sized(rt, yaml_path, options, sizeof *options,
                                   sizeof(rondo_pool_options));
}

/* Serves metrics and the status page from threads of its own, until rondo_close(). `options` may be
 * NULL. `port`, unless NULL, gets the one that it listens on. */
static inline int rondo_http_serve(rondo_runtime *rt, const rondo_http_options *options, int *port)
{
    return rondo_http_serve_sized(rt, options, port, sizeof *options);
}

#ifdef __cplusplus
}
#endif

#endif
