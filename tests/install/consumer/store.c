/* A user of librondo-cluster, as C and as C++. It exits 0 if a durable task ran. */
#include <rondo/cluster.h>

#include <stdio.h>
#include <string.h>

static int signal_arrival(const void *payload, size_t size, void *arrived)
{
    if (size != 5 || memcmp(payload, "hello", size) != 0)
        return rondo_fail(-EPROTO, "the payload has changed");
    return rondo_semaphore_release((rondo_semaphore *)arrived);
}

static bool send_and_receive(rondo_store *store, rondo_semaphore *arrived)
{
    static rondo_durable_options options; /* C++11 has no designated initializers */
    options.kind = "greeting";
    options.fn = signal_arrival;
    options.arg = arrived;
    return rondo_durable_serve(store, &options) == 0 &&
           rondo_durable_put(store, "greeting", "hello", 5) == 0 &&
           rondo_semaphore_acquire(arrived, RONDO_S(60)) == 0;
}

int main(void)
{
    rondo_runtime *rt = NULL;
    rondo_store *store = NULL;
    rondo_semaphore *arrived = NULL;
    bool failed = rondo_semaphore_create(&arrived, 0) < 0 || rondo_open(&rt, NULL) < 0 ||
                  rondo_store_open(rt, &store, "sqlite:tasks.db") < 0 ||
                  !send_and_receive(store, arrived);
    if (failed)
        fprintf(stderr, "%s\n", rondo_error());
    rondo_close(rt);
    rondo_semaphore_destroy(arrived);
    return failed;
}
