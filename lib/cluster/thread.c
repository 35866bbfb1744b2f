#include "thread.h"

#include "driver.h"

#include <poll.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

static void *run(void *arg)
{
    const struct rondo__helper *helper = arg;
    pthread_setname_np(pthread_self(), helper->name);
    helper->body(helper->arg);
    return NULL;
}

static int create(void *arg)
{
    struct rondo__helper *helper = arg;
    return pthread_create(&helper->thread, NULL, run, helper);
}

int rondo__helper_start(struct rondo__helper *helper, const char *name, void (*body)(void *arg),
                        void *arg)
{
    *helper = (struct rondo__helper){.name = name, .body = body, .arg = arg};
    helper->bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    int error = helper->bell < 0 ? errno : rondo_without_signals(create, helper);
    helper->has_started = !error;
    if (error && helper->bell >= 0)
        close(helper->bell);
    return error ? rondo_fail(-error, "cannot start a thread for the store: %s", strerror(error))
                 : 0;
}

void rondo__helper_join(struct rondo__helper *helper)
{
    if (!helper->has_started)
        return;
    rondo__helper_ring(helper);
    pthread_join(helper->thread, NULL);
    close(helper->bell);
    helper->has_started = false;
}

void rondo__helper_ring(const struct rondo__helper *helper)
{
    eventfd_write(helper->bell, 1);
}

void rondo__helper_wait(const struct rondo__helper *helper, int64_t deadline, int fd)
{
    struct pollfd sources[] = {{helper->bell, POLLIN, 0}, {fd, POLLIN, 0}};
    int64_t left = rondo__time_until(deadline);
    struct timespec limit = {left / RONDO_S(1), left % RONDO_S(1)};
    ppoll(sources, 2, deadline == RONDO_FOREVER ? NULL : &limit, NULL);
    if (sources[0].revents)
        eventfd_read(helper->bell, &(eventfd_t){0});
}
