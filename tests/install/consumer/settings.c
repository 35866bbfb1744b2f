/* A user of librondo-ops, as C and as C++. It exits 0 if its file made a pool, and it can serve. */
#include <rondo/ops.h>

#include <stdio.h>

int main(void)
{
    int port = 0;
    rondo_runtime *rt = NULL;
    bool failed = rondo_open_config(&rt, "consumer/application.yml", NULL) < 0 ||
                  !rondo_pool_find(rt, "mail") || rondo_http_serve(rt, NULL, &port) < 0;
    if (failed)
        fprintf(stderr, "%s\n", rondo_error());
    rondo_close(rt);
    return failed || port == 0;
}
