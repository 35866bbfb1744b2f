/* Two workers send 10,000 text messages at once, to a gateway that takes 200 ms over each. */
#include <rondo/rondo.h>

#include <netinet/in.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#ifdef __SANITIZE_THREAD__
#define TEXTS 500 /* it counts each stack as a thread, and cannot follow that many */
#else
#define TEXTS 10000
#endif

#define BACKLOG 128
#define SPARE_DESCRIPTORS 64
#define TEXT_SIZE 160
#define PATIENCE RONDO_S(20)

static struct sockaddr_in gateway_address = {.sin_family = AF_INET};
static int listener = -1;
static rondo_semaphore *connections; /* descriptors are scarce */
static rondo_semaphore *handshakes;  /* past the backlog, the kernel makes a caller wait a second */
static atomic_int delivered;

/* The gateway greets a caller, reads its text, and after a while says "sent". */
static int relay_text(void *connection)
{
    int fd = (int)(intptr_t)connection;
    char text[TEXT_SIZE];
    if (rondo_send(fd, ">", 1, 0, PATIENCE) == 1 &&
        rondo_recv(fd, text, sizeof text, MSG_WAITALL, PATIENCE) == sizeof text &&
        rondo_sleep(RONDO_MS(200)) == 0)
        rondo_send(fd, "sent", 4, 0, PATIENCE);
    close(fd);
    return 0;
}

static int accept_callers(void *gateway)
{
    for (int fd; (fd = rondo_accept(listener, NULL, NULL, RONDO_FOREVER)) >= 0;)
        if (rondo_submit(gateway, relay_text, (void *)(intptr_t)fd) < 0)
            close(fd);
    return 0;
}

static int start_gateway(rondo_runtime *rt)
{
    struct sockaddr *address = (struct sockaddr *)&gateway_address;
    socklen_t length = sizeof gateway_address;
    gateway_address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    listener = socket(AF_INET, SOCK_STREAM, 0);
    if (listener < 0 || bind(listener, address, length) < 0 || listen(listener, BACKLOG) < 0 ||
        getsockname(listener, address, &length) < 0)
        return rondo_fail(-errno, "cannot listen on loopback: %s", strerror(errno));

    rondo_pool *gateway;
    rondo_pool_options options = {
        .name = "gateway", .virtual_threads = true, .core_size = 1, .max_size = TEXTS + 1};
    int error = rondo_pool_create(rt, &gateway, &options);
    return error ? error : rondo_submit(gateway, accept_callers, gateway);
}

static int call_gateway(int fd)
{
    int error = rondo_semaphore_acquire(handshakes, RONDO_FOREVER);
    if (error)
        return error;
    char greeting;
    error =
        rondo_connect(fd, (struct sockaddr *)&gateway_address, sizeof gateway_address, PATIENCE);
    if (!error && rondo_recv(fd, &greeting, 1, 0, PATIENCE) != 1)
        error = rondo_fail(-EPROTO, "the gateway does not answer");
    rondo_semaphore_release(handshakes);
    return error;
}

/* Reading to the end shows that the gateway's descriptor is free again too. */
static int hand_over(int fd, int customer)
{
    char text[TEXT_SIZE] = "";
    char reply[8] = "";
    snprintf(text, sizeof text, "Customer %d, your parcel is on its way.", customer);
    if (rondo_send(fd, text, sizeof text, 0, PATIENCE) != sizeof text ||
        rondo_recv(fd, reply, sizeof reply - 1, MSG_WAITALL, PATIENCE) < 0 ||
        strcmp(reply, "sent") != 0)
        return rondo_fail(-EPROTO, "the gateway did not send the text for customer %d", customer);
    delivered++;
    return 0;
}

/* Plain, sequential code. Wherever it waits, its worker goes on with another text. */
static int send_text(void *customer)
{
    int error = rondo_semaphore_acquire(connections, RONDO_FOREVER);
    if (error)
        return error;
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    error = fd < 0 ? -errno : call_gateway(fd);
    if (!error)
        error = hand_over(fd, (int)(intptr_t)customer);
    if (fd >= 0)
        close(fd);
    rondo_semaphore_release(connections);
    return error;
}

static int send_texts(rondo_runtime *rt)
{
    rondo_pool *sms;
    rondo_pool_options options = {.name = "sms", .virtual_threads = true, .core_size = 2};
    int error = rondo_pool_create(rt, &sms, &options);
    for (intptr_t customer = 0; customer < TEXTS && !error; customer++)
        error = rondo_submit(sms, send_text, (void *)customer);
    return error ? error : rondo_pool_wait_idle(sms, RONDO_FOREVER);
}

/* Raises the soft limit on descriptors. Both ends of each connection are in this process. */
static int64_t most_connections(void)
{
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
    int64_t most = (sysconf(_SC_OPEN_MAX) - SPARE_DESCRIPTORS) / 2;
    return most > 1 ? most : 1;
}

int main(void)
{
    rondo_runtime *rt = NULL;
    int64_t start = rondo_now();
    bool failed = rondo_semaphore_create(&connections, most_connections()) < 0 ||
                  rondo_semaphore_create(&handshakes, BACKLOG) < 0 || rondo_open(&rt, NULL) < 0 ||
                  start_gateway(rt) < 0 || send_texts(rt) < 0;
    if (failed)
        fprintf(stderr, "%s\n", rondo_error());
    else
        printf("%d texts sent and %d failed, in %.1f s\n", delivered, TEXTS - delivered,
               (double)(rondo_now() - start) / 1e9);
    shutdown(listener, SHUT_RDWR); /* which ends the accepting */
    rondo_close(rt);
    rondo_semaphore_destroy(handshakes);
    rondo_semaphore_destroy(connections);
    return failed || delivered < TEXTS;
}
